"""A report leads with its answer and fits one screen, unless the details are asked for."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ParamSpec

from grid._support.shown import ResultType, View
from selfplay.show.printed import captured, printed
from selfplay.show.screen import console, notes, say, say_verbatim

_LINES = 23
"""Of a screen's 24, one is for the next prompt."""

_MOST_NOTES = 8
Arguments = ParamSpec("Arguments")


class Report:
    """Parts are functions that print. They appear in the order in which they are added."""

    def __init__(self, details: bool) -> None:
        self.details = details
        self._parts: list[Callable[[], None]] = []
        self._optional: list[Callable[[], None]] = []
        self._gaps: list[Callable[[], None]] = []

    def add(
        self, show: Callable[Arguments, None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        self._parts.append(partial(show, *args, **kwargs))

    def add_if_room(
        self, show: Callable[Arguments, None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        self.add(show, *args, **kwargs)
        self._optional.append(self._parts[-1])

    def add_gap(self) -> None:
        """A blank line, unless the parts that must be shown need it."""
        self.add(say)
        self._gaps.append(self._parts[-1])

    def add_notes(self, remarks: Sequence[str], most: int = _MOST_NOTES) -> None:
        """The short report has only the first few."""
        self.add(notes, remarks, None if self.details else most)

    def show(self, files: Sequence[Path] = (), next_step: str = "") -> None:
        """Print it, with the `files` that were saved at its end."""
        if not self.details:
            self.add(say, "For the whole report: --details, or details() in Python.", "dim")
        if len(files) == 1:
            self.add(say_verbatim, f"Saved {files[0]}")
        elif files:
            self.add(say_verbatim, f"Saved in {files[0].parent}")
            self.add_if_room(say, "  " + " ".join(file.name for file in files))
        if next_step:
            self.add(say_verbatim, next_step)
        for part in self._parts if self.details else self._those_that_fit():
            part()

    def _those_that_fit(self) -> list[Callable[[], None]]:
        heights = {part: _height(part) for part in self._parts}
        may_go = self._gaps + self._optional
        room = _LINES - sum(heights[part] for part in self._parts if part not in may_go)
        fitting = list(self._parts)
        for part in may_go:
            if heights[part] <= room:
                room -= heights[part]
            else:
                fitting.remove(part)
        return fitting


def _height(part: Callable[[], None]) -> int:
    """The terminal wraps a line that is too long."""
    lines = captured(part).splitlines()
    return sum(max(1, math.ceil(len(line) / console.width)) for line in lines)


class ReportView(View[ResultType]):
    """The view of a result that has a short report and a long one."""

    @abstractmethod
    def show(self, details: bool) -> None: ...

    def text(self) -> str:
        return printed(self.show, False)

    def details(self) -> str:
        return printed(self.show, True)

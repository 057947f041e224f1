"""Drawing on the terminal, and reports that lead with their answer and fit one screen. Users' text
is never read as markup."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import ParamSpec

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from grid._support.shown import ResultType, View
from grid._support.terminal import new_console
from grid._support.words import counted

UNKNOWN = "-"
MOST_NAME = 40
"""How many letters of a name a repr shows."""
console = new_console()


def say(text: RenderableType = "", style: str = "") -> None:
    console.print(text, style=style)


def say_verbatim(text: str) -> None:
    """For paths and commands, which must survive being copied: never wrapped."""
    console.print(text, soft_wrap=True)


def heading(text: str) -> None:
    say()
    say(text, "bold")


def table(
    header: Sequence[str], rows: Iterable[Sequence[str | Text]], left: Sequence[int] = (0,)
) -> None:
    """Columns are aligned right, except those in `left`."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        drawn.add_column(title, justify="left" if index in left else "right", overflow="fold")
    for row in rows:
        drawn.add_row(*row)
    say(drawn)


def table_of_known(rows: Sequence[Mapping[str, str]], left: Sequence[int] = (0,)) -> list[str]:
    """A table without the columns that are UNKNOWN throughout. Returns the titles that remain."""
    titles = [title for title in rows[0] if any(row.get(title, UNKNOWN) != UNKNOWN for row in rows)]
    table(titles, [[row.get(title, "") for title in titles] for row in rows], left)
    return [title.replace("\n", " ") for title in titles]


def side_by_side(panels: Mapping[str, RenderableType]) -> None:
    """Titled panels. One that does not fit beside the others goes below them, and is not cut."""
    gap, unlimited = 3, console.options.update_width(10_000)
    rows: list[dict[str, RenderableType]] = [{}]
    used = 0
    for title, panel in panels.items():
        width = max(console.measure(part, options=unlimited).maximum for part in (title, panel))
        if used and used + width > console.width:
            rows.append({})
            used = 0
        rows[-1][title] = panel
        used += width + gap
    for row in rows:
        drawn = Table.grid(padding=(0, gap))
        drawn.add_row(*row)
        drawn.add_row(*row.values())
        say(drawn)


def percent(chance: float | None) -> str:
    """Never rounds a chance to 0% or 100% unless it is that."""
    if chance is None:
        return UNKNOWN
    if 0 < chance < 0.00005 or 1e-12 < 1 - chance < 0.00005:
        return "<0.01%" if chance < 0.5 else ">99.99%"
    return f"{chance:.2%}"


def count(number: float | None, style: str = ",.0f") -> str:
    return UNKNOWN if number is None else f"{number:{style}}"


def between(earliest: float, latest: float) -> str:
    """An episode that is known only between two measurements."""
    ends = math.floor(earliest), math.ceil(latest)
    return "-".join(f"{episode:,}" for episode in dict.fromkeys(ends))


def notes(remarks: Sequence[str], most: int | None = None) -> None:
    for note in remarks[:most]:
        say(note, "italic")
    if most is not None and len(remarks) > most:
        say(f"... and {counted(len(remarks) - most, 'more note')}, which --details has.", "italic")


_STYLE = re.compile(r"\x1b\[[\d;]*m")


def printed(show: Callable[..., None], *arguments: object) -> str:
    return _STYLE.sub("", _rendered(show, *arguments)).removesuffix("\n")


def _rendered(show: Callable[..., None], *arguments: object) -> str:
    # In a notebook, Rich would add an empty output to the cell even while capturing.
    in_notebook, console.is_jupyter = console.is_jupyter, False
    try:
        with console.capture() as capture:
            show(*arguments)
    finally:
        console.is_jupyter = in_notebook
    return capture.get()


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
        elif len(files) == 2:
            self.add(say_verbatim, f"Saved {files[0]}\n  and {files[1]}")
        elif files:
            self.add(say_verbatim, f"Saved in {files[0].parent}")
            self.add_if_room(say, "  " + " ".join(file.name for file in files))
        if next_step:
            self.add(say_verbatim, next_step)
        texts = {part: Text.from_ansi(_rendered(part), end="") for part in self._parts}
        heights = {part: _height(text) for part, text in texts.items()}
        may_go = [] if self.details else self._gaps + self._optional
        room = _LINES - sum(heights[part] for part in self._parts if part not in may_go)
        for part in may_go:
            if heights[part] <= room:
                room -= heights[part]
            else:
                del texts[part]
        for text in texts.values():
            console.print(text, soft_wrap=True, end="")


def _height(text: Text) -> int:
    """The terminal wraps a line that is too long."""
    return sum(max(1, math.ceil(len(line) / console.width)) for line in text.plain.splitlines())


class ReportView(View[ResultType]):
    """The view of a result that has a short report and a long one."""

    @abstractmethod
    def show(self, details: bool) -> None: ...

    def text(self) -> str:
        return printed(self.show, False)

    def details(self) -> str:
        return printed(self.show, True)


MEANINGS = {
    "blunders": "boards on which it may throw away a sure win or a sure draw",
    "missed wins": "boards on which it may pass up a move that wins at once",
    "distinct games": "how many different games these two players can play",
    "exploitability": "how far the best possible opponent pushes its mean result (win +1, loss -1) "
    "below that of perfect play",
    "score": "what ranks go by; its mean result, with 1 for a win and 0.5 for a draw",
    "Elo": "a rating fitted to the scores; 200 points more means a score of about 0.76",
    "unbeatable": "no line of play beats it",
    "learned from episode": "when learning alone first got it what perfect play gets, for good; "
    "known only between two measurements",
    "snapshots": "frozen copies of the learners, from earlier in training",
}


def define(*words: str) -> None:
    """Words that need no explaining are passed over."""
    for word in filter(MEANINGS.get, words):
        say(f"{word}: {MEANINGS[word]}.", "dim")

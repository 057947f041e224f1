"""What every container boils down to: rows of keys, each with a value."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from grid._support.arrays import Floats
from grid._support.errors import InputError


@dataclass(frozen=True, eq=False)
class Records:
    """A row's keys spell its board and its move, in some order and in some coding."""

    keys: list[Sequence[Hashable]]
    """By column."""
    values: Floats
    lines: Sequence[int] | None = None
    """The line of the sheet that each row came from."""
    documented: bool = False
    """Whether it is a sheet with our own header."""
    best_only: bool = False
    """Whether it lists only the move to play on each board."""
    left_out: int = 0
    """How many things in the container did not have the shape of the rest."""

    def error(self, row: int, problem: str) -> InputError:
        return InputError(problem if self.lines is None else f"line {self.lines[row]}: {problem}")

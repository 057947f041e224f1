"""What a user may say about a PLAYER, above all about a table whose content does not settle it."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import TypedDict

from grid._support.errors import InputError, require_choice, require_number, require_whole


@dataclass(frozen=True)
class TableOptions:
    """None leaves the matter to the table's content, or to the default."""

    marks: str | None = None
    """`fixed`: one symbol is always X. `own`: one symbol is always the agent, in either seat."""
    values_for: str | None = None
    """Whom a high value favours: the `mover`, or always `x`, or always `o`."""
    ties: str | None = None
    """Which of its equally good moves the table plays: `even`, `first` or `last`."""
    missing: float | None = None
    """What a move without an entry is worth to the mover."""
    symbols: str | None = None
    """As in `0,1,2`: the free cell, then X (or the agent), then the other mark."""
    moves_from: int | None = None
    """The number of the first cell, row or column: 0 or 1."""
    seat: str | None = None
    """The seat that it plays: `x`, `o` or `both`."""
    keep_faults: bool = False
    """For a diagnosis: read values that look reversed, or are not finite, as they are."""

    def __post_init__(self) -> None:
        for flag, given, choices in (
            ("--marks", self.marks, ("fixed", "own")),
            ("--values-for", self.values_for, ("mover", "x", "o")),
            ("--seat", self.seat, ("x", "o", "both")),
            ("--ties", self.ties, ("even", "first", "last")),
        ):
            if given is not None:
                require_choice(flag, given, choices)
        if self.missing is not None and not (
            isinstance(self.missing, Real) and abs(float(self.missing)) <= 1e300
        ):
            raise InputError(f"--missing must be a finite number, not {self.missing!r}")
        if self.moves_from is not None:
            require_whole("--moves-from", self.moves_from, 0, 1)
        if self.symbols is not None and len(set(str(self.symbols).split(","))) != 3:
            raise InputError(
                f"--symbols names the free cell, X and O, such as 0,1,2, not {self.symbols!r}"
            )

    @property
    def flags(self) -> list[str]:
        """The flags that were given."""
        names = (each.name for each in fields(TableOptions) if each.default is None)
        given = [name for name in names if getattr(self, name) is not None]
        return [f"--{name.replace('_', '-')}" for name in given]


class ReadingKeywords(TypedDict, total=False):
    gravity: bool | None
    time_limit: float | None
    marks: str | None
    values_for: str | None
    ties: str | None
    missing: float | None
    symbols: str | None
    moves_from: int | None


class PlayerKeywords(ReadingKeywords, total=False):
    seat: str | None


@dataclass(frozen=True)
class PlayerOptions(TableOptions):
    gravity: bool | None = None
    time_limit: float | None = None
    """Seconds for a `file.py:function` to load, and for each answer."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.time_limit is not None:
            require_number("the time limit, in seconds,", self.time_limit, 0.1, 86_400)


NO_OPTIONS = PlayerOptions()

"""The options that say how a PLAYER is to be opened. Every judging command takes them."""

from dataclasses import dataclass
from typing import TypedDict

from grid._support.errors import require_number
from selfplay.tables.options import TableOptions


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

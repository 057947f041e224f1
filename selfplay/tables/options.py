"""What a user may say about a PLAYER, above all about a table whose content does not settle it."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, TypedDict

from grid._support.errors import InputError, require_choice, require_number, require_whole
from grid._support.options import Option, Topic
from selfplay.learning.settings import setting


def _choice(choices: str, help: str) -> Any:
    def check(flag: str, value: object) -> None:
        require_choice(flag, value, choices.split("|"))

    return setting(None, Topic.PLAYERS, str, choices, help, check)


def _check_missing(flag: str, value: object) -> None:
    if not (isinstance(value, Real) and abs(float(value)) <= 1e300):
        raise InputError(f"{flag} must be a finite number, not {value!r}")


def _check_symbols(flag: str, value: object) -> None:
    if len(set(str(value).split(","))) != 3:
        raise InputError(f"{flag} names the free cell, X and O, such as 0,1,2, not {value!r}")


# fmt: off
@dataclass(frozen=True)
class TableOptions:
    """Each is declared as a setting is. None leaves the matter to the table's content."""

    marks: str | None = _choice(
        "fixed|own", "In a table, one symbol is always X, or always the agent.")
    symbols: str | None = setting(
        None, Topic.PLAYERS, str, "FREE,X,O", "A table's symbols, such as 0,1,2.", _check_symbols)
    moves_from: int | None = setting(
        None, Topic.PLAYERS, int, "0|1", "The number of a table's first cell.",
        lambda flag, value: require_whole(flag, value, 0, 1))
    values_for: str | None = _choice("mover|x|o", "Whom a table's high values favour.")
    seat: str | None = _choice("x|o|both", "The seat that a table plays.")
    missing: float | None = setting(
        None, Topic.PLAYERS, float, "V", "What a table's missing moves are worth. Default: 0.",
        _check_missing)
    ties: str | None = _choice("even|first|last", "Which equal move a table plays. Default: even.")
    # fmt: on
    keep_faults: bool = False
    """For a diagnosis: read values that look reversed, or are not finite, as they are."""

    def __post_init__(self) -> None:
        for name, declared in TABLE_OPTIONS.items():
            if (value := getattr(self, name)) is not None:
                declared.check(declared.flag_for(name), value)

    @property
    def flags(self) -> list[str]:
        """The flags that were given."""
        given = [name for name in TABLE_OPTIONS if getattr(self, name) is not None]
        return [TABLE_OPTIONS[name].flag_for(name) for name in given]


TABLE_OPTIONS: dict[str, Option] = {
    each.name: each.metadata["declared"] for each in fields(TableOptions) if each.metadata
}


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

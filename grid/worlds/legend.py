"""A legend renames a map's symbols, as in `0=.,1=#,2=S,3=G`."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from grid._support.errors import InputError
from grid._support.sheets import is_number, parse_number
from grid.worlds.terrain import SYMBOLS, is_terrain

LegendLike: TypeAlias = str | Mapping[Any, Any]


class Legend:
    def __init__(self, legend: LegendLike | None = None) -> None:
        self.meanings: dict[str, str] = {}
        for written, meant in _entries(legend):
            symbol, meaning = str(written).strip(), str(meant).strip()
            symbol = "" if symbol.lower() == "space" else symbol
            if not meaning or not is_terrain(meaning):
                raise InputError(f"in the legend, {meaning[:40]!r} is not a cell; use {SYMBOLS}")
            if self.meanings.setdefault(symbol, meaning) != meaning:
                raise InputError(f"the legend gives {symbol[:40]!r} two meanings")
        self._loosely = {_loose(symbol): meaning for symbol, meaning in self.meanings.items()}

    def __bool__(self) -> bool:
        return bool(self.meanings)

    def __contains__(self, symbol: str) -> bool:
        return bool(self) and _loose(symbol) in self._loosely

    def rename(self, symbol: str) -> str:
        if symbol not in self:
            return symbol
        return self.meanings.get(symbol) or self._loosely[_loose(symbol)]

    def is_cell(self, text: str) -> bool:
        return is_terrain(self.rename(text))


def _loose(symbol: str) -> str:
    """`x` stands for `X` too, and `1` for `1.0`, but not for `+1`, which is plainly a reward."""
    if is_number(symbol) and not symbol.startswith("+"):
        return repr(parse_number(symbol))
    return symbol.upper()


def _entries(legend: LegendLike | None) -> list[tuple[Any, Any]]:
    if legend is None:
        return []
    if isinstance(legend, Mapping):
        return list(legend.items())
    parts = [entry.rpartition("=") for entry in str(legend).split(",")]
    if not all(equals for _, equals, _ in parts):
        raise InputError(f"a legend is written like 0=.,1=#,2=S,3=G, not {legend!r:.80}")
    return [(symbol, meaning) for symbol, _, meaning in parts]

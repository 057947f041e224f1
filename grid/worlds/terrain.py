"""The kinds of cell, how a map writes each of them, and legends that rename its symbols."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from grid._support.errors import InputError
from grid._support.sheets import is_number, parse_number

FREE, END, WALL, CLIFF = range(4)
"""An agent acts on a FREE cell and stops on an END. Nobody ever stands on the other two."""
CLIFF_REWARD = -100.0

STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""In rows and columns: up, right, down and left."""


class Terrain(NamedTuple):
    kind: int = FREE
    payoff: float = 0.0
    """Paid on every move that ends in the cell."""
    wind: tuple[int, int] = (0, 0)
    """Added to every move from the cell, in rows and columns."""
    teleport: tuple[str, float] | None = None
    """Every move from the cell goes to the cell of that name, and pays that."""
    name: str = ""


def _wind(strength: str, arrow: str) -> Terrain:
    down, across = STEPS["^>V<".index(arrow)]
    return Terrain(wind=(down * int(strength), across * int(strength)))


def _exit(number: str) -> Terrain:
    return Terrain(END if parse_number(number) else FREE, parse_number(number))


_NUMBER = r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:E[+-]?\d+)?)"
TERRAIN_TABLE: dict[str, Callable[..., Terrain]] = {
    r"[._FS]?": Terrain,
    r"#": lambda: Terrain(WALL),
    r"C": lambda: Terrain(CLIFF),
    r"[HT]": lambda: Terrain(END),
    r"G": lambda: Terrain(END, 1.0),
    _NUMBER: _exit,
    rf"~{_NUMBER}": lambda pay: Terrain(FREE, parse_number(pay)),
    r"([1-9])([\^>V<])": _wind,
    rf"([A-Z]\d*):{_NUMBER}": lambda to, pay: Terrain(teleport=(to, parse_number(pay))),
    r"([A-Z]\d*)'": lambda name: Terrain(name=name),
}
"""A pattern for a cell's text in capitals, and what makes the terrain from its groups."""
_ROWS = [(re.compile(pattern), make) for pattern, make in TERRAIN_TABLE.items()]

SYMBOLS = ". S # G H T C, a finite number, ~-1 (pays), 1^ (wind), or A:5 and A' (teleport)"


def terrain_of(text: str) -> Terrain | None:
    """None if the text is not a cell."""
    for pattern, make in _ROWS:
        if match := pattern.fullmatch(text.upper()):
            return make(*match.groups())
    return None


def is_terrain(text: str) -> bool:
    return is_number(text) or terrain_of(text) is not None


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

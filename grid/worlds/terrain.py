"""The kinds of cell, and how a map writes each of them."""

import re
from collections.abc import Callable
from typing import NamedTuple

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

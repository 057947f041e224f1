"""Tables that are laid out like a map: a policy's arrows, or a student's values."""

import re
from decimal import Decimal

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.sheets import is_number, parse_number
from grid.worlds.cells import Cells, read_cells
from grid.worlds.conventions import has_labels
from grid.worlds.map_text import refuse_ambiguous_numbers
from grid.worlds.terrain import FREE, is_terrain
from grid.worlds.world import ACTIONS, GridWorld

_ARROWS = {
    symbol: action
    for action, symbols in enumerate(["U ^ ↑ ⬆ ▲", "R > → ➡ ▶", "D V ↓ ⬇ ▼", "L < ← ⬅ ◀"])
    for symbol in [*symbols.split(), ACTIONS[action].upper()]
}


_COMPASS = {
    symbol: action
    for action, name in enumerate(["NORTH", "EAST", "SOUTH", "WEST"])
    for symbol in (name, name[0])
}


def read_arrows(source: str, lines: list[str], world: GridWorld) -> Ints:
    """An action for each state. Cells where nobody acts may hold anything."""
    cells = _fitted(read_cells(source, _without_brackets(lines), is_answer), world)
    by_arrows, by_compass = (
        np.array([names.get(text.upper(), -1) for text in cells.symbols])[cells.codes]
        for names in (_ARROWS, _COMPASS)
    )
    # S may also mark the start, so it is south only where every action is a point of the compass.
    free = world.kind == FREE
    is_compass = np.count_nonzero(by_compass[free] >= 0) > np.count_nonzero(by_arrows[free] >= 0)
    actions: Ints = by_compass if is_compass else by_arrows
    if len(missing := np.argwhere((actions < 0) & free)):
        row, column = missing[0]
        text = cells.symbols[cells.codes[row, column]]
        raise cells.error(
            row, column, f"{text[:40]!r} is not an action; use ^ > v <, or U R D L, or N E S W"
        )
    return actions.ravel()


def is_answer(text: str) -> bool:
    return text.upper() in _ARROWS or text.upper() in _COMPASS or is_terrain(text)


def _without_brackets(lines: list[str]) -> list[str]:
    """Rows as Python prints lists and NumPy arrays, perhaps all on one line."""
    if not any("[" in line for line in lines):
        return lines
    unquoted = re.sub(r"'([^'\n]*)'", lambda text: text[1].strip() or ".", "\n".join(lines))
    rows = re.sub(r"\][, ]*\[", "]\n[", unquoted).split("\n")
    return [re.sub(r"\]+,?|\[", " ", row) for row in rows]


def read_values(source: str, lines: list[str], world: GridWorld) -> tuple[Floats, Ints]:
    """The values by row and column, and the decimals that each was written with."""
    cells = _fitted(read_cells(source, _without_brackets(lines), is_terrain), world)
    refuse_ambiguous_numbers(cells)
    values: Floats = np.array([parse_number(text) for text in cells.symbols])[cells.codes]
    if len(missing := np.argwhere(~np.isfinite(values) & (world.kind == FREE))):
        row, column = missing[0]
        raise cells.error(
            row, column, f"{cells.symbols[cells.codes[row, column]][:40]!r} is not a value"
        )
    return values, np.array([decimals_of(text) for text in cells.symbols])[cells.codes]


def decimals_of(text: str) -> int:
    if not is_number(text):
        return 0
    return min(max(-int(Decimal(text.replace(",", ".")).as_tuple().exponent), 0), 17)


def _fitted(cells: Cells, world: GridWorld) -> Cells:
    """The table without blank lines and labels, if it needs that to have the map's shape."""
    if cells.codes.shape != world.shape:
        cells = cells.without_empty_lines()
    if cells.codes.shape != world.shape:
        # The map says what shape to expect, so whatever counts up along an edge is labels.
        rows, columns = np.subtract(cells.codes.shape, world.shape).tolist()
        if {rows, columns} <= {0, 1} and has_labels(cells, bool(rows), bool(columns)):
            cells = cells.without(rows, columns)
    if cells.codes.shape != world.shape:
        (rows, columns), (map_rows, map_columns) = cells.codes.shape, world.shape
        raise InputError(
            f"{cells.source} has {rows} rows and {columns} columns, "
            f"but the map has {map_rows} and {map_columns}"
        )
    return cells

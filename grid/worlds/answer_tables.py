"""Tables that are laid out like a map: a policy's arrows, or a student's values."""

import re
from decimal import Decimal

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.sheets import is_number, parse_number
from grid.worlds.cells import Cells, read_cells
from grid.worlds.conventions import drop_labels
from grid.worlds.legend import Legend
from grid.worlds.map_text import refuse_ambiguous_numbers
from grid.worlds.terrain import FREE, is_terrain
from grid.worlds.world import ACTIONS, GridWorld

_ARROWS = {
    symbol: action
    for action, symbols in enumerate(["U ^ ↑ ⬆ ▲", "R > → ➡ ▶", "D V ↓ ⬇ ▼", "L < ← ⬅ ◀"])
    for symbol in [*symbols.split(), ACTIONS[action].upper()]
}


def read_arrows(source: str, lines: list[str], world: GridWorld) -> Ints:
    """An action for each state. Cells where nobody acts may hold anything."""
    cells = read_cells(source, lines, lambda text: text.upper() in _ARROWS or is_terrain(text))
    cells = _fitted(cells, world)
    actions: Ints = np.array([_ARROWS.get(text.upper(), -1) for text in cells.symbols])[cells.codes]
    if len(missing := np.argwhere((actions < 0) & (world.kind == FREE))):
        row, column = missing[0]
        text = cells.symbols[cells.codes[row, column]]
        raise cells.error(row, column, f"{text[:40]!r} is not an action; use ^ > v < or U R D L")
    return actions.ravel()


def read_values(source: str, lines: list[str], world: GridWorld) -> tuple[Floats, Ints]:
    """The values by row and column, and the decimals that each was written with."""
    printed = [re.sub(r"\]+,?|\[", " ", line) for line in lines]  # As NumPy prints an array.
    cells = _fitted(read_cells(source, printed, is_terrain), world)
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
        cells, _ = drop_labels(cells, Legend())
    if cells.codes.shape != world.shape:
        (rows, columns), (map_rows, map_columns) = cells.codes.shape, world.shape
        raise InputError(
            f"{cells.source} has {rows} rows and {columns} columns, "
            f"but the map has {map_rows} and {map_columns}"
        )
    return cells

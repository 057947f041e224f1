"""Finding the world, the policy or the values that a name, a path or an array stands for."""

import operator
import os
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.files import PathLike
from grid._support.sheets import is_number, parse_number, split_lines
from grid.mdp.outcomes import as_floats
from grid.mdp.solutions import as_probabilities, random_policy
from grid.worlds.cells import Cells, read_cells
from grid.worlds.conventions import has_labels
from grid.worlds.grid_world import ACTIONS, GridWorld, State
from grid.worlds.layout import read_file
from grid.worlds.map_text import read_map, refuse_ambiguous_numbers
from grid.worlds.terrain import FREE, Legend, LegendLike, is_terrain

_LAKE = "gamma=0.99 slip=2/3"
_SHORTEST_PATH = "gamma=1 step-reward=-1"
_CORRIDOR = "gamma=1 actions=left+right"
_WINDY_ROW = ". . . 1^ 1^ 1^ 2^ 2^ 1^ ."

BUILT_IN = {
    "maze": "gamma=0.9 / S . . . / . . -1 . / . . . . / . . . +1",
    "sutton-barto": f"{_SHORTEST_PATH} / T... / .... / .... / ...T",
    "russell-norvig": "gamma=1 slip=0.2 step-reward=-0.04 / . . . +1 / . # . -1 / S . . .",
    "frozen-lake": f"{_LAKE} / SFFF / FHFH / FFFH / HFFG",
    "frozen-lake-8x8": f"{_LAKE} / SFFFFFFF / FFFFFFFF / FFFHFFFF / FFFFFHFF"
    " / FFFHFFFF / FHHFFFHF / FHFFHFHF / FFFHFFFG",
    "cliff": f"{_SHORTEST_PATH} / ............ / ............ / ............ / SCCCCCCCCCCT",
    "teleport": "gamma=0.9 bump-reward=-1"
    " / . A:+10 . B:+5 . / . . . . . / . . . B' . / . . . . . / . A' . . .",
    "windy": " / ".join(
        [_SHORTEST_PATH, *[_WINDY_ROW] * 3, "S . . 1^ 1^ 1^ 2^ T 1^ .", *[_WINDY_ROW] * 3]
    ),
    "random-walk": f"{_CORRIDOR} / T . . S . . +1",
    "random-walk-19": f"{_CORRIDOR} / -1 . . . . . . . . . S . . . . . . . . . +1",
}

MAZE_FIRST_POLICY = "vvvv / vv.v / vvvv / vv>."
"""Where the lesson begins policy iteration."""


WorldLike: TypeAlias = GridWorld | PathLike
PolicyLike: TypeAlias = PathLike | ArrayLike
CellLike: TypeAlias = State | str


def load_world(
    world: WorldLike,
    *,
    legend: LegendLike | None = None,
    start: CellLike | None = None,
    goal: CellLike | None = None,
) -> GridWorld:
    """A built-in world by name, with its own settings, or the map in a file.

    `legend` renames the map's symbols. `start` and `goal` are `(row, column)` or "ROW,COL".
    """
    places = _cell(start), _cell(goal)
    if isinstance(world, GridWorld):
        if legend is not None:
            raise InputError("this world is read already; give the legend where its map is read")
        return world.with_places(*places)
    if not isinstance(world, str | os.PathLike):
        raise InputError("a map is a name, a path or a GridWorld; parse_map(text) makes one")
    if isinstance(world, str) and (name := world.lower()) in BUILT_IN:
        built = read_map(name, BUILT_IN[name].split(" / "), Legend(legend), *places)
        if name == "maze" and legend is goal is None:
            arrows = read_arrows(name, MAZE_FIRST_POLICY.split(" / "), built)
            return replace(built, first_policy=arrows)
        return built
    if not Path(world).exists():
        raise InputError(
            f"there is no file or map {os.fspath(world)!r}; "
            f"the built-in maps are {', '.join(BUILT_IN)}"
        )
    meanings = Legend(legend)
    return read_map(os.fspath(world), read_file(Path(world), meanings.is_cell), meanings, *places)


def parse_map(
    text: str,
    *,
    legend: LegendLike | None = None,
    start: CellLike | None = None,
    goal: CellLike | None = None,
) -> GridWorld:
    """A world from the text of a map."""
    return read_map("map", split_lines(text), Legend(legend), _cell(start), _cell(goal))


def _cell(cell: CellLike | None) -> State | None:
    if cell is None:
        return None
    try:
        row, column = (
            map(int, cell.strip("()").split(","))
            if isinstance(cell, str)
            else map(operator.index, cell)
        )
    except (TypeError, ValueError):
        raise InputError(f"a cell is written ROW,COL, such as 2,0, not {cell!r:.40}") from None
    return row, column


def load_policy(policy: PolicyLike, world: GridWorld) -> Floats:
    """Probabilities from `random`, an action's name, a file laid out like the map, or an array."""
    if not isinstance(policy, str | os.PathLike):
        array = np.asarray(policy)
        if array.dtype.kind == "U" and array.shape == world.shape:
            array = np.select([array == name for name in ACTIONS], range(len(ACTIONS)), -1)
        if array.shape[:2] == world.shape and (array.ndim == 3 or array.dtype.kind in "iu"):
            array = array.reshape(-1, *array.shape[2:])
        return as_probabilities(world.mdp, array)
    name = os.fspath(policy)
    if name.lower() == "random":
        return random_policy(world.mdp)
    if name.lower() in ACTIONS:
        return as_probabilities(world.mdp, np.full(world.kind.size, ACTIONS.index(name.lower())))
    if not Path(name).exists():
        raise InputError(
            f"there is no file or policy {name!r}; a policy is random, {', '.join(ACTIONS)}, "
            "or a file of arrows"
        )
    return as_probabilities(world.mdp, read_arrows(name, read_file(Path(name), is_answer), world))


def load_values(values: PathLike | ArrayLike, world: GridWorld) -> tuple[Floats, Ints]:
    """A student's values, from a file laid out like the map or an array; and their decimals."""
    if isinstance(values, str | os.PathLike):
        return read_values(os.fspath(values), read_file(Path(values), is_answer), world)
    table = as_floats("values", values)
    if table.shape not in [world.shape, (world.kind.size,)]:
        raise InputError(f"values must have the map's shape, {world.shape}, not {table.shape}")
    distinct, codes = np.unique(table.reshape(world.shape), return_inverse=True)
    decimals = np.array([decimals_of(f"{value:.12g}") for value in distinct])
    return table.reshape(world.shape), decimals[codes].reshape(world.shape)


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

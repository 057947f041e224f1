"""Worlds and policies from text: the built-in maps, and users' files."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid._support.files import PathLike
from grid._support.sheets import ambiguous_number, is_number, parse_number, read_lines, split_lines
from grid.mdp.model import MOST_REWARD
from grid.mdp.policies import as_probabilities, random_policy
from grid.worlds.cells import MOST_BYTES, Cells, read_cells
from grid.worlds.world import ACTIONS, CLIFF, END, FREE, WALL, GridWorld, State

WorldLike: TypeAlias = GridWorld | PathLike
PolicyLike: TypeAlias = PathLike | ArrayLike

_LAKE = {"gamma": 0.99, "slip": 2 / 3}
BUILT_IN: dict[str, tuple[str, dict[str, Any]]] = {
    "maze": ("S . . . / . . -1 . / . . . . / . . . +1", {"gamma": 0.9}),
    "sutton-barto": ("T... / .... / .... / ...T", {"gamma": 1.0, "step_reward": -1.0}),
    "russell-norvig": (
        ". . . +1 / . # . -1 / S . . .",
        {"gamma": 1.0, "slip": 0.2, "step_reward": -0.04},
    ),
    "frozen-lake": ("SFFF / FHFH / FFFH / HFFG", _LAKE),
    "frozen-lake-8x8": (
        "SFFFFFFF / FFFFFFFF / FFFHFFFF / FFFFFHFF / FFFHFFFF / FHHFFFHF / FHFFHFHF / FFFHFFFG",
        _LAKE,
    ),
    "cliff": (
        "............ / ............ / ............ / SCCCCCCCCCCT",
        {"gamma": 1.0, "step_reward": -1.0},
    ),
}
_MAZE_FIRST_POLICY = "vvvv / vv.v / vvvv / vv>."

_TERRAIN = {
    **dict.fromkeys(["", ".", "_", "F", "S"], (FREE, 0.0)),
    **dict.fromkeys(["H", "T"], (END, 0.0)),
    "G": (END, 1.0),
    "#": (WALL, 0.0),
    "C": (CLIFF, 0.0),
}
_ARROWS = {
    symbol: action
    for action, symbols in enumerate(["U ^ ↑ ⬆ ▲", "R > → ➡ ▶", "D V ↓ ⬇ ▼", "L < ← ⬅ ◀"])
    for symbol in [*symbols.split(), ACTIONS[action].upper()]
}


def load_world(world: WorldLike) -> GridWorld:
    """A built-in world by name, with its own settings, or the map in a file."""
    if isinstance(world, GridWorld):
        return world
    if not isinstance(world, str | os.PathLike):
        raise InputError("a map is a name, a path or a GridWorld; parse_map(text) makes one")
    if isinstance(world, str) and world.lower() in BUILT_IN:
        rows, settings = BUILT_IN[world.lower()]
        built = replace(_parse(world.lower(), rows.split(" / ")), **settings)
        if built.name == "maze":
            arrows = _parse_arrows("maze", _MAZE_FIRST_POLICY.split(" / "), built)
            return replace(built, first_policy=arrows)
        return built
    if not Path(world).exists():
        raise InputError(
            f"there is no file or map {os.fspath(world)!r}; "
            f"the built-in maps are {', '.join(BUILT_IN)}"
        )
    return _parse(os.fspath(world), read_lines(Path(world), MOST_BYTES))


def parse_map(text: str) -> GridWorld:
    """A world from the text of a map."""
    return _parse("map", split_lines(text))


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
    return as_probabilities(
        world.mdp, _parse_arrows(name, read_lines(Path(name), MOST_BYTES), world)
    )


def _is_terrain(text: str) -> bool:
    return text.upper() in _TERRAIN or is_number(text)


def _parse(source: str, lines: list[str]) -> GridWorld:
    cells = read_cells(source, lines, _is_terrain)
    if doubtful := ambiguous_number(filter(is_number, cells.symbols)):
        raise cells.error_at_symbol(
            cells.symbols.index(doubtful),
            f"{doubtful} could be a decimal or thousands; write it without the mark, or add a 0",
        )
    kinds, payoffs = zip(
        *(_terrain(cells, code) for code in range(len(cells.symbols))), strict=True
    )
    kind, payoff = np.array(kinds, np.int8)[cells.codes], np.array(payoffs)[cells.codes]
    _refuse_blank_padding(cells)
    return GridWorld(kind, payoff, _find_start(cells, kind), source)


def _terrain(cells: Cells, code: int) -> tuple[int, float]:
    text = cells.symbols[code]
    if text.upper() in _TERRAIN:
        return _TERRAIN[text.upper()]
    if not is_number(text):
        raise cells.error_at_symbol(
            code, f"{text[:40]!r} is not a cell; use . S # G H T C or a finite number"
        )
    number = parse_number(text)
    if abs(number) > MOST_REWARD:
        raise cells.error_at_symbol(code, f"{text[:40]} is beyond the limit of {MOST_REWARD:g}")
    return (END if number else FREE), number


def _refuse_blank_padding(cells: Cells) -> None:
    """An empty cell is free, but a whole row of them may be a spreadsheet's blank line."""
    if "" not in cells.symbols:
        return
    empty = cells.empty
    rows, columns = np.asarray(empty.all(axis=1)), np.asarray(empty.all(axis=0))
    only_whole_lines = np.array_equal(empty, rows[:, None] | columns)
    spelled_out = {".", "_", "F", "f", "0"} & set(cells.symbols)
    if (only_whole_lines and spelled_out) or (cells.titled and rows[0]):
        row, column = (int(rows.argmax()), 0) if rows.any() else (0, int(columns.argmax()))
        line = "row" if rows.any() else "column"
        raise cells.error(
            row,
            column,
            f"this empty {line} may be blank space or free cells; delete it, or put . in it",
        )


def _find_start(cells: Cells, kind: Ints) -> State:
    """The cell marked S, or else the first free one."""

    def first_two(mask: Bools) -> list[State]:
        return [divmod(int(at), len(kind[0])) for at in np.flatnonzero(mask)[:2]]

    starts = first_two(np.array([symbol.upper() == "S" for symbol in cells.symbols])[cells.codes])
    if len(starts) > 1:
        row, column = starts[0]
        problem = f"a second start; one is in row {row + 1}, column {column + 1}"
        raise cells.error(*starts[1], problem)
    if not starts and (cliffs := first_two(kind == CLIFF)):
        raise cells.error(*cliffs[0], "a cliff needs a start, S, to return to")
    if not (starts := starts or first_two(kind == FREE)):
        raise InputError(f"{cells.source} has no free cell")
    return starts[0]


def _parse_arrows(source: str, lines: list[str], world: GridWorld) -> Ints:
    """An action for each state. Cells where nobody acts may hold anything."""
    cells = read_cells(source, lines, lambda text: text.upper() in _ARROWS or _is_terrain(text))
    if cells.codes.shape != world.shape:
        cells = cells.without_empty_lines()
    if cells.codes.shape != world.shape:
        (rows, columns), (map_rows, map_columns) = cells.codes.shape, world.shape
        raise InputError(
            f"{source} has {rows} rows and {columns} columns, "
            f"but the map has {map_rows} and {map_columns}"
        )
    actions: Ints = np.array([_ARROWS.get(text.upper(), -1) for text in cells.symbols])[cells.codes]
    if len(missing := np.argwhere((actions < 0) & (world.kind == FREE))):
        row, column = missing[0]
        text = cells.symbols[cells.codes[row, column]]
        raise cells.error(row, column, f"{text[:40]!r} is not an action; use ^ > v < or U R D L")
    return actions.ravel()

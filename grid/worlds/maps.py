"""Finding the world, the policy or the values that a name, a path or an array stands for."""

import operator
import os
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.files import PathLike
from grid._support.sheets import split_lines
from grid.mdp.matrices import as_floats
from grid.mdp.policies import as_probabilities, random_policy
from grid.worlds.answer_tables import decimals_of, is_answer, read_arrows, read_values
from grid.worlds.built_in import BUILT_IN, MAZE_FIRST_POLICY
from grid.worlds.layout import read_file
from grid.worlds.legend import Legend, LegendLike
from grid.worlds.map_text import read_map
from grid.worlds.world import ACTIONS, GridWorld, State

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

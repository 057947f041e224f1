"""Worlds, values and arrows as text."""

import math
import shutil

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.terminal import can_print
from grid.worlds.grid_world import CLIFF, END, WALL, GridWorld, State

_MOST_ROWS, _MOST_COLUMNS_FOLDED = 60, 16


def room() -> int:
    return shutil.get_terminal_size().columns


def might_fit(world: GridWorld) -> bool:
    return world.shape[0] <= _MOST_ROWS and 2 * world.shape[1] <= room()


def fitting_tables(
    world: GridWorld, values: Floats, actions: Ints | None
) -> tuple[list[str], bool]:
    """The values and the arrows, side by side if they can be; and whether the values fit."""
    if not might_fit(world):
        return [], False
    numbers = value_table(world, values, room())
    if width(numbers) > room() and world.shape[1] <= _MOST_COLUMNS_FOLDED:
        numbers = fold(numbers, world.shape[1], room())
    has_arrows = actions is not None and bool(np.any(actions >= 0))
    policy = arrow_table(world, actions) if actions is not None and has_arrows else ""
    if (
        policy
        and width(numbers) + width(policy) + 5 <= room()
        and numbers.count("\n") == policy.count("\n")
    ):
        pairs = zip(numbers.splitlines(), policy.splitlines(), strict=True)
        return [f"{left}     {right}" for left, right in pairs], True
    fitting = [table for table in (numbers, policy) if table and width(table) <= room()]
    return ["\n\n".join(fitting)] if fitting else [], width(numbers) <= room()


def arrows() -> str:
    return "↑→↓←" if can_print("↑→↓←") else "^>v<"


def label(world: GridWorld, state: State) -> str | None:
    """How a cell where nobody acts is written; None for a free cell."""
    kind, payoff = world.kind[state], world.payoff[state]
    if kind == END:
        return f"{payoff:+g}" if payoff else "T"
    return {WALL: "#", CLIFF: "C"}.get(int(kind))


def value_table(world: GridWorld, values: Floats, most_width: int | None = None) -> str:
    """With up to four decimals: as few as the values need, or as fit in `most_width`."""
    values = values.reshape(world.shape)
    shown = values[(world.kind < WALL) & np.isfinite(values)]
    largest = np.abs(shown).max()
    needed = next((n for n in range(4) if np.allclose(shown, shown.round(n), 0, 5e-5)), 4)
    for decimals in range(
        needed, min(needed, 2 if largest < 5 else 1 if largest < 50 else 0) - 1, -1
    ):
        style = f"z.{decimals}f" if largest < 1e9 else ".3g"
        table = _aligned(
            [
                [
                    str(label(world, (row, column)))
                    if world.kind[row, column] >= WALL
                    else f"{value:{style}}"
                    for column, value in enumerate(line)
                ]
                for row, line in enumerate(values)
            ]
        )
        if most_width is None or width(table) <= most_width:
            break
    return table


def arrow_table(world: GridWorld, actions: Ints, marked: Bools | None = None) -> str:
    """A free cell with no single action is shown as `*`, and a `marked` one gets a `!`."""
    symbols, actions = arrows() + "*", actions.reshape(world.shape)
    marks = np.where(np.zeros(world.shape) if marked is None else marked, "!", "")
    return _picture(
        world, {state: marks[state] + symbols[actions[state]] for state in _states(world)}
    )


def path_table(world: GridWorld, path: list[State], actions: list[int]) -> str:
    """The last action taken in each cell of the path, and `@` where the agent stands."""
    marks = {state: arrows()[action] for state, action in zip(path, actions, strict=False)}
    return _picture(world, marks, agent=path[-1])


def fold(table: str, columns: int, most_width: int) -> str:
    """A table that is too wide, as blocks of whole columns under one another."""
    pitch = math.ceil(width(table) / columns)
    at_once = max(1, most_width // pitch)
    blocks = []
    for first in range(0, columns, at_once):
        part = slice(first * pitch, (first + at_once) * pitch)
        lines = [line[part].rstrip() for line in table.splitlines()]
        blocks.append("\n".join([f"From column {first}:", *lines]))
    return "\n\n".join(blocks)


def width(table: str) -> int:
    return max(map(len, table.splitlines()))


def _states(world: GridWorld) -> list[State]:
    return [(row, column) for row in range(world.shape[0]) for column in range(world.shape[1])]


def _picture(world: GridWorld, marks: dict[State, str], agent: State | None = None) -> str:
    cells = [
        "@" if state == agent else label(world, state) or marks.get(state, ".")
        for state in _states(world)
    ]
    columns = world.shape[1]
    return _aligned([cells[start : start + columns] for start in range(0, len(cells), columns)])


def _aligned(rows: list[list[str]]) -> str:
    size = max(len(cell) for row in rows for cell in row)
    gap = "  " if size > 2 and len(rows[0]) <= 8 else " "
    return "\n".join(gap.join(cell.rjust(size) for cell in row) for row in rows)

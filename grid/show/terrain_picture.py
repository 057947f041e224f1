"""A world's terrain on a Matplotlib panel: the ground of every picture of it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Bools, Ints
from grid.show.text_tables import label
from grid.worlds.terrain import CLIFF, END, FREE, WALL
from grid.worlds.world import GridWorld, State

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# These two limits are in cells along the longer side.
_MOST_LABELLED, _MOST_PIXELS = 24, 1000
_MOST_STARS = 200
_FLOOR, _WINDY, _PAYS, _COSTS = (245, 245, 245), (210, 228, 245), (205, 235, 205), (245, 215, 205)
_WALL, _CLIFF, _GOAL, _PIT = (85, 85, 85), (140, 90, 50), (20, 140, 60), (200, 30, 30)


def draw_terrain(panel: "Axes", world: GridWorld, floor: Ints | None = None) -> Ints:
    """Draw walls grey, cliffs brown, goals green and pits red, with cell `(row, column)` at
    x = column, y = row. Returns the colours drawn.

    `floor` gives the free cells other colours, as RGB bytes for the cells of `sample_of`.
    """
    rows, columns = world.shape
    sample, goals = sample_of(world), _goals(world)
    kind = world.kind[sample]
    image = _plain_floor(world) if floor is None else floor.copy()
    for terrain, colour in {WALL: _WALL, CLIFF: _CLIFF, END: _PIT}.items():
        image[kind == terrain] = colour
    image[goals[sample]] = _GOAL
    extent = -0.5, columns - 0.5, rows - 0.5, -0.5
    slender = max(rows, columns) > 30 * min(rows, columns)
    panel.imshow(image, extent=extent, aspect="auto" if slender else 1)

    if max(rows, columns) <= _MOST_LABELLED:
        _add_labels(panel, world, ink_for(image))
    elif np.count_nonzero(goals) <= _MOST_STARS:  # One cell of a large map is too small to see.
        down, across = np.nonzero(goals)
        panel.plot(
            across, down, "*", color="limegreen", mec="black", ms=14, zorder=6, clip_on=False
        )
    return image


def sample_of(world: GridWorld) -> tuple[slice, ...]:
    """The cells that are drawn: all of them or, on a huge map, an even sample."""
    return tuple(slice(None, None, 1 + (side - 1) // _MOST_PIXELS) for side in world.shape)


def ink_for(image: Ints) -> NDArray[np.str_]:
    return np.where(image @ (0.3, 0.59, 0.11) < 135, "white", "black")


def _goals(world: GridWorld) -> Bools:
    """The exits that pay. If none does and steps cost, the best exits are still worth reaching."""
    exits = world.kind == END
    best = world.payoff.max(where=exits, initial=-np.inf)
    return np.asarray(
        exits & ((world.payoff > 0) | ((world.payoff == best) & (world.step_reward < 0)))
    )


def _plain_floor(world: GridWorld) -> Ints:
    sample = sample_of(world)
    payoff = world.payoff[sample]
    image = np.full((*payoff.shape, 3), _FLOOR, np.uint8)
    if world.wind is not None:
        image[world.wind[sample].any(axis=2)] = _WINDY
    image[payoff > 0], image[payoff < 0] = _PAYS, _COSTS
    return image


def _add_labels(panel: "Axes", world: GridWorld, ink: NDArray[np.str_]) -> None:
    size = min(10, 150 / max(world.shape))
    centred: dict[str, Any] = {"ha": "center", "va": "center", "zorder": 5}
    for row, column in np.argwhere(world.kind != WALL).tolist():
        if text := label(world, (row, column)):
            panel.text(column, row, text, color="white", weight="bold", size=size, **centred)
        elif text := _feature(world, (row, column)):
            panel.text(column, row - 0.33, text, color=ink[row, column], size=0.8 * size, **centred)
    for source, (destination, _) in world.teleports.items():
        arrow = {"arrowstyle": "->", "color": "purple", "connectionstyle": "arc3,rad=-0.3"}
        panel.annotate("", destination[::-1], source[::-1], arrowprops=arrow, zorder=4)


def _feature(world: GridWorld, state: State) -> str:
    """What is special about a free cell."""
    if state in world.teleports:
        return f"{world.teleports[state][1]:+g}"
    if world.wind is not None and world.wind[state].any():
        down, across = map(int, world.wind[state])
        return "⇡" * -down + "⇣" * down + "⇠" * -across + "⇢" * across
    return f"{world.payoff[state]:+g}" if world.kind[state] == FREE and world.payoff[state] else ""

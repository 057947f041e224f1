"""One picture of a world: terrain, values as colours, arrows and a path."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Bools, Floats, Ints
from grid._support.figures import literal, new_figure
from grid.show.text_tables import label
from grid.worlds.grid_world import GridWorld, State
from grid.worlds.terrain import CLIFF, END, FREE, WALL

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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


# Each limit is in cells along the longer side.
_MOST_NUMBERED, _MOST_ARROWS = 12, 50
_COLOURS = "YlGnBu_r"


def colour_scale(world: GridWorld, tables: list[Floats]) -> Floats:
    """Ascending values, to be spread evenly over the colours.

    On a large map nearly all values crowd at one end, so there they are quantiles.
    """
    free = world.kind == FREE
    values = np.concatenate([table.reshape(world.shape)[free] for table in tables])
    values = values[np.isfinite(values)]
    if max(world.shape) <= _MOST_NUMBERED:
        scale = np.linspace(values.min(), values.max(), 5)
    else:
        scale = np.quantile(np.unique(values[:: 1 + len(values) // 10**6]), np.linspace(0, 1, 101))
    return scale if scale[-1] > scale[0] else scale[0] + np.linspace(0, 1, 5)


def draw(
    world: GridWorld,
    title: str,
    values: Floats | None = None,
    scale: Floats | None = None,
    actions: Ints | None = None,
    path: list[State] | None = None,
    framed: Bools | None = None,
) -> "Figure":
    rows, columns = world.shape
    longest = max(rows, columns)
    inch = min(0.9, 9 / longest)
    width, height = max(columns * inch, 3.2), max(rows * inch, 1.2)
    figure = new_figure(width + 1.9, height + 1, left=0.65, right=1.25, bottom=0.45, top=0.55)
    panel = figure.subplots()
    panel.set_title(f"{literal(Path(world.name).name)}: {title}", y=1.0, fontsize=11)
    panel.locator_params(integer=True, min_n_ticks=1)

    image = draw_terrain(panel, world, _heat(world, values, scale))
    if scale is not None:
        _add_colour_bar(figure, panel, scale)

    ink = ink_for(image)
    if longest <= _MOST_ARROWS and actions is not None and np.any(actions >= 0):
        _add_arrows(panel, actions, ink, 0.38 if longest <= _MOST_NUMBERED else 0.65)
    if longest <= _MOST_NUMBERED and values is not None:
        _add_numbers(panel, world, values, ink)
    if longest <= _MOST_ARROWS and framed is not None:
        for row, column in np.argwhere(framed):
            across, down = 0.46 * np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]])
            panel.plot(column + across, row + down, color="magenta", lw=2, zorder=4)
    if path:
        down, across = np.array(path).T
        panel.plot(across, down, "o-", markevery=[0], color="darkorange", lw=2.5, ms=9, alpha=0.85)
        if values is None:
            panel.plot(across[-1], down[-1], "o", color="navy", ms=min(30, 8 + 25 * inch))
    return figure


def _heat(world: GridWorld, values: Floats | None, scale: Floats | None) -> Ints | None:
    from matplotlib import colormaps

    if values is None or scale is None:
        return None
    heat = np.interp(np.nan_to_num(values[sample_of(world)]), scale, np.linspace(0, 1, len(scale)))
    return np.array(colormaps[_COLOURS](heat, bytes=True))[..., :3]


def _add_colour_bar(figure: "Figure", panel: "Axes", scale: Floats) -> None:
    from matplotlib.cm import ScalarMappable

    box, inch = panel.get_position(), 1 / figure.get_figwidth()
    height = max(box.height, 1.2 / figure.get_figheight())  # Room for the labels.
    bottom = box.y0 - (height - box.height) / 2
    axes = figure.add_axes((box.x1 + 0.2 * inch, bottom, 0.18 * inch, height))
    bar = figure.colorbar(ScalarMappable(cmap=_COLOURS), cax=axes)
    marks = scale[:: len(scale) // 4]
    bar.set_ticks(np.linspace(0, 1, 5).tolist(), labels=[f"{value:z.3g}" for value in marks])


def _add_arrows(panel: "Axes", actions: Ints, ink: Any, length: float) -> None:
    down, across = np.nonzero(actions >= 0)
    steps = length * np.array([[0, 1, 0, -1], [-1, 0, 1, 0]])[:, actions[down, across]]
    in_cells: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "units": "xy", "scale": 1}
    colours = ink[down, across].tolist()
    panel.quiver(
        across, down, *steps, color=colours, pivot="middle", width=length / 9, zorder=3, **in_cells
    )


def _add_numbers(panel: "Axes", world: GridWorld, values: Floats, ink: Any) -> None:
    centred: dict[str, Any] = {"ha": "center", "va": "center", "zorder": 5}
    for row, column in np.argwhere(world.kind == FREE).tolist():
        number = f"{values[row, column]:z.3g}"
        panel.text(column, row + 0.32, number, size=9, color=ink[row, column], **centred)

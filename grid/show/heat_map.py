"""One picture of a world: terrain, values as colours, arrows and a path."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.figures import literal, new_figure
from grid.show.terrain_picture import draw_terrain, ink_for, sample_of
from grid.worlds.world import FREE, GridWorld, State

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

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

"""Pictures: a heat map with arrows and the path, and animations of sweeps and walks."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from grid.common.arrays import Floats, Ints
from grid.common.figures import PICTURE_SUFFIXES, literal, new_figure, save_figure
from grid.common.files import PathLike, atomic_write, check_output
from grid.render import label
from grid.solving import Result, lay_out
from grid.sweeps import Round, Sweep
from grid.walking import Walk, intended_path
from grid.world import CLIFF, END, FREE, WALL, GridWorld, State

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

PLOT_SUFFIXES = (*PICTURE_SUFFIXES, ".gif")
_MOST_FRAMES = 32
_MOST_NUMBERED, _MOST_ARROWS, _MOST_PIXELS = 12, 50, 1000
"""Cells along the longer side."""
_RGB = {
    WALL: (60, 60, 60),
    CLIFF: (140, 90, 50),
    "good": (20, 140, 60),
    "bad": (200, 30, 30),
    END: (130, 130, 130),
}


class Film:
    """A `trace` that keeps an even sample of the sweeps, for `save_animation`."""

    def __init__(self) -> None:
        self.frames: list[Sweep | Round] = []
        self._seen, self._every = 0, 1

    def __call__(self, event: Sweep | Round) -> None:
        if self._seen % self._every == 0:
            self.frames.append(event)
        self._seen += 1
        if len(self.frames) > _MOST_FRAMES:
            self.frames, self._every = self.frames[::2], 2 * self._every


def plot(result: Result, path: PathLike, force: bool = False) -> None:
    """Save the values as a heat map, with the arrows and the path from the start."""
    save_figure(_final_picture(result), check_output(path, force, *PICTURE_SUFFIXES), force)


def save_animation(result: Result, film: Film, path: PathLike, force: bool = False) -> None:
    """Save the sweeps that `film` saw on the way to `result` as a GIF."""
    world = result.world

    def frame(event: Sweep | Round) -> "Figure":
        values = lay_out(world, event.values)
        if isinstance(event, Sweep):
            return _draw(world, f"sweep {event.number}", values, scale=scale)
        actions = event.policy.reshape(world.shape)
        return _draw(world, f"round {event.number}", values, actions, scale=scale)

    scale = _scale([result.values, *(event.values for event in film.frames)])
    _save_gif([*map(frame, film.frames), _final_picture(result, scale)], Path(path), force)


def plot_walk(walk: Walk, path: PathLike, force: bool = False) -> None:
    """Save a walk as a picture or, for a `.gif`, step by step."""
    path = check_output(path, force, *PLOT_SUFFIXES)
    steps = len(walk.actions)

    def after(step: int) -> "Figure":
        ending = f": {walk.ending}, return {walk.discounted_return:.4g}" if step == steps else ""
        return _draw(walk.world, f"step {step}{ending}", path=walk.path[: step + 1])

    if path.suffix.lower() == ".gif":
        shown = np.unique(np.linspace(0, steps, _MOST_FRAMES).round().astype(int))
        _save_gif(map(after, shown.tolist()), path, force)
    else:
        save_figure(after(steps), path, force)


def _final_picture(result: Result, scale: tuple[float, float] | None = None) -> "Figure":
    scale = scale or _scale([result.values])
    title = f"values at γ = {result.world.gamma:g}"
    return _draw(
        result.world,
        title,
        result.values,
        result.actions,
        intended_path(result.world, result.actions),
        scale,
    )


def _scale(tables: list[Floats]) -> tuple[float, float]:
    low = min(float(np.nanmin(table)) for table in tables)
    high = max(float(np.nanmax(table)) for table in tables)
    return low, high if high > low else low + 1


def _draw(
    world: GridWorld,
    title: str,
    values: Floats | None = None,
    actions: Ints | None = None,
    path: list[State] | None = None,
    scale: tuple[float, float] = (0, 1),
) -> "Figure":
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    rows, columns = world.shape
    longest = max(rows, columns)
    inch = min(0.9, 9 / longest)
    width, height = max(columns * inch, 3.2), max(rows * inch, 1.2)
    figure = new_figure(width + 1.9, height + 1, left=0.65, right=1.25, bottom=0.45, top=0.55)
    panel = figure.subplots()
    panel.set_title(f"{literal(Path(world.name).name)}: {title}", y=1.0, fontsize=11)
    panel.locator_params(integer=True, min_n_ticks=1)

    colours = ScalarMappable(Normalize(*scale), "YlGnBu_r")
    sample = (
        slice(None, None, 1 + (rows - 1) // _MOST_PIXELS),
        slice(None, None, 1 + (columns - 1) // _MOST_PIXELS),
    )
    kind, payoff = world.kind[sample], world.payoff[sample]
    image = np.full((*kind.shape, 3), 245, np.uint8)
    if values is not None:
        image = colours.to_rgba(np.nan_to_num(values[sample]), bytes=True)[..., :3]
        bar = figure.add_axes(
            (
                1 - 1.05 / (width + 1.9),
                0.45 / (height + 1),
                0.18 / (width + 1.9),
                height / (height + 1),
            )
        )
        figure.colorbar(colours, cax=bar)
    for what, where in [
        (WALL, kind == WALL),
        (CLIFF, kind == CLIFF),
        (END, kind == END),
        ("good", payoff > 0),
        ("bad", payoff < 0),
    ]:
        image[where] = _RGB[what]
    aspect: Literal["equal", "auto"] = "equal" if longest < 20 * min(rows, columns) else "auto"
    panel.imshow(image, extent=(-0.5, columns - 0.5, rows - 0.5, -0.5), aspect=aspect)

    numbered = longest <= _MOST_NUMBERED
    if longest <= _MOST_ARROWS:
        ink = np.where(image @ (0.3, 0.59, 0.11) < 135, "white", "black")
        if actions is not None and np.any(actions >= 0):
            _draw_arrows(panel, actions, ink, numbered)
        for row, column in np.argwhere(np.ones(world.shape) * numbered).tolist():
            text = label(world, (row, column))
            if text and text != "#":
                panel.text(
                    column,
                    row,
                    text,
                    ha="center",
                    va="center",
                    color="white",
                    weight="bold",
                    zorder=5,
                )
            elif world.kind[row, column] == FREE and values is not None:
                panel.text(
                    column,
                    row + 0.32,
                    f"{values[row, column]:z.3g}",
                    ha="center",
                    va="center",
                    size=9,
                    color=ink[row, column],
                    zorder=5,
                )
    if path:
        down, across = np.array(path).T
        panel.plot(
            across, down, color="darkorange", linewidth=3 if numbered else 1.5, alpha=0.8, zorder=2
        )
        panel.plot(across[0], down[0], "o", color="darkorange", markersize=9, zorder=2)
        if values is None:
            panel.plot(
                across[-1], down[-1], "o", color="navy", markersize=min(30, 8 + 25 * inch), zorder=3
            )
    return figure


def _draw_arrows(panel: "Axes", actions: Ints, ink: "NDArray[np.str_]", numbered: bool) -> None:
    down, across = np.nonzero(actions >= 0)
    length = 0.38 if numbered else 0.65
    right, lower = length * np.array([[0, 1, 0, -1], [-1, 0, 1, 0]])[:, actions[down, across]]
    panel.quiver(
        across, down, right, lower, color=ink[down, across].tolist(), pivot="middle", zorder=3,
        angles="xy", scale_units="xy", scale=1, units="xy", width=length / 9,
    )  # fmt: skip


def _save_gif(figures: Iterable["Figure"], path: Path, force: bool) -> None:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    frames = []
    for figure in figures:
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
        frames.append(Image.frombytes("RGBA", size, pixels).convert("RGB"))
    durations = [400] * (len(frames) - 1) + [2500]
    with atomic_write(check_output(path, force, ".gif"), force) as file:
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )

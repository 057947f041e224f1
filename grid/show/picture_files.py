"""Pictures: a heat map with arrows and the path, and animations of sweeps and walks."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grid._support.arrays import Floats
from grid._support.figures import PICTURE_SUFFIXES, save_figure
from grid._support.files import PathLike, atomic_write, check_output
from grid._support.words import counted
from grid.mdp.solutions import Round, Sweep
from grid.show.pictures import colour_scale, draw
from grid.worlds.results import Result, lay_out
from grid.worlds.solving import Walk, intended_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (*PICTURE_SUFFIXES, ".gif")
_MOST_FRAMES = 32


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
    path = check_output(path, force, *PICTURE_SUFFIXES)
    save_figure(result_figure(result), path, force)


def save_animation(result: Result, film: Film, path: PathLike, force: bool = False) -> None:
    """Save the sweeps that `film` saw on the way to `result` as a GIF."""
    world = result.world

    def frame(event: Sweep | Round) -> "Figure":
        values = lay_out(world, event.values)
        if isinstance(event, Sweep):
            return draw(world, f"sweep {event.number}", values, scale)
        actions = event.policy.reshape(world.shape)
        return draw(world, f"round {event.number}", values, scale, actions)

    scale = colour_scale(world, [result.values, *(event.values for event in film.frames)])
    _save_gif([*map(frame, film.frames), result_figure(result, scale)], Path(path), force)


def plot_walk(walk: Walk, path: PathLike, force: bool = False) -> None:
    """Save a walk as a picture or, for a `.gif`, step by step."""
    path = check_output(path, force, *PLOT_SUFFIXES)
    steps = len(walk.actions)

    if path.suffix.lower() == ".gif":
        shown = np.unique(np.linspace(0, steps, _MOST_FRAMES).round().astype(int))
        _save_gif((walk_figure(walk, step) for step in shown.tolist()), path, force)
    else:
        save_figure(walk_figure(walk, steps), path, force)


def result_figure(result: Result, scale: Floats | None = None) -> "Figure":
    """The cells where a policy with arrows, or a table of values, is wrong are framed."""
    world, path = result.world, intended_path(result.world, result.actions)
    scale = colour_scale(world, [result.values]) if scale is None else scale
    steps = f", {counted(result.horizon, 'step')} to go" if result.horizon else ""
    checks = [result.check if np.any(result.actions >= 0) else None, result.value_check]
    wrong = np.any(
        [np.zeros(world.shape, bool), *(check.wrong for check in checks if check)], axis=0
    )
    title = f"values at γ = {world.gamma:g}{steps}"
    return draw(world, title, result.values, scale, result.actions, path, wrong)


def walk_figure(walk: Walk, step: int) -> "Figure":
    ending = (
        f": {walk.ending}, return {walk.discounted_return:.4g}" if step == len(walk.actions) else ""
    )
    return draw(walk.world, f"step {step}{ending}", path=walk.path[: step + 1])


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

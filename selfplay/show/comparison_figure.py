"""The picture of a comparison: mean curves with their 95% intervals across seeds."""

import math
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grid._support.figures import literal, save_figure
from grid.show.terrain_picture import draw_terrain
from grid.worlds.world import GridWorld
from selfplay.lab.comparison import Comparison
from selfplay.lab.statistics import mean_interval
from selfplay.show.curve_panels import add_legend, curve_panels, legend_columns

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DASHES = ("-", "--", ":", "-.")


def plot_comparison(result: Comparison, path: Path, force: bool) -> None:
    save_figure(comparison_figure(result), path, force)


def comparison_figure(result: Comparison) -> "Figure":
    study, variants = result.study, list(result.summary)
    averaged = (
        f"mean of {result.seeds} seeds, with its 95% interval" if result.seeds > 1 else "one seed"
    )
    titles = [*study.panels.values(), *(["the commonest greedy path"] if study.world else [])]
    columns = legend_columns(variants, len(titles))
    figure, panels = curve_panels(
        f"{literal(study.title)}\n{averaged}",
        titles,
        legend_rows=math.ceil((len(variants) + 1) / columns),
        plain=bool(study.world),
    )
    for curve, panel in zip(study.panels, panels, strict=False):
        means = []
        for index, variant in enumerate(variants):
            runs = result.runs_of(variant)
            episodes = runs[0].episodes[1:]  # A logarithmic axis has no place for episode 0.
            mean, half = mean_interval(np.array([run.curves[curve][1:] for run in runs]))
            colour, dashes = f"C{index % 10}", _DASHES[index // 10 % len(_DASHES)]
            panel.plot(episodes, mean, dashes, color=colour, label=literal(variant))
            low, high = mean - half, mean + half
            if curve == "unbeatable":
                low, high = low.clip(0, 1), high.clip(0, 1)
            panel.fill_between(episodes, low, high, color=colour, alpha=0.2, linewidth=0)
            means.append(mean)
        if study.optimum is not None:
            _frame_returns(panel, study.optimum, np.array(means))
    if study.world:
        _draw_paths(panels[-1], study.world, result)
    add_legend(figure, panels[0], columns)
    return figure


def _frame_returns(panel: "Axes", optimum: float, means: "np.ndarray") -> None:
    panel.axhline(optimum, color="black", linewidth=1, linestyle=":", label="optimal")
    # An untrained policy can lose so much that it would flatten everything else.
    shortfall = max(optimum - means[:, means.shape[1] // 2 :].min(), abs(optimum) / 2, 1e-9)
    panel.set_ylim(
        max(optimum - 2.5 * shortfall, means.min() - shortfall / 10), optimum + shortfall / 8
    )


def _draw_paths(panel: "Axes", world: GridWorld, result: Comparison) -> None:
    draw_terrain(panel, world)
    panel.set(xticks=[], yticks=[])
    for index, variant in enumerate(result.summary):
        paths = Counter(tuple(run.path or ()) for run in result.runs_of(variant))
        # Shifted a little, so that paths which coincide can all be seen.
        rows, columns = np.array(paths.most_common(1)[0][0]).T + 0.4 * (
            index / len(result.summary) - 0.3
        )
        panel.plot(columns, rows, "o-", color=f"C{index % 10}", markevery=[0], linewidth=2)

"""The picture of a tournament: its cross table."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grid._support.figures import literal, new_figure, save_figure
from selfplay.judging.tournament import Tournament

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NUMBERED = 12
_MOST_NAMED = 40


def plot_cross_table(tournament: Tournament, path: Path, force: bool) -> None:
    save_figure(cross_table_figure(tournament), path, force)


def cross_table_figure(tournament: Tournament) -> "Figure":
    *seated, scores = tournament.cross_table()
    x_names, o_names = ([literal(name[-30:]) for name in names] for names in seated)
    names, count = x_names + o_names, max(scores.shape)
    named = count <= _MOST_NAMED
    side = min(8.0, max(3.5, 0.65 * count))
    margin = 0.6 + 0.08 * max(map(len, names)) * named
    below = 0.3 + 0.7 * margin
    figure = new_figure(
        side + margin + 0.5, side + below + 0.8, left=margin + 0.1, right=0.4, bottom=below, top=0.8
    )
    panel = figure.subplots()
    panel.imshow(scores, cmap="RdBu", vmin=0, vmax=1, interpolation="nearest", aspect="auto")
    panel.set_facecolor("0.7")  # Shows through where a pair did not play.
    kind = "exact score" if tournament.exact else "score, partly sampled"
    panel.set_title(f"X's {kind}\nblue: X wins; red: O wins", y=1.0, fontsize=11)
    panel.set(xlabel="O" if named else "O, by rank", ylabel="X" if named else "X, by rank")
    if named:
        panel.set_xticks(range(len(o_names)), o_names, rotation=35, ha="right")
        panel.set_yticks(range(len(x_names)), x_names)
    if count <= _MOST_NUMBERED:
        for row, column in np.argwhere(~np.isnan(scores)):
            score = scores[row, column]
            colour = "white" if abs(score - 0.5) > 0.3 else "black"
            panel.text(column, row, f"{score:.3f}", ha="center", va="center", color=colour, size=9)
    return figure

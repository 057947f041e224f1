"""Pictures of a league and of a tournament."""

from pathlib import Path

import numpy as np

from grid.common.figures import literal, new_figure, save_figure
from selfplay.arena.tournament import Tournament
from selfplay.charts import add_legend, curve_panels
from selfplay.players.agent import Agent

_MOST_NUMBERED = 12
_MOST_NAMED = 40


def plot_learning_curves(agents: list[Agent], path: Path, force: bool) -> None:
    seats = agents[0].seats
    titles = [f"% won as {'XO'[seat]} against random" for seat in seats]
    figure, (*win_panels, blunder_panel) = curve_panels(
        f"Exact learning curves on {agents[0].game}",
        [*titles, "blunders (●: unbeatable from here)"],
        legend_rows=(len(agents) + 2) // 3,
    )
    for agent in agents:
        history = agent.history
        episodes = history.episodes[1:]  # A logarithmic axis has no place for episode 0.
        for seat, panel in zip(seats, win_panels, strict=True):
            panel.plot(episodes, 100 * history.curve("win", seat)[1:], label=literal(agent.name))
        blunders = np.sum([history.curve("blunders", seat)[1:] for seat in seats], axis=0)
        proved = np.flatnonzero(episodes == agent.unbeatable_from).tolist()
        blunder_panel.plot(episodes, blunders, marker="o", markevery=proved)
    add_legend(figure, win_panels[0])
    save_figure(figure, path, force)


def plot_cross_table(tournament: Tournament, path: Path, force: bool) -> None:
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
    panel.set_title("X's exact score\nblue: X wins; red: O wins", y=1.0, fontsize=11)
    panel.set(xlabel="O" if named else "O, by rank", ylabel="X" if named else "X, by rank")
    if named:
        panel.set_xticks(range(len(o_names)), o_names, rotation=35, ha="right")
        panel.set_yticks(range(len(x_names)), x_names)
    if count <= _MOST_NUMBERED:
        for row, column in np.argwhere(~np.isnan(scores)):
            score = scores[row, column]
            colour = "white" if abs(score - 0.5) > 0.3 else "black"
            panel.text(column, row, f"{score:.3f}", ha="center", va="center", color=colour, size=9)
    save_figure(figure, path, force)

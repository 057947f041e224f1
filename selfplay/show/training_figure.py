"""The picture of a league: its learning curves."""

from pathlib import Path

import numpy as np

from grid._support.figures import literal, save_figure
from selfplay.players.agent import Agent
from selfplay.show.curve_panels import add_legend, curve_panels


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

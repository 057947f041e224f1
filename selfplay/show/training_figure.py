"""The picture of a league: its learning curves."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grid._support.figures import literal, save_figure
from selfplay.exact import passes
from selfplay.judging.sampling import share_interval
from selfplay.players.agent import Agent
from selfplay.show.curve_panels import add_legend, curve_panels
from selfplay.training.arenas.large_board import CURVE_GAMES

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_learning_curves(agents: list[Agent], path: Path, force: bool) -> None:
    save_figure(learning_curves_figure(agents), path, force)


def learning_curves_figure(agents: list[Agent]) -> "Figure":
    seats, exact = agents[0].seats, agents[0].history.exact
    titles = [f"% won as {'XO'[seat]} against random" for seat in seats]
    goal = "game's value" if exact and passes.value_to_x(agents[0].game) else "unbeatable"
    figure, panels = curve_panels(
        f"{'Exact' if exact else 'Sampled'} learning curves on {agents[0].game.title}",
        titles + [f"blunders (●: {goal} by here)"] * exact,
        legend_rows=(len(agents) + 2) // 3,
    )
    for agent in agents:
        history = agent.history
        episodes = history.episodes[1:]  # A logarithmic axis has no place for episode 0.
        for seat, panel in zip(seats, panels, strict=False):
            wins = history.curve("win", seat)[1:]
            (line,) = panel.plot(episodes, 100 * wins, label=literal(agent.name))
            if not exact:
                low, high = 100 * np.array([share_interval(win, CURVE_GAMES) for win in wins]).T
                panel.fill_between(episodes, low, high, color=line.get_color(), alpha=0.2, lw=0)
        if exact:
            blunders = np.sum([history.curve("blunders", seat)[1:] for seat in seats], axis=0)
            proved = np.flatnonzero(episodes == agent.unbeatable_from).tolist()
            panels[-1].plot(episodes, blunders, marker="o", markevery=proved)
    add_legend(figure, panels[0])
    return figure

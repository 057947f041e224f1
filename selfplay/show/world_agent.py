"""What a learner found in a world, beside what the planner computes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from grid import ACTIONS
from grid._support.figures import literal
from grid._support.shown import Row
from grid._support.words import counted
from grid.show.text_tables import arrow_table, arrows, value_table, width
from selfplay.show import screen
from selfplay.show.curves import add_legend, curve_panels
from selfplay.show.screen import (
    MOST_NAME,
    Report,
    ReportView,
    heading,
    say,
    table,
)
from selfplay.show.trace import show_trace
from selfplay.training.world import WorldAgent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_STATES_LISTED, _STATES_ON_ONE_SCREEN = 20, 5


def show_world_agent(agent: WorldAgent, details: bool, files: Sequence[Path], traced: bool) -> None:
    world, best, report = agent.world, agent.optimum, Report(details)
    earned, optimum = agent.curves["greedy_return"][-1], agent.optimal_return
    if earned >= optimum - 1e-6 * max(1, abs(optimum)):
        answer = f"plays optimally from the start, and earns exactly {earned:.6g}"
    else:
        answer = f"earns exactly {earned:.6g} from the start, where the optimum is {optimum:.6g}"
    if world.mdp.step_limit or not np.isclose(optimum, best.start_value, rtol=1e-4):
        answer += f", in episodes of at most {counted(world.step_limit, 'step')}"
    report.add(say, f"{agent.name} {answer}.", "bold")
    episodes = counted(agent.episodes[-1], "episode")
    report.add(say, f"Trained for {episodes} at gamma {agent.settings.gamma:g}. {world.summary}")
    if world.map and world.map.shape[0] <= 40 and 2 * world.map.shape[1] <= screen.console.width:
        arrows_of = partial(arrow_table, world.map)
        report.add_if_room(_show_both, "policy", arrows_of(agent.policy), arrows_of(best.policy))
        if details:
            learned, optimal = (
                value_table(world.map, values, screen.console.width)
                for values in (agent.q.max(axis=1), best.values)
            )
            report.add(_show_both, "max Q", learned, optimal)
    report.add_if_room(
        _list_q_values, agent, _MOST_STATES_LISTED if details else _STATES_ON_ONE_SCREEN
    )
    report.add_gap()
    report.add_notes(agent.notes)
    report.show(files)
    if traced:
        show_trace(agent.trace, agent.settings)


def _show_both(what: str, learned: str, optimal: str) -> None:
    if max(width(learned), width(optimal)) <= screen.console.width:
        say()
        screen.side_by_side({f"learned {what}": learned, f"optimal {what}": optimal})


def _list_q_values(agent: WorldAgent, most_states: int) -> None:
    mdp = agent.world.mdp
    states = np.flatnonzero(~mdp.terminal)
    most_visited = states[np.argsort(-agent.table.visits[states].sum(axis=1), kind="stable")]
    shown, actions = np.sort(most_visited[:most_states]), range(min(mdp.actions, 4))
    some = f", in the {len(shown)} most visited states" * (len(shown) < len(states))
    heading(f"Q-values: learned (optimal){some}")
    names = arrows() if agent.world.map else [str(mdp.action(action)) for action in actions]
    rows = [
        [str(mdp.state(state)), *(_both(agent, state, action) for action in actions)]
        for state in shown
    ]
    table(["state", *names], rows)


def _both(agent: WorldAgent, state: int, action: int) -> str:
    if not agent.world.mdp.legal[state, action]:
        return "-"
    return f"{agent.q[state, action]:z.3g} ({agent.optimum.q[state, action]:z.3g})"


def as_json(agent: WorldAgent) -> dict[str, Any]:
    """Tables are by state, then action; on a map, states run row by row."""
    world, best = agent.world, agent.optimum

    def with_nulls(q: Any) -> Any:
        return [[value if value > -np.inf else None for value in row] for row in q.tolist()]

    return {
        "algo": agent.name,
        "world": world.summary,
        "actions": ACTIONS if world.map else list(map(world.mdp.action, range(world.mdp.actions))),
        "settings": agent.settings,
        "seed": agent.seed,
        "episodes": agent.episodes[-1],
        "seconds": agent.seconds,
        "q": with_nulls(agent.q),
        "policy": agent.policy,
        "optimal_q": with_nulls(best.q),
        "greedy_return": agent.curves["greedy_return"][-1],
        "optimum": agent.optimal_return,
        "notes": agent.notes,
        "trace": [vars(step) | {"td_error": step.td_error} for step in agent.trace],
    }


class WorldAgentView(ReportView[WorldAgent]):
    def brief(self) -> str:
        agent = self.result
        episodes = counted(agent.episodes[-1], "episode")
        return f"{agent.name[-MOST_NAME:]} on {agent.world.name[-MOST_NAME:]}, {episodes}"

    def show(self, details: bool) -> None:
        show_world_agent(self.result, details, [], traced=bool(self.result.trace))

    def rows(self) -> list[Row]:
        """One for each legal action of each state that is not terminal."""
        agent, mdp = self.result, self.result.world.mdp
        return [
            {
                "state": mdp.state(state),
                "action": mdp.action(action),
                "q": float(agent.q[state, action]),
                "optimal_q": float(agent.optimum.q[state, action]),
                "visits": int(agent.table.visits[state, action]),
            }
            for state, action in np.argwhere(mdp.legal).tolist()
        ]

    def figure(self) -> "Figure":
        agent = self.result
        title = literal(f"{agent.name} on {agent.world.name}")
        figure, (panel,) = curve_panels(title, ["exact return from the start"], legend_rows=1)
        for name, curve in agent.curves.items():
            # A logarithmic axis has no place for episode 0.
            panel.plot(agent.episodes[1:], curve[1:], label=name.replace("_", " "))
        panel.axhline(
            agent.optimal_return, color="black", linewidth=1, linestyle=":", label="optimal"
        )
        add_legend(figure, panel)
        return figure

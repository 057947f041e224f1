"""What a learner found in a world, beside what the planner computes."""

from pathlib import Path
from typing import Any

import numpy as np

from grid import ACTIONS, GridWorld
from grid._support.words import counted
from grid.show.text_tables import arrow_table, arrows, value_table, width
from selfplay.show import screen
from selfplay.show.screen import heading, say, table
from selfplay.show.trace_text import show_trace
from selfplay.training.world_agent import WorldAgent

_MOST_STATES_LISTED = 20


def show_world_agent(agent: WorldAgent, path: Path | None = None, traced: bool = False) -> None:
    world, best = agent.world, agent.optimum
    say(world.summary)
    episodes = counted(agent.episodes[-1], "episode")
    say(f"Trained {agent.name} for {episodes} at gamma {agent.settings.gamma:g}.")
    say(
        f"From the start, its greedy policy earns exactly {agent.curves['greedy_return'][-1]:.6g}; "
        f"the optimum is {world.start @ best.values:.6g}.",
        "bold",
    )
    if traced:
        show_trace(agent.trace, agent.settings)
    if world.map:
        _show_maps(agent, world.map)
    _list_q_values(agent)
    screen.notes(agent.notes)
    if path:
        screen.saved([path])


def _show_maps(agent: WorldAgent, world: GridWorld) -> None:
    if world.shape[0] > 40 or 2 * world.shape[1] > screen.console.width:
        return
    room, best = screen.console.width, agent.optimum
    for what, learned, optimal in [
        ("policy", arrow_table(world, agent.policy), arrow_table(world, best.policy)),
        (
            "max Q",
            value_table(world, agent.q.max(axis=1), room),
            value_table(world, best.values, room),
        ),
    ]:
        panels = {f"learned {what}": learned, f"optimal {what}": optimal}
        if width(learned) + width(optimal) + 3 <= room:
            say()
            screen.side_by_side(panels)
        elif max(width(learned), width(optimal)) <= room:
            for title, text in panels.items():
                say(f"\n{title}\n{text}")


def _list_q_values(agent: WorldAgent) -> None:
    mdp = agent.world.mdp
    states = np.flatnonzero(~mdp.terminal)
    most_visited = states[np.argsort(-agent.table.visits[states].sum(axis=1), kind="stable")]
    shown, actions = np.sort(most_visited[:_MOST_STATES_LISTED]), range(min(mdp.actions, 4))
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
        "optimum": float(world.start @ best.values),
        "notes": agent.notes,
        "trace": [vars(step) | {"td_error": step.td_error} for step in agent.trace],
    }

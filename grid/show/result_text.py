"""Values and policies as text: tables where they fit the terminal, a summary where not."""

import numpy as np

from grid._support.words import counted
from grid.mdp.backup import EPSILON
from grid.mdp.problem import Problem, Round, Sweep
from grid.mdp.solutions import HorizonSolution
from grid.show import text_tables
from grid.show.homework_text import policy_faults, value_faults, verdicts
from grid.worlds.results import Result, lay_out
from grid.worlds.terrain import END, FREE, WALL
from grid.worlds.world import ACTIONS, GridWorld

_MOST_POLICIES_SHOWN = 4
_ELSEWHERE = "use --plot, --out or --json"


def world_text(world: GridWorld) -> str:
    bump = f", bump reward {world.bump_reward:g}" if world.bump_reward else ""
    actions = "" if world.actions == ACTIONS else f", actions {' and '.join(world.actions)}"
    convention = ", rewards on states" * (world.rewards_on == "states")
    lines = [
        world.summary,
        f"gamma {world.gamma:.15g}, slip {world.slip:.4g}, "
        f"step reward {world.step_reward:g}{bump}{actions}{convention}",
    ]
    if not np.any(world.kind == END) and not world.teleports:
        lines.append("No cell of this map ends the episode; --goal ROW,COL adds one that does.")
    return "\n".join(lines)


def event_text(world: GridWorld, event: Sweep | Round) -> str:
    """One step of a trace."""
    if isinstance(event, Sweep):
        heading, actions = f"Sweep {event.number}: largest change {event.change:.4g}", None
    else:
        heading, actions = f"== Round {event.number}: the policy and its values ==", event.policy
    values = lay_out(world, event.values)
    return "\n".join([heading, *text_tables.fitting_tables(world, values, actions)[0]])


def result_text(result: Result, with_q: bool = False) -> str:
    world = result.world
    tables, values_fit = text_tables.fitting_tables(world, result.values, result.actions)
    parts = [opening(result)]
    parts += ["\n".join([title(result), *tables, *([] if values_fit else [_summary(result)])])]
    for action in world.actions if with_q else ():
        tables, _ = text_tables.fitting_tables(world, result.q[..., ACTIONS.index(action)], None)
        parts.append(
            "\n".join([f"Q for {action}", *(tables or ["It does not fit; use --out or --json."])])
        )
    return "\n\n".join([*parts, findings(result)])


def title(result: Result) -> str:
    steps = f", with {counted(result.horizon, 'step')} to go" if result.horizon else ""
    if result.evaluated is None:
        return f"Optimal values and policy{steps}"
    return f"Values of the policy {result.policy_name}".strip() + steps


def opening(result: Result) -> str:
    """The answer, and then what it is the answer for."""
    start = result.world.start
    value = result.values[start]
    if abs(value) <= 1e-3 * (result.error_bound or 0):
        value = 0  # Only rounding keeps it from being that.
    whose = "the best policy" if result.evaluated is None else "this policy"
    worth = f"Value of the start {start}: {value:.6g}, with {whose}."
    if result.infinite.any():
        cells = result.world.mdp.name_states(np.flatnonzero(result.infinite))
        worth += f"\nThere is no finite value in {cells}, where rewards go on for ever."
    return "\n".join([*verdicts(result), worth, world_text(result.world)])


def findings(result: Result) -> str:
    """All that follows the tables."""
    parts = _later_policies(result)
    if result.check and not result.check.optimal:
        parts.append(policy_faults(result, result.check))
    if result.value_check and not (result.value_check.right or result.value_check.fits_rewards_on):
        parts.append(value_faults(result, result.value_check))
    return "\n\n".join([*parts, _effort(result)])


def accuracy(error_bound: float | None) -> str:
    if error_bound is None:
        return "At gamma 1 these values, from a linear solve, have no proved bound."
    return f"No value is off by more than {max(error_bound, 1e-16):.2g}."


def _effort(result: Result) -> str:
    unit = "round" if result.method == "policy-iteration" else "sweep"
    took = f"Took {counted(result.iterations, unit)}. " if result.iterations else ""
    text = took + accuracy(result.error_bound)
    if result.sweep:
        text += (
            f"\nThese were the textbook's {result.sweep} sweeps, from zeros."
            "\nWithout a trace, an animation or --sweep, a faster method needs fewer."
        )
        patience = Problem(result.world.mdp, result.world.gamma).patience
        if result.world.gamma**patience > EPSILON:  # Otherwise they have surely settled by then.
            text += f"\nSuch a method finished anything that {patience:,} sweeps left unsettled."
    return text


def _summary(result: Result) -> str:
    kind = result.world.kind
    values = result.values[(kind == FREE) & ~result.infinite]
    return (
        f"{np.sum(kind == FREE):,} free cells, {np.sum(kind == END):,} terminal, "
        f"{np.sum(kind >= WALL):,} blocked.\n"
        f"Values run from {values.min():.6g} to {values.max():.6g}; "
        f"their mean is {values.mean():.6g}.\n"
        f"The values do not fit the terminal; {_ELSEWHERE}."
    )


def _later_policies(result: Result) -> list[str]:
    """With a horizon, the policy at the first few steps where it changes."""
    if not isinstance(result.found, HorizonSolution) or not text_tables.might_fit(result.world):
        return []
    policies = result.found.policies
    steps = 1 + np.flatnonzero(np.any(policies[1:] != policies[:-1], axis=1))
    parts = [
        f"With {counted(len(policies) - step, 'step')} to go\n"
        + text_tables.arrow_table(result.world, policies[step])
        for step in steps[:_MOST_POLICIES_SHOWN].tolist()
    ]
    if len(steps) > _MOST_POLICIES_SHOWN:
        more = counted(len(steps) - _MOST_POLICIES_SHOWN, "more time")
        parts.append(f"The policy changes {more}; --out and --json have every step.")
    return parts

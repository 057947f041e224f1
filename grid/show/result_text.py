"""Results as text: values and policies, the verdicts on homework, and a walk."""

import shutil
import sys
import time

import numpy as np

from grid._support.arrays import Bools, Floats
from grid._support.words import counted
from grid.mdp.backup import EPSILON
from grid.mdp.solutions import HorizonSolution, Problem, Round, Sweep
from grid.show import text_tables
from grid.show.text_tables import might_fit, path_table
from grid.worlds.grid_world import ACTIONS, CONVENTIONS, GridWorld, State
from grid.worlds.results import PolicyCheck, Result, ValueCheck, lay_out
from grid.worlds.solving import Walk
from grid.worlds.terrain import END, FREE, WALL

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


_MOST_LISTED = 4


def verdicts(result: Result) -> list[str]:
    """A sentence on each thing that was handed in."""
    policy, values, sentences = result.check, result.value_check, []
    if values and values.right:
        sentences.append("The table of values is right, to the decimals that it gives.")
    elif values and values.fits_rewards_on:
        other = values.fits_rewards_on
        sentences.append(
            f"The table of values is right if rewards are on {other}: {CONVENTIONS[other]}.\n"
            f"If that is meant, add --rewards-on {other}. With rewards on "
            f"{result.world.rewards_on}, it is wrong in {_cells(values.wrong)}."
        )
    elif values:
        sentences.append(f"The table of values is wrong in {_cells(values.wrong)}.")
    if policy and policy.optimal:
        sentences.append("The policy is optimal.")
    elif policy:
        start = result.world.start
        best = policy.best_values[start]
        sentence = f"The policy is not optimal in {_cells(policy.wrong)}"
        if np.isclose(best, result.values[start]):
            sentences.append(f"{sentence}, though it is from the start.")
        else:
            sentences.append(f"{sentence}. The start could be worth {best:z.6g}.")
    elif result.evaluated is not None:
        sentences.append(
            "The policy is not compared with the optimum, which is infinite or out of reach."
        )
    return sentences


def policy_faults(result: Result, check: PolicyCheck) -> str:
    world, lines = result.world, []
    for state in _worst(check.wrong, check.loss):
        taken = ACTIONS[result.actions[state]] if result.actions[state] >= 0 else "its mix"
        best = ACTIONS[check.best_actions[state]]
        if taken == best:  # The fault then lies further on, in a circle or in a later step.
            lines.append(f"  {state}: going on from here loses {check.loss[state]:.4g}")
        else:
            lines.append(f"  {state}: {taken} loses {check.loss[state]:.4g} against {best}")
    if text_tables.might_fit(world):
        table = text_tables.arrow_table(world, result.actions, check.wrong)
        if text_tables.width(table) <= text_tables.room():
            lines.insert(0, table)
    return "\n".join(["Where the policy goes wrong (!), worst first", *lines, *_more(check.wrong)])


def value_faults(result: Result, check: ValueCheck) -> str:
    lines = [
        f"  {state}: {check.given[state]:g} should be {result.values[state]:z.6g}"
        for state in _worst(check.wrong, abs(check.given - result.values))
    ]
    return "\n".join(["The wrong values, worst first", *lines, *_more(check.wrong)])


def _worst(wrong: Bools, sizes: Floats) -> list[State]:
    order = np.argsort(-sizes[wrong], kind="stable")[:_MOST_LISTED]
    return [(row, column) for row, column in np.argwhere(wrong)[order].tolist()]


def _cells(wrong: Bools) -> str:
    return counted(int(wrong.sum()), "cell")


def _more(wrong: Bools) -> list[str]:
    unlisted = wrong.sum() - _MOST_LISTED
    return [f"  ... and {unlisted:,} more"] if unlisted > 0 else []


_MOST_STEPS_LISTED, _MOST_FRAMES = 10, 40


def animate(walk: Walk, delay: float) -> None:
    """Play the walk, if this is a terminal that it fits, and leave nothing behind."""
    world, actions = walk.world, [ACTIONS.index(action) for action in walk.actions]
    height = world.shape[0] + 1
    if (
        not (sys.stdout.isatty() and delay > 0 and might_fit(world))
        or height >= shutil.get_terminal_size().lines
    ):
        return
    for step in np.unique(np.linspace(0, len(actions), _MOST_FRAMES).astype(int))[:-1]:
        frame = path_table(world, walk.path[: step + 1], actions[:step])
        print(f"{frame}\nstep {step:,} of {len(actions):,}", flush=True)
        time.sleep(delay)
        print(f"\x1b[{height}F\x1b[J", end="")


def walk_text(walk: Walk) -> str:
    world, actions = walk.world, [ACTIONS.index(action) for action in walk.actions]
    lines = [path_table(world, walk.path, actions), ""] if might_fit(world) else []
    for step, action in enumerate(walk.actions[:_MOST_STEPS_LISTED]):
        here, there = walk.path[step : step + 2]
        lines.append(f"{step + 1:3}  {here} {action:5} -> {there}  reward {walk.rewards[step]:g}")
    if len(actions) > _MOST_STEPS_LISTED:
        unlisted = counted(len(actions) - _MOST_STEPS_LISTED, "more step")
        lines.append(f"     ... and {unlisted}, which the JSON has")
    ending = {
        "finished": f"Finished at {walk.path[-1]}",
        "loop": f"Stopped: the policy loops for ever through {walk.path[-1]}. Found",
        "cut off": "Cut off by the step limit",
    }[walk.ending]
    answer = [
        f"{ending} after {counted(len(actions), 'step')}.",
        f"Return {walk.discounted_return:.6g} (rewards add up to {sum(walk.rewards):.6g}).",
    ]
    return "\n".join([*answer, world_text(world), "", *lines])

"""The verdicts on a student's policy and table of values."""

import numpy as np

from grid._support.arrays import Bools
from grid._support.words import counted
from grid.show import text_tables
from grid.worlds.homework import PolicyCheck, ValueCheck
from grid.worlds.results import Result
from grid.worlds.world import ACTIONS, State

_MOST_LISTED = 8


def policy_verdict(result: Result, check: PolicyCheck | None) -> str:
    if check is None:
        return "The policy is not compared with the optimum, which is infinite or out of reach."
    if check.optimal:
        return "The policy is optimal."
    world, lines = result.world, []
    for state in _worst(check.wrong, check.loss):
        taken = ACTIONS[result.actions[state]] if result.actions[state] >= 0 else "its mix"
        best = ACTIONS[check.best_actions[state]]
        if taken == best:  # The fault then lies further on, in a circle or in a later step.
            lines.append(f"  {state}: going on from here loses {check.loss[state]:.4g}")
        else:
            lines.append(f"  {state}: {taken} loses {check.loss[state]:.4g} against {best}")
    count = int(check.wrong.sum())
    table = (
        text_tables.arrow_table(world, result.actions, check.wrong)
        if text_tables.might_fit(world)
        else ""
    )
    shown = bool(table) and text_tables.width(table) <= text_tables.room()
    return "\n".join(
        [
            f"The policy is not optimal in {counted(count, 'cell')}{', marked !' * shown}. "
            f"The start could be worth {check.best_values[world.start]:z.6g}.",
            *[table] * shown,
            *lines,
            *_more(count),
        ]
    )


def value_verdict(result: Result, check: ValueCheck) -> str:
    if check.right:
        return "The table of values is right, to the decimals that it gives."
    count = int(check.wrong.sum())
    lines = [
        f"  {state}: {check.given[state]:g} should be {result.values[state]:z.6g}"
        for state in _worst(check.wrong, abs(check.given - result.values))
    ]
    return "\n".join(
        [f"The table of values is wrong in {counted(count, 'cell')}.", *lines, *_more(count)]
    )


def _worst(wrong: Bools, sizes: "np.ndarray") -> list[State]:
    order = np.argsort(-sizes[wrong], kind="stable")[:_MOST_LISTED]
    return [(row, column) for row, column in np.argwhere(wrong)[order].tolist()]


def _more(count: int) -> list[str]:
    return [f"  ... and {count - _MOST_LISTED:,} more"] if count > _MOST_LISTED else []

"""The verdicts on a student's policy and table of values."""

import numpy as np

from grid._support.arrays import Bools, Floats
from grid._support.words import counted
from grid.show import text_tables
from grid.worlds.homework import PolicyCheck, ValueCheck
from grid.worlds.results import Result
from grid.worlds.world import ACTIONS, CONVENTIONS, State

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
        best, sentence = (
            policy.best_values[start],
            f"The policy is not optimal in {_cells(policy.wrong)}",
        )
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

"""Checking a student's policy against the optimum, and their table of values against the truth."""

from dataclasses import dataclass

import numpy as np

from grid._support.arrays import Bools, Floats, Ints, largest_finite
from grid._support.errors import InputError
from grid.mdp.algorithms import value_iteration
from grid.mdp.finite_horizon import backward_induction
from grid.worlds.terrain import FREE
from grid.worlds.world import GridWorld

_LEAST_ALLOWANCE, _MOST_ALLOWANCE = 0.001, 0.05
"""Shares of the largest value. Sweeps that stop early cost the first. A table rounded more
coarsely than the second says nothing."""


@dataclass(frozen=True, eq=False)
class PolicyCheck:
    """Its tables go by row and column."""

    best_values: Floats
    best_actions: Ints
    wrong: Bools
    """The cells to change. Cells that only lead to one of them lose too, but are not wrong."""
    loss: Floats
    """What the choice in each cell costs, if all later choices were the best."""

    @property
    def optimal(self) -> bool:
        return not self.wrong.any()


@dataclass(frozen=True, eq=False)
class ValueCheck:
    given: Floats
    wrong: Bools
    fits_rewards_on: str | None = None
    """If it is wrong: the other convention, "moves" or "states", should that make it right."""

    @property
    def right(self) -> bool:
        return not self.wrong.any()


def check_policy(
    world: GridWorld, policy: Floats, values: Floats, error: float, horizon: int | None
) -> PolicyCheck | None:
    """`values` are the policy's, to within `error`. None if no optimum can be computed."""
    mdp, gamma = world.mdp, world.gamma
    try:
        best = backward_induction(mdp, gamma, horizon) if horizon else value_iteration(mdp, gamma)
    except InputError:
        return None
    # Without a proved bound, the values are those of a policy that no action beats by this much.
    margin = 4 * (best.error_bound or 1e-9 * max(1.0, largest_finite(best.values)))
    judged = np.isfinite(best.values) & ~mdp.terminal  # Elsewhere no action is better than another.
    played = (policy > 0) & judged[:, None]
    best_values = np.where(judged, best.values, 0)
    loss = np.sum(policy * (best_values[:, None] - np.where(played, best.q, 0)), axis=1)
    if not np.any(loss > margin) and (gamma == 1 or horizon):
        # At γ = 1 each step of a circle can tie with the best, and with a horizon the best action
        # may change from step to step. Then only the values show what is lost.
        loss = best_values - np.where(judged, np.nan_to_num(values.ravel(), nan=-np.inf), 0)
        margin += error
    tables = best.values, best.policy, loss > margin, loss
    return PolicyCheck(*(np.reshape(table, world.shape) for table in tables))


def check_values(world: GridWorld, given: Floats, decimals: Ints, truth: Floats) -> ValueCheck:
    """A value is right if the truth rounds to it. Only free cells with a finite one count."""
    free = (world.kind == FREE) & np.isfinite(truth)
    largest = max(float(abs(truth[free]).max()), 1e-6)
    # Among values with more decimals, 0.9 is short for 0.90.
    places = np.maximum(decimals, min(int(decimals[free].max()), 2))
    allowance = np.clip(0.5 * 10.0**-places, _LEAST_ALLOWANCE * largest, _MOST_ALLOWANCE * largest)
    return ValueCheck(
        given, free & ~(abs(given - np.where(free, truth, 0)) <= allowance * (1 + 1e-6))
    )

"""Dynamic programming: policy evaluation, policy improvement and the two iterations.

For γ < 1, `tolerance` bounds the true error of the values. `sweep` may be "in-place" or
"synchronous", to work as the textbook does, from zeros; `trace` is then shown every sweep.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError, require_number, require_whole
from grid.mdp import backup, undiscounted
from grid.mdp.backup import BEST, EPSILON, TIE, TINY
from grid.mdp.estimates import estimate, estimate_round
from grid.mdp.model import MDP
from grid.mdp.policies import as_actions, as_probabilities, break_ties, shortest_way_out
from grid.mdp.reachability import NO_ACTION
from grid.mdp.sweeps import LEAST_TOLERANCE, Round, Sweeping, Trace, horizon, settle

TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Values:
    mdp: MDP = field(repr=False)
    gamma: float
    values: Floats
    iterations: int
    """Sweeps, or the rounds of policy iteration."""
    error_bound: float | None
    """No value is further than this from the truth. None where γ = 1 was solved directly."""

    @cached_property
    def q(self) -> Floats:
        """By state and action; -inf where the action is not legal."""
        return action_values(self.mdp, self.values, self.gamma)

    def value(self, state: Any) -> float:
        """The value of a state as the user knows it, such as one given to `MDP.from_function`."""
        return float(self.values[self.mdp.index(state)])


@dataclass(frozen=True, eq=False)
class Solution(Values):
    policy: Ints
    """An action for each state, or -1 for a terminal one. It earns `values`."""

    def action(self, state: Any) -> Any:
        """The policy's action in a state, both as the user knows them. None at the end."""
        number = self.policy[self.mdp.index(state)]
        return None if number == NO_ACTION else self.mdp.action(number)


def action_values(mdp: MDP, values: ArrayLike, gamma: float) -> Floats:
    """Q(s, a) = r + γ Σ p(s'|s, a) V(s')"""
    values = np.ascontiguousarray(values, np.float64)
    if values.shape != (mdp.states,) or not np.isfinite(values).all():
        raise InputError(f"values must be {mdp.states} finite numbers, one for each state")
    q = np.empty((mdp.states, mdp.actions))
    backup.fill_action_values(mdp.model, float(gamma), values, q)
    return q


def evaluate_policy(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    tolerance: float = TOLERANCE,
    sweep: str | None = None,
    trace: Trace | None = None,
) -> Values:
    """V and Q of a policy: an action for each state, or a probability for each state and action."""
    gamma, how = _checked(mdp, gamma), Sweeping(tolerance, sweep, trace)
    found = estimate(mdp, as_probabilities(mdp, policy), gamma, how)
    residual = _residual(mdp, gamma, found.policy, found.values)
    bound = _proved_bound(mdp, gamma, found.values, residual, tolerance)
    return Values(mdp, gamma, found.values, found.sweeps, bound)


def expected_return(mdp: MDP, policy: ArrayLike, gamma: float, steps: int) -> Floats:
    """What a policy earns from each state in episodes cut off after `steps`: always finite."""
    gamma = _checked(mdp, gamma)
    require_whole("the number of steps", steps, 0, 10**9)
    values, spare = np.zeros((2, mdp.states))
    backup.sweep_times(mdp.model, gamma, as_probabilities(mdp, policy), values, spare, steps)
    return np.asarray(values)


def improve_policy(
    mdp: MDP, policy: ArrayLike, values: ArrayLike, gamma: float, margin: Floats | float = 0.0
) -> tuple[Ints, bool]:
    """One greedy pass: the new policy, and whether the old one was stable.

    An action gives way only to one that gains more than `margin` and rounding error, so that ties
    cannot make the policy flip for ever.
    """
    gamma = _checked(mdp, gamma)
    current = as_actions(as_probabilities(mdp, policy))
    q, states = action_values(mdp, values, gamma), np.arange(mdp.states)
    best = q.argmax(axis=1)
    gain = q[states, best] - q[states, current]
    rounding = TIE * abs(q[states, best]) + 4 * TINY
    replaced = ((gain > margin + rounding) | (current == NO_ACTION)) & ~mdp.terminal
    return np.where(replaced, best, current).astype(np.int32), not replaced.any()


def policy_iteration(
    mdp: MDP,
    gamma: float,
    policy: ArrayLike | None = None,
    tolerance: float = TOLERANCE,
    sweep: str | None = None,
    trace: Trace | None = None,
) -> Solution:
    """Evaluate and improve until stable. By default the first policy heads for the best exit."""
    gamma, how = _checked(mdp, gamma), Sweeping(tolerance, sweep, trace)
    if gamma == 1:
        undiscounted.require_finite_optimum(mdp)
    else:  # A gain that hides in the error of evaluation is lost at every step to come.
        how = replace(how, tolerance=max(tolerance * (1 - gamma) / 4, LEAST_TOLERANCE))
    policy = shortest_way_out(mdp, gamma) if policy is None else policy

    found, rounds, stable = None, 0, False
    while not stable:
        found = estimate_round(mdp, as_probabilities(mdp, policy), gamma, how, found)
        rounds += 1
        if trace:
            trace(Round(rounds, as_actions(found.policy), found.values))
        policy, stable = improve_policy(mdp, found.policy, found.values, gamma, found.margin)
        if stable and gamma == 1:
            policy, stable = undiscounted.rest_where_better(
                mdp, policy, found.values + found.margin
            )

    assert found is not None
    values, actions = found.values, as_actions(found.policy)
    best, residual = _best_actions(mdp, gamma, values)
    if mdp.deterministic:
        actions = break_ties(mdp, gamma, best, actions)
    residual = max(residual, _residual(mdp, gamma, found.policy, values))
    bound = _proved_bound(mdp, gamma, values, residual, tolerance)
    return Solution(mdp, gamma, values, rounds, bound, actions)


def value_iteration(
    mdp: MDP,
    gamma: float,
    tolerance: float = TOLERANCE,
    sweep: str | None = None,
    trace: Trace | None = None,
) -> Solution:
    """V(s) ← max Q(s, ·) until the values settle; then act greedily."""
    gamma, how = _checked(mdp, gamma), Sweeping(tolerance, sweep, trace)
    if gamma == 1:
        undiscounted.require_finite_optimum(mdp)
    values, sweeps = settle(mdp, gamma, BEST, how)
    best, residual = _best_actions(mdp, gamma, values)
    actions = break_ties(mdp, gamma, best)
    bound = _proved_bound(mdp, gamma, values, residual, tolerance)
    if bound is None:  # At γ = 1 a small change proves nothing, but a stable policy does.
        exact = policy_iteration(mdp, gamma, actions, tolerance)
        values, actions = exact.values, exact.policy
    return Solution(mdp, gamma, values, sweeps, bound, actions)


def _checked(mdp: MDP, gamma: float) -> float:
    if not isinstance(mdp, MDP):
        raise InputError("an MDP is needed here; for a grid world, pass world.mdp")
    require_number("gamma", gamma, 0, 1)
    return float(gamma)


def _residual(mdp: MDP, gamma: float, policy: Floats, values: Floats) -> float:
    """The most that one more backup would move a value."""
    return backup.sweep(mdp.model, gamma, policy, values, np.empty(mdp.states))


def _best_actions(mdp: MDP, gamma: float, values: Floats) -> tuple[Bools, float]:
    best = np.empty((mdp.states, mdp.actions), bool)
    return best, backup.mark_best(mdp.model, gamma, values, np.empty(mdp.actions), best)


def _proved_bound(
    mdp: MDP, gamma: float, values: Floats, residual: float, tolerance: float
) -> float | None:
    """If no backup moves a value by more than `residual`, no value is further from the truth than
    `residual` times the horizon."""
    least, most = float(values.min()), float(values.max())
    bound = (residual + 2 * EPSILON * max(-least, most) + TINY) * horizon(mdp, gamma, least)
    if bound <= tolerance:
        return bound
    if gamma == 1:
        return None
    raise InputError(
        f"at gamma {gamma}, rounding error keeps these values from being proved to a tolerance "
        f"of {tolerance:g}; use {4 * bound:.0e} or more"
    )

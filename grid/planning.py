"""Dynamic programming: policy evaluation, policy improvement and the two iterations.

For γ < 1, `tolerance` bounds the true error of the values. `sweep` may be "in-place" or
"synchronous", to work as the textbook does, from zeros; `trace` is then shown every sweep.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from grid import backup, undiscounted
from grid.backup import BEST, EPSILON, TINY
from grid.common.arrays import Bools, Floats, Ints
from grid.common.errors import InputError, require_choice, require_number, require_whole
from grid.mdp import MDP
from grid.policies import (
    as_actions,
    as_probabilities,
    break_ties,
    shortest_way_out,
    wandering_value,
)
from grid.search import NO_ACTION
from grid.sweeps import SWEEPS, Round, Trace, horizon, settle

TOLERANCE = 1e-6
_SOLVER_NOISE = 1e-10
"""Relative to the largest value: how far a direct solve is trusted."""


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


@dataclass(frozen=True, eq=False)
class Solution(Values):
    policy: Ints
    """An action for each state, or -1 for a terminal one. It earns `values`."""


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
    gamma, policy = _checked(gamma, tolerance, sweep), as_probabilities(mdp, policy)
    values, sweeps = _policy_values(mdp, policy, gamma, tolerance, sweep, trace)
    residual = backup.sweep(mdp.model, gamma, policy, values, np.empty(mdp.states))
    bound = _proved_bound(mdp, gamma, values, residual, tolerance)
    return Values(mdp, gamma, values, sweeps, bound)


def expected_return(mdp: MDP, policy: ArrayLike, gamma: float, steps: int) -> Floats:
    """What a policy earns from each state in episodes cut off after `steps`: always finite."""
    require_number("gamma", gamma, 0, 1)
    require_whole("the number of steps", steps, 0, 10**9)
    values, spare = np.zeros((2, mdp.states))
    backup.sweep_times(mdp.model, float(gamma), as_probabilities(mdp, policy), values, spare, steps)
    return np.asarray(values)


def improve_policy(
    mdp: MDP, policy: ArrayLike, values: ArrayLike, gamma: float, margin: float = 0.0
) -> tuple[Ints, bool]:
    """One greedy pass: the new policy, and whether the old one was stable.

    An action gives way only to one that gains more than `margin` and rounding error, so that ties
    cannot make the policy flip for ever.
    """
    require_number("gamma", gamma, 0, 1)
    current = as_actions(as_probabilities(mdp, policy))
    q, states = action_values(mdp, values, gamma), np.arange(mdp.states)
    best = q.argmax(axis=1)
    gain = q[states, best] - q[states, current]
    rounding = 8 * EPSILON * abs(q[states, best]) + 4 * TINY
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
    gamma = _checked(gamma, tolerance, sweep)
    policy = _first_policy(mdp, gamma, policy)
    # A gain counts only if the error of evaluation cannot explain it.
    accuracy = tolerance * (1 - gamma) / 4 or tolerance
    values = np.full(mdp.states, wandering_value(mdp, gamma))
    for rounds in count(1):
        values, _ = _policy_values(mdp, policy, gamma, accuracy, sweep, trace, values)
        if trace:
            trace(Round(rounds, as_actions(policy), values))
        actions, stable = _improve(mdp, policy, values, gamma, accuracy, bool(sweep or trace))
        if stable:
            break
        policy = as_probabilities(mdp, actions)

    best, residual = _best_actions(mdp, gamma, values)
    if mdp.deterministic:
        actions = break_ties(mdp, gamma, best, actions)
    residual = max(residual, backup.sweep(mdp.model, gamma, policy, values, np.empty(mdp.states)))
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
    gamma = _checked(gamma, tolerance, sweep)
    if gamma == 1:
        undiscounted.require_finite_optimum(mdp)
    values, sweeps = settle(mdp, gamma, BEST, tolerance, sweep, trace)
    best, residual = _best_actions(mdp, gamma, values)
    actions = break_ties(mdp, gamma, best)
    bound = _proved_bound(mdp, gamma, values, residual, tolerance)
    if bound is None:  # At γ = 1 a small change proves nothing, but a stable policy does.
        exact = policy_iteration(mdp, gamma, actions, tolerance)
        values, actions = exact.values, exact.policy
    return Solution(mdp, gamma, values, sweeps, bound, actions)


def _checked(gamma: float, tolerance: float, sweep: str | None) -> float:
    require_number("gamma", gamma, 0, 1)
    require_number("tolerance", tolerance, 1e-15, 1e15)
    require_choice("the sweep", sweep or SWEEPS[0], SWEEPS)
    return float(gamma)


def _first_policy(mdp: MDP, gamma: float, policy: ArrayLike | None) -> Floats:
    if gamma == 1:
        undiscounted.require_finite_optimum(mdp)
    policy = as_probabilities(mdp, shortest_way_out(mdp, gamma) if policy is None else policy)
    return undiscounted.make_finite(mdp, policy) if gamma == 1 else policy


def _policy_values(
    mdp: MDP,
    policy: Floats,
    gamma: float,
    tolerance: float,
    sweep: str | None,
    trace: Trace | None,
    start: Floats | None = None,
) -> tuple[Floats, int]:
    if gamma < 1:
        return settle(mdp, gamma, policy, tolerance, sweep, trace, start)
    idle, infinite = undiscounted.classify(mdp, policy)
    undiscounted.refuse_infinite(mdp, infinite, "the policy may never finish")
    sweeps = settle(mdp, gamma, policy, tolerance, sweep, trace)[1] if sweep or trace else 0
    return undiscounted.solve_linear(mdp, policy, idle), sweeps


def _improve(
    mdp: MDP, policy: Floats, values: Floats, gamma: float, accuracy: float, textbook: bool
) -> tuple[Ints, bool]:
    if gamma < 1:
        exact = mdp.deterministic and len(mdp.exits) > 0 and not textbook
        return improve_policy(mdp, policy, values, gamma, 0.0 if exact else 2 * accuracy)
    margin = _SOLVER_NOISE * float(np.abs(values).max())
    actions, stable = improve_policy(mdp, policy, values, gamma, margin)
    if not stable:
        return actions, False
    resting = undiscounted.rest_where_better(mdp, actions, values, margin)
    return resting, np.array_equal(resting, actions)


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

"""The Bellman backup, and the compiled sweeps that apply it.

A `policy` here is a probability by state and action. An empty one, `BEST`, takes the best action.
"""

from typing import Any

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid._support.jit import array_kernel, inlined, kernel
from grid.mdp.model import MDP, NO_ACTION, Model

BEST = np.empty((0, 0))
EPSILON = float(np.finfo(np.float64).eps)
TINY = 1e-300
"""Below this, values are about to underflow, and differences among them mean nothing."""
TIE = 8 * EPSILON
"""Values that differ by less than this share of their size are equal but for rounding."""
LONG_SUM = 16


@inlined
def weighted_sum(
    weights: Floats, states: Ints, values: Floats, first: Any, last: Any, may_be_long: bool
) -> float:
    """Σ weights[i] values[states[i]], for i from `first` up to `last`.

    Testing for a long sum costs a tenth of a short one, so the sweeps for maps leave it out.
    """
    if may_be_long and last - first > LONG_SUM:
        return _long_sum(weights[first:last], states[first:last], values)
    total = 0.0
    for term in range(first, last):
        at = np.uint64(term)  # Unsigned indices spare Numba its test for negative ones.
        total += weights[at] * values[states[at]]
    return total


@array_kernel
def _long_sum(weights: Floats, states: Ints, values: Floats) -> float:
    """Four running sums need not wait for one another."""
    first = second = third = fourth = 0.0
    for quartet in range(len(states) // 4):
        at = 4 * quartet
        first += weights[at] * values[states[at]]
        second += weights[at + 1] * values[states[at + 1]]
        third += weights[at + 2] * values[states[at + 2]]
        fourth += weights[at + 3] * values[states[at + 3]]
    for at in range(len(states) // 4 * 4, len(states)):
        first += weights[at] * values[states[at]]
    return first + second + third + fourth


@inlined
def action_value(
    model: Model, gamma: float, values: Floats, state: int, action: int, may_be_long: bool = True
) -> float:
    """Q(s, a) = r + γ Σ p(s'|s, a) V(s')"""
    pair = np.uint64(state * model.reward.shape[1] + action)
    first, last = model.first_outcome[pair], model.first_outcome[pair + np.uint64(1)]
    expected = weighted_sum(model.probability, model.successor, values, first, last, may_be_long)
    reward: float = model.reward[state, action]
    return reward + gamma * expected


@inlined
def state_value(
    model: Model, gamma: float, policy: Floats, values: Floats, state: int, may_be_long: bool = True
) -> tuple[float, int]:
    """V(s) = Σ π(a|s) Q(s, a), or max Q(s, ·); and an action that the value comes from."""
    if len(policy) == 0:
        value, taken = -np.inf, 0
        for action in range(model.reward.shape[1]):
            q = action_value(model, gamma, values, state, action, may_be_long)
            value, taken = max(value, q), action if q > value else taken
    else:
        value, taken = 0.0, 0
        for action in range(model.reward.shape[1]):
            if policy[state, action] > 0:
                q = action_value(model, gamma, values, state, action, may_be_long)
                value += policy[state, action] * q
                taken = action
    return value, taken


@array_kernel
def sweep(model: Model, gamma: float, policy: Floats, values: Floats, new_values: Floats) -> float:
    """Back up every state in order, in place if both tables are one. Returns the largest change."""
    largest = 0.0
    for state in range(len(values)):
        value, _ = state_value(model, gamma, policy, values, state)
        largest = max(largest, abs(value - values[state]))
        new_values[state] = value
    return largest


@array_kernel
def sweep_states(model: Model, gamma: float, states: Ints, values: Floats) -> tuple[float, float]:
    """Give `states` their best values, in turn. Returns the largest change, and their sum."""
    largest = total = 0.0
    for state in states:
        value, _ = state_value(model, gamma, BEST, values, state)
        change = value - values[state]
        largest, total, values[state] = max(largest, abs(change)), total + change, value
    return largest, total


@kernel
def sweep_times(
    model: Model, gamma: float, policy: Floats, values: Floats, spare: Floats, times: int
) -> None:
    """Sweep synchronously `times` times, or until nothing changes."""
    for _ in range(times):
        for state in range(len(values)):
            spare[state] = values[state]
        if sweep(model, gamma, policy, spare, values) < 1e-12:
            break


@array_kernel
def fill_action_values(model: Model, gamma: float, values: Floats, q: Floats) -> None:
    for state in range(len(values)):
        for action in range(q.shape[1]):
            q[state, action] = action_value(model, gamma, values, state, action)


class Greedy:
    """A policy that follows the values from one sweep to the next."""

    def __init__(
        self, mdp: MDP, gamma: float, actions: Ints | None = None, mark_ties: bool = False
    ) -> None:
        self.mdp, self.gamma = mdp, gamma
        self.actions: Ints = (
            np.full(mdp.states, NO_ACTION, np.int32) if actions is None else actions
        )
        self.best = np.empty((mdp.states if mark_ties else 0, mdp.actions), bool)
        """With `mark_ties`, the actions that tied for the best in the last sweep."""
        self.lead = np.empty(0 if mark_ties else mdp.states)
        """Otherwise, by how much the best action beat the next."""
        self.stable = False
        """Whether the last sweep changed no action."""

    def sweep(
        self, values: Floats, new_values: Floats | None = None, margin: Floats | float = 0.0
    ) -> float:
        """V(s) ← max Q(s, ·). An action gives way only to one that gains more than `margin`.

        Returns how far, at most, the best action or the kept one is from its state's old value.
        """
        mdp = self.mdp
        new_values = np.empty(mdp.states) if new_values is None else new_values
        margins = np.ascontiguousarray(margin, np.float64)
        if margins.shape not in [(1,), (mdp.states,)]:
            raise InputError("the margin is a number, or one for each state")
        policy = mdp.terminal, margins, self.actions, self.best, self.lead
        change, replaced = _sweep_greedily(
            mdp.model, self.gamma, values, new_values, policy, np.empty(mdp.actions)
        )
        self.stable = replaced == 0
        return float(change)


@array_kernel
def _sweep_greedily(
    model: Model,
    gamma: float,
    values: Floats,
    new_values: Floats,
    policy: tuple[Bools, Floats, Ints, Bools, Floats],
    q: Floats,
) -> tuple[float, int]:
    """`q` is room for one state's action values. Also returns how many actions were replaced."""
    terminal, margins, actions, best, lead = policy
    change, replaced = 0.0, 0
    for state in range(len(values)):
        top, second, choice = -np.inf, -np.inf, 0
        for action in range(len(q)):
            q[action] = value = action_value(model, gamma, values, state, action)
            second = max(second, min(top, value))
            top, choice = max(top, value), action if value > top else choice
        tied = top - TIE * abs(top) - 4 * TINY
        if len(best):
            for action in range(len(q)):
                best[state, action] = q[action] >= tied
        else:
            lead[state] = top - second
        change = max(change, abs(top - values[state]))
        if not terminal[state]:
            kept, good_enough = actions[state], tied - margins[min(state, len(margins) - 1)]
            if second >= good_enough and kept != NO_ACTION and q[kept] >= good_enough:
                choice = kept
                if q[kept] < tied:
                    change = max(change, abs(q[kept] - values[state]))
            replaced += choice != kept
            actions[state] = choice
        new_values[state] = top
    return change, replaced

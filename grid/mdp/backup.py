"""The Bellman backup, and the compiled sweeps that apply it.

A `policy` here is a probability by state and action. An empty one, `BEST`, takes the best action.
"""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import inlined, kernel
from grid.mdp.model import Model

BEST = np.empty((0, 0))
EPSILON = float(np.finfo(np.float64).eps)
TINY = 1e-300
"""Below this, values are about to underflow, and differences among them mean nothing."""
TIE = 8 * EPSILON
"""Values that differ by less than this share of their size are equal but for rounding."""
BLOCK = 64
"""Stale states are flagged in blocks as well, so that a sweep can skip settled regions."""


class Agenda(NamedTuple):
    """Which states await a backup. State `order[i]` has `rank` i, and its flag is `stale[i]`."""

    order: Ints
    rank: Ints
    stale: Bools
    stale_block: Bools
    first_predecessor: Ints
    predecessor: Ints


@inlined
def action_value(model: Model, gamma: float, values: Floats, state: int, action: int) -> float:
    """Q(s, a) = r + γ Σ p(s'|s, a) V(s')"""
    pair = np.uint64(state * model.reward.shape[1] + action)
    expected = 0.0
    for outcome in range(model.first_outcome[pair], model.first_outcome[pair + np.uint64(1)]):
        at = np.uint64(outcome)  # Unsigned indices spare Numba its test for negative ones.
        expected += model.probability[at] * values[model.successor[at]]
    reward: float = model.reward[state, action]
    return reward + gamma * expected


@inlined
def state_value(
    model: Model, gamma: float, policy: Floats, values: Floats, state: int
) -> tuple[float, int]:
    """V(s) = Σ π(a|s) Q(s, a), or max Q(s, ·); and an action that the value comes from."""
    if len(policy) == 0:
        value, taken = -np.inf, 0
        for action in range(model.reward.shape[1]):
            q = action_value(model, gamma, values, state, action)
            value, taken = max(value, q), action if q > value else taken
    else:
        value, taken = 0.0, 0
        for action in range(model.reward.shape[1]):
            if policy[state, action] > 0:
                value += policy[state, action] * action_value(model, gamma, values, state, action)
                taken = action
    return value, taken


@inlined
def _chance_of_staying(model: Model, state: int, action: int) -> float:
    pair, chance = np.uint64(state * model.reward.shape[1] + action), 0.0
    for outcome in range(model.first_outcome[pair], model.first_outcome[pair + np.uint64(1)]):
        at = np.uint64(outcome)
        chance += model.probability[at] * (model.successor[at] == state)
    return chance


@kernel
def sweep(model: Model, gamma: float, policy: Floats, values: Floats, new_values: Floats) -> float:
    """Back up every state in order, in place if both tables are one. Returns the largest change."""
    largest = 0.0
    for state in range(len(values)):
        value, _ = state_value(model, gamma, policy, values, state)
        largest = max(largest, abs(value - values[state]))
        new_values[state] = value
    return largest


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


@kernel
def sweep_stale(
    model: Model,
    gamma: float,
    policy: Floats,
    values: Floats,
    threshold: float,
    leap: bool,
    agenda: Agenda,
    blocks: int,
) -> None:
    """Back up, in the agenda's order, the stale states of its first `blocks`.

    A change over `threshold` makes the state's predecessors stale; a smaller one is not made. So
    when no state is stale, no backup would move any value by more than `threshold`.

    An action that may stay put, as against a wall, creeps up on its value by a geometric series.
    With `leap`, the whole series is added at once.
    """
    order, rank, stale, stale_block, first_predecessor, predecessor = agenda
    for block in range(blocks):
        if not stale_block[block]:
            continue
        stale_block[block] = False
        for place in range(block * BLOCK, min((block + 1) * BLOCK, len(order))):
            if not stale[place]:
                continue
            stale[place] = False
            state = order[place]
            value, action = state_value(model, gamma, policy, values, state)
            change = value - values[state]
            if abs(change) > max(threshold, 2 * EPSILON * abs(value)):
                if leap and (change > 0 or len(policy)):  # A falling best action may be overtaken.
                    staying = _chance_of_staying(model, state, action)
                    value += change * gamma * staying / (1 - gamma * staying)
                values[state] = value
                for link in range(first_predecessor[state], first_predecessor[state + 1]):
                    other = rank[predecessor[np.uint64(link)]]
                    stale[other] = stale_block[other // BLOCK] = True


@kernel
def fill_action_values(model: Model, gamma: float, values: Floats, q: Floats) -> None:
    for state in range(len(values)):
        for action in range(q.shape[1]):
            q[state, action] = action_value(model, gamma, values, state, action)


@kernel
def mark_best(model: Model, gamma: float, values: Floats, q: Floats, best: Bools) -> float:
    """Mark the actions within rounding error of the best; `q` is room for one state's values.

    Returns the furthest that any of them is from its state's value.
    """
    furthest = 0.0
    for state in range(len(values)):
        top = -np.inf
        for action in range(len(q)):
            q[action] = action_value(model, gamma, values, state, action)
            top = max(top, q[action])
        slack = TIE * abs(top) + 4 * TINY
        for action in range(len(q)):
            best[state, action] = q[action] >= top - slack
        furthest = max(furthest, abs(top - values[state]) + slack)
    return furthest

"""The Markov chain that a policy leaves of an MDP, kept compact for repeated sweeps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Floats, Ints, ranges
from grid._support.jit import array_kernel
from grid.mdp.backup import sweep_states, weighted_sum
from grid.mdp.error_bounds import least_residual
from grid.mdp.model import MDP, Model
from grid.mdp.solutions import as_actions, is_certain

_LONG_ROW = 100


class Chain(NamedTuple):
    """The equations V(s) = reward[s] + γ Σ weight V(successor).

    The terms of state `order[i]` are `first[i]` up to `last[i]`. A state that is not in `order`
    has the value 0.
    """

    order: Ints
    first: Ints
    last: Ints
    successor: Ints
    weight: Floats
    gamma: float
    reward: Floats
    stretch: Floats
    """Where a state may lead to itself, its equation is solved for its own value. That multiplies
    its reward and its weights by this, the discounted number of steps until it is left."""


def chain_of(mdp: MDP, gamma: float, policy: NDArray[Any], order: Ints | None = None) -> Chain:
    """`policy` is an action for each state, or probabilities. Sweeps follow `order`."""
    model, order = mdp.model, mdp.successors_first if order is None else order
    rewards, stretch = np.zeros(mdp.states), np.ones(mdp.states)
    if policy.ndim == 2 and is_certain(mdp, policy):
        policy = as_actions(policy)
    if policy.ndim == 1 and has_long_rows(mdp):  # These are read as quickly where they are.
        pairs = order.astype(np.int64) * mdp.actions + policy[order]
        rewards[order] = model.reward.ravel()[pairs]
        rows = model.first_outcome[pairs], model.first_outcome[pairs + 1]
        return Chain(order, *rows, model.successor, model.probability, gamma, rewards, stretch)

    actions: Any = policy if policy.ndim == 1 else np.empty(0, np.int32)
    chances: Any = policy if policy.ndim == 2 else np.empty((0, 0))
    room = len(model.successor)  # Unused pages cost nothing.
    if len(actions):
        room = min(room, len(order) * mdp.most_outcomes)
    bounds, terms = np.zeros(len(order) + 1, np.uint32), (np.empty(room, np.uint32), np.empty(room))
    chain = Chain(order, bounds[:-1], bounds[1:], *terms, gamma, rewards, stretch)
    _fill(model, actions, chances, chain, np.zeros(len(chances), np.uint32))
    return chain


def has_long_rows(mdp: MDP) -> bool:
    return len(mdp.model.successor) > _LONG_ROW * mdp.states * mdp.actions / 2


def list_terms(chain: Chain) -> tuple[Ints, Ints, Floats]:
    """The state, the successor and the discounted weight of each term."""
    counts = chain.last - chain.first
    places = ranges(chain.first, counts)
    return (
        np.repeat(chain.order, counts),
        chain.successor[places],
        chain.gamma * chain.weight[places],
    )


@array_kernel
def _fill(model: Model, actions: Ints, chances: Floats, chain: Chain, term_after: Ints) -> None:
    """`term_after[s]` is one past the latest term whose successor is `s`."""
    count, terms, one = model.reward.shape[1], np.uint64(0), np.uint64(1)
    for place in range(len(chain.order)):
        state, first, reward, staying = chain.order[place], terms, 0.0, 0.0
        choices = range(actions[state], actions[state] + 1) if len(actions) else range(count)
        for action in choices:
            chance = 1.0 if len(actions) else chances[state, action]
            if chance == 0:
                continue
            reward += chance * model.reward[state, action]
            pair = np.uint64(state * count + action)
            for outcome in range(model.first_outcome[pair], model.first_outcome[pair + one]):
                successor = model.successor[np.uint64(outcome)]
                weight = chance * model.probability[np.uint64(outcome)]
                if successor == state:
                    staying += weight
                elif chance < 1 and term_after[successor] > first:  # Another action leads there.
                    chain.weight[term_after[successor] - one] += weight
                else:
                    chain.successor[terms], chain.weight[terms] = successor, weight
                    terms += one
                    if chance < 1:
                        term_after[successor] = terms
        if staying:
            chain.stretch[state] = stretch = 1 / np.float64(1 - chain.gamma * staying)
            reward *= stretch
            for term in range(first, terms):
                chain.weight[term] *= stretch
        chain.last[place], chain.reward[state] = terms, reward


@array_kernel
def sweep_chain(
    chain: Chain, rewards: Floats, values: Floats, new_values: Floats
) -> tuple[float, float]:
    """One sweep, in place if both tables are one. Returns the largest change, and their sum."""
    largest = total = 0.0
    for place in range(len(chain.order)):
        state, first, last = chain.order[place], chain.first[place], chain.last[place]
        ahead = weighted_sum(chain.weight, chain.successor, values, first, last, True)
        value = rewards[state] + chain.gamma * ahead
        change = value - values[state]
        largest, total = max(largest, abs(change)), total + change
        new_values[state] = value
    return largest, total


# Sweeps for MDPs in which influence spreads fast. There a few sweeps leave only an error that all
# states share, and they shrink that one slowly: by γ a step, if nothing ends. So after each sweep
# all values are moved by what cancels it.


_NO_STATES = np.empty(0, np.uint32)


class LevelledSweeps:
    """Sweeps a chain. States that are `undecided` are not in it, and take their best action."""

    def __init__(self, mdp: MDP, chain: Chain, undecided: Ints = _NO_STATES) -> None:
        self.mdp, self.chain, self.undecided = mdp, chain, undecided
        # A long row averages errors away best if all its terms are of one age.
        self.in_place = not has_long_rows(mdp)
        self.sweeps = 0
        self.removed: float | None = None
        """The share of a common error that one sweep removes. It takes a sweep to measure."""

    def run(self, rewards: Floats, values: Floats, target: float) -> float:
        """Overwrites `values`, until the change is below `target` or falls slowly. Returns it."""
        moving = np.zeros(len(values))
        moving[self.chain.order] = moving[self.undecided] = 1
        still = np.flatnonzero(moving == 0)
        if self.removed is None:
            _, total = self._sweep(np.zeros(len(values)), moving)
            self.removed = -total / max(1, len(self.chain.order))
        if not self.removed > 0:
            return np.inf

        changes = [np.inf] * 4
        while True:
            change, total = self._sweep(rewards, values)
            if len(self.undecided):
                more = sweep_states(self.mdp.model, self.chain.gamma, self.undecided, values)
                change, total = max(change, more[0]), total + more[1]
            if len(changes) == 6:  # By now the values are of the right size.
                target = max(target, least_residual(self.mdp, values))
            if change <= target or not (change < changes[-4] / 4 and np.isfinite(total)):
                return change if np.isfinite(total) else np.inf
            changes.append(change)
            values += total / (len(values) - len(still)) * (1 - self.removed) / self.removed
            values[still] = 0

    def _sweep(self, rewards: Floats, values: Floats) -> tuple[float, float]:
        self.sweeps += 1
        return sweep_chain(self.chain, rewards, values if self.in_place else values.copy(), values)

"""Everything that can come of each action, as flat arrays; and Gymnasium's table of that."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError


class Outcomes(NamedTuple):
    """One entry for each outcome, sorted by *pair*, which is `state * actions + action`."""

    pair: Ints
    probability: Floats
    successor: Ints
    reward: Floats
    ends: Bools
    """Whether the episode ends on this outcome."""


class OutcomeTable(NamedTuple):
    """Outcomes in less room: those of a pair are `first[pair]` up to `first[pair + 1]`."""

    first: Ints
    probability: Floats
    successor: Ints
    reward: Floats | None = None
    """None if only each pair's expected reward is known."""
    ends: Bools | None = None
    """None if an episode ends only in a terminal state."""

    @property
    def counts(self) -> Ints:
        return np.diff(self.first)

    def pairs(self) -> Ints:
        return np.repeat(np.arange(len(self.first) - 1), self.counts)

    def sum_by_pair(self, numbers: Floats | Bools) -> Floats:
        sums, filled = np.zeros(len(self.first) - 1), self.counts > 0
        sums[filled] = np.add.reduceat(numbers, self.first[:-1][filled], dtype=np.float64)
        return sums

    def only(self, kept: Bools) -> "OutcomeTable":
        if kept.all():
            return self
        first = self.first - np.searchsorted(np.flatnonzero(~kept), self.first)
        return OutcomeTable._make(
            [first, *(None if part is None else part[kept] for part in self[1:])]
        )

    def expected_rewards(self, states: int) -> Floats:
        """By state and action; -inf for a pair without outcomes, which is not legal."""
        assert self.reward is not None
        # A reward of -inf must be refused later, and not pass for an illegal action.
        paid = self.probability * np.where(np.isinf(self.reward), np.nan, self.reward)
        return np.where(self.counts > 0, self.sum_by_pair(paid), -np.inf).reshape(states, -1)

    def listed(self, rewards: Floats, terminal: Bools) -> Outcomes:
        pair, successor = self.pairs(), self.successor.astype(np.int64)
        reward = rewards.ravel()[pair] if self.reward is None else self.reward
        return Outcomes(pair, self.probability, successor, reward, self.ending(terminal))

    def ending(self, terminal: Bools) -> Bools:
        ends = terminal[self.successor] if terminal.any() else np.zeros(len(self.successor), bool)
        return ends if self.ends is None else ends | self.ends


def read_table(table: Any) -> OutcomeTable:
    """Gymnasium's `P[state][action]`."""
    try:
        rows = [
            (state, action, *outcome)
            for state in range(len(table))
            for action, outcomes in _numbered(table[state])
            for outcome in outcomes
        ]
        state, action, probability, successor, reward, ends = np.array(rows, float).T
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            "P must give, for each state from 0 and each action, a list of "
            "(probability, next state, reward, terminated)"
        ) from error
    if not np.isin(successor, np.arange(len(table))).all():
        raise InputError(f"P leads to a state outside 0 to {len(table) - 1}")
    if not np.isin(action, np.arange(min(len(rows), 10**6))).all():
        raise InputError("P must number its actions from 0")
    actions = int(action.max()) + 1
    pair = (state * actions + action).astype(np.int64)
    first = np.searchsorted(pair, np.arange(len(table) * actions + 1))
    return OutcomeTable(
        first, probability.copy(), successor.astype(np.uint32), reward.copy(), ends > 0
    )


def _numbered(actions: Mapping[int, Any] | Sequence[Any]) -> list[tuple[int, Any]]:
    return sorted(actions.items()) if isinstance(actions, Mapping) else list(enumerate(actions))

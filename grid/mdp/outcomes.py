"""Everything that can come of each action, as flat arrays."""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints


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

    def ending_at_once(self, states: Bools) -> "OutcomeTable":
        """Each action of `states` gets one outcome, which ends. Rewards must go by pair."""
        actions = (len(self.first) - 1) // len(states)
        pairs = np.repeat(states, actions)
        rest, chosen = self.only(np.repeat(~pairs, self.counts)), np.flatnonzero(pairs)
        places = rest.first[chosen]
        return OutcomeTable(
            rest.first + np.r_[0, np.cumsum(pairs)],
            np.insert(rest.probability, places, 1.0),
            np.insert(rest.successor, places, chosen // actions),
            ends=np.insert(np.zeros(len(rest.successor), bool), places, True),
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

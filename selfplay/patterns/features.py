"""Pattern tables as the learning loop's features.

Games are played in batches, on weights that stand still. What each would change is written in a
ledger, and applied after the batch in the order of the games. So it does not matter how many
threads have shared the work.
"""

from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import compiled_methods, inlined, kernel, prefetch
from selfplay.patterns.network import UNIT, Network, look_at, score_moves, value_of

_BOOST = 4
"""tanh is flat near a win or a loss, so there the sum must move further than the value should."""
_LEAST_RATE = 0.15
"""The share of α that is left to a weight whose errors cancel out."""
_MOST_WEIGHT = 64 * UNIT
_NOBODY = -1


class Ledger(NamedTuple):
    """Episode `e` has the page `e % len(plies)`. All but the first two are by page and ply."""

    plies: Ints
    alpha: Floats
    mover: Ints
    """The seat in which the learner moved, or _NOBODY."""
    afterstate: Ints
    seen: Floats
    """By table too: the afterstate's value as it was played..."""
    owed: Floats
    """...and the change that is due to it."""

    @staticmethod
    def blank(pages: int, plies: int, words: int, tables: int) -> "Ledger":
        mover = np.zeros((pages, plies), np.int8)
        afterstate = np.zeros((pages, plies, words), np.int64)
        values = np.zeros((2, pages, plies, tables))
        return Ledger(np.zeros(pages, np.int64), np.zeros(pages), mover, afterstate, *values)


@compiled_methods
class PatternFeatures(NamedTuple):
    """Has the methods of `TableFeatures`."""

    states: Ints
    listed: Ints
    """These two are the task's: the words of each state, and the game's number for each move."""
    network: Network
    rewards: tuple[float, float, float]
    weights: Ints
    """By table, seat and slot."""
    errors: Floats
    """For each weight, side by side: the sum of its past errors, and the sum of their sizes."""
    resting: Bools
    """The seats that have stopped learning."""
    ledger: Ledger
    page: Ints
    """That of the episode being played; one number, in an array so that it can change."""

    def begin_episode(self, number: int, alpha: float) -> None:
        page = self.page[0] = number % len(self.ledger.plies)
        self.ledger.plies[page], self.ledger.alpha[page] = 0, alpha

    def read(self, table: int, state: int, first: int, values: Floats) -> None:
        moves = self.listed[first:]
        score_moves(self.network, self.weights[table], self.states[state], moves, values)
        for action, score in enumerate(values):
            values[action] = value_of(score, self.rewards)

    def take(self, step: Any, seat: int, values: Floats, were_read: bool) -> None:
        """The weights stand still, so the move's `values` need never be worked out again."""
        ledger, page, ply = self.ledger, self.page[0], step.ply
        for skipped in range(ledger.plies[page], ply):
            ledger.mover[page, skipped] = _NOBODY
        ledger.plies[page], ledger.mover[page, ply] = ply + 1, seat
        state, move = self.states[step.state], self.listed[step.move]
        self.network.rules.advance(state, move, ledger.afterstate[page, ply])
        for table in range(len(self.weights)):
            seen = ledger.seen[page, ply, table : table + 1]
            seen[0], ledger.owed[page, ply, table] = values[table], 0.0
            if not were_read:
                self.read(table, step.state, step.move, seen)

    def entry(self, table: int, step: Any) -> float:
        return float(self.ledger.seen[self.page[0], step.ply, table])

    def add(self, table: int, step: Any, change: float) -> None:
        self.ledger.owed[self.page[0], step.ply, table] += change

    def count_visits(self, move: int, more: int) -> int:
        return 1  # Positions hardly ever recur, so none are counted.

    def share_a_value(self, move: int, other: int) -> bool:
        return False

    def learned(self) -> tuple[Bools, dict[str, Floats | Ints]]:
        errors = np.moveaxis(self.errors, -1, 0)
        return np.asarray(errors.any(axis=(0, 1, 2))), {"values": self.weights, "errors": errors}


@kernel
def apply_ledger(features: PatternFeatures, seat: int, first: int, last: int) -> None:
    """Make the changes that the episodes from `first` up to `last` owe to one seat's weights."""
    ledger, network, rewards = features.ledger, features.network, features.rewards
    slots, half_range = network.indices, (rewards[0] - rewards[2]) / 2
    for episode in range(first, last):
        page = episode % len(ledger.plies)
        for ply in range(ledger.plies[page] - 1, -1, -1):
            for table in range(len(features.weights) if ledger.mover[page, ply] == seat else 0):
                owed = ledger.owed[page, ply, table]
                if owed == 0:
                    continue
                weights, errors = features.weights[table, seat], features.errors[table, seat]
                look_at(network, ledger.afterstate[page, ply])
                total = 0
                for image in range(len(slots)):
                    network.held[image] = weights[np.uint32(slots[image])]
                    total += network.held[image]
                    prefetch(errors[np.uint32(slots[image])])
                # α (target - value) is due to the value as it is now. Otherwise a thousand games
                # with the same opening would all correct the same error.
                drift = value_of(total / UNIT, rewards) - ledger.seen[page, ply, table]
                change = (owed - ledger.alpha[page] * drift) / half_range
                _share_change(network, weights, errors, change)


@inlined
def _share_change(network: Network, weights: Ints, errors: Floats, change: float) -> None:
    """Share `change` among a board's slots, each by its *temporal coherence*: a weight whose errors
    have agreed is still on its way and takes a full step, and the others take less."""
    slots = network.indices
    error, size = np.float32(change), np.float32(abs(change) + 1e-30)
    share = np.float32(_BOOST * change * UNIT / len(slots))
    least, more = share * np.float32(_LEAST_RATE), share * np.float32(1 - _LEAST_RATE)
    for image in range(len(slots)):
        slot = np.uint32(slots[image])
        if network.has_many_images and weights[slot] != network.held[image]:
            continue  # Hundreds of images may show one slot. A step for each would overshoot.
        errors[slot, 0] += error
        errors[slot, 1] += size
        coherence = errors[slot, 0] / errors[slot, 1]  # ±1 if all agreed, near 0 if they cancel.
        weight = weights[slot] + int(least + more * coherence * coherence)
        weights[slot] = min(max(weight, -_MOST_WEIGHT), _MOST_WEIGHT)

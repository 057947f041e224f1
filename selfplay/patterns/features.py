"""Pattern tables as features of the learning loop: a move's value is a sum over many slots."""

import math
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import compiled_methods, inlined, kernel
from selfplay.game.bit_rules import count_cells
from selfplay.patterns.network import UNIT, Network, look_at, score_moves

_BOOST = 4
"""tanh is flat near a win or a loss, so there the sum must move further than the value should."""
_LEAST_RATE = 0.15
"""The share of α that is left to a weight whose errors cancel out."""
_MOST_WEIGHT = 64 * UNIT


@inlined
def value_of(score: float, rewards: tuple[float, float, float]) -> float:
    """The score through tanh, stretched from a loss to a win. Only ±∞ reaches those."""
    win, _, loss = rewards
    if math.isinf(score):
        return win if score > 0 else loss
    return loss + (win - loss) / (1 + math.exp(-2 * min(max(score, -15.0), 15.0)))


@compiled_methods
class PatternSlots(NamedTuple):
    """Has the methods of `OneSlot`. The first three arrays are the task's own."""

    x_marks: Ints
    o_marks: Ints
    cell: Ints
    network: Network
    rewards: tuple[float, float, float]
    weights: Ints
    """By table, seat and slot."""
    errors: Floats
    """For each weight, side by side: the sum of its past errors, and the sum of their sizes."""
    resting: Bools
    """The seats that have stopped learning."""
    least_trace: float = 0.1

    def read(self, table: int, state: int, first: int, values: Floats) -> None:
        x_marks, o_marks = self.x_marks[state] + 0, self.o_marks[state] + 0
        score_moves(self.network, self.weights[table], x_marks, o_marks, self.cell[first:], values)
        last_cell = count_cells(self.network.rules.every_cell & ~(x_marks | o_marks)) == 1
        for action, score in enumerate(values):
            drawn = last_cell and math.isfinite(score)
            values[action] = self.rewards[1] if drawn else value_of(score, self.rewards)

    def add(self, table: int, state: int, move: int, change: float) -> None:
        x_marks, o_marks = self.x_marks[state] + 0, self.o_marks[state] + 0
        seat, mark = count_cells(x_marks | o_marks) & 1, 1 << self.cell[move] + 0
        if change != 0 and not self.resting[seat]:
            _share_change(
                self.network,
                x_marks | mark * (1 - seat),
                o_marks | mark * seat,
                self.weights[table, seat],
                self.errors[table, seat],
                change * 2 / (self.rewards[0] - self.rewards[2]),
            )

    def count_visits(self, move: int, more: int) -> int:
        return 1  # Positions hardly ever recur, so none are counted.

    def share_a_value(self, move: int, other: int) -> bool:
        return False  # No board comes twice in one game.

    def learned(self) -> tuple[Bools, dict[str, Floats | Ints]]:
        errors = np.moveaxis(self.errors, -1, 0)
        return np.asarray(errors.any(axis=(0, 1, 2))), {"values": self.weights, "errors": errors}


@kernel
def _share_change(
    network: Network, x_marks: int, o_marks: int, weights: Ints, errors: Floats, change: float
) -> None:
    """Share `change` among a board's slots, each by its *temporal coherence*: a weight whose errors
    have agreed is still on its way and takes a full step, and the others take less."""
    look_at(network, x_marks, o_marks)
    error, size = np.float32(change), np.float32(abs(change) + 1e-30)
    share = np.float32(_BOOST * change * UNIT / len(network.indices))
    least, more = share * np.float32(_LEAST_RATE), share * np.float32(1 - _LEAST_RATE)
    for index in network.indices:
        slot = np.uint32(index)
        errors[slot, 0] += error
        errors[slot, 1] += size
        coherence = errors[slot, 0] / errors[slot, 1]
        weight = weights[slot] + int(least + more * coherence * coherence)
        weights[slot] = min(max(weight, -_MOST_WEIGHT), _MOST_WEIGHT)

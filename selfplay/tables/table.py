"""A table of values, and its layout: which moves share one entry.

Every move has a *key*, and moves with equal keys share a value. A key follows from the rules
alone, so a stored table stays valid.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from selfplay.engine.board import Board
from selfplay.engine.game import Graph, Layout, Move, Rules


@dataclass(frozen=True, eq=False)
class Slots:
    """A layout laid over a graph: move `m` uses slot `of_move[m]`, and slots are sorted by key."""

    of_move: Ints
    keys: Ints
    seat: Ints


@lru_cache(maxsize=6)
def assign_slots(graph: Graph, layout: Layout, /) -> Slots:
    pairs = graph.keys(layout)
    # Sorting (key, move) pairs as single numbers is several times faster than np.unique's argsort.
    pairs = pairs.astype("<i8") << 32 | np.arange(graph.moves)
    pairs.sort()
    moves, keys = pairs.view("<i4").reshape(-1, 2).T
    is_new = np.r_[True, keys[1:] != keys[:-1]]
    of_move = np.empty(graph.moves, np.int32)
    of_move[moves] = np.cumsum(is_new) - 1
    return Slots(of_move, keys[is_new], graph.per_move(graph.seat)[moves[is_new]])


def count_entries(game: Rules, layout: Layout) -> int:
    return len(assign_slots(game.graph(layout.symmetric), layout).keys)


_KEYS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Table:
    """Values under the sorted keys of a layout. A key that is missing has the `default`."""

    game: Rules
    layout: Layout
    keys: Ints
    values: Floats
    default: float = 0.0

    def lookup(self, keys: Ints) -> Floats:
        if len(self.keys) == 0:
            return np.full(len(keys), self.default)
        if np.array_equal(keys, self.keys):
            return self.values
        found = np.empty(len(keys))
        # In parts, or the indices for a 4×4 graph would take a gigabyte.
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            part = slice(start, start + _KEYS_AT_ONCE)
            index = np.minimum(self.keys.searchsorted(keys[part]), len(self.keys) - 1)
            found[part] = np.where(self.keys[index] == keys[part], self.values[index], self.default)
        return found

    def has(self, keys: Ints) -> Bools:
        """`keys` must be distinct, as those of `Slots` are."""
        return np.isin(keys, self.keys, assume_unique=True)

    def on(self, board: Board) -> dict[Move, float]:
        """The value of each legal move."""
        values = self.lookup(board.game.keys_on(board.key, self.layout))
        return dict(zip(board.legal_moves, values.tolist(), strict=True))

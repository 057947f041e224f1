"""A table of values."""

from dataclasses import dataclass

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.game.board import Board
from selfplay.game.rules import Game
from selfplay.tables.layouts import Layout

_KEYS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Table:
    """Values under the sorted keys of a layout. A key that is missing has the `default`."""

    game: Game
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

    def on(self, board: Board) -> dict[int, float]:
        """The value of each legal cell."""
        values = self.lookup(self.layout.keys_on(board))
        return dict(zip(board.legal_moves, values.tolist(), strict=True))

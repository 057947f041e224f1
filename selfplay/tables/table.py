"""A table of values."""

from dataclasses import dataclass

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.game.board import Board
from selfplay.game.rules import Game
from selfplay.tables.layouts import Layout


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
        index = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[index] == keys, self.values[index], self.default)

    def on(self, board: Board) -> dict[int, float]:
        """The value of each legal cell."""
        values = self.lookup(self.layout.keys_on(board))
        return dict(zip(board.legal_moves, values.tolist(), strict=True))

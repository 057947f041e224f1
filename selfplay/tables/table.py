"""A table of values, and its layout: which moves share one entry.

Every move has a *key*, and moves with equal keys share a value. A key is made from the board
alone, so tables stay valid however positions are numbered.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.engine.board import Board
from selfplay.engine.graph import Graph, enumerate_game
from selfplay.engine.k_in_a_row import MOST_LISTED_CELLS, Game, mark_codes


@dataclass(frozen=True)
class Layout:
    """With `afterstates` the key is the code of the board after the move; without, it is
    16 × the code of the board + the cell. With `symmetric` it is the least such key among the
    board's turns and flips."""

    afterstates: bool = False
    symmetric: bool = False

    def keys(self, game: Game, x_marks: Ints, o_marks: Ints, move_count: Ints, cell: Ints) -> Ints:
        """The keys of the moves of many boards; board `i` has the next `move_count[i]` cells."""
        codes = mark_codes(game, self.symmetric)
        mark = np.repeat(np.bitwise_count(x_marks | o_marks) % 2 + 1, move_count)
        least = np.full(len(cell), np.iinfo(np.int32).max, np.int32)
        for code, image in zip(codes.T, game.symmetries(self.symmetric).T, strict=True):
            board = np.repeat(code[x_marks] + 2 * code[o_marks], move_count)
            if self.afterstates:
                board += mark * (3**image)[cell]
            else:
                board = MOST_LISTED_CELLS * board + image[cell]
            np.minimum(least, board, out=least)
        return least

    def keys_on(self, board: Board) -> Ints:
        """The keys of one board's legal moves."""
        cells = np.array(board.legal_moves, np.uint8)
        x_marks, o_marks, move_count = np.array([[board.x_marks], [board.o_marks], [len(cells)]])
        return self.keys(board.game, x_marks, o_marks, move_count, cells)


@dataclass(frozen=True, eq=False)
class Slots:
    """A layout laid over a graph: move `m` uses slot `of_move[m]`, and slots are sorted by key."""

    of_move: Ints
    keys: Ints
    seat: Ints


@lru_cache(maxsize=6)
def assign_slots(graph: Graph, layout: Layout, /) -> Slots:
    pairs = layout.keys(graph.game, graph.x_marks, graph.o_marks, graph.move_count, graph.cell)
    # Sorting (key, move) pairs as single numbers is several times faster than np.unique's argsort.
    pairs = pairs.astype("<i8") << 32 | np.arange(graph.moves)
    pairs.sort()
    moves, keys = pairs.view("<i4").reshape(-1, 2).T
    is_new = np.r_[True, keys[1:] != keys[:-1]]
    of_move = np.empty(graph.moves, np.int32)
    of_move[moves] = np.cumsum(is_new) - 1
    return Slots(of_move, keys[is_new], graph.per_move(graph.seat)[moves[is_new]])


def count_entries(game: Game, layout: Layout) -> int:
    return len(assign_slots(enumerate_game(game, layout.symmetric), layout).keys)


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

"""What the rules alone say about each position and move, for checking a table against them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.errors import InputError
from selfplay.engine.game import Graph
from selfplay.engine.k_in_a_row import Game
from selfplay.engine.marks_graph import MarksGraph

_ENOUGH_BOARDS = 5000
"""The first plies, where a table that keeps every board has the most that are alike."""


@dataclass(frozen=True, eq=False)
class MoveFacts:
    game: Game
    graph: MarksGraph

    @cached_property
    def position(self) -> Ints:
        """The position in which each move is played."""
        return self.graph.per_move(np.arange(self.graph.positions, dtype=np.int32))

    @cached_property
    def seat(self) -> Ints:
        """Who makes each move."""
        return self.graph.per_move(self.graph.seat)

    @cached_property
    def ends(self) -> Bools:
        """Whether the move ends the game."""
        return np.asarray((self.graph.move_count == 0)[self.graph.successor])

    @cached_property
    def result(self) -> Ints:
        """What the move gets its maker at once: +1, -1, or 0 for a draw or an unfinished game."""
        return self.graph.results()

    @cached_property
    def wins(self) -> Bools:
        return self.result > 0

    @cached_property
    def risks_loss(self) -> Bools:
        """Whether the move loses at once, or lets the opponent win at once."""
        return (self.result < 0) | self.some_reply(self.wins)

    @cached_property
    def quiet(self) -> Bools:
        """Whether the game surely goes on until the mover's next turn."""
        return ~(self.ends | self.some_reply(self.ends))

    def some_reply(self, holds: Bools) -> Bools:
        """For each move, whether `holds` is true of any reply to it."""
        return self.graph.per_position(holds)[self.graph.successor]

    @cached_property
    def legal_cells(self) -> Ints:
        """By position, as a bit set."""
        return self.graph.per_position(np.uint16(1) << self.graph.cell)

    @cached_property
    def arrival(self) -> Ints:
        """One of the moves that lead to each position; -1 for the empty board."""
        arrival = np.full(self.graph.positions, -1, np.int32)
        arrival[self.graph.successor] = np.arange(self.graph.moves, dtype=np.int32)
        return arrival

    @cached_property
    def _by_marks(self) -> tuple[Ints, Ints]:
        marks = _both(self.graph.x_marks, self.graph.o_marks)
        order = marks.argsort().astype(np.int32)
        return marks[order], order

    def find(self, x_marks: Ints, o_marks: Ints) -> Ints:
        """The position of each board on a full graph, or -1 if no game reaches it."""
        known, positions = self._by_marks
        wanted = _both(x_marks, o_marks)
        index = np.minimum(known.searchsorted(wanted), len(known) - 1)
        return np.where(known[index] == wanted, positions[index], -1)

    def can_finish(self, allowed: Bools) -> bool:
        """Whether some whole game has only `allowed` moves."""
        graph, reached = self.graph, np.arange(self.graph.positions) == 0
        for _, moves in graph.layers:
            reached[graph.successor[moves][allowed[moves] & reached[self.position[moves]]]] = True
        return bool(reached[graph.move_count == 0].any())

    def move_at(self, positions: Ints, cells: Ints) -> Ints:
        """The move that marks each cell, or -1 if that is not legal."""
        legal, bit = self.legal_cells[positions], 1 << np.maximum(cells, 0).astype(np.int32)
        moves = self.graph.first_move[positions] + np.bitwise_count(legal & (bit - 1))
        return np.where(legal & bit, moves, -1)

    def turned(self, positions: Ints, image: Ints) -> Ints:
        """The positions with each mark moved from its cell `c` to `image[c]`."""
        x_marks, o_marks = (
            sum((marks[positions] >> cell & 1) << to for cell, to in enumerate(image.tolist()))
            for marks in (self.graph.x_marks, self.graph.o_marks)
        )
        return self.find(np.asarray(x_marks), np.asarray(o_marks))

    def symmetries_kept_once(self, positions: Ints) -> Ints | None:
        """All turns and flips, or else the turns alone, if no two `positions` are alike under them.

        Among as many boards as ten games have, some would be, unless they were chosen so.
        """
        images, positions = self.game.symmetries().T, np.unique(positions)[:_ENOUGH_BOARDS]
        if len(positions) < 5 * self.game.cells:
            return None
        for group in (images, images[[0, 3, 5, 6]]) if len(images) == 8 else (images,):
            classes = np.min([self.turned(positions, image) for image in group], axis=0)
            if len(np.unique(classes)) == len(positions):
                return group
        return None


def _both(x_marks: Ints, o_marks: Ints) -> Ints:
    return np.asarray(x_marks.astype(np.uint32) << 16 | o_marks.astype(np.uint32))


@lru_cache(maxsize=2)
def move_facts(graph: Graph) -> MoveFacts:
    if not (isinstance(graph, MarksGraph) and isinstance(graph.game, Game)):
        raise InputError(f"tables are read and diagnosed only for k in a row, not for {graph.game}")
    return MoveFacts(graph.game, graph)

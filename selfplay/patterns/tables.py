"""A finished set of pattern tables."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import kernel
from selfplay.engine.bit_rules import signed, widened
from selfplay.engine.board import Board
from selfplay.engine.game import Graph
from selfplay.engine.k_in_a_row import Game
from selfplay.engine.marks_graph import MarksGraph
from selfplay.patterns.features import value_of
from selfplay.patterns.network import Network, Shape, lay_out, score_moves


@dataclass(frozen=True, eq=False)
class PatternTables:
    game: Game
    shapes: tuple[Shape, ...]
    symmetric: bool
    weights: Ints
    """By seat and slot."""
    rewards: tuple[float, float, float] = (1.0, 0.0, -1.0)

    @staticmethod
    def blank(game: Game) -> "PatternTables":
        """Tables that know only the rules: all moves are alike, except those that make a line."""
        return PatternTables(game, (), True, np.zeros((2, 0), np.int32))

    def network(self) -> Network:
        return lay_out(self.game, self.shapes, self.symmetric)[0].for_one_thread()

    @cached_property
    def lookups_per_position(self) -> int:
        """About how many weights it takes to score all the moves of a position, plus a little for
        the rules. Budgets are divided by this, so that they take similar times on all boards."""
        network, game = self.network(), self.game
        moves = game.columns if game.gravity else 2 * game.cells // 3
        return 100 + 5 * moves + len(network.indices) + moves * len(network.touched) // game.cells

    def scores(self, x_marks: Ints, o_marks: Ints, first_move: Ints, cell: Ints) -> Floats:
        """The scores of the moves of many boards, which are listed as in a `Graph`."""
        scores = np.empty(len(cell))
        _score_boards(self.network(), self.weights, x_marks, o_marks, first_move, cell, scores)
        return scores

    def policy(self, graph: Graph) -> Floats:
        assert isinstance(graph, MarksGraph)
        return graph.greedy(self.scores(graph.x_marks, graph.o_marks, graph.first_move, graph.cell))

    def scores_on(self, board: Board) -> dict[int, float]:
        cells = np.array(board.legal_moves, np.int64)
        x_marks, o_marks = np.array([[signed(marks)] for marks in board.state], np.int64)
        scores = self.scores(x_marks, o_marks, np.array([0, len(cells)], np.int64), cells)
        return dict(zip(board.legal_moves, scores.tolist(), strict=True))

    def values_on(self, board: Board) -> dict[int, float]:
        return {
            cell: value_of(score, self.rewards)
            if board.ply + 1 < len(board) or board.play(cell).outcome
            else self.rewards[1]
            for cell, score in self.scores_on(board).items()
        }


@kernel
def _score_boards(
    network: Network,
    weights: Ints,
    x_marks: Ints,
    o_marks: Ints,
    first_move: Ints,
    cell: Ints,
    scores: Floats,
) -> None:
    for board in range(len(x_marks)):
        first, last = first_move[board], first_move[board + 1]
        if first < last:
            x, o = widened(x_marks[board]), widened(o_marks[board])
            score_moves(network, weights, x, o, cell[first:last], scores[first:last])

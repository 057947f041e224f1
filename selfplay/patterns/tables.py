"""A finished set of pattern tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import kernel
from selfplay.engine.board import Board
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.game import Graph
from selfplay.engine.marks_graph import MarksGraph
from selfplay.engine.shapes import Shape
from selfplay.patterns.network import Network, lay_out, score_moves, value_of


@dataclass(frozen=True, eq=False)
class PatternTables:
    game: CompiledGame
    shapes: tuple[Shape, ...]
    symmetric: bool
    weights: Ints
    """By seat and slot."""
    rewards: tuple[float, float, float] = (1.0, 0.0, -1.0)

    @staticmethod
    def blank(game: CompiledGame) -> "PatternTables":
        """Tables that know only the rules: all moves are alike, except those that end the game."""
        return PatternTables(game, (), True, np.zeros((2, 0), np.int32))

    def network(self) -> Network:
        shared, _ = lay_out(self.game, self.shapes, self.symmetric)
        return shared.for_one_thread(self.game.compiled())

    @cached_property
    def lookups_per_position(self) -> int:
        """About how many weights it takes to score all the moves of a position, plus some for
        the rules. Budgets are divided by this, so that they take similar times in all games."""
        network, effort = self.network(), self.game.effort
        touches = np.diff(network.first_touch)
        passes = 1 if effort.changes[touches > 0].sum() < 1.5 else 2
        for_a_move = effort.to_play + passes * effort.changes @ touches
        return effort.to_list + len(network.indices) + int(effort.moves * for_a_move + 1e-6)

    def scores(self, states: Ints, first_move: Ints, moves: Ints) -> Floats:
        """The scores of the moves of many states, which are listed as in a `Graph`."""
        scores = np.empty(len(moves))
        with self.game.explaining_faults():
            _score_states(self.network(), self.weights, states, first_move, moves, scores)
        return scores

    def policy(self, graph: Graph) -> Floats:
        assert isinstance(graph, MarksGraph)
        return graph.greedy(self.scores(graph.words(), graph.first_move, graph.cell))

    def scores_on(self, boards: Sequence[Board]) -> list[dict[int, float]]:
        states = np.array([self.game.words(board.key) for board in boards])
        first_move = np.cumsum([0, *(len(board.legal_moves) for board in boards)])
        moves = np.array([move for board in boards for move in board.legal_moves], np.int64)
        scores = iter(self.scores(states, first_move, moves).tolist())
        return [dict(zip(board.legal_moves, scores, strict=False)) for board in boards]

    def values_on(self, board: Board) -> dict[int, float]:
        (scores,) = self.scores_on([board])
        return {move: value_of(score, self.rewards) for move, score in scores.items()}


@kernel
def _score_states(
    network: Network, weights: Ints, states: Ints, first_move: Ints, moves: Ints, scores: Floats
) -> None:
    for state in range(len(states)):
        first, last = first_move[state], first_move[state + 1]
        if first < last:
            score_moves(network, weights, states[state], moves[first:last], scores[first:last])

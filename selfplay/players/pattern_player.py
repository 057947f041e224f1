"""The player that is greedy on pattern tables."""

import hashlib
from functools import cached_property

from grid._support.arrays import Floats
from selfplay.exact.graph import Graph
from selfplay.game.board import Board
from selfplay.patterns.tables import PatternTables
from selfplay.players.player import Player, evenly_among_best


def greedy_policy(tables: PatternTables, graph: Graph) -> Floats:
    return graph.greedy(tables.scores(graph.x_marks, graph.o_marks, graph.first_move, graph.cell))


class PatternPlayer(Player):
    """Picks evenly among the moves that tie for the best score."""

    def __init__(self, name: str, tables: PatternTables, seats: tuple[int, ...]) -> None:
        self.name, self.tables, self.seats = name, tables, seats
        self.game, self.symmetric = tables.game, tables.symmetric

    def policy(self, graph: Graph) -> Floats:
        return greedy_policy(self.tables, graph)

    def values(self, board: Board) -> dict[int, float]:
        self.require_turn(board)
        return self.tables.values_on(board)

    def probabilities(self, board: Board) -> dict[int, float]:
        return evenly_among_best(self.tables.scores_on(board))

    @cached_property
    def fingerprint(self) -> str:
        return f"{self.name} {hashlib.sha256(self.tables.weights.tobytes()).hexdigest()[:16]}"

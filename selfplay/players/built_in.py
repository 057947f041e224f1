"""The players that need no training: `random`, `heuristic` and `minimax`."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.graph import Graph
from selfplay.engine.k_in_a_row import Game, X
from selfplay.players.player import Player, evenly_among_best


def _random(graph: Graph) -> Floats:
    return graph.uniform


def _heuristic(graph: Graph) -> Floats:
    """Win, else block, else any move. Where a line loses: any move that makes none."""
    own_marks = np.where(graph.seat == X, graph.x_marks, graph.o_marks).astype(np.int32)
    other_marks = (graph.x_marks | graph.o_marks) ^ own_marks
    cells = graph.game.rules.obvious_cells(own_marks, other_marks).astype(np.uint16)
    is_obvious = graph.per_move(cells) >> graph.cell & 1
    return graph.greedy(np.array([0, 1]), is_obvious.astype(np.int32))


def _minimax(graph: Graph) -> Floats:
    """Any move that keeps the game's value."""
    to_x = passes.minimax(graph)
    to_the_seat_that_has_moved = np.where(graph.seat == X, -to_x, to_x)
    return graph.greedy(to_the_seat_that_has_moved, graph.successor)


BUILT_IN: dict[str, Callable[[Graph], Floats]] = {
    "random": _random,
    "heuristic": _heuristic,
    "minimax": _minimax,
}


def built_in_names(game: Game) -> list[str]:
    return [name for name in BUILT_IN if game.enumerable or name != "minimax"]


class BuiltInPlayer(Player):
    def __init__(self, name: str, game: Game) -> None:
        if name not in built_in_names(game):
            raise InputError(
                f"minimax needs the whole game, and {game} is too large for that; "
                "search:heuristic or search:AGENT looks as far ahead as it can"
            )
        self.name, self.game = name, game

    def policy(self, graph: Graph) -> Floats:
        return _policy(self.name, graph)

    def probabilities(self, board: Board) -> dict[int, float]:
        if self.name == "minimax":
            return super().probabilities(board)
        marks = board.x_marks, board.o_marks
        cells = self.game.rules.every_cell
        if self.name == "heuristic":
            cells = self.game.rules.obvious_cells(marks[board.seat], marks[1 - board.seat])
        return evenly_among_best({cell: cells >> cell & 1 for cell in board.legal_moves})

    @cached_property
    def fingerprint(self) -> str:
        return super().fingerprint if self.game.enumerable else self.name


@lru_cache(maxsize=4)
def _policy(name: str, graph: Graph) -> Floats:
    return BUILT_IN[name](graph)

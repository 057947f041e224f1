"""The players that need no training: `random`, `heuristic` and `minimax`."""

from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from selfplay.engine import passes
from selfplay.engine.array_game import ArrayGame
from selfplay.engine.board import Board
from selfplay.engine.compiled import LOOKUPS_A_SECOND
from selfplay.engine.game import Graph, Move, Rules
from selfplay.players.player import Player, evenly_among_best

BUILT_IN: dict[str, Callable[[Graph], Floats]] = {
    "random": lambda graph: graph.uniform,
    "heuristic": lambda graph: graph.greedy(np.array([0, 1]), graph.obvious.astype(np.int32)),
    "minimax": passes.perfect_policy,
}


def built_in_names(game: Rules) -> list[str]:
    return [name for name in BUILT_IN if game.enumerable or name != "minimax"]


class BuiltInPlayer(Player):
    def __init__(self, name: str, game: Rules) -> None:
        if name not in built_in_names(game):
            raise InputError(
                f"minimax needs the whole game, and {game} is too large for that; "
                "search:heuristic or search:AGENT looks as far ahead as it can"
            )
        self.name, self.game = name, game
        if name == "heuristic" and isinstance(game, ArrayGame) and not game.enumerable:
            effort = game.effort  # It tries every reply to every move.
            a_game = effort.plies * effort.moves**2 * (effort.to_list + effort.to_play) // 2
            self.seconds_a_game = a_game / LOOKUPS_A_SECOND

    def policy(self, graph: Graph) -> Floats:
        return _policy(self.name, graph)

    def probabilities(self, board: Board) -> dict[Move, float]:
        if self.name == "minimax":
            return super().probabilities(board)
        legal = board.legal_moves
        chosen = board.game.obvious_moves(board.key) if self.name == "heuristic" else legal
        return evenly_among_best({move: move in chosen for move in legal})

    @cached_property
    def fingerprint(self) -> str:
        return super().fingerprint if self.game.enumerable else self.name


@lru_cache(maxsize=4)
def _policy(name: str, graph: Graph) -> Floats:
    return BUILT_IN[name](graph)

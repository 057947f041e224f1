"""What all players have in common."""

import hashlib
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from selfplay.exact.graph import Graph, enumerate_game
from selfplay.game.board import Board
from selfplay.game.rules import Game, O, X


class Player(ABC):
    name: str
    game: Game
    seats: tuple[int, ...] = (X, O)
    symmetric: bool = True
    """Whether it plays turned and flipped boards alike, so that a smaller graph can judge it."""

    @abstractmethod
    def policy(self, graph: Graph) -> Floats:
        """The probability of every move of `graph`. Those of a seat it lacks mean nothing."""

    def probabilities(self, board: Board) -> dict[int, float]:
        """The chance of each legal cell."""
        graph = graph_for(self)
        policy = self.policy(graph)
        return {cell: float(policy[move]) for cell, move in graph.moves_by_cell(board).items()}

    def values(self, board: Board) -> dict[int, float] | None:
        """What the player thinks each legal cell is worth, if it keeps values."""
        return None

    @property
    def notes(self) -> list[str]:
        """What a report on this player must mention."""
        return []

    @cached_property
    def fingerprint(self) -> str:
        """Changes when its play does."""
        digest = hashlib.sha256(self.policy(graph_for(self)).tobytes())
        return f"{self.name} {digest.hexdigest()[:16]}"

    def move(self, board: Board, random: np.random.Generator | None = None) -> int:
        """Choose a cell."""
        self.require_turn(board)
        chances = self.probabilities(board)
        return int(np.random.default_rng(random).choice(list(chances), p=list(chances.values())))

    def require_turn(self, board: Board) -> None:
        if not isinstance(board, Board):
            raise InputError(f"a Board is needed here, such as Board.parse({board!r})")
        if board.game != self.game:
            raise InputError(f"{self.name} plays {self.game}, not {board.game}")
        if board.finished:
            raise InputError(f"the game on board {board.text} is over")
        self.require_seat(board.seat)

    def require_seat(self, seat: int) -> None:
        if seat not in self.seats:
            raise InputError(
                f"{self.name} plays only {'XO'[1 - seat]}, but is needed here as {'XO'[seat]}"
            )


def graph_for(*players: Player) -> Graph:
    """The smallest graph that tells the truth about all of `players`."""
    return enumerate_game(players[0].game, all(player.symmetric for player in players))

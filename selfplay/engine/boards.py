"""Every board of a game, for people."""

import numpy as np

from grid._support.errors import require_choice
from selfplay.engine.board import Board
from selfplay.engine.graph import enumerate_game
from selfplay.engine.k_in_a_row import SEAT_NAMES, Game


def boards(
    game: str | Game = "3x3x3",
    *,
    misere: bool = False,
    to_move: str | None = None,
    symmetry: bool = False,
) -> list[Board]:
    """All boards that play can reach, from the empty one to the finished ones.

    `to_move` keeps those on which "x" or "o" has a move. With `symmetry`, one board stands for
    all of its turns and flips.

    >>> len(boards()), len(boards(symmetry=True)), len(boards(to_move="x"))
    (5478, 765, 2423)
    """
    graph = enumerate_game(Game.parse(game, misere), symmetry)
    wanted = np.ones(graph.positions, bool)
    if to_move is not None:
        require_choice("to_move", str(to_move).lower(), SEAT_NAMES)
        wanted = (graph.move_count > 0) & (graph.seat == SEAT_NAMES.index(to_move.lower()))
    return [graph.board(position) for position in np.flatnonzero(wanted).tolist()]

"""Boards and moves as other libraries take them.

K in a row is shown as PettingZoo's tic-tac-toe is: a plane of own marks, then the other's. In any
other game an observation is the number of the position, and an action the number of the move.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from selfplay.engine.board import Board
from selfplay.engine.game import Rules, X
from selfplay.engine.k_in_a_row import Game


def observe(board: Board, seat: int) -> Any:
    if not isinstance(board.game, Game):
        return np.int64(board.game.graph(False).find(board.state))
    cells = np.array(list(board.text)).reshape(board.game.rows, board.game.columns, 1)
    return np.asarray(cells == np.array(list("XO" if seat == X else "OX")), np.int8)


def observation_space(game: Rules) -> Any:
    if not isinstance(game, Game):
        return spaces.Discrete(game.size)
    return spaces.Box(0, 1, (game.rows, game.columns, 2), np.int8)


def board_from(observation: ArrayLike, game: Rules) -> Board:
    """The board that the seat to move is shown."""
    if not isinstance(game, Game):
        return Board.at(game.graph(False), np.asarray(observation).item())
    own, other = np.reshape(observation, (-1, 2)).T.astype(bool)
    own_mark, other_mark = "XO" if own.sum() == other.sum() else "OX"
    return Board.parse("".join(np.select([own, other], [own_mark, other_mark], ".")), game)


def action_mask(board: Board, seat: int) -> NDArray[np.int8]:
    """All zero when it is not that seat's turn."""
    mask = np.zeros(board.game.count_actions(), np.int8)
    mask[list(board.moves_by_action())] = board.seat == seat
    return mask

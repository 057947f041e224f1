"""Boards and moves as other libraries take them.

K in a row is shown as PettingZoo's tic-tac-toe is: a plane of own marks, then the other's. In any
other game an action is the number of the move. An observation is the number of the position or, if
the game is too large to list, its array.
"""

from typing import Any, TypeGuard

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from selfplay.engine.array_code import ENTRY, limits_of
from selfplay.engine.array_game import ArrayGame
from selfplay.engine.board import Board
from selfplay.engine.game import Rules, X
from selfplay.engine.k_in_a_row import Game


def _as_array(game: Rules) -> TypeGuard[ArrayGame]:
    return isinstance(game, ArrayGame) and not game.enumerable


def observe(board: Board, seat: int) -> Any:
    if _as_array(board.game):
        return board.state.astype(ENTRY)
    if not isinstance(board.game, Game):
        return np.int64(board.game.graph(False).find(board.key))
    cells = np.array(list(board.text)).reshape(board.game.rows, board.game.columns, 1)
    return np.asarray(cells == np.array(list("XO" if seat == X else "OX")), np.int8)


def observation_space(game: Rules) -> Any:
    if _as_array(game):
        return spaces.Box(*limits_of(game.source.start.dtype), (game.entries,), ENTRY)
    if not isinstance(game, Game):
        return spaces.Discrete(game.size)
    return spaces.Box(0, 1, (game.rows, game.columns, 2), np.int8)


def board_from(observation: ArrayLike, game: Rules) -> Board:
    """The board that the seat to move is shown."""
    if _as_array(game):
        return Board(game, observation)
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

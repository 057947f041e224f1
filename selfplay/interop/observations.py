"""Boards as PettingZoo's tic-tac-toe shows them: a plane of own marks, then the other's."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import Game, X


def planes(board: Board, seat: int) -> NDArray[np.int8]:
    cells = np.array(list(board.text)).reshape(board.game.rows, board.game.columns, 1)
    return np.asarray(cells == np.array(list("XO" if seat == X else "OX")), np.int8)


def count_actions(game: Game) -> int:
    return game.columns if game.gravity else game.cells


def action_of(cell: int, game: Game) -> int:
    """Under gravity an action is a column, as in other libraries' Connect Four; else a cell."""
    return cell % count_actions(game)


def cells_by_action(board: Board) -> dict[int, int]:
    """The legal actions, and the cell that each of them marks."""
    return {action_of(cell, board.game): cell for cell in board.legal_moves}


def action_mask(board: Board, seat: int) -> NDArray[np.int8]:
    """All zero when it is not that seat's turn."""
    mask = np.zeros(count_actions(board.game), np.int8)
    mask[list(cells_by_action(board))] = board.seat == seat
    return mask


def board_from_planes(observation: ArrayLike, game: Game) -> Board:
    """The board that the seat to move is shown."""
    own, other = np.reshape(observation, (-1, 2)).T.astype(bool)
    own_mark, other_mark = "XO" if own.sum() == other.sum() else "OX"
    return Board.parse("".join(np.select([own, other], [own_mark, other_mark], ".")), game)

"""Moves as a person types and reads them. Under gravity a move is a column."""

import re

from grid._support.errors import InputError
from selfplay.game.board import Board
from selfplay.game.rules import Game


def parse_move(text: str, board: Board) -> int | None:
    """A cell from `5` or `b2` (column, then row from the top); None if `text` is not a move."""
    game = board.game
    if re.fullmatch(r"-?[0-9]{1,9}", text):
        what, most = ("columns", game.columns) if game.gravity else ("cells", game.cells)
        if not 1 <= int(text) <= most:
            raise InputError(f"{what} run from 1 to {most}")
        return board.drop(int(text) - 1) if game.gravity else int(text) - 1
    if not game.gravity and (match := re.fullmatch(r"([a-z]) ?([0-9]{1,9})", text)):
        column, row = ord(match[1]) - ord("a"), int(match[2]) - 1
        if column >= game.columns or not 0 <= row < game.rows:
            raise InputError(f"{text} is off the board")
        return row * game.columns + column
    return None


def move_name(cell: int, game: Game) -> str:
    return f"column {cell % game.columns + 1}" if game.gravity else str(cell + 1)


def list_moves(cells: list[int], game: Game) -> str:
    *others, last = sorted((move_name(cell, game) for cell in cells), key=lambda n: (len(n), n))
    return f"{', '.join(others)} or {last}" if others else last

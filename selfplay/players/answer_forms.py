"""The forms in which a user's function may give its moves: in any game, and on a board of cells."""

import random
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Number
from typing import Any

import numpy as np

from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.game import Move, Rules
from selfplay.engine.k_in_a_row import Game

Ask = Callable[[Board], Any]
PAIRS = ("row, column", "column, row", "score, cell", "cell, score")
"""What two numbers may mean."""
_MOST_TRIAL_BOARDS = 200


@dataclass
class Forms:
    """A move may be any value, so only a mapping can speak of several."""

    name: str
    pair: str | None = None
    """Which of the PAIRS the function gives, if any."""

    def numbers_in(self, returned: Any, board: Board) -> dict[Move, float] | None:
        """A number for each move that `returned` speaks of; None if it is in no known form."""
        with suppress(TypeError, ValueError):
            if isinstance(returned, Mapping):
                return {move: float(1.0 * number) for move, number in returned.items()}
            if returned in board.legal_moves:
                return {returned: 1.0}
        return None

    def move_in_pair(self, returned: Any, board: Board, ask: Ask) -> Move | None:
        """None if `returned` is not one of the PAIRS. Finding out may take more questions."""
        return None

    def no_move(self, returned: Any, board: Board) -> InputError:
        return InputError(
            f"{self.name} returned {reprlib.repr(returned)} for board {board.text}, whose legal "
            f"moves are {reprlib.repr(board.legal_moves)}; return one of them, or "
            "{move: probability}"
        )

    def illegal_move(self, returned: Any, move: Move, board: Board) -> InputError:
        return self.no_move(returned, board)


@dataclass
class CellForms(Forms):
    """In k in a row, also a number for each cell, a column under gravity, or two numbers."""

    may_give_pairs: bool = True

    def numbers_in(self, returned: Any, board: Board) -> dict[Move, float] | None:
        cells, columns = len(board), board.grid.columns
        if isinstance(returned, tuple) and len(returned) == 2 and not _is_number(returned[1]):
            # A neural policy's (action, state). Two numbers might as well be (score, move).
            returned = returned[0]
        try:
            if hasattr(returned, "tolist"):  # An array or tensor, perhaps a batch of one.
                flat = np.ravel(returned.tolist()).tolist()
                returned = flat[0] if len(flat) == 1 < cells or _is_number(returned) else flat
            if isinstance(returned, Integral) and not isinstance(returned, bool):
                return {_cell_for(int(returned), board): 1.0}
            numbers = returned if isinstance(returned, Mapping) else dict(enumerate(returned))
            by_column = board.grid.gravity and numbers.keys() <= set(range(columns))
            if isinstance(returned, Mapping) or len(numbers) == (columns if by_column else cells):
                # Multiplying refuses text, which `float` alone would accept.
                return {
                    _cell_for(move, board) if by_column else move: float(1.0 * number)
                    for move, number in numbers.items()
                }
        except (TypeError, ValueError):
            pass
        return None

    def move_in_pair(self, returned: Any, board: Board, ask: Ask) -> Move | None:
        if not self.may_give_pairs or not _as_pair(returned):
            return None
        if self.pair is None:
            if self.numbers_in(returned, board):  # The board has two cells, or two columns.
                return None
            self.pair = self._meaning_of_pairs(returned, board, ask)
        if (cell := _cell_in_pair(returned, self.pair, board)) is None:
            raise InputError(
                f"{self.name} returned {returned!r} for board {board.text}, which is no legal "
                f"({self.pair}), counted from 0 at the top left"
            )
        return cell

    def _meaning_of_pairs(self, returned: Any, board: Board, ask: Ask) -> str:
        """The one reading that stays legal, as the function is asked about more boards."""
        readings = [each for each in PAIRS if _cell_in_pair(returned, each, board) is not None]
        for trial in _trial_boards(board):
            if len(readings) <= 1:
                break
            answer = ask(trial)
            readings = [each for each in readings if _cell_in_pair(answer, each, trial) is not None]
        if len(readings) != 1:
            legal = (
                f"({') and ('.join(readings)}) would be legal"
                if readings
                else "it is not always a legal move"
            )
            raise InputError(
                f"{self.name} returned {returned!r} for board {board.text}, and {legal}. Return a "
                "cell, or say what the pair is, counted from 0: give the function the attribute "
                f'returns = "{(readings or PAIRS)[0]}"'
            )
        return readings[0]

    def no_move(self, returned: Any, board: Board) -> InputError:
        by_column = f"; or the same for the {board.grid.columns} columns" * board.grid.gravity
        return InputError(
            f"{self.name} returned {reprlib.repr(returned)} for board {board.text}; return a cell, "
            f"{{cell: probability}}, or {len(board)} probabilities{by_column}"
        )

    def illegal_move(self, returned: Any, move: Move, board: Board) -> InputError:
        columns = sorted(cell % board.grid.columns for cell in board.legal_moves)
        by_column = f", or the columns {', '.join(map(str, columns))}" * board.grid.gravity
        return InputError(
            f"{self.name} played {move!r} on board {board.text}, where the legal moves are "
            f"{', '.join(map(str, board.legal_moves))} (in Python, cells count from 0){by_column}"
        )


def forms_for(game: Rules, name: str, returns: str | None) -> Forms:
    """`returns` is what the function says of itself."""
    if not isinstance(game, Game):
        return Forms(name)
    return CellForms(name, returns if returns in PAIRS else None, returns in (None, *PAIRS))


def _trial_boards(like: Board) -> Iterator[Board]:
    """Boards of random games, with the same seat to move. Late ones rule out the most."""
    chance = random.Random(0)
    for _ in range(_MOST_TRIAL_BOARDS):
        game = [Board(like.game)]
        while not game[-1].finished:
            game.append(game[-1].play(chance.choice(game[-1].legal_moves)))
        yield chance.choice(game[like.seat : -1 : 2][-3:] or [like])


def _as_pair(returned: Any) -> list[Any]:
    """Two numbers, or nothing."""
    pair = returned.tolist() if hasattr(returned, "tolist") else returned
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2 and all(map(_is_number, pair))
    return list(pair) if is_pair else []


def _cell_in_pair(returned: Any, reading: str, board: Board) -> int | None:
    """None if it is not a legal move."""
    parts = dict(zip(reading.split(", "), _as_pair(returned), strict=False))
    parts.pop("score", None)
    if not parts or not all(isinstance(part, Integral) for part in parts.values()):
        return None
    if "cell" in parts:
        cell = _cell_for(int(parts["cell"]), board)
    elif 0 <= parts["column"] < board.grid.columns:
        cell = int(parts["row"] * board.grid.columns + parts["column"])
    else:
        return None
    return cell if cell in board.legal_moves else None


def _cell_for(move: Any, board: Board) -> Any:
    """Under gravity a move may be a column. That cannot be mistaken: a cell with so low a number
    is at the top of that very column, and legal only if a mark dropped there would land on it."""
    columns = board.grid.columns
    if not board.grid.gravity or move not in range(columns):
        return move
    return next((cell for cell in board.legal_moves if cell % columns == move), move)


def _is_number(thing: object) -> bool:
    return isinstance(thing, Number) or getattr(thing, "ndim", None) == 0

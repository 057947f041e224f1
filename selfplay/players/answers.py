"""Calling a user's function on boards, and reading what it answers."""

import math
import random
import reprlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from numbers import Integral, Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grid._support.errors import InputError, require_choice
from selfplay.engine.board import Board
from selfplay.engine.game import Move
from selfplay.engine.k_in_a_row import Game
from selfplay.learning.targets import Step
from selfplay.players.chance import find_generators, seeded
from selfplay.user_code import describe_failure

MoveFunction: TypeAlias = Callable[[Board], Any]
Answer: TypeAlias = int | list[float]
"""Where a move stands among the legal ones; or the probability of each of those in order."""
Values: TypeAlias = list[float]
"""What each legal move is worth, in order."""

_PAIRS = ("row, column", "column, row", "score, cell", "cell, score")
"""What two numbers may mean."""
_MOST_TRIAL_BOARDS = 200


class Replies(NamedTuple):
    answers: list[Answer]
    drew: bool
    """Whether the function drew a random number for any of them."""
    values: list[Values] | None = None
    """For each board, if the function returns move values. Its answers are then the best moves."""
    pair: str | None = None
    """What its two numbers were taken to be, if it returns two."""


class LocalFunction:
    """A function that is called in this process. `modules` may hold generators that it uses."""

    def __init__(
        self, function: MoveFunction, name: str, modules: Callable[[], list[object]] = list
    ) -> None:
        self.name, self.seats = name, str(getattr(function, "seats", "both"))
        self._function, self._modules = function, modules
        self._generators: list[Any] = []
        self._batches = 0
        self._returns: str | None = getattr(function, "returns", None)
        if self._returns is not None:
            require_choice(f"{name}.returns", self._returns, ("values", "probabilities", *_PAIRS))

    def ask(self, boards: Iterable[Board], seed: int) -> Replies:
        # A function may make its generator when it first needs one. So look again now and then:
        # before batches 1, 2, 4, 8 and so on.
        self._batches += 1
        if self._batches.bit_count() == 1:
            self._generators = find_generators([self._function, *self._modules()])
        # Its prints must not end up inside our JSON.
        with seeded(self._generators, seed) as draws, redirect_stdout(sys.stderr):
            replies = [self._reply(board) for board in boards]
        values = [values for _, values in replies] if self._returns == "values" else None
        pair = self._returns if self._returns in _PAIRS else None
        return Replies([answer for answer, _ in replies], draws.happened, values, pair)

    def close(self) -> None:
        """There is nothing to release."""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_generators": [], "_batches": 0}

    def _call(self, board: Board) -> Any:
        try:
            return self._function(board)
        except (Exception, SystemExit) as error:
            problem = f"{self.name} failed on board {board.text}: {describe_failure(error)}"
            if isinstance(error, AttributeError) and error.name in Step._fields:
                problem += ". An update rule enters a tournament as train:file.py:function"
            raise InputError(problem) from error

    def _reply(self, board: Board) -> tuple[Answer, Values]:
        returned = self._call(board)
        # Its first answer with several numbers tells which kind it returns.
        if self._returns is None and type(returned) is not int:
            numbers = _as_numbers(returned, board)
            if numbers and len(numbers) > 1:
                self._returns = "values" if _look_like_values(numbers, board) else "probabilities"
            elif not numbers and isinstance(board.game, Game) and _as_pair(returned):
                self._returns = self._meaning_of_pairs(returned, board)
        if self._returns in _PAIRS and isinstance(board.game, Game) and _as_pair(returned):
            cell = _cell_in_pair(returned, str(self._returns), board)
            if cell is None:
                raise InputError(
                    f"{self.name} returned {returned!r} for board {board.text}, which is no legal "
                    f"({self._returns}), counted from 0 at the top left"
                )
            return board.legal_moves.index(cell), []
        if self._returns != "values":
            return read_answer(returned, board, self.name), []
        values = _read_values(returned, board, self.name)
        best = [value == max(values) for value in values]
        return [is_best / sum(best) for is_best in best], values

    def _meaning_of_pairs(self, returned: Any, board: Board) -> str:
        """The one reading that stays legal, as the function is asked about more boards."""
        readings = [each for each in _PAIRS if _cell_in_pair(returned, each, board) is not None]
        for trial in _trial_boards(board):
            if len(readings) <= 1:
                break
            answer = self._call(trial)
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
                f'returns = "{(readings or _PAIRS)[0]}"'
            )
        return readings[0]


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


def _look_like_values(numbers: dict[Move, float], board: Board) -> bool:
    """Whether every legal cell has a number, and they cannot be meant as probabilities."""
    could_be_chances = min(numbers.values()) >= 0 and abs(sum(numbers.values()) - 1) < 0.05
    return numbers.keys() >= set(board.legal_moves) and not could_be_chances


def _read_values(returned: Any, board: Board, name: str) -> Values:
    numbers = _as_numbers(returned, board) or {}
    values = [numbers.get(cell, math.nan) for cell in board.legal_moves]
    if not all(map(math.isfinite, values)):
        raise InputError(
            f"{name} returned {reprlib.repr(returned)} for board {board.text}; a function that "
            "returns move values must give a finite one for each legal move"
        )
    return values


def read_answer(returned: Any, board: Board, name: str) -> Answer:
    """Check what the function `name` returned for `board`."""
    legal = board.legal_moves
    if type(returned) is int and returned in legal:  # By far the commonest answer.
        return legal.index(returned)
    chances = _as_chances(returned, board)
    if not isinstance(board.game, Game) and (chances is None or not chances.keys() <= set(legal)):
        raise InputError(
            f"{name} returned {reprlib.repr(returned)} for board {board.text}, whose legal moves "
            f"are {reprlib.repr(legal)}; return one of them, or {{move: probability}}"
        )
    gravity = isinstance(board.game, Game) and board.game.gravity
    if chances is None:
        raise InputError(
            f"{name} returned {reprlib.repr(returned)} for board {board.text}; return a cell, "
            f"{{cell: probability}}, or {len(board)} probabilities"
            + f"; or the same for the {board.grid.columns} columns"
            * gravity
        )
    if illegal := [cell for cell in chances if cell not in legal]:
        columns = sorted(cell % board.grid.columns for cell in legal)
        raise InputError(
            f"{name} played {illegal[0]!r} on board {board.text}, where the legal moves "
            f"are {', '.join(map(str, legal))} (in Python, cells count from 0)"
            + f", or the columns {', '.join(map(str, columns))}"
            * gravity
        )
    total = sum(chances.values())
    if not math.isclose(total, 1, abs_tol=1e-5):
        raise InputError(
            f"{name}'s probabilities for board {board.text} add up to {total:g}, not 1. "
            'If they are move values, give the function the attribute returns = "values"'
        )
    if len(chances) == 1:
        return legal.index(*chances)
    return [chances.get(cell, 0.0) / total for cell in legal]


def _as_chances(returned: Any, board: Board) -> dict[Move, float] | None:
    """The cells that may be played, with their probabilities; None if it is no kind of move."""
    numbers = _as_numbers(returned, board)
    if numbers is None or not all(chance >= 0 for chance in numbers.values()):
        return None
    return {cell: chance for cell, chance in numbers.items() if chance}


def _as_numbers(returned: Any, board: Board) -> dict[Move, float] | None:
    """A number for each cell that `returned` speaks of."""
    if not isinstance(board.game, Game):
        return _by_own_move(returned, board)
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


def _by_own_move(returned: Any, board: Board) -> dict[Move, float] | None:
    """In a game of one's own a move may be any value, so only a mapping can hold several."""
    with suppress(TypeError, ValueError):
        if isinstance(returned, Mapping):
            return {move: float(1.0 * number) for move, number in returned.items()}
        if returned in board.legal_moves:
            return {returned: 1.0}
    return None


def _is_number(thing: object) -> bool:
    return isinstance(thing, Number) or getattr(thing, "ndim", None) == 0

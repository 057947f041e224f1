"""Calling a user's function on boards, and reading what it answers."""

import math
import reprlib
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from numbers import Integral, Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grid._support.errors import InputError, require_choice
from selfplay.game.board import Board
from selfplay.learning.targets import Step
from selfplay.players.chance import find_generators, seeded
from selfplay.user_code import describe_failure

MoveFunction: TypeAlias = Callable[[Board], Any]
Answer: TypeAlias = int | list[float]
"""A cell, or the probability of each legal cell in order."""
Values: TypeAlias = list[float]
"""What each legal cell is worth, in order."""


class Replies(NamedTuple):
    answers: list[Answer]
    drew: bool
    """Whether the function drew a random number for any of them."""
    values: list[Values] | None = None
    """For each board, if the function returns move values. Its answers are then the best moves."""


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
            require_choice(f"{name}.returns", self._returns, ("values", "probabilities"))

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
        return Replies([answer for answer, _ in replies], draws.happened, values)

    def close(self) -> None:
        """There is nothing to release."""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_generators": [], "_batches": 0}

    def _reply(self, board: Board) -> tuple[Answer, Values]:
        try:
            returned = self._function(board)
        except (Exception, SystemExit) as error:
            problem = f"{self.name} failed on board {board.text}: {describe_failure(error)}"
            if isinstance(error, AttributeError) and error.name in Step._fields:
                problem += ". An update rule enters a tournament as train:file.py:function"
            raise InputError(problem) from error
        # Its first answer with several numbers tells which kind it returns.
        if self._returns is None and type(returned) is not int:
            numbers = _as_numbers(returned, len(board))
            if numbers and len(numbers) > 1:
                self._returns = "values" if _look_like_values(numbers, board) else "probabilities"
        if self._returns != "values":
            return read_answer(returned, board, self.name), []
        values = _read_values(returned, board, self.name)
        best = [value == max(values) for value in values]
        return [is_best / sum(best) for is_best in best], values


def _look_like_values(numbers: dict[int, float], board: Board) -> bool:
    """Whether every legal cell has a number, and they cannot be meant as probabilities."""
    could_be_chances = min(numbers.values()) >= 0 and abs(sum(numbers.values()) - 1) < 0.05
    return numbers.keys() >= set(board.legal_moves) and not could_be_chances


def _read_values(returned: Any, board: Board, name: str) -> Values:
    numbers = _as_numbers(returned, len(board)) or {}
    values = [numbers.get(cell, math.nan) for cell in board.legal_moves]
    if not all(map(math.isfinite, values)):
        raise InputError(
            f"{name} returned {reprlib.repr(returned)} for board {board.text}; a function that "
            "returns move values must give a finite one for each legal cell"
        )
    return values


def read_answer(returned: Any, board: Board, name: str) -> Answer:
    """Check what the function `name` returned for `board`."""
    legal = board.legal_moves
    if type(returned) is int and returned in legal:  # By far the commonest answer.
        return returned
    chances = _as_chances(returned, len(board))
    if chances is None:
        raise InputError(
            f"{name} returned {reprlib.repr(returned)} for board {board.text}; return a cell, "
            f"{{cell: probability}}, or {len(board)} probabilities"
        )
    if illegal := [cell for cell in chances if cell not in legal]:
        raise InputError(
            f"{name} played {illegal[0]!r} on board {board.text}, where the legal moves "
            f"are {', '.join(map(str, legal))} (in Python, cells count from 0)"
        )
    total = sum(chances.values())
    if not math.isclose(total, 1, abs_tol=1e-5):
        raise InputError(
            f"{name}'s probabilities for board {board.text} add up to {total:g}, not 1. "
            'If they are move values, give the function the attribute returns = "values"'
        )
    if len(chances) == 1:
        return int(*chances)
    return [chances.get(cell, 0.0) / total for cell in legal]


def _as_chances(returned: Any, cells: int) -> dict[int, float] | None:
    """The cells that may be played, with their probabilities; None if it is no kind of move."""
    numbers = _as_numbers(returned, cells)
    if numbers is None or not all(chance >= 0 for chance in numbers.values()):
        return None
    return {cell: chance for cell, chance in numbers.items() if chance}


def _as_numbers(returned: Any, cells: int) -> dict[int, float] | None:
    """A number for each cell that `returned` speaks of."""
    if isinstance(returned, tuple) and len(returned) == 2 and not _is_number(returned[1]):
        # A neural policy's (action, state). Two numbers might as well be (score, move).
        returned = returned[0]
    try:
        if hasattr(returned, "tolist"):  # An array or tensor, perhaps a batch of one.
            flat = np.ravel(returned.tolist()).tolist()
            returned = flat[0] if len(flat) == 1 < cells or _is_number(returned) else flat
        if isinstance(returned, Integral) and not isinstance(returned, bool):
            return {int(returned): 1.0}
        numbers = returned if isinstance(returned, Mapping) else dict(enumerate(returned))
        if isinstance(returned, Mapping) or len(numbers) == cells:
            # Multiplying refuses text, which `float` alone would accept.
            return {cell: float(1.0 * number) for cell, number in numbers.items()}
    except (TypeError, ValueError):
        pass
    return None


def _is_number(thing: object) -> bool:
    return isinstance(thing, Number) or getattr(thing, "ndim", None) == 0

"""Calling a user's function on boards, and reading what it answers."""

import math
import reprlib
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from typing import Any, NamedTuple, TypeAlias

from grid._support.errors import InputError, require_choice
from selfplay.engine.board import Board
from selfplay.engine.game import Move, Rules
from selfplay.learning.targets import Step
from selfplay.players.answer_forms import PAIRS, forms_for
from selfplay.players.chance import find_generators, seeded
from selfplay.user_code import describe_failure

MoveFunction: TypeAlias = Callable[[Board], Any]
Answer: TypeAlias = int | list[float]
"""Where a move stands among the legal ones; or the probability of each of those in order."""
Values: TypeAlias = list[float]
"""What each legal move is worth, in order."""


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
        self,
        function: MoveFunction,
        name: str,
        game: Rules,
        modules: Callable[[], list[object]] = list,
    ) -> None:
        self.name, self.seats = name, str(getattr(function, "seats", "both"))
        self._function, self._modules = function, modules
        self._generators: list[Any] = []
        self._batches = 0
        self._returns: str | None = getattr(function, "returns", None)
        if self._returns is not None:
            require_choice(f"{name}.returns", self._returns, ("values", "probabilities", *PAIRS))
        self._forms = forms_for(game, name, self._returns)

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
        return Replies([answer for answer, _ in replies], draws.happened, values, self._forms.pair)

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
        returned, legal = self._call(board), board.legal_moves
        if type(returned) is int and returned in legal and self._returns != "values":
            return legal.index(returned), []  # By far the commonest answer.
        if (pair := self._forms.move_in_pair(returned, board, self._call)) is not None:
            return legal.index(pair), []
        numbers = self._forms.numbers_in(returned, board)
        # Its first answer with several numbers tells which kind it returns.
        if self._returns is None and not self._forms.pair and numbers and len(numbers) > 1:
            self._returns = "values" if _look_like_values(numbers, board) else "probabilities"
        if self._returns != "values":
            return self._as_chances(returned, numbers, board), []
        values = [(numbers or {}).get(move, math.nan) for move in legal]
        if not all(map(math.isfinite, values)):
            raise InputError(
                f"{self.name} returned {reprlib.repr(returned)} for board {board.text}; a function "
                "that returns move values must give a finite one for each legal move"
            )
        best = [value == max(values) for value in values]
        return [is_best / sum(best) for is_best in best], values

    def _as_chances(self, returned: Any, numbers: dict[Move, float] | None, board: Board) -> Answer:
        legal = board.legal_moves
        if numbers is None or not all(chance >= 0 for chance in numbers.values()):
            raise self._forms.no_move(returned, board)
        chances = {move: chance for move, chance in numbers.items() if chance}
        if illegal := [move for move in chances if move not in legal]:
            raise self._forms.illegal_move(returned, illegal[0], board)
        total = sum(chances.values())
        if not math.isclose(total, 1, abs_tol=1e-5):
            raise InputError(
                f"{self.name}'s probabilities for board {board.text} add up to {total:g}, not 1. "
                'If they are move values, give the function the attribute returns = "values"'
            )
        if len(chances) == 1:
            return legal.index(*chances)
        return [chances.get(move, 0.0) / total for move in legal]


def _look_like_values(numbers: dict[Move, float], board: Board) -> bool:
    """Whether every legal move has a number, and they cannot be meant as probabilities."""
    could_be_chances = min(numbers.values()) >= 0 and abs(sum(numbers.values()) - 1) < 0.05
    return numbers.keys() >= set(board.legal_moves) and not could_be_chances

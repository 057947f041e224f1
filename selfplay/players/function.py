"""A Python function as a player."""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid._support.terminal import progress_bar
from selfplay.exact.graph import Graph
from selfplay.game.board import Board
from selfplay.game.rules import Game, parse_seats
from selfplay.learning.rules import Step
from selfplay.players.player import Player
from selfplay.user_code import describe_failure

MoveFunction: TypeAlias = Callable[[Board], Any]

TIMES_ASKED = 3


class FunctionPlayer(Player):
    """Wraps a function from a `Board` to a cell, to `{cell: probability}`, or to one probability
    per cell. A function that plays one seat says so with an attribute: `function.seats = "x"`."""

    symmetric = False

    def __init__(self, function: MoveFunction, game: Game, name: str | None = None) -> None:
        self.name = name or str(getattr(function, "__name__", type(function).__name__))
        self.game, self._function = game, function
        self.seats = parse_seats(str(getattr(function, "seats", "both")))
        self._recorded: Floats | None = None

    @property
    def notes(self) -> list[str]:
        return [
            f"{self.name} was asked {TIMES_ASKED} times about each board. "
            "The results cover the answers recorded."
        ]

    def policy(self, graph: Graph) -> Floats:
        if self._recorded is None:
            policy = graph.uniform.copy()
            positions = np.flatnonzero((graph.move_count > 0) & np.isin(graph.seat, self.seats))
            with progress_bar(len(positions), "board", delay=2) as bar:
                for position in positions.tolist():
                    chances = self.probabilities(graph.board(position))
                    first = graph.first_move[position]
                    policy[first : first + len(chances)] = list(chances.values())
                    bar.update()
            self._recorded = policy
        return self._recorded

    def probabilities(self, board: Board) -> dict[int, float]:
        with redirect_stdout(sys.stderr):  # Its prints must not end up inside our JSON.
            first, *others = (self._ask(board) for _ in range(TIMES_ASKED))
        if any(other != first for other in others):
            raise InputError(
                f"{self.name} gave different answers for board {board.text}. To play at random, "
                "return probabilities, such as {0: 0.5, 4: 0.5}"
            )
        legal, total = board.legal_moves, sum(first.values())
        if illegal := [cell for cell in first if cell not in legal]:
            raise InputError(
                f"{self.name} played {illegal[0]!r} on board {board.text}, where the legal moves "
                f"are {', '.join(map(str, legal))} (in Python, cells count from 0)"
            )
        if not math.isclose(total, 1, abs_tol=1e-5):
            raise InputError(
                f"{self.name}'s probabilities for board {board.text} add up to {total:g}, not 1"
            )
        return {cell: first.get(cell, 0.0) / total for cell in legal}

    def _ask(self, board: Board) -> dict[int, float]:
        try:
            answer = self._function(board)
        except (Exception, SystemExit) as error:
            problem = f"{self.name} failed on board {board.text}: {describe_failure(error)}"
            if isinstance(error, AttributeError) and error.name in Step._fields:
                problem += ". An update rule enters a tournament as train:file.py:function"
            raise InputError(problem) from error
        if isinstance(answer, Integral) and not isinstance(answer, bool):
            return {int(answer): 1.0}
        try:
            chances = answer if isinstance(answer, Mapping) else dict(enumerate(answer))
            fits = isinstance(answer, Mapping) or len(chances) == self.game.cells
            if fits and all(chance >= 0 for chance in chances.values()):
                return {cell: float(chance) for cell, chance in chances.items() if chance}
        except (TypeError, ValueError):
            pass
        raise InputError(
            f"{self.name} returned {answer!r} for board {board.text}; return a cell, "
            f"{{cell: probability}}, or {self.game.cells} probabilities"
        )

    def __getstate__(self) -> dict[str, Any]:
        # Other processes get the answers, since the function may not travel.
        return self.__dict__ | ({"_function": None} if self._recorded is not None else {})

"""A Python function as a player."""

from collections.abc import Iterator, Sequence
from threading import RLock
from typing import Any

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid._support.terminal import progress_bar
from selfplay.engine.board import Board
from selfplay.engine.game import Graph, Move, Rules, parse_seats
from selfplay.players.answers import Answer, LocalFunction, MoveFunction, Replies, Values
from selfplay.players.function_process import ProcessFunction
from selfplay.players.player import Player, PlayerFault, draw_move, graph_for

TIMES_ASKED = 3
ANSWERS_FOR_A_POLICY = 20
ANSWERS_FOR_ONE_BOARD = 200
"""How many answers stand in for the probabilities of a function that uses chance."""
_FIRST_BATCH, _LARGEST_BATCH = 4, 1024


class FunctionPlayer(Player):
    """Wraps a function from a `Board` to a move, or to a probability or a value for each move.
    A function that plays one seat says so with an attribute: `function.seats = "x"`.

    It *uses chance* if it draws a random number, or gives two answers for one board. With
    `draws_matter=False` only the second counts.
    """

    symmetric = False

    def __init__(
        self,
        function: MoveFunction | ProcessFunction,
        game: Rules,
        name: str | None = None,
        seed: int = 0,
        draws_matter: bool = True,
    ) -> None:
        if isinstance(function, ProcessFunction):
            source: LocalFunction | ProcessFunction = function
        else:
            name = name or str(getattr(function, "__name__", type(function).__name__))
            source = LocalFunction(function, name, game)
        self.name, self.game, self.seats = source.name, game, parse_seats(source.seats)
        self._source: LocalFunction | ProcessFunction | None = source
        self._seed, self._draws_matter = seed, draws_matter
        self._uses_chance = self._returns_values = False
        self._pair: str | None = None
        self._recorded: Floats | None = None
        self._lock = RLock()

    @property
    def notes(self) -> list[str]:
        reading = [f"{self.name}'s answers were read as ({self._pair})."] * bool(self._pair)
        return reading + self._notes_on_asking()

    def _notes_on_asking(self) -> list[str]:
        if not self._uses_chance:
            asked = f"{self.name} was asked {TIMES_ASKED} times about each board."
            if self._returns_values:
                asked = f"{self.name} returns move values, and plays the highest. {asked}"
            covered = f"{asked} The results cover the answers recorded."
            return [] if self._recorded is None else [covered]
        notes = [f"{self.name} uses chance, so its odds are sampled."]
        if self._recorded is not None:
            notes.append(
                f"As a training opponent, {self.name} plays each move as often as it did in "
                f"{ANSWERS_FOR_A_POLICY} seeded answers for that board."
            )
        return notes

    @property
    def has_exact_policy(self) -> bool:
        """Finding out means asking about every board, unless chance shows sooner."""
        if not self.game.enumerable:
            return False
        with self._lock:
            if self._recorded is None and not self._uses_chance:
                self._record(graph_for(self), TIMES_ASKED)
        return not self._uses_chance

    def policy(self, graph: Graph) -> Floats:
        """For a function that uses chance, the frequencies of its seeded answers."""
        with self._lock:
            if not self.has_exact_policy and self._recorded is None:
                self._record(graph, ANSWERS_FOR_A_POLICY)
        assert self._recorded is not None
        return self._recorded

    def probabilities(self, board: Board) -> dict[Move, float]:
        if self._plays_from_record:
            return super().probabilities(board)
        times = ANSWERS_FOR_ONE_BOARD if self.samples_on(board) else 1
        answers = self._ask([board] * times, self._seed).answers
        return dict(zip(board.legal_moves, _frequencies(answers, board), strict=True))

    def values(self, board: Board) -> dict[Move, float] | None:
        values = self._ask([board], self._seed).values if self._source else None
        return dict(zip(board.legal_moves, values[0], strict=True)) if values else None

    def all_values(self, graph: Graph) -> Floats | None:
        positions = graph.positions_of(self.seats)
        rows: list[Values] = []
        for batch in _growing_batches(len(positions)):
            boards = [Board.at(graph, position) for position in positions[batch].tolist()]
            replies = self._ask(boards, self._seed)
            if replies.values is None:
                return None
            rows += replies.values
        values = np.zeros(graph.moves)
        values[graph.per_move(np.isin(graph.seat, self.seats))] = np.concatenate(rows)
        return values

    def samples_on(self, board: Board) -> bool:
        if self._plays_from_record or self._uses_chance:
            return self._uses_chance
        return self._shows_chance(self._ask([board] * TIMES_ASKED, self._seed), TIMES_ASKED)

    def moves(self, boards: Sequence[Board], random: np.random.Generator) -> list[Move]:
        if self._plays_from_record:
            return super().moves(boards, random)
        answers = self._ask(boards, int(random.integers(2**62))).answers
        return [
            board.legal_moves[answer]
            if isinstance(answer, int)
            else draw_move(board.legal_moves, answer, luck)
            for board, answer, luck in zip(boards, answers, random.random(len(boards)), strict=True)
        ]

    def close(self) -> None:
        if self._source:
            self._source.close()

    @property
    def _plays_from_record(self) -> bool:
        return self._recorded is not None and not (self._uses_chance and self._source)

    def _record(self, graph: Graph, times: int) -> None:
        """Ask `times` about every board. Stops at the first sign of chance, if that is news."""
        policy = graph.uniform.copy()
        positions = graph.positions_of(self.seats)
        seeds = np.random.default_rng(self._seed)
        with progress_bar(len(positions), "board", delay=2) as bar:
            for batch in _growing_batches(len(positions)):
                boards = [Board.at(graph, position) for position in positions[batch].tolist()]
                repeated = [board for board in boards for _ in range(times)]
                replies = self._ask(repeated, int(seeds.integers(2**62)))
                if not self._uses_chance and self._shows_chance(replies, times):
                    self._uses_chance = True
                    return
                for index, first in enumerate(graph.first_move[positions[batch]].tolist()):
                    start = index * times
                    answers = replies.answers[start : start + (times if self._uses_chance else 1)]
                    chances = _frequencies(answers, boards[index])
                    policy[first : first + len(chances)] = chances
                bar.update(len(boards))
        self._recorded = policy
        self.close()

    def _shows_chance(self, replies: Replies, times: int) -> bool:
        """`replies` holds `times` answers in a row for each board."""
        answers = replies.answers
        varied = any(answers[turn::times] != answers[::times] for turn in range(1, times))
        return varied or (replies.drew and self._draws_matter)

    def _ask(self, boards: Sequence[Board], seed: int) -> Replies:
        assert self._source
        try:
            replies = self._source.ask(boards, seed)
        except InputError as error:
            raise PlayerFault(str(error), self) from error.__cause__
        self._returns_values, self._pair = replies.values is not None, replies.pair
        return replies

    def __getstate__(self) -> dict[str, Any]:
        # Other processes get the answers, since the function may not travel.
        source = self._source if self._recorded is None else None
        return super().__getstate__() | {"_source": source, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=RLock())


def _growing_batches(count: int) -> Iterator[slice]:
    """Small at first, so that a slow function that uses chance is not asked much in vain."""
    start, size = 0, _FIRST_BATCH
    while start < count:
        yield slice(start, start + size)
        start, size = start + size, min(2 * size, _LARGEST_BATCH)


def _frequencies(answers: list[Answer], board: Board) -> list[float]:
    """How much of `answers` goes to each legal move."""
    totals = [0.0] * len(board.legal_moves)
    for answer in answers:
        if isinstance(answer, int):
            totals[answer] += 1
        else:
            totals = [total + chance for total, chance in zip(totals, answer, strict=True)]
    return [total / len(answers) for total in totals]

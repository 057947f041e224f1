"""A game too large to list. It is played out, rivals are weights, and curves sampled."""

from itertools import accumulate
from typing import Any

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.game import O, X
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.loop_state import ANY_ACTION, FREE_CHOICE, RANDOM, Matches, Q, Starts
from selfplay.learning.settings import Settings
from selfplay.patterns.learner import PatternLearner
from selfplay.patterns.network import lay_out
from selfplay.patterns.played_out import HEURISTIC, ON_WEIGHTS, PlayedOutRivals
from selfplay.patterns.proof import ALWAYS_WINS, UNBEATABLE, proof_budget, prove
from selfplay.players.built_in import BuiltInPlayer
from selfplay.players.greedy import PatternPlayer
from selfplay.players.mcts import MctsPlayer
from selfplay.training.arena import BoardArena, starts_from
from selfplay.training.plan import Plan
from selfplay.training.rounds import count_rounds

CURVE_GAMES = 500
"""In each seat, for each point of a learning curve."""
CURVE_OPENINGS = 2
_REFUTED_SHARE = 0.5
_PROOF_POSITIONS_PER_EPISODE = 6


class LargeBoard(BoardArena):
    episodes_at_once = 5000

    def __init__(self, plan: Plan, game: CompiledGame, workers: int) -> None:
        super().__init__(plan, game, workers)
        self._start = game.words(game.start).tolist()
        settings = plan.learners[0][1]
        self._layout = self.shapes(settings), settings.symmetry
        if len({(each.patterns, each.symmetry) for _, each in plan.learners}) > 1:
            raise InputError("on a large board, a league's members share --patterns and --symmetry")
        self._network, self._slots = lay_out(game, *self._layout)

    def enrol(self, algorithm: Algorithm, settings: Settings, seed: list[int]) -> Learner:
        return self.enrol_on_patterns(None, algorithm, settings, seed)

    def count_rounds(self, settings: Settings) -> int:
        return count_rounds(settings.episodes, longest=50_000)

    def new_rows(self, learning: int) -> Ints:
        rows = np.zeros((learning + len(self.plan.fixed_players), 2, self._slots), np.int32)
        self._kinds = np.full(len(rows), ON_WEIGHTS)
        for row, player in enumerate(self.plan.fixed_players, learning):
            if isinstance(player, PatternPlayer):
                if (player.tables.shapes, player.symmetric) != self._layout:
                    raise InputError(
                        f"to train against {player.name}, a learner needs the same patterns: "
                        f"give --patterns {len(player.tables.shapes)}, and its --symmetry"
                    )
                rows[row] = player.tables.weights
            elif not isinstance(player, BuiltInPlayer | MctsPlayer):
                raise InputError(
                    f"{player.name} is too slow to train against on a large board, which takes "
                    "millions of games; use self, league, random, heuristic, mcts or an agent"
                )
            elif player.name == "heuristic":
                self._kinds[row] = HEURISTIC
        return rows

    def rivals(self, rows: Ints, learner: Learner) -> Any:
        rivals = PlayedOutRivals(rows, self._kinds, self._network)
        return self.with_mcts(rivals, len(rows) - len(self.plan.fixed_players))

    def starts(self, learner: Learner, episodes: int) -> Starts:
        starts = starts_from(
            self._start,
            min(learner.settings.random_openings, self.game.longest),
            learner.settings.opening_share,
        )
        if not learner.settings.exploiter or episodes == 0:
            return starts
        stretch = 1 + learner.episodes // self.episodes_at_once
        # Every second search gets twice the budget, every fourth four times, and so on.
        multiple = stretch & -stretch  # 1, 2, 1, 4, 1, 2, 1, 8, ...
        budget = episodes * _PROOF_POSITIONS_PER_EPISODE * multiple
        assert isinstance(learner, PatternLearner)
        lines = find_refutations(learner, self.plan.seats, budget)
        listed = learner.random.permutation(starts_along(learner.game, lines))
        return starts._replace(listed=listed, listed_share=_REFUTED_SHARE)

    def freeze(self, learner: Learner) -> Ints:
        return np.array(learner.features.weights[Q])

    def measure(self, learner: Learner, frozen: Ints) -> Any:
        """Games against random, in which nobody learns. Blunders cannot be counted."""
        assert isinstance(learner, PatternLearner)
        rivals = PlayedOutRivals(frozen[None], np.array([ON_WEIGHTS]), self._network)
        players, results = np.array([[0, RANDOM], [RANDOM, 0]]), np.zeros((2, 3), np.int64)
        matches = Matches(rivals, players, np.zeros(2), np.array([X, O]), results)
        learner.watch(matches, starts_from(self._start, CURVE_OPENINGS), 2 * CURVE_GAMES)
        odds = np.array([results[X], results[O, ::-1]]) / CURVE_GAMES
        return np.column_stack([odds, [np.nan, np.nan]])

    def name_moves(self, learner: Learner, moves: list[int]) -> dict[int, tuple[Any, Any]]:
        assert isinstance(learner, PatternLearner)
        game, task = learner.game, learner.task
        states = {update.move: task.states[update.state] for update in learner.last_updates()}
        boards = {move: Board(game, game.state_in(words)) for move, words in states.items()}
        return {move: (board, int(task.listed[move])) for move, board in boards.items()}


# The exploiter of a large board: a search for the games that beat a learner, to train it on. The
# search chooses only where games begin, and when a seat has nothing left to learn. No update and no
# move of the learner uses it.


_MOST_LINES = 300
_RESTS_FROM = {ALWAYS_WINS: 0.5, UNBEATABLE: 0.7}
"""Patterns share their weights, so learning one position can spoil another. After this part of
the run, a seat for which the claim is proved therefore stops learning."""


def find_refutations(
    learner: PatternLearner, seats: tuple[int, ...], budget: int
) -> list[list[int]]:
    """Games that the learner loses or, if there are none, fails to win."""
    tables, resting, lines = learner.tables(), learner.features.resting, []
    progress = learner.episodes / learner.settings.episodes
    for seat in seats:
        for claim in () if resting[seat] else (UNBEATABLE, ALWAYS_WINS):
            proof = prove(tables, seat, claim, min(budget, proof_budget(tables)), _MOST_LINES)
            lines += proof.refutations
            if not proof.holds:
                break
            resting[seat] |= progress >= _RESTS_FROM[claim]
    return lines


def starts_along(game: CompiledGame, lines: list[list[int]]) -> Ints:
    """Every position of those games, once for the learner's own choice and once for any move."""
    positions = {
        state for line in lines for state in accumulate(line[:-1], game.play, initial=game.start)
    }
    firsts = FREE_CHOICE, ANY_ACTION
    rows = [(*game.words(state), first) for state in sorted(positions) for first in firsts]
    return np.array(rows, np.int64).reshape(-1, len(game.words(game.start)) + 1)

"""A board of more than 16 cells. Games are played out, rivals are weights, and curves sampled."""

from typing import Any

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError
from selfplay.engine.bit_rules import signed
from selfplay.engine.game import O, Rules, X
from selfplay.learning.algorithms import Algorithm, find_algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.loop_state import ANY_ACTION, FREE_CHOICE, RANDOM, Matches, Q, Starts
from selfplay.learning.settings import Settings
from selfplay.patterns.features import FrozenNetworks, new_task
from selfplay.patterns.network import lay_out
from selfplay.patterns.proof import ALWAYS_WINS, UNBEATABLE, proof_budget, prove
from selfplay.patterns.tables import PatternTables
from selfplay.players.built_in import BuiltInPlayer
from selfplay.players.greedy import PatternPlayer
from selfplay.training.arena import BoardArena, starts_from
from selfplay.training.plan import Plan
from selfplay.training.rounds import count_rounds
from selfplay.training.trace import TracedUpdate, trace_played_out

CURVE_GAMES = 500
"""In each seat, for each point of a learning curve."""
CURVE_OPENINGS = 2
_REFUTED_SHARE = 0.5
_PROOF_POSITIONS_PER_EPISODE = 6


class LargeBoard(BoardArena):
    episodes_at_once = 5000

    def __init__(self, plan: Plan, game: Rules) -> None:
        super().__init__(plan, game)
        settings = plan.learners[0][1]
        self._layout = self.shapes(settings), settings.symmetry
        if len({(each.patterns, each.symmetry) for _, each in plan.learners}) > 1:
            raise InputError("on a large board, a league's members share --patterns and --symmetry")
        self._network, self._slots = lay_out(self.grid, *self._layout)
        self._heuristic_row = -1

    def enrol(self, algorithm: Algorithm, settings: Settings, seed: list[int]) -> Learner:
        task, cells = new_task(self.grid), self.game.longest
        features = self.new_patterns(task, algorithm, settings)
        return Learner(task, features, algorithm, settings, seed, cells, cells)

    def count_rounds(self, settings: Settings) -> int:
        return count_rounds(settings.episodes, longest=50_000)

    def new_rows(self, learning: int) -> Ints:
        rows = np.zeros((learning + len(self.plan.fixed_players), 2, self._slots), np.int32)
        for row, player in enumerate(self.plan.fixed_players, learning):
            if isinstance(player, PatternPlayer):
                if (player.tables.shapes, player.symmetric) != self._layout:
                    raise InputError(
                        f"to train against {player.name}, a learner needs the same patterns: "
                        f"give --patterns {len(player.tables.shapes)}, and its --symmetry"
                    )
                rows[row] = player.tables.weights
            elif not isinstance(player, BuiltInPlayer):
                raise InputError(
                    f"{player.name} is too slow to train against on a large board, which takes "
                    "millions of games; use self, league, random, heuristic or an agent"
                )
            elif player.name == "heuristic":
                self._heuristic_row = row
        return rows

    def rivals(self, rows: Ints, learner: Learner) -> FrozenNetworks:
        network = self._network.for_one_thread()
        return FrozenNetworks(rows, self._heuristic_row, network, learner.task)

    def starts(self, learner: Learner, episodes: int) -> Starts:
        starts = starts_from(
            [0, 0], learner.settings.random_openings, learner.settings.opening_share
        )
        if not learner.settings.exploiter or episodes == 0:
            return starts
        stretch = 1 + learner.episodes // self.episodes_at_once
        # Every second search gets twice the budget, every fourth four times, and so on.
        multiple = stretch & -stretch  # 1, 2, 1, 4, 1, 2, 1, 8, ...
        budget = episodes * _PROOF_POSITIONS_PER_EPISODE * multiple
        lines = find_refutations(learner, self.pattern_tables(learner), self.plan.seats, budget)
        listed = learner.random.permutation(starts_along(lines))
        return starts._replace(listed=listed, listed_share=_REFUTED_SHARE)

    def freeze(self, learner: Learner) -> Ints:
        return np.array(learner.features.weights[Q])

    def measure(self, learner: Learner, frozen: Ints) -> Any:
        """Games against random, in which nobody learns. Blunders cannot be counted."""
        seed = [self.plan.seed, learner.episodes]
        referee = Learner(
            learner.task,
            learner.features,
            find_algorithm("sarsa"),
            Settings(),
            seed,
            self.game.longest,
            1,
        )
        rivals = FrozenNetworks(frozen[None], -1, self._network.for_one_thread(), learner.task)
        players, results = np.array([[0, RANDOM], [RANDOM, 0]]), np.zeros((2, 3), np.int64)
        matches = Matches(rivals, players, np.zeros(2), np.array([X, O]), results)
        referee.play(matches, starts_from([0, 0], CURVE_OPENINGS), 2 * CURVE_GAMES)
        odds = np.array([results[X], results[O, ::-1]]) / CURVE_GAMES
        return np.column_stack([odds, [np.nan, np.nan]])

    def describe_last_episode(self, learner: Learner) -> list[TracedUpdate]:
        return trace_played_out(self.grid, learner.task, list(learner.last_updates()))


# The exploiter of a large board: a search for the games that beat a learner, to train it on. The
# search chooses only where games begin, and when a seat has nothing left to learn. No update and no
# move of the learner uses it.


_MOST_LINES = 300
_RESTS_FROM = {ALWAYS_WINS: 0.5, UNBEATABLE: 0.7}
"""Patterns share their weights, so learning one position can spoil another. After this part of
the run, a seat for which the claim is proved therefore stops learning."""


def find_refutations(
    learner: Learner, tables: PatternTables, seats: tuple[int, ...], budget: int
) -> list[list[int]]:
    """Games that the learner loses or, if there are none, fails to win."""
    resting, lines = learner.features.resting, []
    progress = learner.episodes / learner.settings.episodes
    for seat in seats:
        for claim in () if resting[seat] else (UNBEATABLE, ALWAYS_WINS):
            proof = prove(tables, seat, claim, min(budget, proof_budget(tables)), _MOST_LINES)
            lines += proof.refutations
            if not proof.holds:
                break
            resting[seat] |= progress >= _RESTS_FROM[claim]
    return lines


def starts_along(lines: list[list[int]]) -> Ints:
    """Every position of those games, once for the learner's own choice and once for any move."""
    positions = set()
    for line in lines:
        marks = [0, 0]
        for ply, cell in enumerate(line):
            positions.add((signed(marks[X]), signed(marks[O])))
            marks[ply % 2] |= 1 << cell
    rows = [(*marks, first) for marks in sorted(positions) for first in (FREE_CHOICE, ANY_ACTION)]
    return np.array(rows, np.int64).reshape(-1, 3)

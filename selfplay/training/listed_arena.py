"""A game whose every position is listed, so that rivals are policies and curves are exact."""

from functools import lru_cache
from typing import Any

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.game import Graph, Layout, Rules
from selfplay.engine.k_in_a_row import Game
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.listed import GraphTask, Policies, TableFeatures
from selfplay.learning.loop_state import Q, Starts
from selfplay.learning.settings import Settings
from selfplay.patterns.learner import PatternLearner
from selfplay.players.agent import MEASURES, Agent, History, TableAgent, Training
from selfplay.players.greedy import TablePlayer
from selfplay.players.mcts import GraphRules, MctsPlayer
from selfplay.tables.table import Slots, Table, assign_slots
from selfplay.training.arena import BoardArena, new_table, preload, starts_from
from selfplay.training.plan import Plan
from selfplay.training.rounds import LONGEST_ROUND, count_rounds, moves_to_sweep, sweep_length

ASSUMED_VISITS = 100
"""For starting values whose file does not say. With none, an α by visits would overwrite them."""
_LEFT_IN_A_CYCLE = 1e-6
_SLOW_TO_MEASURE = 10_000_000
"""In moves: a graph past this takes about a second for each point of a curve."""
_DEARER_WITH_CYCLES = 50
"""There odds take a hundred passes or more, and not one."""


class ListedBoard(BoardArena):
    def __init__(self, plan: Plan, game: Rules, workers: int) -> None:
        super().__init__(plan, game, workers)
        symmetric = [settings.symmetry for _, settings in plan.learners]
        symmetric += [player.symmetric for player in plan.fixed_players]
        self.graph = game.graph(all(symmetric))
        self._fixed = np.empty((len(plan.fixed_players), self.graph.moves), np.float32)
        for row, player in zip(self._fixed, plan.fixed_players, strict=True):
            row[:] = 0 if isinstance(player, MctsPlayer) else player.policy(self.graph)

    def enrol(self, algorithm: Algorithm, settings: Settings, seed: list[int]) -> Learner:
        if settings.patterns:
            listed = self.graph, task_of(self.graph)
            return self.enrol_on_patterns(listed, algorithm, settings, seed)
        slots = self._slots(settings)
        features = new_table(slots.of_move, len(slots.keys), algorithm, settings)
        if self.plan.start_from:
            self._start_from(self.plan.start_from, features, algorithm, settings)
        limits = int(self.graph.move_count.max()), self.game.longest
        return Learner(task_of(self.graph), features, algorithm, settings, seed, *limits)

    def _slots(self, settings: Settings) -> Slots:
        return assign_slots(self.graph, Layout(settings.afterstates, settings.symmetry))

    def _start_from(
        self, source: Any, table: TableFeatures, algorithm: Algorithm, settings: Settings
    ) -> None:
        """Each slot gets the mean of what the source knows about its moves."""
        if not isinstance(source, TablePlayer) or settings.symmetry > source.symmetric:
            raise InputError(f"--from keeps the --patterns and --symmetry of {source.name}")
        theirs = assign_slots(self.graph, source.table.layout)
        visits = np.zeros(len(theirs.keys))
        known = source.table.has(theirs.keys)
        stored_visits = getattr(source, "visits", None)
        if stored_visits is None:
            visits[known] = ASSUMED_VISITS
        else:
            visits[known] = stored_visits[source.table.keys.searchsorted(theirs.keys[known])]
        weight, value = visits[theirs.of_move], source.table.lookup(theirs.keys)[theirs.of_move]
        # The first of a slot's values is the base, so that equal values come through exactly.
        values, used = table.weights[Q].copy(), weight > 0
        values[table.slot[used]] = value[used]
        total = np.bincount(table.slot, weight, len(values))
        differences = np.bincount(table.slot, weight * (value - values[table.slot]))
        values += differences / np.maximum(total, 1)
        preload(table.weights, algorithm, values)
        table.visits[:] = np.ceil(total / np.bincount(table.slot))

    def count_rounds(self, settings: Settings) -> int:
        episodes = settings.episodes + sweep_length(self.game, settings)
        if settings.final_sweep and self.graph.moves > _SLOW_TO_MEASURE // 10:
            return count_rounds(episodes, few=True, longest=10 * LONGEST_ROUND)
        # Against fixed opponents, or before a sweep, rounds serve little but the learning curve.
        cost = self.graph.moves * (_DEARER_WITH_CYCLES if self.graph.cyclic else 1)
        few = cost > _SLOW_TO_MEASURE and (settings.final_sweep or not self.plan.in_league)
        return count_rounds(episodes, few, 50_000 if settings.patterns else None)

    def new_rows(self, learning: int) -> Ints:
        return np.empty((learning, self.graph.moves), np.uint8)

    def rivals(self, rows: Ints, learner: Learner) -> Any:
        return self.with_mcts(Policies(rows, self._fixed), len(rows), GraphRules.of(self.graph))

    def starts(self, learner: Learner, episodes: int) -> Starts:
        return starts_from([0], learner.settings.random_openings, learner.settings.opening_share)

    def moves_to_sweep(self, learner: Learner) -> Ints:
        return moves_to_sweep(self.graph, self._slots(learner.settings))

    def begin_sweep(self, learner: Learner) -> None:
        """In a cycle, a stale value would be handed round for ever. So all shrink to almost 0,
        which is what endless play is worth."""
        if self.graph.cyclic:
            table = learner.features
            table.weights[:] *= _LEFT_IN_A_CYCLE * (table.visits > 0)
            np.maximum(table.visits, 1, out=table.visits)  # An agent keeps only visited entries.

    def is_flawless(self, learner: Learner, measure: Floats) -> bool:
        """K in a row is always swept, as its stored runs were. So is a game in which play
        can cycle, since a player without a blunder may still never finish a won game."""
        seats = list(self.plan.seats)
        if isinstance(self.game, Game) or self.graph.cyclic:
            return False
        missed_wins = np.array(passes.missed_wins(self.graph, self.freeze(learner)))
        return not (measure[seats, MEASURES.index("blunders")].any() or missed_wins[seats].any())

    def starts_at(self, moves: Ints) -> Starts:
        """Each episode begins with the next of `moves`."""
        states = self.graph.first_move.searchsorted(moves, side="right") - 1
        listed = np.column_stack([states, moves - self.graph.first_move[states]]).astype(np.int64)
        return starts_from([0])._replace(listed=listed, listed_share=1.0)

    def freeze(self, learner: Learner) -> Floats:
        if isinstance(learner, PatternLearner):
            return learner.tables().policy(self.graph)
        return self.graph.greedy(learner.features.weights[Q], self._slots(learner.settings).of_move)

    def as_row(self, frozen: Floats) -> Ints:
        return (frozen > 0).view(np.uint8)

    def exploiter(self, row: Ints) -> Ints:
        policy = self.graph.greedy(row)
        return self.as_row(passes.best_response(self.graph, policy))

    def measure(self, learner: Learner, frozen: Floats) -> list[tuple[float, ...]]:
        return passes.curve_point(self.graph, frozen)

    def recorded(self, learner: Learner, training: Training, history: History) -> Agent:
        if training.settings.patterns:
            return super().recorded(learner, training, history)
        settings, features = training.settings, learner.features
        slots = self._slots(settings)
        kept = (features.visits > 0) & np.isin(slots.seat, self.plan.seats, kind="table")
        layout = Layout(settings.afterstates, settings.symmetry)
        keys = slots.keys if kept.all() else slots.keys[kept]
        table = Table(
            self.game, layout, keys, features.weights[Q][kept], float(settings.initial_value)
        )
        visits = np.empty(len(kept), np.uint16)
        np.minimum(features.visits, np.iinfo(visits.dtype).max, out=visits, casting="unsafe")
        return TableAgent(training.algo, table, self.plan.seats, training, history, visits[kept])

    def name_moves(self, learner: Learner, moves: list[int]) -> dict[int, tuple[Any, Any]]:
        graph, played, board = self.graph, {}, None
        for move in moves:
            board = _continuation(graph, board, graph.position_of(move))
            played[move] = board, graph.move_on(board.key, move)
            board = board.play(played[move][1])
        return played

    def pack(self, row: Ints) -> Any:
        return np.packbits(row)

    def unpack(self, packed: Any) -> Ints:
        return self.as_row(self.graph.greedy(np.unpackbits(packed, count=self.graph.moves)))


@lru_cache(maxsize=2)
def task_of(graph: Graph) -> GraphTask:
    first_move, successor = graph.first_move.view(np.uint32), graph.successor.view(np.uint32)
    return GraphTask(first_move, graph.seat, successor, np.zeros(0), graph.outcome)


def _continuation(graph: Graph, board: Board | None, position: int) -> Board:
    """`position`, turned so that it follows from `board`: a symmetric graph forgets which way up
    the game was played."""
    if board is None:
        return Board.at(graph, position)
    candidates = [board, *map(board.play, board.legal_moves)]
    following = (each for each in candidates if graph.find(each.key) == position)
    return next(following, Board.at(graph, position))

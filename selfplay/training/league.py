"""The league: learners train in rounds against random, each other and frozen snapshots.

Within a round a learner changes only its own table, and meets the others as they stood when the
round began. So learners can play side by side, and threads cannot change the result. Training
against one fixed player, or against oneself, is a league with a single opponent.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from grid._support.arrays import Floats
from selfplay.exact import passes
from selfplay.exact.graph import Graph, enumerate_game
from selfplay.game.rules import O, X
from selfplay.learning.learner import Learner, Update
from selfplay.learning.loop import LEARNER, Environment
from selfplay.learning.rounds import count_rounds, round_ends
from selfplay.parallel import stop_if_abandoned
from selfplay.players.agent import Agent, History, Training
from selfplay.players.player import Player
from selfplay.tables.layouts import Layout, Slots, assign_slots
from selfplay.tables.table import Table
from selfplay.training.matchmaking import Matchmaker, Opponent
from selfplay.training.plan import SELF, Plan

EXPLOITER_SHARE = 0.5
SNAPSHOTS_EACH = 2
SNAPSHOT_EVERY = 5
"""In rounds."""
SLOW_TO_MEASURE = 10_000_000
"""In moves: a graph past this takes about a second for each point of a curve."""


@dataclass
class Member:
    learner: Learner
    layout: Layout
    slots: Slots
    matchmaker: Matchmaker
    round_ends: list[int]
    policy: Floats
    """Greedy on the table as the last round left it."""
    measures: Floats
    """By round, seat and measure; the first row is from before any learning."""
    seconds: float = 0.0
    """Spent on matchmaking and learning, without compiling or measuring."""


class League:
    """One training run. `policies` holds, in rows: random or the fixed opponent; each learner as
    the round began; each learner's snapshots; each learner's exploiter."""

    def __init__(self, plan: Plan, traced_episode: int | None = None) -> None:
        self.plan = plan
        self.round = 0
        self.trace: list[Update] = []
        self._traced_episode = traced_episode

        fixed = plan.against if isinstance(plan.against, Player) else None
        symmetric = all(settings.symmetry for _, settings in plan.learners)
        self.graph = enumerate_game(plan.game, symmetric and (not fixed or fixed.symmetric))
        self._size = len(plan.learners)
        self._is_open = not fixed and plan.against != SELF
        rows = 1 + self._is_open * self._size * (1 + SNAPSHOTS_EACH + plan.exploiter)
        # An untrained table is all ties, so every row starts as the random player.
        self.policies = np.empty((rows, self.graph.moves), np.float32)
        self.policies[:] = fixed.policy(self.graph) if fixed else self.graph.uniform

        # Against a single opponent, rounds only serve the learning curve.
        few = not self._is_open and self.graph.moves > SLOW_TO_MEASURE
        self.rounds = max(count_rounds(settings.episodes, few) for _, settings in plan.learners)
        self.members = [self._enrol(index) for index in range(self._size)]

    @property
    def episodes(self) -> int:
        return sum(member.learner.episodes for member in self.members)

    @property
    def seconds(self) -> float:
        return sum(member.seconds for member in self.members)

    @property
    def finished(self) -> bool:
        return self.round == self.rounds

    def play_round(self, map_: Callable[..., Any] = map) -> None:
        """Play one round; `map_` may be a thread pool's."""
        list(map_(self._train, range(self._size)))
        self.round += 1
        if self._is_open:
            for index, member in enumerate(self.members):
                self.policies[self._current_row(index)] = member.policy
                if self.round % SNAPSHOT_EVERY == 0:
                    turn = self.round // SNAPSHOT_EVERY % SNAPSHOTS_EACH
                    self.policies[self._snapshot_row(index, turn)] = member.policy

    def _train(self, index: int) -> None:
        member = self.members[index]
        learner, until = member.learner, member.round_ends[self.round]
        if self.plan.exploiter:
            current = self.policies[self._current_row(index)]
            response = passes.best_response(self.graph, current, worst_case=True)
            self.policies[self._exploiter_row(index)] = response

        started = time.perf_counter()
        matches = member.matchmaker.next_matches(self.policies)
        if self._traced_episode and learner.episodes < self._traced_episode <= until:
            learner.play(matches, self._traced_episode)
            self.trace = list(learner.last_updates())
        learner.play(matches, until)
        member.matchmaker.record(matches)
        member.seconds += time.perf_counter() - started

        self.graph.greedy(learner.memory.values, member.slots.of_move, out=member.policy)
        member.measures[self.round + 1] = measure(self.graph, member.policy)

    def _enrol(self, index: int) -> Member:
        algorithm, settings = self.plan.learners[index]
        layout = Layout(settings.afterstates, settings.symmetry)
        slots = assign_slots(self.graph, layout)
        seed = [self.plan.seed, index]
        learner = Learner(
            environment_of(self.graph), slots.of_move, len(slots.keys), algorithm, settings, seed
        )
        # To spar with itself a learner needs both seats, even if only one is kept.
        seats = self.plan.seats if isinstance(self.plan.against, Player) else (X, O)
        matchmaker = Matchmaker(self._opponents(index), seats)
        learner.play(matchmaker.next_matches(self.policies), until=0)  # Compiles, off the clock.
        measures = np.zeros((self.rounds + 1, 2, 4))
        measures[0] = measure(self.graph, self.graph.uniform)
        ends = round_ends(settings.episodes, self.rounds)
        return Member(
            learner, layout, slots, matchmaker, ends, np.empty(self.graph.moves), measures
        )

    def _opponents(self, index: int) -> list[Opponent]:
        if not self._is_open:
            return [Opponent(self.plan.against_name, LEARNER if self.plan.against == SELF else 0)]
        _, settings = self.plan.learners[index]
        noise = settings.o_noise, settings.x_noise
        opponents = [Opponent("random", 0)]
        for other, (algorithm, _) in enumerate(self.plan.learners):
            name = SELF if other == index else algorithm.name
            opponents.append(Opponent(name, self._current_row(other), noise))
        for other in range(self._size):
            for turn in range(SNAPSHOTS_EACH):
                opponents.append(Opponent("snapshots", self._snapshot_row(other, turn), noise))
        if self.plan.exploiter:
            opponents.append(
                Opponent("exploiter", self._exploiter_row(index), share=EXPLOITER_SHARE)
            )
        return opponents

    def _current_row(self, index: int) -> int:
        return 1 + index

    def _snapshot_row(self, index: int, turn: int) -> int:
        return 1 + self._size * (1 + turn) + index

    def _exploiter_row(self, index: int) -> int:
        return self._snapshot_row(index, SNAPSHOTS_EACH)

    def dismiss_opponents(self) -> None:
        """Free their memory, which on a large board would crowd whatever comes next."""
        del self.policies

    def agents(self) -> list[Agent]:
        """The learners as they stand, detached from the run."""
        return [self._agent(member) for member in self.members]

    def _agent(self, member: Member) -> Agent:
        plan, learner, slots = self.plan, member.learner, member.slots
        name, settings = learner.algorithm.name, learner.settings
        kept = np.flatnonzero(learner.memory.visits)
        kept = kept[np.isin(slots.seat[kept], plan.seats)]
        keys, values = slots.keys[kept], learner.memory.values[kept]
        table = Table(plan.game, member.layout, keys, values, float(settings.initial_value))
        records = member.matchmaker.records()
        training = Training(
            name, settings, plan.seed, plan.against_name, plan.exploiter, learner.episodes, records
        )
        # A tiny budget leaves some rounds empty.
        episodes, rounds = np.unique([0, *member.round_ends[: self.round]], return_index=True)
        return Agent(name, table, plan.seats, training, History(episodes, member.measures[rounds]))


def play_out(plan: Plan) -> list[Agent]:
    """Train from start to finish, quietly and on this thread."""
    league = League(plan)
    while not league.finished:
        stop_if_abandoned()
        league.play_round()
    return league.agents()


@lru_cache(maxsize=2)
def environment_of(graph: Graph) -> Environment:
    reward = graph.outcome[graph.successor].astype(np.float64)
    first_move, successor = graph.first_move.view(np.uint32), graph.successor.view(np.uint32)
    return Environment(first_move, graph.seat, successor, reward, 0, graph.game.cells)


def measure(graph: Graph, policy: Floats) -> list[tuple[float, ...]]:
    """Each seat's point on the learning curves. No learner ever sees it."""
    blunders = passes.blunders(graph, policy)
    return [
        (*passes.odds(graph, *passes.seated(policy, seat, graph.uniform)).for_seat(seat), count)
        for seat, count in enumerate(blunders)
    ]

"""The one training driver: learners train in rounds against a mix of opponents.

Within a round a learner changes only its own values, and meets the others as they stood when the
round began. So learners can play side by side, and threads cannot change the result. Training
against one fixed player, against oneself or in a world is a league with a single opponent.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.game import O, X
from selfplay.learning.learner import Learner
from selfplay.learning.loop_state import LoopSettings, Matches, Starts
from selfplay.learning.schedules import parse_schedule, scheduled
from selfplay.learning.settings import Settings
from selfplay.parallel import stop_if_abandoned
from selfplay.training.arena import Arena, Progress
from selfplay.training.large_arena import LargeBoard
from selfplay.training.listed_arena import ListedBoard
from selfplay.training.matchmaking import FINAL_SWEEP, Matchmaker, Roster
from selfplay.training.plan import Plan
from selfplay.training.rounds import SWEEP_ROUNDS, round_ends, sweeping_method
from selfplay.training.world import World
from selfplay.training.world_arena import WorldArena

_MOST_VISITS_IN_SELF_PLAY = 100
"""Self-play repeats a few lines thousands of times. If all those visits counted, an α by visits
would be too small afterwards to learn what the same lines are worth against other opponents."""


@dataclass
class LeagueMember:
    learner: Learner
    settings: Settings
    matchmaker: Matchmaker
    round_ends: list[int]
    to_sweep: Ints
    """The moves that the episodes of its final sweep begin with, if it makes one."""
    measures: Floats
    """By round; the first row is from before any learning."""
    seconds: float = 0.0
    """Spent on matchmaking and learning, without compiling or measuring."""


def arena_for(plan: Plan, workers: int) -> Arena:
    if isinstance(plan.task, World):
        return WorldArena(plan, plan.task)
    if isinstance(plan.task, CompiledGame) and not plan.task.enumerable:
        return LargeBoard(plan, plan.task, workers)
    return ListedBoard(plan, plan.task, workers)


class League:
    """A run in progress. `rows` holds the learners as their rivals meet them, and `roster` says
    which row is whose. The `arena` knows all that depends on the kind of task."""

    def __init__(self, plan: Plan, traced_episode: int | None = None, workers: int = 1) -> None:
        self.plan, self.arena = plan, arena_for(plan, workers)
        self.round = 0
        self.trace: list[Any] = []
        self._traced_episode = traced_episode

        all_settings = [settings for _, settings in plan.learners]
        self._playing_rounds = max(map(self.arena.count_rounds, all_settings))
        sweeps = any(settings.final_sweep for settings in all_settings)
        self.rounds = self._playing_rounds + SWEEP_ROUNDS * sweeps
        self.roster = Roster(plan, self._playing_rounds)
        self.rows = self.arena.new_rows(self.roster.learning_rows)
        self.members = [self._enrol(index) for index in range(len(plan.learners))]

    @property
    def episodes(self) -> int:
        """The games played so far. Those of a final sweep do not count."""
        return sum(min(each.learner.episodes, each.settings.episodes) for each in self.members)

    @property
    def is_sweeping(self) -> bool:
        return self.round > self._playing_rounds

    @property
    def finished(self) -> bool:
        return self.round == self.rounds

    def play_round(self, map_: Callable[..., Any] = map) -> None:
        """Play one round; `map_` may be a thread pool's."""
        frozen = list(map_(self._train, range(len(self.members))))
        self.round += 1
        for index, row in enumerate(frozen):
            for place in self.roster.rows_to_refresh(index, self.round):
                self.rows[place] = row
        self.spare_needless_sweeps()

    def spare_needless_sweeps(self) -> None:
        """A learner that has left no blunder makes no final sweep: all that it knows is learned."""
        played = self._playing_rounds
        for member in self.members if self.round >= played else ():
            # Once a sweep has begun, what it has mended must not pass for learned.
            if not member.settings.final_sweep or any(member.matchmaker.records()[FINAL_SWEEP]):
                continue
            if self.arena.is_flawless(member.learner, member.measures[played]):
                member.settings = replace(member.settings, final_sweep=False)
                member.round_ends[played:] = [member.settings.episodes] * SWEEP_ROUNDS

    def _train(self, index: int) -> Any:
        """One member's round. Returns the member frozen, if its rivals will need that."""
        member, arena = self.members[index], self.arena
        learner, until = member.learner, member.round_ends[self.round]
        if self.roster.has_exploiters and member.settings.exploiter:
            current = self.rows[self.roster.current_row(index)]
            self.rows[self.roster.exploiter_row(index)] = arena.exploiter(current)

        started, rivals = time.perf_counter(), arena.rivals(self.rows, learner)
        if self.round >= self._playing_rounds and member.settings.final_sweep:
            matches = self._sweep(member, rivals, until)
        else:
            matches = self._meet_opponents(member, rivals, until)
        member.matchmaker.record(matches)
        member.seconds += time.perf_counter() - started

        frozen = arena.freeze(learner)
        member.measures[self.round + 1] = arena.measure(learner, frozen)
        needed = self.roster.rows_to_refresh(index, self.round + 1)
        return arena.as_row(frozen) if needed else None

    def _meet_opponents(self, member: LeagueMember, rivals: Any, until: int) -> Matches:
        learner = member.learner
        schedule = parse_schedule("self-play", member.settings.self_play, learner.settings.episodes)
        self_play = scheduled(schedule, learner.episodes)
        matches = member.matchmaker.next_matches(rivals, self.round, self_play)
        self._play(learner, matches, until, partial(self.arena.starts, learner))
        if self_play > 0 and not member.settings.patterns:
            visits = learner.features.visits
            np.minimum(visits, _MOST_VISITS_IN_SELF_PLAY, out=visits)
        return matches

    def _sweep(self, member: LeagueMember, rivals: Any, until: int) -> Matches:
        learner, arena = member.learner, self.arena
        if learner.episodes == member.settings.episodes:
            arena.begin_sweep(learner)

        def next_starts(count: int) -> Starts:
            moves = member.to_sweep[learner.episodes - member.settings.episodes :][:count]
            # The loop gives episode e the start numbered e % count, so the list is rotated until
            # its first move falls on the next episode.
            return arena.starts_at(np.roll(moves, learner.episodes))

        matches = member.matchmaker.matches_against(FINAL_SWEEP, rivals)
        self._play(learner, matches, until, next_starts, sweeping_method(learner.method))
        return matches

    def _play(
        self,
        learner: Learner,
        matches: Matches,
        until: int,
        next_starts: Callable[[int], Starts],
        method: LoopSettings | None = None,
    ) -> None:
        """In stretches, since compiled code cannot be interrupted."""
        while learner.episodes < until:
            stop_if_abandoned()
            count = min(until - learner.episodes, self.arena.episodes_at_once)
            starts, pause = next_starts(count), learner.episodes + count
            learner.seed_own_code()
            if self._traced_episode and learner.episodes < self._traced_episode <= pause:
                learner.play(matches, starts, self._traced_episode, method)
                self.trace = self.arena.describe_last_episode(learner)
            learner.play(matches, starts, pause, method)
            learner.settle()

    def _enrol(self, index: int) -> LeagueMember:
        (algorithm, settings), arena = self.plan.learners[index], self.arena
        learner = arena.enrol(algorithm, settings, [self.plan.seed, index])
        to_sweep: Ints = np.empty(0, np.int32)
        ends = round_ends(settings.episodes, self.rounds)
        if settings.final_sweep:
            to_sweep = arena.moves_to_sweep(learner)
            sweep_ends = settings.episodes + np.linspace(0, len(to_sweep), SWEEP_ROUNDS + 1)[1:]
            ends = [*round_ends(settings.episodes, self._playing_rounds), *map(round, sweep_ends)]
        # To spar with itself a learner needs both seats, even if only one is kept.
        seats = (X, O) if self.roster.needs_both_seats else self.plan.seats
        matchmaker = Matchmaker(self.roster.opponents(index), seats, settings.matchmaking)
        matches = matchmaker.next_matches(arena.rivals(self.rows, learner), 0, 0.0)
        learner.play(matches, arena.starts(learner, 0), until=0)  # Compiles, off the clock.

        frozen = arena.freeze(learner)
        if rows := self.roster.rows_of(index):
            self.rows[rows] = arena.as_row(frozen)
        first = np.array(arena.measure(learner, frozen))
        measures = np.zeros((self.rounds + 1, *first.shape))
        measures[0] = first
        return LeagueMember(learner, settings, matchmaker, ends, to_sweep, measures)

    def latest_measurements(self) -> list[dict[str, Any]]:
        """A flat record for each learner. A final sweep is no learning, so it has none."""
        records = []
        for member in self.members:
            name, episode = member.learner.algorithm.name, member.learner.episodes
            was_idle = self.is_sweeping and member.round_ends[self.round - 2] == episode
            if episode <= member.settings.episodes and not was_idle:
                measures = self.arena.name_measures(member.measures[self.round])
                records.append({"name": name, "round": self.round, "episode": episode} | measures)
        return records

    def agents(self) -> list[Any]:
        """The learners as they stand, detached from the run."""
        return [self._agent(member) for member in self.members]

    def _agent(self, member: LeagueMember) -> Any:
        # A tiny budget leaves some rounds empty.
        episodes, rounds = np.unique([0, *member.round_ends[: self.round]], return_index=True)
        opponents = member.matchmaker.records()
        opponents.pop(FINAL_SWEEP, None)
        progress = Progress(member.settings, episodes, member.measures[rounds], opponents)
        agent = self.arena.agent(member.learner, progress)
        agent.seconds, agent.trace = member.seconds, self.trace
        return agent


def play_out(plan: Plan) -> list[Any]:
    """Train from start to finish, quietly and on this thread."""
    league = League(plan)
    while not league.finished:
        league.play_round()
    return league.agents()

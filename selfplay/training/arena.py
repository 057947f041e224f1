"""What the training driver needs from the place where its learners play."""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.game import SEAT_NAMES, Rules
from selfplay.engine.shapes import Shape, choose_shapes
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.listed import TableFeatures
from selfplay.learning.loop_state import FREE_CHOICE, Starts
from selfplay.learning.settings import Settings
from selfplay.patterns.learner import PatternLearner
from selfplay.players.agent import (
    MEASURES,
    Agent,
    FinalSweep,
    History,
    PatternAgent,
    Record,
    Training,
)
from selfplay.players.greedy import PatternPlayer
from selfplay.players.mcts import GraphRules, MctsPlayer, WithMcts
from selfplay.training.plan import Plan, describe_mix
from selfplay.training.rounds import sweep_length
from selfplay.training.trace import TracedUpdate, trace


class Progress(NamedTuple):
    """A learner's run so far."""

    settings: Settings
    episodes: Ints
    measures: Floats
    """What `Arena.measure` found after each of `episodes`."""
    opponents: dict[str, Record]


class Arena(ABC):
    """Rivals that do not learn are *rows* of one array: policies, or weights."""

    episodes_at_once = 500_000
    """Ctrl-C waits for the compiled loop to return, so it must never be given long to run."""

    traced: type[Any] = TracedUpdate

    def __init__(self, plan: Plan, workers: int = 1) -> None:
        self.plan, self.workers = plan, workers

    @abstractmethod
    def enrol(self, algorithm: Algorithm, settings: Settings, seed: list[int]) -> Learner:
        """A learner that has yet to play."""

    @abstractmethod
    def count_rounds(self, settings: Settings) -> int: ...

    @abstractmethod
    def new_rows(self, learning: int) -> Any:
        """Room for `learning` frozen learners. The plan's fixed players are numbered after them."""

    @abstractmethod
    def rivals(self, rows: Any, learner: Learner) -> Any:
        """All of those, as the loop meets them."""

    @abstractmethod
    def starts(self, learner: Learner, episodes: int) -> Starts:
        """Where the learner's next `episodes` begin."""

    @abstractmethod
    def freeze(self, learner: Learner) -> Any:
        """The learner's greedy play as it stands."""

    def as_row(self, frozen: Any) -> Any:
        return frozen

    @abstractmethod
    def measure(self, learner: Learner, frozen: Any) -> Any:
        """One point of its learning curves. No learner ever sees it."""

    @abstractmethod
    def name_measures(self, measure: Floats) -> dict[str, float]:
        """What `measure` found, by name."""

    @abstractmethod
    def agent(self, learner: Learner, progress: Progress) -> Any:
        """The learner as it stands, detached from the run."""

    @abstractmethod
    def name_moves(self, learner: Learner, moves: list[int]) -> dict[int, tuple[Any, Any]]:
        """The state and the action that each of those moves of the last episode stands for."""

    def describe_last_episode(self, learner: Learner) -> list[Any]:
        return trace(list(learner.last_updates()), self.traced, partial(self.name_moves, learner))

    def exploiter(self, row: Any) -> Any:
        """The row that does best against `row`, where rivals can be that."""
        raise NotImplementedError

    def moves_to_sweep(self, learner: Learner) -> Ints:
        """The moves that the episodes of a final sweep begin with, where there can be one."""
        return np.empty(0, np.int32)

    def begin_sweep(self, learner: Learner) -> None:  # noqa: B027
        """Make the learner's values ready for it."""

    def starts_at(self, moves: Ints) -> Starts:
        """Each episode begins with the next of `moves`."""
        raise NotImplementedError

    def is_flawless(self, learner: Learner, measure: Any) -> bool:
        """Whether that point of a curve leaves a final sweep nothing to mend."""
        return False

    def pack(self, row: Any) -> Any:
        """A frozen learner's row, as a checkpoint stores it."""
        return row

    def unpack(self, packed: Any) -> Any:
        return packed


def new_table(slot: Ints, slots: int, algorithm: Algorithm, settings: Settings) -> TableFeatures:
    weights = np.empty((1 + algorithm.own_tables, slots))
    weights[0] = settings.initial_value
    weights[1:] = settings.initial_value if algorithm.own_start is None else algorithm.own_start
    return TableFeatures(
        slot.astype(np.int32, copy=False).view(np.uint32), weights, np.zeros(slots, np.int64)
    )


def preload(weights: Any, algorithm: Algorithm, values: Any) -> None:
    """Put `values` in Q, and in those of the algorithm's own tables that start as Q does."""
    weights[: None if algorithm.own_start is None else 1] = values


def starts_from(state: list[int], random_openings: int = 0, share: float = 1.0) -> Starts:
    usual = np.array([*state, FREE_CHOICE], np.int64)
    return Starts(
        usual, int(random_openings), float(share), np.zeros((0, len(usual)), np.int64), 0.0
    )


_SETTLED_ERROR_SIZE = 10


class BoardArena(Arena):
    def __init__(self, plan: Plan, game: Rules, workers: int) -> None:
        super().__init__(plan, workers)
        self.game = game
        self.episodes_at_once = max(1, min(self.episodes_at_once, plan.affordable_games(seconds=2)))

    def with_mcts(self, rivals: Any, learning_rows: int, graph: GraphRules | None = None) -> Any:
        """Only a run that has one needs the search compiled into its loop."""
        fixed = [p.simulations if isinstance(p, MctsPlayer) else 0 for p in self.plan.fixed_players]
        simulations = np.array([0] * learning_rows + fixed, np.int64)
        return WithMcts(rivals, simulations, graph) if any(fixed) else rivals

    def shapes(self, settings: Settings) -> tuple[Shape, ...]:
        source = self.plan.start_from
        assert isinstance(self.game, CompiledGame)
        if source is None:
            return choose_shapes(self.game, settings.patterns, settings.symmetry)
        layout = settings.patterns, settings.symmetry
        if not isinstance(source, PatternPlayer) or layout != (
            len(source.tables.shapes),
            source.symmetric,
        ):
            raise InputError(f"--from keeps the --patterns and --symmetry of {source.name}")
        return source.tables.shapes

    def enrol_on_patterns(
        self, listed: Any, algorithm: Algorithm, settings: Settings, seed: list[int]
    ) -> PatternLearner:
        if algorithm.own_start is not None:
            raise InputError("on patterns, an algorithm's own tables cannot choose their start")
        assert isinstance(self.game, CompiledGame)
        shapes = self.shapes(settings)
        learner = PatternLearner(self.game, listed, shapes, algorithm, settings, seed, self.workers)
        if source := self.plan.start_from:
            features = learner.features
            preload(features.weights, algorithm, source.tables.weights)
            # Weights that have been learned count as settled, or the first errors would upset them.
            features.errors[..., 1] = _SETTLED_ERROR_SIZE * (features.weights != 0)
        return learner

    def name_measures(self, measure: Floats) -> dict[str, float]:
        return {
            f"{SEAT_NAMES[seat]}_{name}": value
            for seat in self.plan.seats
            for name, value in zip(MEASURES, measure[seat].tolist(), strict=True)
            if not np.isnan(value)
        }

    def agent(self, learner: Learner, progress: Progress) -> Agent:
        plan, settings, name = self.plan, progress.settings, learner.algorithm.name
        history, sweep = FinalSweep.after(
            History(progress.episodes, progress.measures),
            plan.seats,
            settings.episodes,
            settings.episodes + sweep_length(self.game, settings),
        )
        training = Training(
            name,
            settings,
            plan.seed,
            describe_mix(plan.against),
            min(learner.episodes, settings.episodes),
            progress.opponents,
            plan.start_from and plan.start_from.name,
            sweep,
        )
        return self.recorded(learner, training, history)

    def recorded(self, learner: Learner, training: Training, history: History) -> Agent:
        assert isinstance(learner, PatternLearner)
        return PatternAgent(training.algo, learner.tables(), self.plan.seats, training, history)

"""What both kinds of board share: agents, their records, and pattern tables as features."""

from typing import Any

import numpy as np

from grid._support.errors import InputError
from selfplay.game.rules import Game
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.settings import Settings
from selfplay.patterns.features import PatternFeatures
from selfplay.patterns.network import lay_out
from selfplay.patterns.shapes import Shape, choose_shapes
from selfplay.patterns.tables import PatternTables
from selfplay.players.agent import Agent, FinalSweep, History, PatternAgent, Training
from selfplay.players.pattern_player import PatternPlayer
from selfplay.training.arenas.arena import Arena, Progress, preload
from selfplay.training.final_sweep import sweep_length
from selfplay.training.opponents import describe_mix
from selfplay.training.plan import Plan

_SETTLED_ERROR_SIZE = 10


class BoardArena(Arena):
    def __init__(self, plan: Plan, game: Game) -> None:
        super().__init__(plan)
        self.game = game

    def shapes(self, settings: Settings) -> tuple[Shape, ...]:
        source = self.plan.start_from
        if source is None:
            return choose_shapes(self.game, settings.patterns)
        layout = settings.patterns, settings.symmetry
        if not isinstance(source, PatternPlayer) or layout != (
            len(source.tables.shapes),
            source.symmetric,
        ):
            raise InputError(f"--from keeps the --patterns and --symmetry of {source.name}")
        return source.tables.shapes

    def new_patterns(
        self, positions: Any, algorithm: Algorithm, settings: Settings
    ) -> PatternFeatures:
        """`positions` has the marks of each state and the cell of each move."""
        network, slots = lay_out(self.game, self.shapes(settings), settings.symmetry)
        size = 1 + algorithm.own_tables, 2, slots
        if algorithm.own_start is not None:
            raise InputError("on patterns, an algorithm's own tables cannot choose their start")
        features = PatternFeatures(
            positions.x_marks,
            positions.o_marks,
            positions.cell,
            network.for_one_thread(),
            settings.rewards,
            np.zeros(size, np.int32),
            np.zeros((*size, 2), np.float32),
            np.zeros(2, bool),
            np.zeros((size[0], self.game.cells)),
            np.zeros((self.game.cells, 2), np.int64),
        )
        if source := self.plan.start_from:
            preload(features.weights, algorithm, source.tables.weights)
            # Weights that have been learned count as settled, or the first errors would upset them.
            features.errors[..., 1] = _SETTLED_ERROR_SIZE * (features.weights != 0)
        return features

    def pattern_tables(self, learner: Learner) -> PatternTables:
        settings, weights = learner.settings, learner.features.weights[0].copy()
        shapes = self.shapes(settings)
        return PatternTables(self.game, shapes, settings.symmetry, weights, settings.rewards)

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
        tables = self.pattern_tables(learner)
        return PatternAgent(training.algo, tables, self.plan.seats, training, history)

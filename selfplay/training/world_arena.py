"""A world. The only rival is chance, and the curves are exact."""

from typing import Any

import numpy as np

from grid import ACTIONS, evaluate_policy
from grid._support.arrays import Floats, Ints
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.listed import Policies
from selfplay.learning.loop_state import LEARNER, Q, Starts
from selfplay.learning.settings import Settings
from selfplay.training.arena import Arena, Progress, new_table, preload, starts_from
from selfplay.training.plan import Plan
from selfplay.training.rounds import count_rounds
from selfplay.training.trace import TracedStep
from selfplay.training.world import World, WorldAgent, WorldTable

CHANCE_ROW, _FOLLOWED_ROW = 0, 1
_MOST_STEPS_AT_ONCE = 5_000_000
_SLOW_TO_MEASURE = 5_000
"""In states."""


class WorldArena(Arena):
    """A learner values each action while it explores or, given a policy to follow, each state.
    That layout is all that turns SARSA into TD(0)."""

    traced = TracedStep

    def __init__(self, plan: Plan, world: World) -> None:
        super().__init__(plan)
        self.world, self.mdp = world, world.mdp
        self.episodes_at_once = max(1, _MOST_STEPS_AT_ONCE // world.step_limit)
        self._truth, self._fixed = None, np.array([world.against_chance.chances] * 2, np.float32)
        if world.followed is not None:
            self._fixed[_FOLLOWED_ROW, : len(world.pairs)] = world.followed.flat[world.pairs]
            self._truth = evaluate_policy(
                self.mdp, world.followed, plan.learners[0][1].gamma
            ).values

    def enrol(self, algorithm: Algorithm, settings: Settings, seed: list[int]) -> Learner:
        world, task = self.world, self.world.against_chance.task
        predicting = world.followed is not None
        slot = world.pairs // self.mdp.actions if predicting else np.arange(len(world.pairs))
        table = new_table(slot, int(slot[-1]) + 1, algorithm, settings)
        if source := self.plan.start_from:
            values, table.visits[:] = source.q.flat[world.pairs], source.visits.flat[world.pairs]
            preload(table.weights, algorithm, np.where(table.visits, values, table.weights[Q]))
        most_actions = int(np.diff(task.first_move).max())
        follows = _FOLLOWED_ROW if predicting else LEARNER
        return Learner(
            task, table, algorithm, settings, seed, most_actions, world.step_limit, follows
        )

    def count_rounds(self, settings: Settings) -> int:
        return count_rounds(settings.episodes, few=self.mdp.states > _SLOW_TO_MEASURE)

    def new_rows(self, learning: int) -> Ints:
        return np.empty((0, 0), np.uint8)

    def rivals(self, rows: Ints, learner: Learner) -> Policies:
        return Policies(rows, self._fixed)

    def starts(self, learner: Learner, episodes: int) -> Starts:
        return starts_from([self.world.first_state])

    def freeze(self, learner: Learner) -> None:
        """Nobody plays against it."""

    def measure(self, learner: Learner, frozen: None) -> list[float]:
        if self._truth is not None:
            live = np.flatnonzero(~self.mdp.terminal)
            errors = learner.features.weights[Q, live] - self._truth[live]
            return [float(np.sqrt(np.mean(errors**2)))]
        world, returns = self.world, []
        for exploring in (True, False):
            policy = self._by_state(learner.policy(len(world.pairs), exploring), 0.0)
            returns.append(world.return_of(policy, learner.settings.gamma))
        return returns

    def name_measures(self, measure: Floats) -> dict[str, Any]:
        names = ["exploring_return", "greedy_return"] if self._truth is None else ["rms_error"]
        return dict(zip(names, measure.tolist(), strict=True))

    def _by_state(self, by_move: Any, elsewhere: float) -> Any:
        table = np.full(self.mdp.legal.shape, elsewhere, by_move.dtype)
        table.flat[self.world.pairs] = by_move
        return table

    def agent(self, learner: Learner, progress: Progress) -> WorldAgent:
        features, settings = learner.features, progress.settings
        q = self._by_state(features.weights[Q, features.slot], -np.inf)
        q[self.mdp.terminal] = 0.0
        table = WorldTable(q, self._by_state(features.visits[features.slot], 0), settings.gamma)
        curves = self.name_measures(progress.measures.T)
        episodes, name = progress.episodes.tolist(), learner.algorithm.name
        return WorldAgent(name, self.world, table, settings, self.plan.seed, episodes, curves)

    def name_moves(self, learner: Learner, moves: list[int]) -> dict[int, tuple[Any, Any]]:
        name_action = ACTIONS.__getitem__ if self.world.map else self.mdp.action
        pairs = {move: divmod(int(self.world.pairs[move]), self.mdp.actions) for move in moves}
        return {move: (self.mdp.state(s), name_action(a)) for move, (s, a) in pairs.items()}

"""OpenSpiel's side of each job."""

import statistics
import time
from functools import cache
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import rl_environment, rl_tools
from open_spiel.python.algorithms import tabular_qlearner

import selfplay
from benchmarks.measuring import seconds
from selfplay.interop.openspiel import player_from_agents

GAME = pyspiel.load_game("tic_tac_toe")
_CHECK_EVERY = 2000


def playouts_per_second(games: int = 500_000, game: Any = GAME) -> float:
    """Random games in C++, with no learning."""
    evaluator = pyspiel.RandomRolloutEvaluator(games, 0)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 100, False, 0, False)
    return games / seconds(lambda: bot.mcts_search(game.new_initial_state()))


@cache
def exploitability_seconds() -> float:
    policy = pyspiel.UniformRandomPolicy(GAME)
    return seconds(lambda: pyspiel.exploitability(GAME, policy))


def value_iteration_seconds() -> float:
    from open_spiel.python.algorithms import value_iteration

    return seconds(lambda: value_iteration.value_iteration(GAME, -1, 0.01))


class TunedLearner:
    """Two `QLearner`s in self-play, with ε 0.5 and α 0.3."""

    def __init__(self, seed: int, game: str = "tic_tac_toe") -> None:
        np.random.seed(seed)  # noqa: NPY002 (QLearner draws from NumPy's global generator.)
        self.environment = rl_environment.Environment(game)
        actions = self.environment.action_spec()["num_actions"]
        self.agents: list[Any] = [
            tabular_qlearner.QLearner(seat, actions, 0.3, rl_tools.ConstantSchedule(0.5))
            for seat in (0, 1)
        ]

    def train(self, episodes: int) -> float:
        """Returns the time taken."""
        started = time.perf_counter()
        for _ in range(episodes):
            step = self.environment.reset()
            while not step.last():
                mover = self.agents[step.observations["current_player"]]
                step = self.environment.step([mover.step(step).action])
            for agent in self.agents:
                agent.step(step)
        return time.perf_counter() - started


@cache
def seconds_until_unbeatable() -> float:
    """The median over three seeds. The checks are not timed."""
    times = []
    for seed in range(3):
        learner = TunedLearner(seed)
        elapsed = learner.train(10 * _CHECK_EVERY)
        while not selfplay.evaluate(player_from_agents(learner.agents)).unbeatable:
            elapsed += learner.train(_CHECK_EVERY)
        times.append(elapsed)
    return statistics.median(times)

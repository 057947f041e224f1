"""Control and prediction on a grid world, judged against `grid`'s exact answers."""

import hashlib
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid.mdp.algorithms import evaluate_policy, expected_return, value_iteration
from grid.mdp.policies import as_actions
from grid.worlds.walking import intended_path
from grid.worlds.world import ACTIONS, GridWorld
from selfplay.lab.results import Study
from selfplay.lab.runs import Outcome, Run, Variant
from selfplay.lab.statistics import Measure
from selfplay.lab.world_learning import Playground, build_playground, learn
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.settings import Settings

_CONTROL = Settings(episodes=10_000, alpha="0.2:0.02:exp", epsilon=0.1, gamma=1.0)
_PREDICTION = Settings(episodes=10_000, alpha="0.05:0.001:exp", epsilon=0.0, gamma=1.0)
_ON_WORLDS = {"episodes", "alpha", "epsilon", "gamma", "n", "initial_value"}


def control_study(
    world: GridWorld,
    algorithms: list[Algorithm],
    combinations: list[dict[str, Any]],
    step_limit: int | None,
) -> tuple[Study, list[Variant]]:
    playground = build_playground(world, step_limit, start_anywhere=False)
    learners = _learners(world, _CONTROL, algorithms, combinations)
    variants = [
        _variant(playground, *learner, partial(_control, world, playground, *learner))
        for learner in learners
    ]
    start = world.index(world.start)
    optima = {
        settings.gamma: float(value_iteration(world.mdp, settings.gamma).values[start])
        for _, settings in learners
    }
    measures = [
        Measure("return_while_exploring", _mean_over_training, True, ".4g"),
        Measure("greedy_return", lambda run: run.curves["greedy_return"][-1], True, ".4g", True),
        Measure("path_steps", lambda run: run.path_steps or np.inf, False, ".0f", True),
    ]
    panels = {
        "exploring_return": "exact return of the ε-greedy policy",
        "greedy_return": "exact return of the greedy policy",
    }
    notes = [f"The optimal return at gamma {g:g} is {value:.4g}." for g, value in optima.items()]
    title = f"{world.name}, {learners[0][1].episodes:,} episodes"
    optimum = next(iter(optima.values())) if len(optima) == 1 else None
    if world.slip:  # There is no one path to count or draw.
        return Study(title, measures[:-1], panels, notes, None, optimum), variants
    return Study(title, measures, panels, notes, world, optimum), variants


def prediction_study(
    world: GridWorld,
    policy: Floats,
    algorithms: list[Algorithm],
    combinations: list[dict[str, Any]],
    step_limit: int | None,
) -> tuple[Study, list[Variant]]:
    playground = build_playground(world, step_limit, start_anywhere=True)
    learners = _learners(world, _PREDICTION, algorithms, combinations)
    variants = []
    for algorithm, settings in learners:
        truth = evaluate_policy(world.mdp, policy, settings.gamma).values
        train = partial(_predict, playground, policy, truth, algorithm, settings)
        variants.append(_variant(playground, algorithm, settings, train, policy))
    measures = [
        Measure(
            "rms_error", lambda run: run.curves["rms_error"][-1], False, ".3g", limits=(0, np.inf)
        )
    ]
    panels = {"rms_error": "root mean square error against exact policy evaluation"}
    title = f"predicting on {world.name}, {learners[0][1].episodes:,} episodes"
    return Study(title, measures, panels), variants


def _learners(
    world: GridWorld, base: Settings, algorithms: list[Algorithm], combinations: list[Any]
) -> list[tuple[Algorithm, Settings]]:
    given = {name for name, value in combinations[0].items() if value is not None}
    if stray := sorted(given - _ON_WORLDS):
        raise InputError(f"the setting {stray[0]!r} is not for grid worlds")
    if any(algorithm.afterstates for algorithm in algorithms):
        raise InputError("afterstates are for board games; on a grid, chance follows every move")
    base = replace(base, gamma=world.gamma)
    return [
        (algorithm, base.adjusted(algorithm, {key: options[key] for key in given}, algorithms))  # type: ignore[arg-type]
        for algorithm in algorithms
        for options in combinations
    ]


def _variant(
    playground: Playground, algorithm: Algorithm, settings: Settings, train: Any, *more: Floats
) -> Variant:
    task = hashlib.sha256()
    for part in (*playground.environment, playground.chances, *more):
        task.update(np.asarray(part).tobytes())
    facts = {name: value for name, value in vars(settings).items() if name in _ON_WORLDS}
    facts |= {"algo": algorithm.identity, "task": task.hexdigest()[:16]}
    return Variant(algorithm.name, algorithm.name, facts, train)


def _control(
    world: GridWorld, playground: Playground, algorithm: Algorithm, settings: Settings, seed: int
) -> Outcome:
    def exact_return(policy: Floats) -> float:
        steps = playground.environment.step_limit
        values = expected_return(world.mdp, policy, settings.gamma, steps)
        return float(values[world.index(world.start)])

    episodes, exploring, exploiting = [], [], []
    q = np.zeros((world.kind.size, len(ACTIONS)))
    for learner in learn(playground, algorithm, settings, seed):
        q[playground.free] = learner.memory.values.reshape(-1, len(ACTIONS))
        best = q == q.max(axis=1, keepdims=True)
        greedy = best / best.sum(axis=1, keepdims=True)
        episodes.append(learner.episodes)
        exploiting.append(exact_return(greedy))
        exploring.append(
            exact_return((1 - learner.epsilon) * greedy + learner.epsilon / len(ACTIONS))
        )

    path = intended_path(world, as_actions(greedy).reshape(world.shape))
    steps = len(path) - 1 if world.is_terminal(path[-1]) else None
    curves = {"exploring_return": exploring, "greedy_return": exploiting}
    return Outcome(episodes, curves, path=path, path_steps=steps)


def _predict(
    playground: Playground,
    policy: Floats,
    truth: Floats,
    algorithm: Algorithm,
    settings: Settings,
    seed: int,
) -> Outcome:
    episodes, errors, values = [], [], np.zeros(len(truth))
    for learner in learn(playground, algorithm, settings, seed, policy):
        values[playground.free] = learner.memory.values
        episodes.append(learner.episodes)
        errors.append(float(np.sqrt(np.mean((values - truth)[playground.free] ** 2))))
    return Outcome(episodes, {"rms_error": errors}, values=values.tolist())


def _mean_over_training(run: Run) -> float:
    """Each round counts by its length, at the return measured when it ended."""
    return float(np.average(run.curves["exploring_return"][1:], weights=np.diff(run.episodes)))

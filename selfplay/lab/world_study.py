"""Control and prediction in a world, judged against `grid`'s exact answers."""

from dataclasses import replace

import numpy as np

from grid import evaluate_policy, value_iteration
from grid.worlds.walking import intended_path
from selfplay.lab.comparison import Study, budget_in_words
from selfplay.lab.runs import Outcome, Run
from selfplay.lab.statistics import Measure
from selfplay.training.league import play_out
from selfplay.training.plan import Plan
from selfplay.training.world import World


def control_study(world: World, plans: list[Plan]) -> Study:
    optima = {
        gamma: world.return_of(value_iteration(world.mdp, gamma).policy, gamma)
        for gamma in _gammas(plans)
    }
    measures = [
        Measure("return_while_exploring", _mean_over_training, True, ".4g"),
        Measure("greedy_return", lambda run: run.curves["greedy_return"][-1], True, ".4g", True),
    ]
    panels = {
        "exploring_return": "exact return while exploring",
        "greedy_return": "exact return of the greedy policy",
    }
    limit = f", in episodes of at most {world.step_limit:,} steps" * bool(world.mdp.step_limit)
    notes = [
        f"The optimal return at gamma {g:g} is {value:.4g}{limit}." for g, value in optima.items()
    ]
    title = f"{world.name}, {budget_in_words(plans)}"
    optimum = next(iter(optima.values())) if len(optima) == 1 else None
    drawn = (
        None if not world.map or world.map.slip else world.map
    )  # With slip there is no one path.
    if drawn:
        measures.append(
            Measure("path_steps", lambda run: run.path_steps or np.inf, False, ".0f", True)
        )
    return Study(title, _learn, measures, panels, [world.summary, *notes], drawn, optimum)


def prediction_study(world: World, plans: list[Plan]) -> Study:
    assert world.followed is not None
    for gamma in _gammas(plans):
        # Episodes start anywhere, so this refuses any infinite value, before the training.
        evaluate_policy(replace(world.mdp, start=world.start), world.followed, gamma)
    error = Measure(
        "rms_error", lambda run: run.curves["rms_error"][-1], False, ".3g", limits=(0, np.inf)
    )
    panels = {"rms_error": "root mean square error against exact policy evaluation"}
    title = f"predicting on {world.name}, {budget_in_words(plans)}"
    return Study(title, _learn, [error], panels, [world.summary])


def _gammas(plans: list[Plan]) -> list[float]:
    return list(dict.fromkeys(plan.learners[0][1].gamma for plan in plans))


def _learn(plan: Plan, seed: int) -> Outcome:
    (agent,) = play_out(replace(plan, seed=seed))
    outcome, world = Outcome(agent.episodes, agent.curves, diverged=bool(agent.notes)), agent.world
    if world.followed is not None:
        return replace(outcome, values=agent.q.max(axis=1).tolist())
    if world.map:
        path = intended_path(world.map, agent.policy.reshape(world.map.shape))
        steps = len(path) - 1 if world.map.is_terminal(path[-1]) else None
        return replace(outcome, path=path, path_steps=steps)
    return outcome


def _mean_over_training(run: Run) -> float:
    """Each round counts by its length, at the return measured when it ended."""
    return float(np.average(run.curves["exploring_return"][1:], weights=np.diff(run.episodes)))

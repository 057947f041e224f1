"""What an experiment measures: on a board game, and in a world against `grid`'s exact answers."""

from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np

from grid import evaluate_policy, value_iteration
from grid.worlds.solving import intended_path
from selfplay.engine import passes
from selfplay.engine.game import SEAT_NAMES, Rules
from selfplay.judging.verdicts import evaluate
from selfplay.lab.comparison import Study, budget_in_words
from selfplay.lab.statistics import Measure, Outcome, Run
from selfplay.players.agent import TableAgent, holds_from
from selfplay.training.large_arena import CURVE_GAMES
from selfplay.training.league import play_out
from selfplay.training.plan import Plan, describe_mix
from selfplay.training.world import World


def board_study(game: Rules, plans: list[Plan]) -> Study:
    seats = [SEAT_NAMES[seat] for seat in plans[0].seats]
    measures = [
        Measure(f"{seat}_win", partial(_last, f"{seat}_win"), True, ".2%", limits=(0, 1))
        for seat in seats
    ]
    panels = {f"{seat}_win": f"share won as {seat.upper()} against random" for seat in seats}
    notes = [note for plan in plans for note in plan.notes]
    drawn = not game.enumerable or passes.value_to_x(game) == 0
    if game.enumerable:
        speed = Measure("unbeatable_from", _unbeatable_from, False, ",.0f", by_median=True)
        measures.insert(0, replace(speed, earliest=attrgetter("unbeatable_earliest")))
        measures.append(
            Measure("blunders", partial(_last, "blunders"), False, ",.1f", limits=(0, np.inf))
        )
        goal = "unbeatable" if drawn else "that get the game's value"
        panels |= {"blunders": "boards with a blunder", "unbeatable": f"share of seeds {goal}"}
    else:
        notes.append(f"Each point of a run's curves is sampled from {CURVE_GAMES} games a seat.")
    if any(plan.learners[0][1].exploiter for plan in plans):
        notes.append("Training had the exploiter, which finds the lines that beat a learner.")
    opponents = " or ".join(dict.fromkeys(describe_mix(plan.against) for plan in plans))
    title = f"{game.title}, {budget_in_words(plans)} against {opponents}"
    notes = list(dict.fromkeys(notes))
    return Study(
        title, _train, measures, panels, notes, drawn=drawn, game=game, migrate=_learning_alone
    )


def _train(plan: Plan, seed: int) -> Outcome:
    (agent,) = play_out(replace(plan, seed=seed))
    history = agent.history
    curves = {f"{SEAT_NAMES[seat]}_win": history.curve("win", seat).tolist() for seat in plan.seats}
    if not history.exact:
        return Outcome(history.episodes.tolist(), curves)
    blunders = np.sum([history.curve("blunders", seat) for seat in plan.seats], axis=0)
    curves["blunders"] = blunders.tolist()
    curves["unbeatable"] = (1.0 * agent.gets_value(plan.seats)).tolist()
    verdict = evaluate(agent)
    return Outcome(
        history.episodes.tolist(),
        curves,
        verdict.x,
        verdict.o,
        agent.unbeatable_from,
        diverged=bool(agent.divergence),
        moved=_share_moved(agent) if isinstance(agent, TableAgent) else None,
    )


def _share_moved(agent: TableAgent) -> float:
    win, _, loss = agent.training.settings.rewards
    distances = abs(agent.table.values - agent.table.default)
    return float(distances.sum() / max(len(distances), 1) / (win - loss))


def _learning_alone(plan: Plan, stored: Outcome) -> Outcome:
    """Earlier releases had the final sweep in their curves, and measured speed to being
    unbeatable even where a seat must lose."""
    if "unbeatable" not in stored.curves or not isinstance(plan.task, Rules):
        return stored
    episodes = [each for each in stored.episodes if each <= plan.episodes]
    curves = {name: curve[: len(episodes)] for name, curve in stored.curves.items()}
    if value_to_x := passes.value_to_x(plan.task):
        wins = curves.get("x_win" if value_to_x > 0 else "o_win", [1.0] * len(episodes))
        curves["unbeatable"] = [float(chance > 1 - 1e-13) for chance in wins]
    since = holds_from(episodes, np.array(curves["unbeatable"], bool))
    return replace(stored, episodes=episodes, curves=curves, unbeatable_from=since)


def _unbeatable_from(run: Run) -> float:
    return np.inf if run.unbeatable_from is None else run.unbeatable_from


def _last(curve: str, run: Run) -> float:
    return run.curves[curve][-1]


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
    drawn = None if not world.map or world.map.slip else world.map  # Slip leaves no one path.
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

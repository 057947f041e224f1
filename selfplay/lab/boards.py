"""Comparing learners on a board game."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from selfplay.game.rules import SEAT_NAMES
from selfplay.judging.verdicts import evaluate
from selfplay.lab.results import Study
from selfplay.lab.runs import Outcome, Run, Variant
from selfplay.lab.statistics import Measure
from selfplay.learning.algorithms import Algorithm
from selfplay.training.league import play_out
from selfplay.training.plan import Plan, make_plans

DEFAULT_EPISODES = 100_000


def board_study(
    algorithms: list[Algorithm], combinations: list[dict[str, Any]]
) -> tuple[Study, list[Variant]]:
    by_combination = [make_plans(algorithms, **options) for options in combinations]
    plans = [plan for same in zip(*by_combination, strict=True) for plan in same]
    if not any(map(combinations[0].get, ("episodes", "preset"))) and plans[0].game.cells <= 9:
        # The default million is for the last decimal; who learns faster shows much sooner.
        plans = [_with_budget(plan, DEFAULT_EPISODES) for plan in plans]

    variants = []
    for plan in plans:
        ((algorithm, settings),) = plan.learners
        facts = plan.describe() | vars(settings)
        del facts["seed"]
        variants.append(Variant(algorithm.name, algorithm.name, facts, partial(_train, plan)))

    plan = plans[0]
    seats = [SEAT_NAMES[seat] for seat in plan.seats]
    measures = [
        Measure("unbeatable_from", _unbeatable_from, False, ",.0f", by_median=True),
        *(
            Measure(f"{seat}_win", partial(_last, f"{seat}_win"), True, ".2%", limits=(0, 1))
            for seat in seats
        ),
        Measure("blunders", partial(_last, "blunders"), False, ",.1f", limits=(0, np.inf)),
    ]
    panels = {f"{seat}_win": f"share won as {seat.upper()} against random" for seat in seats}
    panels |= {"blunders": "boards with a blunder", "unbeatable": "share of seeds unbeatable"}
    title = f"{plan.game}, {plan.episodes:,} episodes against {plan.against_name}"
    notes = ["The league had the exploiter, which knows the model."] if plan.exploiter else []
    return Study(title, measures, panels, notes), variants


def _with_budget(plan: Plan, episodes: int) -> Plan:
    ((algorithm, settings),) = plan.learners
    return replace(plan, learners=((algorithm, replace(settings, episodes=episodes)),))


def _train(plan: Plan, seed: int) -> Outcome:
    (agent,) = play_out(replace(plan, seed=seed))
    history, verdict = agent.history, evaluate(agent)
    curves = {f"{SEAT_NAMES[seat]}_win": history.curve("win", seat) for seat in plan.seats}
    curves["blunders"] = np.sum([history.curve("blunders", seat) for seat in plan.seats], axis=0)
    curves["unbeatable"] = 1.0 * history.unbeatable(plan.seats)
    return Outcome(
        history.episodes.tolist(),
        {name: curve.tolist() for name, curve in curves.items()},
        verdict.x,
        verdict.o,
        agent.unbeatable_from,
    )


def _unbeatable_from(run: Run) -> float:
    return np.inf if run.unbeatable_from is None else run.unbeatable_from


def _last(curve: str, run: Run) -> float:
    return run.curves[curve][-1]

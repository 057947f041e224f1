"""Comparing learners on a board game."""

from dataclasses import replace
from functools import partial

import numpy as np

from selfplay.game.rules import SEAT_NAMES, Game
from selfplay.judging.verdicts import evaluate
from selfplay.lab.comparison import Study, budget_in_words
from selfplay.lab.runs import Outcome, Run
from selfplay.lab.statistics import Measure
from selfplay.training.arenas.large_board import CURVE_GAMES
from selfplay.training.league import play_out
from selfplay.training.opponents import describe_mix
from selfplay.training.plan import Plan


def board_study(game: Game, plans: list[Plan]) -> Study:
    seats = [SEAT_NAMES[seat] for seat in plans[0].seats]
    measures = [
        Measure(f"{seat}_win", partial(_last, f"{seat}_win"), True, ".2%", limits=(0, 1))
        for seat in seats
    ]
    panels = {f"{seat}_win": f"share won as {seat.upper()} against random" for seat in seats}
    notes = [note for plan in plans for note in plan.notes]
    if game.enumerable:
        measures.insert(
            0, Measure("unbeatable_from", _unbeatable_from, False, ",.0f", by_median=True)
        )
        measures.append(
            Measure("blunders", partial(_last, "blunders"), False, ",.1f", limits=(0, np.inf))
        )
        panels |= {"blunders": "boards with a blunder", "unbeatable": "share of seeds unbeatable"}
    else:
        notes.append(f"Each point of a run's curves is sampled from {CURVE_GAMES} games a seat.")
    all_settings = [plan.learners[0][1] for plan in plans]
    if any(settings.exploiter for settings in all_settings):
        notes.append("Training had the exploiter, which finds the lines that beat a learner.")
    if any(settings.final_sweep for settings in all_settings):
        notes.append("Runs ended with a final sweep: one short episode from every possible move.")
    opponents = " or ".join(dict.fromkeys(describe_mix(plan.against) for plan in plans))
    title = f"{game.title}, {budget_in_words(plans)} against {opponents}"
    return Study(title, _train, measures, panels, list(dict.fromkeys(notes)))


def _train(plan: Plan, seed: int) -> Outcome:
    (agent,) = play_out(replace(plan, seed=seed))
    history = agent.history
    curves = {f"{SEAT_NAMES[seat]}_win": history.curve("win", seat).tolist() for seat in plan.seats}
    if not history.exact:
        return Outcome(history.episodes.tolist(), curves)
    blunders = np.sum([history.curve("blunders", seat) for seat in plan.seats], axis=0)
    curves["blunders"] = blunders.tolist()
    curves["unbeatable"] = (1.0 * history.unbeatable(plan.seats)).tolist()
    verdict = evaluate(agent)
    return Outcome(
        history.episodes.tolist(),
        curves,
        verdict.x,
        verdict.o,
        agent.unbeatable_from,
        diverged=bool(agent.divergence),
    )


def _unbeatable_from(run: Run) -> float:
    return np.inf if run.unbeatable_from is None else run.unbeatable_from


def _last(curve: str, run: Run) -> float:
    return run.curves[curve][-1]

"""One learner's settings: a preset's, then its algorithm's, then the user's. One that would do
nothing in a run is refused, and never recorded."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from grid._support.errors import InputError, require_names
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import Game
from selfplay.learning.algorithms import Algorithm, Code, find_exploration
from selfplay.learning.catalogue import EXPLORATIONS, WHOLE_EPISODE
from selfplay.learning.learner import heeds_visits
from selfplay.learning.settings import DECLARED, Settings
from selfplay.training.plan import SELF, Plan
from selfplay.training.presets import Presets
from selfplay.training.run_options import flag_text
from selfplay.training.world import World


class SettingContext(NamedTuple):
    algorithm: Algorithm
    rivals: Sequence[Algorithm]
    """The algorithms that are given the same options."""
    on_board: bool
    has_cells: bool
    enumerable: bool
    predicting: bool
    patterns: bool
    in_league: bool
    against_itself: bool
    has_openings: bool = True

    @property
    def exploring(self) -> str | None:
        """The setting that says how much it explores."""
        name = self.algorithm.exploration.name
        return None if self.predicting else EXPLORATIONS.get(name, "epsilon")


def _may_wait(run: SettingContext) -> bool:
    """Any rule can wait n steps, but where an algorithm is named for that, n is meant for it."""
    named = [1 < each.recipe.n < WHOLE_EPISODE for each in (run.algorithm, *run.rivals)]
    recipe = run.algorithm.recipe
    return named[0] if any(named) else recipe.n == 1 and recipe.lam == 0


def _may_keep_traces(run: SettingContext) -> bool:
    """Likewise for λ."""
    named = [each.recipe.lam > 0 for each in (run.algorithm, *run.rivals)]
    plain = run.algorithm.recipe.n == 1 and not run.algorithm.own_tables
    return named[0] if any(named) else plain


NEEDS: dict[str, tuple[Callable[[SettingContext], bool], str]] = {
    "board": (lambda run: run.on_board, "it is for board games, and not for worlds"),
    "cells": (lambda run: run.has_cells, "it is for k in a row, and for games too large to list"),
    "league": (lambda run: run.in_league, "it needs --against league"),
    "exploitable": (lambda run: run.in_league or not run.enumerable, "it needs --against league"),
    "both seats": (
        lambda run: run.in_league or run.against_itself,
        "it needs --against league or self",
    ),
    "openings": (lambda run: run.has_openings, "it needs --random-openings"),
    "table": (lambda run: not run.patterns, "it is for whole tables, and not for patterns"),
    "either layout": (
        lambda run: not (run.patterns or run.algorithm.recipe.afterstates),
        "patterns and afterstate- algorithms always value afterstates",
    ),
    "choosing": (lambda run: not run.predicting, "a predictor follows the policy that it is given"),
    "epsilon": (lambda run: run.exploring == "epsilon", "this run does not explore ε-greedily"),
    "temperature": (lambda run: run.exploring == "temperature", "it needs --exploration softmax"),
    "confidence": (lambda run: run.exploring == "confidence", "it needs --exploration ucb"),
    "waiting": (_may_wait, "Monte Carlo waits for the end, and the λ algorithms for one step"),
    "traces": (_may_keep_traces, "traces need a one-step rule with no tables of its own"),
}


def why_idle(setting: str, run: SettingContext) -> str | None:
    """Why `setting` would do nothing, or None if it acts."""
    unmet = (NEEDS[need][1] for need in DECLARED[setting].needs if not NEEDS[need][0](run))
    return next(unmet, None)


def uses_patterns(task: Rules | World, wanted: dict[str, Any]) -> bool:
    if isinstance(task, Game) and wanted.get("patterns"):
        return True
    return isinstance(task, Rules) and not task.enumerable


_NEUTRAL = Settings()
_USUAL_SECONDS = 60
"""Against `mcts`, the default episodes are cut to about this."""


class SettingsChooser:
    """Chooses for any number of learners, and remembers which options acted on none of them."""

    def __init__(self, presets: Presets, compared: bool = True) -> None:
        """Learners are `compared` in an experiment or a tournament, but not within one run."""
        self._presets, self._compared = presets, compared
        self._idle: dict[str, str] = {}
        self._acted: set[str] = set()
        self._explorations: dict[Any, Code] = {}

    def refuse_idle(self) -> None:
        for name, reason in self._idle.items():
            if name not in self._acted:
                raise InputError(f"{name} would do nothing: {reason}")

    def choose(
        self,
        plan: Plan,
        preset: str,
        algorithm: Algorithm,
        rivals: Sequence[Algorithm],
        inherited: dict[str, Any],
        shared: dict[str, Any],
    ) -> tuple[Algorithm, Settings]:
        require_names("setting", algorithm.options, DECLARED)
        given = shared | algorithm.options
        if (rule := given.get("exploration")) is not None:
            if rule not in self._explorations:
                self._explorations[rule] = find_exploration(rule)
            algorithm = replace(algorithm, exploration=self._explorations[rule])
            given["exploration"] = algorithm.exploration.name
        replace(_NEUTRAL, **given)  # Checks every value, idle or not.

        wanted = inherited | given
        run = _context(plan, algorithm, rivals, wanted)
        base = self._presets.settings(preset, plan.task, run.patterns)
        affordable = max(1, plan.affordable_games(_USUAL_SECONDS))
        base = replace(base, episodes=min(base.episodes, affordable))
        run = run._replace(has_openings=wanted.get("random_openings", base.random_openings) > 0)
        kept = self._presets.recorded_though_idle if run.on_board else ()
        alone = run._replace(rivals=())  # Its defaults do not depend on who else is there.
        chosen = {
            name: getattr(_NEUTRAL, name) if why_idle(name, alone) and name not in kept else value
            for name, value in (vars(base) | inherited).items()
        }
        recipe = algorithm.recipe
        chosen |= {"n": recipe.n, "lam": recipe.lam or chosen["lam"]}
        chosen["afterstates"] |= recipe.afterstates or run.patterns

        for name, value in given.items():
            is_own = name in algorithm.options
            reason = why_idle(name, alone if is_own else run)
            label = f"{name} of {algorithm.name}" if is_own else flag_text(name)
            # A switch that asks for what is so anyway has been obeyed.
            if (
                reason is None
                or name in kept
                or (isinstance(value, bool) and value == chosen[name])
            ):
                chosen[name] = value
                self._acted.add(label)
            else:
                self._idle[label] = reason
            if is_own and name in shared:
                self._idle.setdefault(flag_text(name), "every learner has a value of its own")
        if "lam" not in given and chosen["n"] > 1:
            chosen["lam"] = 0.0
        settings = self._presets.decide_on_sweep(
            Settings(**chosen), plan.task, given, self._compared
        )
        _refuse_clashes(settings, run, algorithm)
        return algorithm, settings


def _context(
    plan: Plan, algorithm: Algorithm, rivals: Sequence[Algorithm], wanted: dict[str, Any]
) -> SettingContext:
    task = plan.task
    enumerable = isinstance(task, World) or task.enumerable
    if not enumerable and wanted.get("patterns") == 0:
        raise InputError(f"{task} is too large for a whole table, so --patterns cannot be 0")
    return SettingContext(
        algorithm,
        rivals,
        on_board=isinstance(task, Rules),
        has_cells=isinstance(task, Game) or not enumerable,
        enumerable=enumerable,
        predicting=isinstance(task, World) and task.followed is not None,
        patterns=uses_patterns(task, wanted),
        in_league=plan.in_league,
        against_itself=any(each.who == SELF for each in plan.against),
    )


def _refuse_clashes(settings: Settings, run: SettingContext, algorithm: Algorithm) -> None:
    if settings.n > 1 and settings.lam > 0:
        raise InputError("--n and --lambda are two ways to look further ahead; give one of them")
    if settings.afterstates and not run.on_board:
        raise InputError("afterstates are for board games; in a world, chance follows every move")
    if run.patterns and "visits" in str(settings.alpha).lower():
        raise InputError("an alpha by visits counts visits, which patterns do not keep")
    if run.patterns and heeds_visits(algorithm.exploration):
        raise InputError(f"{settings.exploration} counts visits, which patterns do not keep")

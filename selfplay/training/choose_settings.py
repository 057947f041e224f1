"""One learner's settings: a preset's, then its algorithm's, then the user's where they act."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grid._support.errors import InputError, require_names
from selfplay.game.rules import Game
from selfplay.learning.algorithms import Algorithm, Code, find_exploration
from selfplay.learning.learner import heeds_visits
from selfplay.learning.settings import DECLARED, Settings
from selfplay.training.circumstances import Circumstances, why_idle
from selfplay.training.opponents import SELF
from selfplay.training.plan import Plan
from selfplay.training.presets import Presets
from selfplay.training.run_options import flag_text

_NEUTRAL = Settings()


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
        run = _circumstances(plan, algorithm, rivals, wanted)
        base = self._presets.settings(preset, plan.task, run.patterns)
        run = run._replace(has_openings=wanted.get("random_openings", base.random_openings) > 0)
        kept = self._presets.recorded_though_idle if run.on_board else ()
        alone = run._replace(rivals=())  # Its defaults do not depend on who else is there.
        chosen = {
            name: getattr(_NEUTRAL, name) if why_idle(name, alone) and name not in kept else value
            for name, value in (vars(base) | inherited).items()
        }
        traits = algorithm.traits
        chosen |= {"n": traits.n, "lam": traits.lam or chosen["lam"]}
        chosen["afterstates"] |= traits.afterstates or run.patterns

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


def _circumstances(
    plan: Plan, algorithm: Algorithm, rivals: Sequence[Algorithm], wanted: dict[str, Any]
) -> Circumstances:
    task = plan.task
    on_board = isinstance(task, Game)
    enumerable = not isinstance(task, Game) or task.enumerable
    if not enumerable and wanted.get("patterns") == 0:
        raise InputError(f"{task} is too large for a whole table, so --patterns cannot be 0")
    return Circumstances(
        algorithm,
        rivals,
        on_board,
        enumerable,
        predicting=not isinstance(task, Game) and task.followed is not None,
        patterns=on_board and (not enumerable or bool(wanted.get("patterns"))),
        in_league=plan.in_league,
        against_itself=any(each.who == SELF for each in plan.against),
    )


def _refuse_clashes(settings: Settings, run: Circumstances, algorithm: Algorithm) -> None:
    if settings.n > 1 and settings.lam > 0:
        raise InputError("--n and --lambda are two ways to look further ahead; give one of them")
    if settings.afterstates and not run.on_board:
        raise InputError("afterstates are for board games; in a world, chance follows every move")
    if run.patterns and "visits" in str(settings.alpha).lower():
        raise InputError("an alpha by visits counts visits, which patterns do not keep")
    if run.patterns and heeds_visits(algorithm.exploration):
        raise InputError(f"{settings.exploration} counts visits, which patterns do not keep")

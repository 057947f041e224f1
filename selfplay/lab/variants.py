"""The variants of an experiment: each algorithm with each combination of the settings listed."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from grid._support.errors import InputError
from grid._support.terminal import to_json
from selfplay.learning.algorithms import Algorithm, find_algorithm
from selfplay.learning.catalogue import WHOLE_EPISODE
from selfplay.learning.settings import Settings, plain
from selfplay.training.choose_settings import SettingsChooser
from selfplay.training.plan import Plan, describe_mix
from selfplay.training.planning import Usual, plan_runs
from selfplay.training.presets import Presets
from selfplay.training.rounds import sweep_length
from selfplay.training.run_options import SWEEPABLE
from selfplay.training.world import World

# A stored sweep finds its runs by a hash of these, in this order. A later setting joins them only
# where it differs from what it was before it existed, so that old keys stay valid.
_BOARD_KEY = (
    *("game", "algo", "seats", "against", "exploiter", "episodes", "alpha", "epsilon", "gamma"),
    *("n", "afterstates", "symmetry", "random_openings", "initial_value", "o_noise", "x_noise"),
)
_WORLD_KEY = ("episodes", "alpha", "epsilon", "gamma", "n", "initial_value", "algo", "task")


@dataclass(frozen=True)
class Variant:
    """An algorithm with its settings. It can be pickled, for other processes and machines."""

    name: str
    plan: Plan
    facts: dict[str, Any]
    """Everything but the seed that decides a run's outcome."""

    @property
    def algo(self) -> str:
        return self.plan.learners[0][0].name

    @property
    def settings(self) -> dict[str, Any]:
        """As reports show them."""
        plan, shown = self.plan, self.facts | vars(self.plan.learners[0][1])
        shown |= {"against": describe_mix(plan.against)} if plan.against else {}
        return shown | {"start_from": getattr(plan.start_from, "name", shown.get("from"))}

    def key(self, seed: int) -> str:
        return hashlib.sha256(to_json([self.facts, seed]).encode()).hexdigest()[:24]


def list_variants(
    algorithms: Sequence[Algorithm],
    options: dict[str, Any],
    usual: Usual,
    presets: Presets,
    resuming: bool,
) -> tuple[list[Variant], list[str]]:
    """The variants, without repeats; and the names of the options that were given as lists."""
    options = {name: plain(value) for name, value in options.items()}
    listed = {name: list(options[name]) for name in SWEEPABLE if is_swept(name, options.get(name))}
    if not all(listed.values()):
        raise InputError("a list of settings must not be empty")
    chooser = SettingsChooser(presets)
    by_combination = []
    for values in product(*listed.values()):
        chosen = options | dict(zip(listed, values, strict=True))
        by_combination.append(plan_runs(algorithms, chosen, chooser, usual))
        # Where none were named, the first combination settles them for all.
        algorithms = algorithms or [
            find_algorithm(each.learners[0][0].name) for each in by_combination[0]
        ]
    if not resuming:
        chooser.refuse_idle()
    plans = [plan for same in zip(*by_combination, strict=True) for plan in same]
    if len({str(plan.task) for plan in plans}) > 1:
        raise InputError("the variants must all play one game; give --game")
    variants = [Variant("", plan, _facts(plan)) for plan in plans]
    swept = [name for name, values in listed.items() if len(values) > 1]
    return _named_apart(list({each.key(0): each for each in variants}.values()), swept), swept


def is_swept(name: str, value: Any) -> bool:
    if not isinstance(value, Sequence) or isinstance(value, str | Mapping):
        return False
    return name != "rewards" or not all(isinstance(each, int | float) for each in value)


def _facts(plan: Plan) -> dict[str, Any]:
    ((algorithm, settings),) = plan.learners
    known, neutral = plan.describe() | vars(settings), vars(Settings())
    del known["seed"]
    known["episodes"] += sweep_length(plan.task, settings)  # As stored keys count them.
    always: tuple[str, ...] = _BOARD_KEY
    if isinstance(plan.task, World):
        always, known["algo"] = _WORLD_KEY, algorithm.identity
    changed = {name: value for name, value in known.items() if value != neutral.get(name)}
    return {name: known[name] for name in always} | changed


def _named_apart(variants: list[Variant], swept: list[str]) -> list[Variant]:
    """Add to each algorithm's name the settings that tell it from its namesakes."""
    named: dict[str, Variant] = {}
    for variant in variants:
        namesakes = [other.settings for other in variants if other.algo == variant.algo]
        settings = variant.settings
        varied = [key for key in swept if len({str(each[key]) for each in namesakes}) > 1]
        waits = 1 < settings["n"] < WHOLE_EPISODE
        if (
            waits
            and "n" not in varied
            and "n-step" not in variant.algo
            and "n=" not in variant.algo
        ):
            varied.append("n")
        name = " ".join([variant.algo, *(f"{key}={written(settings[key])}" for key in varied)])
        if name in named:
            name += f" #{len(named) + 1}"
        named[name] = replace(variant, name=name)
    return list(named.values())


def written(value: Any) -> Any:
    """A setting as the user would write it."""
    return ",".join(f"{each:g}" for each in value) if isinstance(value, tuple) else value

"""`compare` and `predict`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack, cast

from grid import load_policy, random_policy
from grid._support.errors import require_choice
from grid.mdp.solutions import as_probabilities
from selfplay.engine.game import Rules
from selfplay.lab.comparison import Comparison
from selfplay.lab.experiment import ExperimentOptions, run_experiment
from selfplay.lab.journal import Journal, open_journal
from selfplay.lab.studies import board_study, control_study, prediction_study
from selfplay.lab.variants import list_variants
from selfplay.learning.algorithms import (
    Algorithm,
    AlgorithmLike,
    as_list,
    find_algorithm,
    split_settings,
)
from selfplay.learning.catalogue import PREDICTORS
from selfplay.show.comparison import save_comparison
from selfplay.training.planning import shorter_if_large
from selfplay.training.presets import Presets
from selfplay.training.run_options import WORLD_OPTIONS, SweptOptions, listing_options
from selfplay.training.world import World, open_world
from selfplay.user_code import is_function_reference

_SMALL_GAME, _SMALL_BOARD_EPISODES = 3**9, 100_000
"""`train`'s million is for the last decimal; who learns faster shows much sooner."""
_LARGE_BOARD_SEEDS = 5


class ComparingOptions(SweptOptions, ExperimentOptions, total=False):
    pass


@listing_options
def compare(
    algos: Sequence[AlgorithmLike] | None = None,
    *,
    world: Any = None,
    **options: Unpack[ComparingOptions],
) -> Comparison:
    """Train algorithms × settings × seeds on equal budgets, on a board game or in a `world`.

    Any setting may be a list, and so may `against`. Runs go to all cores, to any
    `concurrent.futures` `executor`, or to the Dask `scheduler` at an address.
    """
    journal, given = open_journal({"algos": as_list(algos) or None, "world": world, **options})
    if given.get("world") is not None:
        given["world"] = _world_in(given.pop("world"), given, journal)
    return _run(
        [find_algorithm(algo) for algo in as_list(given.pop("algos", None))], given, journal
    )


@listing_options
def predict(
    world: Any,
    policy: Any = None,
    algos: Sequence[AlgorithmLike] | None = None,
    **options: Unpack[ComparingOptions],
) -> Comparison:
    """Estimate a fixed policy's V by `td0`, `n-step-td`, `td-lambda`, `monte-carlo` or your rule.

    The policy is random unless given. Episodes start in a random state.
    """
    journal, given = open_journal({"algos": as_list(algos) or None, "policy": policy, **options})
    found, policy = _world_in(world, given, journal), given.pop("policy", None)
    if policy is None or (isinstance(policy, str) and policy == "random"):
        followed = random_policy(found.mdp)
    else:
        followed = (
            load_policy(policy, found.map) if found.map else as_probabilities(found.mdp, policy)
        )
    algos = as_list(given.pop("algos", None)) or ["td0", "n-step-td", "monte-carlo"]
    given["world"] = replace(found, followed=followed)
    return _run(list(map(_find_predictor, algos)), given, journal)


def _world_in(world: Any, options: dict[str, Any], journal: Journal | None) -> World:
    """Open it once for all variants, taking its options out of `options`."""
    if journal and journal.version == 1:  # Then an environment's own step limit was not used.
        options.setdefault("max_steps", 1000)
    return open_world(world, **{name: options.pop(name, None) for name in WORLD_OPTIONS})


def _find_predictor(algo: AlgorithmLike) -> Algorithm:
    if not isinstance(algo, str) or is_function_reference(algo):
        return find_algorithm(algo)
    name, settings = split_settings(algo)
    require_choice("the method", name, PREDICTORS)
    return find_algorithm(replace(find_algorithm(PREDICTORS[name]), name=name), **settings)


def _run(
    algorithms: list[Algorithm], options: dict[str, Any], journal: Journal | None
) -> Comparison:
    how = {name: options.pop(name) for name in ExperimentOptions.__annotations__ if name in options}
    presets, resuming = (journal.presets, bool(journal.finished)) if journal else (Presets(), False)

    def usual(task: Rules | World, patterns: bool) -> dict[str, Any]:
        if isinstance(task, World):
            return {"algos": ("sarsa", "q-learning")}
        is_small = task.enumerable and task.size <= _SMALL_GAME and options.get("preset") is None
        return {"episodes": _SMALL_BOARD_EPISODES} if is_small else shorter_if_large(task, options)

    variants, swept = list_variants(algorithms, options, usual, presets, resuming)
    task = variants[0].plan.task
    if isinstance(task, Rules):
        if not task.enumerable and how.get("seeds") is None:
            how["seeds"] = _LARGE_BOARD_SEEDS
        study = board_study(task, [variant.plan for variant in variants])
    else:
        make_study = control_study if task.followed is None else prediction_study
        study = make_study(task, [variant.plan for variant in variants])
    return run_experiment(
        study, variants, swept, cast(ExperimentOptions, how), journal, save_comparison
    )

"""`compare` and `predict`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack, cast

from grid._support.errors import InputError, require_choice
from grid.worlds.maps import PolicyLike, WorldLike, load_policy, load_world
from selfplay.game.rules import Game
from selfplay.lab.boards import board_study
from selfplay.lab.experiment import SweepOptions, combinations_of, open_journal, run_experiment
from selfplay.lab.results import Comparison
from selfplay.lab.worlds import control_study, prediction_study
from selfplay.learning.algorithms import LEAGUE_ALGORITHMS, AlgorithmLike, as_list, find_algorithm
from selfplay.players.lookup import PlayerLike
from selfplay.show.comparison_files import save_comparison
from selfplay.user_code import is_function_reference

PREDICTORS = {"td0": "sarsa", "n-step-td": "n-step-sarsa", "monte-carlo": "monte-carlo"}


class PredictOptions(SweepOptions, total=False):
    episodes: int | None
    alpha: float | str | Sequence[float | str] | None
    gamma: float | Sequence[float] | None
    n: int | Sequence[int] | None
    initial_value: float | None
    slip: float | None
    step_reward: float | None
    max_steps: int | None


class CompareOptions(PredictOptions, total=False):
    epsilon: float | str | Sequence[float | str] | None
    afterstates: bool | None
    symmetry: bool | None
    random_openings: int | None
    o_noise: float | None
    x_noise: float | None
    seats: str | None
    against: PlayerLike | None
    preset: str | None
    game: str | Game | None
    misere: bool | None
    exploiter: bool | None


def compare(
    algos: Sequence[AlgorithmLike] | None = None,
    *,
    world: WorldLike | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """Train algorithms × settings × seeds on equal budgets, on a board game or a grid `world`.

    `alpha`, `epsilon`, `gamma` and `n` may be lists. Runs go to all cores, to any
    `concurrent.futures` `executor`, or to the Dask `scheduler` at an address.
    """
    journal, given = open_journal({"algos": as_list(algos) or None, "world": world, **options})
    algos, world = given.pop("algos", None), given.pop("world", None)
    sweep, (slip, step_reward, max_steps), combinations = _sort_options(given)
    defaults = LEAGUE_ALGORITHMS if world is None else ("sarsa", "q-learning")
    algorithms = [find_algorithm(algo) for algo in as_list(algos) or defaults]
    if world is not None:
        world = load_world(world).with_settings(slip=slip, step_reward=step_reward)
        return run_experiment(
            *control_study(world, algorithms, combinations, max_steps),
            sweep,
            journal,
            save_comparison,
        )
    if not (slip is step_reward is max_steps is None):
        raise InputError("--slip, --step-reward and --max-steps need --world")
    return run_experiment(*board_study(algorithms, combinations), sweep, journal, save_comparison)


def predict(
    world: WorldLike,
    policy: PolicyLike | None = None,
    algos: Sequence[AlgorithmLike] | None = None,
    **options: Unpack[PredictOptions],
) -> Comparison:
    """Estimate a fixed policy's V by `td0`, `n-step-td`, `monte-carlo` or your own rule.

    The policy is random unless given. Episodes start in a random free cell.
    """
    journal, given = open_journal({"algos": as_list(algos) or None, "policy": policy, **options})
    algos, policy = given.pop("algos", None), given.pop("policy", None)
    sweep, (slip, step_reward, max_steps), combinations = _sort_options(given)
    world = load_world(world).with_settings(slip=slip, step_reward=step_reward)
    algorithms = []
    for algo in as_list(algos) or PREDICTORS:
        if isinstance(algo, str) and not is_function_reference(algo):
            require_choice("the method", algo, PREDICTORS)
            algorithms.append(replace(find_algorithm(PREDICTORS[algo]), name=algo))
        else:
            algorithms.append(find_algorithm(algo))
    followed = load_policy("random" if policy is None else policy, world)
    study = prediction_study(world, followed, algorithms, combinations, max_steps)
    return run_experiment(*study, sweep, journal, save_comparison)


def _sort_options(options: Any) -> tuple[SweepOptions, list[Any], list[dict[str, Any]]]:
    """How to run, how the world behaves, and each combination of the settings to learn with."""
    sweep = {name: options.pop(name) for name in SweepOptions.__annotations__ if name in options}
    world = [options.pop(name, None) for name in ("slip", "step_reward", "max_steps")]
    return cast(SweepOptions, sweep), world, combinations_of(options)

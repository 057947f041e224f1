"""The commands that train: `league`, `train`, `compare` and `predict`."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from grid._support.commands import command
from grid._support.errors import InputError
from grid._support.options import MAPS, Option, Topic, argument, switch
from grid._support.terminal import to_json
from selfplay.cli.options import (
    ALGORITHMS,
    LONG_RUN,
    REPORT,
    TRAINING,
    output_folder,
    resume_advice,
)
from selfplay.learning.catalogue import PREDICTORS
from selfplay.training.run_options import SWEEPABLE, WORLD_OPTIONS

_SNAPSHOTS = switch("Also save the learners as they stand along the way.")
_WORLD = Option(Topic.WORLD, str, "MAP", f"Learn on a grid: {MAPS}.")
_SEEDS = Option(Topic.OTHER, int, "N", "Runs of each variant. Default: 20, or 5 in a large game.")
_SWEPT = {name: option._replace(repeats=name in SWEEPABLE) for name, option in TRAINING.items()}
_FOR_PREDICTION = ("seed", "episodes", "alpha", "gamma", "n", "lam", "initial_value")


@command(
    *("game", "algo", "episodes", "out"),
    algo=Option(Topic.OTHER, str, "A", f"Repeat for each learner: {ALGORITHMS}.", repeats=True),
    snapshots=_SNAPSHOTS,
    **TRAINING | LONG_RUN | REPORT,
)
def league(details: bool = False, json: bool = False, **options: Any) -> None:
    """Train three learners together, then judge them.

    By default they are sarsa, q-learning and afterstate-sarsa. They share --episodes.
    """
    from selfplay.api import training
    from selfplay.show.training import league_as_json, show_league

    result = _in_a_folder(training.league, **options)
    if json:
        print(to_json(league_as_json(result)))
    else:
        show_league(result, details)


@command(
    *("game", "algo", "seats", "against", "episodes", "preset", "out"),
    algo=Option(Topic.OTHER, str, "A", f"{ALGORITHMS}. Default: sarsa, except in large games."),
    world=_WORLD,
    trace=switch("Print the last episode update by update."),
    trace_episode=Option(Topic.OUTPUT, int, "N", "Trace this episode."),
    snapshots=_SNAPSHOTS,
    **TRAINING
    | WORLD_OPTIONS
    | LONG_RUN
    | REPORT
    | {"out": LONG_RUN["out"]._replace(metavar="F.npz")},
)
def train(
    algo: str | None = None,
    out: Path | None = None,
    force: bool = False,
    resume: bool = False,
    trace: bool = False,
    trace_episode: int | None = None,
    details: bool = False,
    json: bool = False,
    **options: Any,
) -> None:
    """Train one agent and judge it. Its learning curves are saved beside it."""
    from grid._support.figures import get_ready_to_draw, save_figure
    from grid._support.files import check_output
    from selfplay.api import training
    from selfplay.judging.verdicts import evaluate
    from selfplay.show import world_agent
    from selfplay.show.training import agent_as_json, show_trained
    from selfplay.training.world import WorldAgent

    with ExitStack() as stack:
        if out is None:
            folder = stack.enter_context(output_folder("train", None, resume, force))
            usual = "agent" if {"game", "patterns", "start_from"} & set(options) else "sarsa"
            out = folder / training.file_name(algo or usual)
        stack.enter_context(resume_advice(out))
        if trace and trace_episode is not None:
            raise InputError("--trace is for the last episode; with --trace-episode, leave it out")
        traced = trace if trace_episode is None else trace_episode
        curves = check_output(out.parent / f"{out.stem}-curves.png", True)
        if not (force or resume or out.exists() or Path(f"{out}.checkpoint").exists()):
            check_output(curves, force)  # Otherwise the refusal is about the agent's own file.
        get_ready_to_draw()
        agent = training.train(
            algo, out=out, force=force, resume=resume, trace=traced, progress=True, **options
        )
    save_figure(agent.plot(), curves, force or resume)
    if isinstance(agent, WorldAgent):
        if json:
            print(to_json(world_agent.as_json(agent) | {"out": out, "curves": curves}))
        else:
            world_agent.show_world_agent(agent, details, [out, curves], traced is not False)
    elif json:
        print(to_json(agent_as_json(agent, evaluate(agent), out) | {"curves": curves}))
    else:
        show_trained(agent, evaluate(agent), details, [out, curves], traced is not False)


@command(
    *("algo", "game", "world", "episodes", "seeds", "out"),
    algo=Option(Topic.OTHER, str, "A", f"Repeatable: {ALGORITHMS}.", repeats=True),
    seeds=_SEEDS,
    world=_WORLD,
    scheduler=Option(Topic.OTHER, str, "ADDRESS", "Run on this Dask cluster."),
    **_SWEPT | WORLD_OPTIONS | LONG_RUN | REPORT,
)
def compare(**options: Any) -> None:
    """Find which algorithm learns faster, over many seeds.

    Repeat any setting, or --against, to try every combination.
    """
    from selfplay.api.comparing import compare

    _report(compare, **options)


@command(
    *("policy", "algo", "episodes", "out"),
    world=argument("MAP", MAPS),
    policy=Option(
        Topic.OTHER, str, "P", "random (the default), an action's name, or a file of arrows."
    ),
    algo=Option(
        Topic.OTHER,
        str,
        "A",
        f"Repeatable: {', '.join(PREDICTORS)} or file.py:function.",
        repeats=True,
    ),
    seeds=_SEEDS,
    **{name: _SWEPT[name] for name in _FOR_PREDICTION} | WORLD_OPTIONS | LONG_RUN | REPORT,
)
def predict(**options: Any) -> None:
    """Estimate a policy's values by TD and Monte Carlo.

    Repeat any setting to try every combination.
    """
    from selfplay.api.comparing import predict

    _report(predict, **options)


def _report(
    experiment: Callable[..., Any], details: bool = False, json: bool = False, **options: Any
) -> None:
    from selfplay.lab.comparison import as_json
    from selfplay.show.comparison import show_comparison

    result = _in_a_folder(experiment, **options)
    if json:
        print(to_json(as_json(result)))
    else:
        show_comparison(result, details)


def _in_a_folder(
    work: Callable[..., Any],
    algo: str | list[str] | None = None,
    out: Path | None = None,
    force: bool = False,
    resume: bool = False,
    **options: Any,
) -> Any:
    with output_folder(work.__name__, out, resume, force) as folder, resume_advice(folder):
        return work(algos=algo, out=folder, force=force, resume=resume, progress=True, **options)

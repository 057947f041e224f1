"""The commands that train: `league`, `train`, `compare` and `predict`."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from grid._support.errors import InputError
from grid._support.options import MAPS, Force, Json, leading_with, option, output_option
from grid._support.terminal import to_json
from selfplay.cli.options import (
    ALGORITHMS,
    WORLD,
    Details,
    Folder,
    Resume,
    Snapshots,
    Workers,
    WorldOption,
    declared_options,
    output_folder,
    resume_advice,
    with_options,
)
from selfplay.learning.catalogue import PREDICTORS


@leading_with("game", "algo", "episodes", "out")
@with_options(declared_options())
def league(
    algo: Annotated[
        list[str] | None,
        option(f"Repeat for each learner: {ALGORITHMS}.", metavar="A"),
    ] = None,
    out: Folder = None,
    force: Force = False,
    resume: Resume = False,
    workers: Workers = None,
    snapshots: Snapshots = False,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Train three learners together, then judge them.

    By default they are sarsa, q-learning and afterstate-sarsa. They share --episodes.
    """
    from selfplay.api import training
    from selfplay.show.training import league_as_json, show_league

    with output_folder("league", out, resume, force) as folder, resume_advice(folder):
        result = training.league(
            algo,
            out=folder,
            force=force,
            resume=resume,
            workers=workers,
            snapshots=snapshots,
            progress=True,
            **options,
        )
    if json:
        print(to_json(league_as_json(result)))
    else:
        show_league(result, details)


@leading_with("game", "algo", "seats", "against", "episodes", "preset", "out")
@with_options(declared_options() | WORLD)
def train(
    algo: Annotated[
        str | None, option(f"{ALGORITHMS}. Default: sarsa, except in large games.", metavar="A")
    ] = None,
    world: WorldOption = None,
    out: Annotated[
        Path | None,
        output_option("Where to save. Default: a fresh folder under runs/.", metavar="F.npz"),
    ] = None,
    force: Force = False,
    resume: Resume = False,
    workers: Workers = None,
    trace: Annotated[
        bool, output_option("Print the last episode update by update.", "--trace")
    ] = False,
    trace_episode: Annotated[int | None, output_option("Trace this episode.", metavar="N")] = None,
    snapshots: Snapshots = False,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Train one agent and judge it. Its learning curves are saved beside it."""
    from grid._support.figures import save_figure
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
        agent = training.train(
            algo,
            world=world,
            out=out,
            force=force,
            resume=resume,
            workers=workers,
            trace=traced,
            snapshots=snapshots,
            progress=True,
            **options,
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


_FOR_PREDICTION = ("episodes", "seed", "alpha", "gamma", "n", "lam", "initial_value")
Seeds = Annotated[
    int | None, option("Runs of each variant. Default: 20, or 5 in a large game.", metavar="N")
]


@leading_with("algo", "game", "world", "episodes", "seeds", "out")
@with_options(declared_options(sweeping=True) | WORLD)
def compare(
    algo: Annotated[list[str] | None, option(f"Repeatable: {ALGORITHMS}.", metavar="A")] = None,
    seeds: Seeds = None,
    world: WorldOption = None,
    out: Folder = None,
    force: Force = False,
    resume: Resume = False,
    workers: Workers = None,
    scheduler: Annotated[str | None, option("Run on this Dask cluster.", metavar="ADDRESS")] = None,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Find which algorithm learns faster, over many seeds.

    Repeat any setting, or --against, to try every combination.
    """
    from selfplay.api.comparing import compare

    options |= {"seeds": seeds, "workers": workers, "world": world, "scheduler": scheduler}
    _report("compare", partial(compare, algo, **options), out, force, resume, details, json)


@leading_with("policy", "algo", "episodes", "out")
@with_options(declared_options(*_FOR_PREDICTION, sweeping=True) | WORLD)
def predict(
    map_: Annotated[str, Argument(help=MAPS, metavar="MAP", show_default=False)],
    policy: Annotated[
        str | None,
        option("random (the default), an action's name, or a file of arrows.", metavar="P"),
    ] = None,
    algo: Annotated[
        list[str] | None,
        option(f"Repeatable: {', '.join(PREDICTORS)} or file.py:function.", metavar="A"),
    ] = None,
    seeds: Seeds = None,
    out: Folder = None,
    force: Force = False,
    resume: Resume = False,
    workers: Workers = None,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Estimate a policy's values by TD and Monte Carlo.

    Repeat any setting to try every combination.
    """
    from selfplay.api.comparing import predict

    work = partial(predict, map_, policy, algo, seeds=seeds, workers=workers, **options)
    _report("predict", work, out, force, resume, details, json)


def _report(
    command: str,
    work: Callable[..., Any],
    out: Path | None,
    force: bool,
    resume: bool,
    details: bool,
    json: bool,
) -> None:
    from selfplay.lab.comparison import as_json
    from selfplay.show.comparison import show_comparison

    with output_folder(command, out, resume, force) as folder, resume_advice(folder):
        result = work(out=folder, force=force, resume=resume, progress=True)
    if json:
        print(to_json(as_json(result)))
    else:
        show_comparison(result, details)

"""The `league` and `train` commands."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from grid._support.errors import InputError
from grid._support.options import Force, Json, option, output_option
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
    with_options,
)
from selfplay.cli.run_folder import output_folder, resume_advice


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
    from selfplay.show import training_json, training_text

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
        print(to_json(training_json.league(result)))
    else:
        training_text.show_league(result, details)


@with_options(declared_options() | WORLD)
def train(
    algo: Annotated[
        str | None, option(f"{ALGORITHMS}. Default: sarsa; on patterns, q-learning.", metavar="A")
    ] = None,
    world: WorldOption = None,
    out: Annotated[
        Path | None,
        output_option("Where to save. Default: a fresh folder under runs/.", metavar="F.npz"),
    ] = None,
    force: Force = False,
    resume: Resume = False,
    trace: Annotated[
        bool, output_option("Print the last episode update by update.", "--trace")
    ] = False,
    trace_episode: Annotated[int | None, output_option("Trace this episode.", metavar="N")] = None,
    snapshots: Snapshots = False,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Train one agent and judge it."""
    from selfplay.api import training
    from selfplay.judging.verdicts import evaluate
    from selfplay.show import training_json, training_text, world_report
    from selfplay.training.world_agent import WorldAgent

    with ExitStack() as stack:
        if out is None:
            folder = stack.enter_context(output_folder("train", None, resume, force))
            usual = "agent" if {"game", "patterns", "start_from"} & set(options) else "sarsa"
            out = folder / training.file_name(algo or usual)
        stack.enter_context(resume_advice(out))
        if trace and trace_episode is not None:
            raise InputError("--trace is for the last episode; with --trace-episode, leave it out")
        traced = trace if trace_episode is None else trace_episode
        agent = training.train(
            algo,
            world=world,
            out=out,
            force=force,
            resume=resume,
            trace=traced,
            snapshots=snapshots,
            progress=True,
            **options,
        )
    if isinstance(agent, WorldAgent):
        if json:
            print(to_json(world_report.as_json(agent) | {"out": out}))
        else:
            world_report.show_world_agent(agent, details, out, traced is not False)
    elif json:
        print(to_json(training_json.trained(agent, evaluate(agent), out)))
    else:
        training_text.show_trained(agent, details, out, traced is not False)

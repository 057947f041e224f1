"""The `league` and `train` commands."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from grid._support.options import Force, Json, option
from grid._support.terminal import to_json
from selfplay.cli.options import (
    ALGORITHMS,
    Folder,
    Resume,
    Workers,
    output_folder,
    resume_advice,
    with_training_options,
)


@with_training_options()
def league(
    algo: Annotated[
        list[str] | None,
        option(f"Repeat for each learner: {ALGORITHMS}.", metavar="A"),
    ] = None,
    out: Folder = None,
    force: Force = False,
    resume: Resume = False,
    workers: Workers = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Train three learners together, then judge them.

    By default they are sarsa, q-learning and afterstate-sarsa. They share --episodes.
    """
    from selfplay.api import training
    from selfplay.show import training_json, training_text

    with output_folder("league", out, resume) as folder, resume_advice(folder):
        result = training.league(
            algo, out=folder, force=force, resume=resume, workers=workers, progress=True, **options
        )
    if json:
        print(to_json(training_json.league(result)))
    else:
        training_text.show_league(result)


@with_training_options()
def train(
    algo: Annotated[str | None, option(f"{ALGORITHMS}. Default: sarsa.", metavar="A")] = None,
    out: Annotated[
        Path | None, option("Where to save. Default: a fresh folder under runs/.", metavar="F.npz")
    ] = None,
    force: Force = False,
    resume: Resume = False,
    trace: Annotated[bool, option("Print the last episode update by update.", "--trace")] = False,
    trace_episode: Annotated[int | None, option("Trace this episode.", metavar="N")] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Train one agent and judge it."""
    from selfplay.api import training
    from selfplay.judging.verdicts import evaluate
    from selfplay.show import training_json, training_text

    with ExitStack() as stack:
        if out is None:
            folder = stack.enter_context(output_folder("train", None, resume))
            out = folder / training.file_name(algo or "sarsa")
        stack.enter_context(resume_advice(out))
        traced = trace if trace_episode is None else trace_episode
        agent = training.train(
            algo, out=out, force=force, resume=resume, trace=traced, progress=True, **options
        )
    if json:
        print(to_json(training_json.trained(agent, evaluate(agent), out)))
    else:
        training_text.show_trained(agent, evaluate(agent), out, traced is not False)

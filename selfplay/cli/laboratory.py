"""The `compare` and `predict` commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from grid._support.options import MAPS, Force, Json, Slip, StepReward, option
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

SWEPT = ("alpha", "epsilon", "gamma", "n")

Seeds = Annotated[int | None, option("Runs of each variant. Default: 20.", metavar="N")]
MaxSteps = Annotated[
    int | None, option("On a world, cut episodes off here. Default: 1000.", metavar="N")
]


@with_training_options(repeatable=SWEPT)
def compare(
    algo: Annotated[list[str] | None, option(f"Repeatable: {ALGORITHMS}.", metavar="A")] = None,
    seeds: Seeds = None,
    world: Annotated[str | None, option(f"Learn on a grid: {MAPS}.", metavar="MAP")] = None,
    slip: Slip = None,
    step_reward: StepReward = None,
    max_steps: MaxSteps = None,
    out: Folder = None,
    force: Force = False,
    resume: Resume = False,
    workers: Workers = None,
    scheduler: Annotated[str | None, option("Run on this Dask cluster.", metavar="ADDRESS")] = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Find which algorithm learns faster, over many seeds.

    Repeat --alpha, --epsilon, --gamma or --n to try every combination.
    """
    from selfplay.api.comparing import compare

    options |= {"slip": slip, "step_reward": step_reward, "max_steps": max_steps}
    work = partial(compare, algo, world=world, scheduler=scheduler, **options)
    _report("compare", partial(work, seeds=seeds, workers=workers, force=force), out, resume, json)


@with_training_options(
    repeatable=SWEPT, only=("episodes", "seed", "alpha", "gamma", "n", "initial_value")
)
def predict(
    map_: Annotated[str, Argument(help=MAPS, metavar="MAP", show_default=False)],
    policy: Annotated[
        str | None,
        option("random (the default), an action's name, or a file of arrows.", metavar="P"),
    ] = None,
    algo: Annotated[
        list[str] | None,
        option("Repeatable: td0, n-step-td, monte-carlo or file.py:function.", metavar="A"),
    ] = None,
    seeds: Seeds = None,
    slip: Slip = None,
    step_reward: StepReward = None,
    max_steps: MaxSteps = None,
    out: Folder = None,
    force: Force = False,
    resume: Resume = False,
    workers: Workers = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Estimate a policy's values by TD and Monte Carlo.

    Repeat --alpha, --gamma or --n to try every combination.
    """
    from selfplay.api.comparing import predict

    options |= {"slip": slip, "step_reward": step_reward, "max_steps": max_steps}
    work = partial(predict, map_, policy, algo, **options)
    _report("predict", partial(work, seeds=seeds, workers=workers, force=force), out, resume, json)


def _report(
    command: str, work: Callable[..., Any], out: Path | None, resume: bool, json: bool
) -> None:
    from selfplay.lab.results import as_json
    from selfplay.show.comparison_text import show_comparison

    with output_folder(command, out, resume) as folder, resume_advice(folder):
        result = work(out=folder, resume=resume, progress=True)
    if json:
        print(to_json(as_json(result)))
    else:
        show_comparison(result)

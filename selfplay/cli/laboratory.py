"""The `compare` and `predict` commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from grid._support.options import MAPS, Force, Json, option
from grid._support.terminal import to_json
from selfplay.cli.options import (
    ALGORITHMS,
    WORLD,
    Details,
    Folder,
    Resume,
    Workers,
    WorldOption,
    declared_options,
    with_options,
)
from selfplay.cli.run_folder import output_folder, resume_advice
from selfplay.learning.catalogue import PREDICTORS

_FOR_PREDICTION = ("episodes", "seed", "alpha", "gamma", "n", "lam", "initial_value")
Seeds = Annotated[
    int | None, option("Runs of each variant. Default: 20, or 5 above 16 cells.", metavar="N")
]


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
    from selfplay.show.comparison_text import show_comparison

    with output_folder(command, out, resume, force) as folder, resume_advice(folder):
        result = work(out=folder, force=force, resume=resume, progress=True)
    if json:
        print(to_json(as_json(result)))
    else:
        show_comparison(result, details)

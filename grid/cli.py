"""The `grid` command: parsing only. Imports wait until needed, so that `--help` is quick."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from grid._support.errors import InputError, require_number
from grid._support.options import (
    MAPS,
    Force,
    Gamma,
    Goal,
    Json,
    Legend,
    Slip,
    Start,
    StepReward,
    leading_with,
    new_app,
    option,
    output_option,
    world_option,
)
from grid._support.terminal import progress_bar, run_command, to_json
from grid._support.words import Topic

if TYPE_CHECKING:
    from grid.worlds.grid_world import GridWorld
    from grid.worlds.results import Result

MOST_TRACED_CELLS = 250_000
_POLICIES = "random, up, right, down, left, or a file of arrows"

Map = Annotated[str, Argument(help=MAPS, metavar="MAP", show_default=False)]
Tolerance = Annotated[
    float | None,
    option(
        "The largest error allowed. Default: 1e-6, if rounding allows.",
        metavar="T",
        topic=Topic.SWEEPS,
    ),
]
TraceFlag = Annotated[bool, option("Print every sweep and round.", "--trace", topic=Topic.SWEEPS)]
SweepMode = Annotated[
    str | None,
    option(
        "Sweep as the textbook does. A trace is in place.",
        metavar="in-place|synchronous",
        topic=Topic.SWEEPS,
    ),
]
Horizon = Annotated[
    int | None, world_option("Cut episodes off after this many steps.", metavar="N")
]
RewardsOn = Annotated[
    str | None,
    world_option(
        "states: U(s) = R(s) + gamma max E[U(s')], as in Russell and Norvig. Default: moves.",
        metavar="moves|states",
    ),
]
WithQ = Annotated[bool, output_option("Show Q as well as V.", "--q")]
Out = Annotated[Path | None, output_option("Save values and policy as arrays.", metavar="F.npz")]
Plot = Annotated[
    Path | None,
    output_option("Save a picture (.png, .svg, .pdf) or an animation (.gif).", metavar="FILE"),
]


@leading_with("method", "gamma", "trace", "plot")
def solve(
    map_: Map,
    method: Annotated[
        str, option("Default: value-iteration.", metavar="value-iteration|policy-iteration")
    ] = "value-iteration",
    policy: Annotated[
        str | None, option(f"Where policy iteration starts: {_POLICIES}.", metavar="P")
    ] = None,
    gamma: Gamma = None,
    slip: Slip = None,
    step_reward: StepReward = None,
    rewards_on: RewardsOn = None,
    legend: Legend = None,
    start: Start = None,
    goal: Goal = None,
    horizon: Horizon = None,
    tolerance: Tolerance = None,
    trace: TraceFlag = False,
    sweep: SweepMode = None,
    q: WithQ = False,
    out: Out = None,
    plot: Plot = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Find the optimal values and policy."""
    from grid.worlds import solving

    work = partial(
        solving.solve,
        method=method,
        policy=policy,
        horizon=horizon,
        tolerance=tolerance,
        sweep=sweep,
    )
    world = _world(map_, legend, start, goal, gamma, slip, step_reward, rewards_on)
    _report(world, work, sweep, trace, q, out, plot, force, json)


@leading_with("policy", "values", "gamma")
def evaluate(
    map_: Map,
    policy: Annotated[str | None, option(f"{_POLICIES}.", metavar="P")] = None,
    values: Annotated[
        Path | None,
        option(
            "Check this table against the policy's values, or else the optimal ones.",
            metavar="FILE",
        ),
    ] = None,
    gamma: Gamma = None,
    slip: Slip = None,
    step_reward: StepReward = None,
    rewards_on: RewardsOn = None,
    legend: Legend = None,
    start: Start = None,
    goal: Goal = None,
    horizon: Horizon = None,
    tolerance: Tolerance = None,
    trace: TraceFlag = False,
    sweep: SweepMode = None,
    q: WithQ = False,
    out: Out = None,
    plot: Plot = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Find the values of a policy, and whether it is optimal."""
    from grid.worlds import solving

    work = partial(
        solving.evaluate,
        policy=policy,
        values=values,
        horizon=horizon,
        tolerance=tolerance,
        sweep=sweep,
    )
    world = _world(map_, legend, start, goal, gamma, slip, step_reward, rewards_on)
    _report(world, work, sweep, trace, q, out, plot, force, json)


@leading_with("policy", "seed")
def walk(
    map_: Map,
    policy: Annotated[
        str | None, option(f"{_POLICIES}. Default: the optimal one.", metavar="P")
    ] = None,
    gamma: Gamma = None,
    slip: Slip = None,
    step_reward: StepReward = None,
    rewards_on: RewardsOn = None,
    legend: Legend = None,
    start: Start = None,
    goal: Goal = None,
    horizon: Horizon = None,
    seed: Annotated[int, option("For slips and random moves. Default: 0.", metavar="S")] = 0,
    max_steps: Annotated[int | None, option("Stop after this many.", metavar="N")] = None,
    delay: Annotated[
        float | None, option("Seconds a step, on a terminal. Default: 0.15.", metavar="T")
    ] = None,
    plot: Plot = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Watch an agent walk the map."""
    from grid.show import picture_files, result_text, views
    from grid.worlds import solving

    require_number("the delay", delay or 0, 0, 10)
    if delay and json:
        raise InputError("--json shows no animation, so --delay cannot act")
    _check_outputs(None, plot, force)
    result = solving.walk(
        _world(map_, legend, start, goal, gamma, slip, step_reward, rewards_on),
        None if policy == "optimal" else policy,
        seed=seed,
        max_steps=max_steps,
        horizon=horizon,
    )
    if plot:
        picture_files.plot_walk(result, plot, force)
    if json:
        print(to_json(views.walk_as_json(result)))
    else:
        result_text.animate(result, 0.15 if delay is None else delay)
        print(result_text.walk_text(result))
        _say_saved(plot)


def _report(
    world: "GridWorld",
    work: Callable[..., "Result"],
    sweep: str | None,
    trace: bool,
    q: bool,
    out: Path | None,
    plot: Path | None,
    force: bool,
    json: bool,
) -> None:
    """Check the outputs, do `work` on the map, then save and print its result."""
    from grid.show import picture_files, result_text, views

    _check_outputs(out, plot, force)
    film = picture_files.Film() if plot and plot.suffix.lower() == ".gif" else None
    if (trace or film) and world.kind.size > MOST_TRACED_CELLS:
        raise InputError(f"a trace or an animation is limited to {MOST_TRACED_CELLS:,} cells")
    events: list[Any] = []

    def watch(event: Any) -> None:
        if bar is not None:
            bar.update()
        if film:
            film(event)
        if trace and json:
            events.append(views.event_as_json(world, event))
        elif trace:
            print(result_text.event_text(world, event), end="\n\n")

    # The textbook's sweeps can take long, and only a printed trace shows that they are going on.
    silent = (sweep or film) and not (trace and not json)
    with progress_bar(None, "sweep", delay=1) if silent else nullcontext() as bar:
        result = work(world, trace=watch if trace or silent else None)
    if out:
        result.save(out, force, q)
    if plot and film:
        picture_files.save_animation(result, film, plot, force)
    elif plot:
        picture_files.plot(result, plot, force)
    if json:
        print(to_json(views.result_as_json(result, q) | ({"trace": events} if trace else {})))
    else:
        print(result_text.result_text(result, q))
        _say_saved(out, plot)


def _check_outputs(out: Path | None, plot: Path | None, force: bool) -> None:
    from grid._support.files import check_output
    from grid.show.picture_files import PLOT_SUFFIXES

    if force and not (out or plot):
        raise InputError("--force replaces a file, but none is to be written")
    for path, suffixes in [(out, (".npz",)), (plot, PLOT_SUFFIXES)]:
        if path:
            check_output(path, force, *suffixes)


def _say_saved(*paths: Path | None) -> None:
    for path in filter(None, paths):
        print(f"Saved {path}")


def _world(
    map_: str, legend: str | None, start: str | None, goal: str | None, *settings: Any
) -> "GridWorld":
    from grid.worlds.maps import load_world

    return load_world(map_, legend=legend, start=start, goal=goal).with_settings(*settings)


def main() -> None:
    app = new_app(
        f"Dynamic programming on grid worlds.\n\nStart with: grid solve maze\n\nA MAP is {MAPS}.",
        {"Commands": [solve, evaluate, walk]},
    )
    run_command(lambda: app(prog_name="grid"))

"""The `grid` command: parsing only. Imports wait until needed, so that `--help` is quick."""

from collections.abc import Callable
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
    option,
)
from grid._support.terminal import new_app, run_command, to_json

if TYPE_CHECKING:
    from grid.worlds.solving import Result
    from grid.worlds.world import GridWorld

MOST_TRACED_CELLS = 250_000
_POLICIES = "random, up, right, down, left, or a file of arrows"

Map = Annotated[str, Argument(help=MAPS, metavar="MAP", show_default=False)]
Tolerance = Annotated[float, option("The largest error allowed. Default: 1e-6.", metavar="T")]
TraceFlag = Annotated[bool, option("Print every sweep and round.", "--trace")]
SweepMode = Annotated[
    str | None,
    option("Sweep as the textbook does. A trace is in place.", metavar="in-place|synchronous"),
]
WithQ = Annotated[bool, option("Show Q as well as V.", "--q")]
Out = Annotated[Path | None, option("Save values and policy as arrays.", metavar="F.npz")]
Plot = Annotated[
    Path | None, option("Save a picture (.png, .svg, .pdf) or an animation (.gif).", metavar="FILE")
]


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
    legend: Legend = None,
    start: Start = None,
    goal: Goal = None,
    tolerance: Tolerance = 1e-6,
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

    work = partial(solving.solve, method=method, policy=policy, tolerance=tolerance, sweep=sweep)
    words = "Optimal values and policy", "round" if method == "policy-iteration" else "sweep"
    world = _world(map_, legend, start, goal, gamma, slip, step_reward)
    _report(world, work, words, trace, q, out, plot, force, json)


def evaluate(
    map_: Map,
    policy: Annotated[str, option(f"{_POLICIES}.", metavar="P")],
    gamma: Gamma = None,
    slip: Slip = None,
    step_reward: StepReward = None,
    legend: Legend = None,
    start: Start = None,
    goal: Goal = None,
    tolerance: Tolerance = 1e-6,
    trace: TraceFlag = False,
    sweep: SweepMode = None,
    q: WithQ = False,
    out: Out = None,
    plot: Plot = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Find the values of a policy."""
    from grid.worlds import solving

    work = partial(solving.evaluate, policy=policy, tolerance=tolerance, sweep=sweep)
    words = f"Values of the policy {policy}", "sweep"
    world = _world(map_, legend, start, goal, gamma, slip, step_reward)
    _report(world, work, words, trace, q, out, plot, force, json)


def walk(
    map_: Map,
    policy: Annotated[
        str | None, option(f"{_POLICIES}. Default: the optimal one.", metavar="P")
    ] = None,
    gamma: Gamma = None,
    slip: Slip = None,
    step_reward: StepReward = None,
    legend: Legend = None,
    start: Start = None,
    goal: Goal = None,
    seed: Annotated[int, option("Default: 0.", metavar="S")] = 0,
    max_steps: Annotated[int | None, option("Stop after this many.", metavar="N")] = None,
    delay: Annotated[float, option("Seconds a step. Default: 0.15.", metavar="T")] = 0.15,
    plot: Plot = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Watch an agent walk the map."""
    from grid._support.files import check_output
    from grid.show import picture_files, reports
    from grid.worlds import walking

    require_number("the delay", delay, 0, 10)
    if plot:
        check_output(plot, force, *picture_files.PLOT_SUFFIXES)
    result = walking.walk(
        _world(map_, legend, start, goal, gamma, slip, step_reward),
        None if policy == "optimal" else policy,
        seed=seed,
        max_steps=max_steps,
    )
    if plot:
        picture_files.plot_walk(result, plot, force)
    if json:
        print(to_json(reports.walk_as_json(result)))
    else:
        reports.describe_world(result.world)
        reports.show_walk(result, delay)
        _say_saved(plot)


def _report(
    world: "GridWorld",
    work: Callable[..., "Result"],
    words: tuple[str, str],
    trace: bool,
    q: bool,
    out: Path | None,
    plot: Path | None,
    force: bool,
    json: bool,
) -> None:
    """Check the outputs, do `work` on the map, then save and print its result."""
    from grid._support.files import check_output
    from grid.show import picture_files, reports

    for path, suffixes in [(out, (".npz",)), (plot, picture_files.PLOT_SUFFIXES)]:
        if path:
            check_output(path, force, *suffixes)
    film = picture_files.Film() if plot and plot.suffix.lower() == ".gif" else None
    if (trace or film) and world.kind.size > MOST_TRACED_CELLS:
        raise InputError(f"a trace or an animation is limited to {MOST_TRACED_CELLS:,} cells")
    events: list[Any] = []

    def watch(event: Any) -> None:
        if film:
            film(event)
        if trace and json:
            events.append(reports.event_as_json(world, event))
        elif trace:
            reports.show_event(world, event)

    if not json:
        reports.describe_world(world)
    result = work(world, trace=watch if trace or film else None)
    if out:
        result.save(out, force)
    if plot and film:
        picture_files.save_animation(result, film, plot, force)
    elif plot:
        picture_files.plot(result, plot, force)
    if json:
        print(to_json(reports.result_as_json(result, q) | ({"trace": events} if trace else {})))
    else:
        reports.show_result(result, *words, q)
        _say_saved(out, plot)


def _say_saved(*paths: Path | None) -> None:
    for path in filter(None, paths):
        print(f"Saved {path}")


def _world(
    map_: str, legend: str | None, start: str | None, goal: str | None, *settings: float | None
) -> "GridWorld":
    from grid.worlds.maps import load_world

    return load_world(map_, legend=legend, start=start, goal=goal).with_settings(*settings)


def main() -> None:
    app = new_app(
        f"Dynamic programming on grid worlds.\n\nStart with: grid solve maze\n\nA MAP is {MAPS}.",
        solve,
        evaluate,
        walk,
    )
    run_command(lambda: app(prog_name="grid"))

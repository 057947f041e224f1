"""The `grid` command: parsing only. Imports wait until needed, so that `--help` is quick."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grid._support.commands import command, run_program
from grid._support.errors import InputError, require_number
from grid._support.options import (
    FORCE,
    JSON,
    MAP_OPTIONS,
    MAPS,
    Option,
    Topic,
    argument,
    number_or_fraction,
    switch,
)
from grid._support.terminal import progress_bar, to_json

if TYPE_CHECKING:
    from grid.worlds.results import Result

MOST_TRACED_CELLS = 250_000
_POLICIES = "random, up, right, down, left, or a file of arrows"

# fmt: off
_WORLD = {
    "gamma": Option(
        Topic.WORLD, number_or_fraction, "G", "Discount. Default: the map's own, or 0.9."),
    **MAP_OPTIONS,
    "rewards_on": Option(
        Topic.WORLD, str, "moves|states",
        "states: U(s) = R(s) + gamma max E[U(s')], as in Russell and Norvig. Default: moves."),
}
_SHARED = _WORLD | {
    "world": argument("MAP", MAPS),
    "horizon": Option(Topic.WORLD, int, "N", "Cut episodes off after this many steps."),
    "plot": Option(
        Topic.OUTPUT, Path, "FILE", "Save a picture (.png, .svg, .pdf) or an animation (.gif)."),
    "force": FORCE,
    "json": JSON,
}
_PLANNING = {
    "tolerance": Option(
        Topic.SWEEPS, float, "T", "The largest error allowed. Default: 1e-6, if rounding allows."),
    "trace": switch("Print every sweep and round.", Topic.SWEEPS),
    "sweep": Option(
        Topic.SWEEPS, str, "in-place|synchronous",
        "Sweep as the textbook does. A trace is in place."),
    "q": switch("Show Q as well as V."),
    "out": Option(Topic.OUTPUT, Path, "F.npz", "Save values and policy as arrays."),
} | _SHARED
# fmt: on


@command(
    *("method", "gamma", "trace", "plot"),
    method=Option(
        Topic.OTHER, str, "value-iteration|policy-iteration", "Default: value-iteration."
    ),
    policy=Option(Topic.OTHER, str, "P", f"Where policy iteration starts: {_POLICIES}."),
    **_PLANNING,
)
def solve(**options: Any) -> None:
    """Find the optimal values and policy."""
    from grid.worlds import solving

    _report(solving.solve, **options)


@command(
    *("policy", "values", "gamma"),
    policy=Option(Topic.OTHER, str, "P", f"{_POLICIES}."),
    values=Option(
        Topic.OTHER,
        Path,
        "FILE",
        "Check this table against the policy's values, or else the optimal ones.",
    ),
    **_PLANNING,
)
def evaluate(**options: Any) -> None:
    """Find the values of a policy, and whether it is optimal."""
    from grid.worlds import solving

    _report(solving.evaluate, **options)


@command(
    *("policy", "seed"),
    policy=Option(Topic.OTHER, str, "P", f"{_POLICIES}. Default: the optimal one."),
    seed=Option(Topic.OTHER, int, "S", "For slips and random moves. Default: 0."),
    max_steps=Option(Topic.OTHER, int, "N", "Stop after this many."),
    delay=Option(Topic.OTHER, float, "T", "Seconds a step, on a terminal. Default: 0.15."),
    **_SHARED,
)
def walk(
    policy: str = "optimal",
    delay: float | None = None,
    plot: Path | None = None,
    force: bool = False,
    json: bool = False,
    **options: Any,
) -> None:
    """Watch an agent walk the map."""
    from grid.show import picture_files, result_text, views
    from grid.worlds import solving

    require_number("the delay", delay or 0, 0, 10)
    if delay and json:
        raise InputError("--json shows no animation, so --delay cannot act")
    _check_outputs(None, plot, force)
    result = solving.walk(policy=None if policy == "optimal" else policy, **options)
    if plot:
        picture_files.plot_walk(result, plot, force)
    if json:
        print(to_json(views.walk_as_json(result)))
    else:
        result_text.animate(result, 0.15 if delay is None else delay)
        print(result_text.walk_text(result))
        _say_saved(plot)


def _report(
    work: Callable[..., "Result"],
    trace: bool = False,
    q: bool = False,
    out: Path | None = None,
    plot: Path | None = None,
    force: bool = False,
    json: bool = False,
    **options: Any,
) -> None:
    """Check the outputs, do `work` on the map, then save and print its result."""
    from grid.show import picture_files, result_text, views
    from grid.worlds.solving import prepare_world

    for_the_map = {name: options.pop(name) for name in ("world", *_WORLD) if name in options}
    world = prepare_world(**for_the_map)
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
    silent = ("sweep" in options or film) and not (trace and not json)
    with progress_bar(None, "sweep", delay=1) if silent else nullcontext() as bar:
        result = work(world, trace=watch if trace or silent else None, **options)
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


def main() -> None:
    run_program(
        "grid",
        f"Dynamic programming on grid worlds.\n\nStart with: grid solve maze\n\nA MAP is {MAPS}.",
        {"Commands": [solve, evaluate, walk]},
    )

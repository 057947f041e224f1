"""`train` and `league`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack, overload

from grid._support.errors import InputError, require_whole
from grid._support.figures import get_ready_to_draw
from grid._support.files import PathLike, check_output
from selfplay.api.tournament import tournament
from selfplay.engine.game import Rules
from selfplay.judging.tournament import LeagueResult
from selfplay.judging.verdicts import evaluate
from selfplay.learning.algorithms import (
    AlgorithmLike,
    as_list,
)
from selfplay.players.agent import Agent
from selfplay.players.built_in import BUILT_IN, built_in_names
from selfplay.show.tournament import plot_cross_table
from selfplay.show.training import plot_learning_curves
from selfplay.training.plan import Plan
from selfplay.training.planning import plan_league
from selfplay.training.presets import usual_algorithms
from selfplay.training.run_league import Callback, Destination, run_league
from selfplay.training.run_options import TrainingInAWorld, TrainingOptions, listing_options
from selfplay.training.world import WorldAgent


@overload
def train(
    algo: AlgorithmLike | None = ...,
    *,
    world: None = ...,
    out: PathLike | None = ...,
    force: bool = ...,
    resume: bool = ...,
    workers: int | None = ...,
    trace: bool | int = ...,
    snapshots: bool = ...,
    progress: bool = ...,
    callback: Callback | None = ...,
    **options: Unpack[TrainingOptions],
) -> Agent: ...
@overload
def train(
    algo: AlgorithmLike | None = ...,
    *,
    world: object,
    out: PathLike | None = ...,
    force: bool = ...,
    resume: bool = ...,
    workers: int | None = ...,
    trace: bool | int = ...,
    snapshots: bool = ...,
    progress: bool = ...,
    callback: Callback | None = ...,
    **options: Unpack[TrainingInAWorld],
) -> WorldAgent: ...
@listing_options
def train(
    algo: AlgorithmLike | None = None,
    *,
    world: object = None,
    out: PathLike | None = None,
    force: bool = False,
    resume: bool = False,
    workers: int | None = None,
    trace: bool | int = False,
    snapshots: bool = False,
    progress: bool = False,
    callback: Callback | None = None,
    **options: Any,
) -> Agent | WorldAgent:
    """Train one `Agent`, by default with SARSA, in both seats, against the league.

    A large game is learned on patterns, against itself: k in a row by Q-learning, and a game on an
    array by Expected SARSA.

    With a `world`, which is a map, a `grid.MDP` or a Gymnasium environment, the result is a
    `WorldAgent`. `algo` is a name or your own rule. `trace` records the updates of the last
    episode, or of the one with that number. With `out` the agent is saved there, even on Ctrl-C.
    Patterns are learned on `workers` cores, by default all; any number gives the same tables.
    After each round, `callback` is given a dict of that round's measurements.
    """
    destination = Destination.at(out and f"{out}.checkpoint", force, resume)
    given = {"algo": algo, "world": world, "snapshots": snapshots or None, **options}
    plan, given = _plan(given, "algo", destination)
    traced = plan.episodes if trace is True else None if trace is False else trace
    if traced is not None:
        require_whole("the episode to trace", traced, 1, plan.episodes)
    paths = [check_output(out, True, ".npz")] if out else []
    history = _snapshot_folder(
        given, plan, paths and paths[0].with_name(f"{paths[0].stem}-snapshots"), destination
    )
    if destination:
        destination.check(paths)

    run = run_league(plan, destination, paths, given, progress, workers, traced, history, callback)
    with run as agents:
        trained: Agent | WorldAgent = agents[0]
        return trained


@listing_options
def league(
    algos: Sequence[AlgorithmLike] | None = None,
    *,
    out: PathLike | None = None,
    force: bool = False,
    resume: bool = False,
    workers: int | None = None,
    snapshots: bool = False,
    progress: bool = False,
    callback: Callback | None = None,
    **options: Unpack[TrainingOptions],
) -> LeagueResult:
    """Train several learners together, by default SARSA, Q-learning and afterstate SARSA.

    `episodes` is shared among them. With `out`, agents and pictures are saved in that folder.
    After each round, `callback` is given a dict of measurements for each learner.
    """
    if dict(options).get("world") is not None:
        raise InputError("a league plays a board game; in a world, use train or compare")
    folder = Path(out) if out else None
    destination = Destination.at(folder and folder / "league.checkpoint", force, resume)
    given = {"algos": as_list(algos) or None, "snapshots": snapshots or None, **options}
    plan, given = _plan(given, "algos", destination)
    history = _snapshot_folder(given, plan, folder and folder / "snapshots", destination)
    tables, pictures, replace = [], [], False
    if folder and destination:
        tables = [folder / name for name in _distinct_file_names(plan)]
        pictures = [folder / "learning-curves.png", folder / "cross-table.png"]
        destination.check(tables + pictures)
        replace = destination.may_replace
        get_ready_to_draw()

    run = run_league(plan, destination, tables, given, progress, workers, None, history, callback)
    with run as agents:
        result = _judge_league(plan, agents, tables + pictures)
        if pictures:
            plot_learning_curves(agents, pictures[0], replace)
            plot_cross_table(result.tournament, pictures[1], replace)
    return result


def _judge_league(plan: Plan, agents: list[Agent], files: list[Path]) -> LeagueResult:
    """The agents meet each other, their fixed opponents and the built-in players."""
    game = agents[0].game
    built_in = built_in_names(game)
    if len(plan.seats) == 1 and len(agents) > 1:
        built_in = []  # Agents of one seat meet these anyway, without being ranked among them.
    fixed = [
        each
        for each in plan.fixed_players
        if each.name not in BUILT_IN and each.seats == plan.seats
    ]
    result = tournament([*agents, *fixed, *built_in])
    result.notes.extend(note for note in plan.notes if note not in result.notes)
    return LeagueResult(
        agents, list(map(evaluate, agents)), result, files, sum(agent.seconds for agent in agents)
    )


def _plan(
    given: dict[str, Any],
    key: str,
    destination: Destination | None,
) -> tuple[Plan, dict[str, Any]]:
    """The plan, and the options with those of the run that is resumed.

    `key` is the option that has the algorithms: `algo` for one, or `algos`.
    """
    everything = destination.with_saved_options(given) if destination else given
    options = {name: value for name, value in everything.items() if name not in (key, "snapshots")}
    resuming = bool(destination and destination.resuming)
    algos = as_list(everything.get(key))
    count = 1 if key == "algo" else None
    plan = plan_league(
        algos, options, lambda *task: {"algos": usual_algorithms(*task)[:count]}, resuming
    )
    return destination.as_it_began(plan, given) if destination else plan, everything


def _snapshot_folder(
    given: dict[str, Any], plan: Plan, folder: Any, destination: Destination | None
) -> Path | None:
    if not given.get("snapshots"):
        return None
    if not destination or not isinstance(plan.task, Rules):
        raise InputError("snapshots are agent files, so they need out and a board game")
    if any(folder.glob("*.npz")) and not destination.resuming:
        raise InputError(
            f"{folder} holds another run's snapshots; move them, or choose another --out"
        )
    return Path(folder)


def file_name(algo: str) -> str:
    """A file name for an agent of `algo`, which may be `folder/file.py:function alpha=0.1`."""
    return re.sub(r"[^\w.=-]+", "_", re.sub(r"(?i)^.*?\.py:", "", algo))[:100] + ".npz"


def _distinct_file_names(plan: Plan) -> list[str]:
    names = [file_name(algorithm.name) for algorithm, _ in plan.learners]
    if len({name.lower() for name in names}) == len(names):
        return names
    return [f"{number}-{name}" for number, name in enumerate(names, 1)]

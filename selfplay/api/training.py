"""`train` and `league`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from grid._support.errors import require_whole
from grid._support.files import PathLike, check_output
from selfplay.judging.league_result import LeagueResult
from selfplay.judging.tournament import tournament
from selfplay.judging.verdicts import evaluate
from selfplay.learning.algorithms import LEAGUE_ALGORITHMS, AlgorithmLike, as_list
from selfplay.players.built_in import BUILT_IN
from selfplay.show.tournament_figure import plot_cross_table
from selfplay.show.training_figure import plot_learning_curves
from selfplay.training.plan import PlanOptions, make_plan
from selfplay.training.results import TrainedAgent
from selfplay.training.resumable import Destination, run_league
from selfplay.training.trace import describe_updates


def train(
    algo: AlgorithmLike | None = None,
    *,
    out: PathLike | None = None,
    force: bool = False,
    resume: bool = False,
    trace: bool | int = False,
    progress: bool = False,
    **options: Unpack[PlanOptions],
) -> TrainedAgent:
    """Train one agent, by default with SARSA, in both seats, against the league.

    `algo` is a name or your own rule. `trace` records the updates of the last episode, or of the
    one with that number. With `out` the agent is saved there, even on Ctrl-C.
    """
    destination = Destination.at(out and f"{out}.checkpoint", force, resume)
    given: dict[str, Any] = {"algo": algo, **options}
    given = destination.with_saved_options(given) if destination else given
    plan = make_plan([given.get("algo") or "sarsa"], **_without(given, "algo"))
    traced = plan.episodes if trace is True else None if trace is False else trace
    if traced is not None:
        require_whole("the episode to trace", traced, 1, plan.episodes)
    paths = [check_output(out, True, ".npz")] if out else []
    if destination:
        destination.check(paths)

    with run_league(plan, destination, paths, given, progress, traced_episode=traced) as run:
        (learned,) = run.agents()
    agent = TrainedAgent(
        learned.name, learned.table, learned.seats, learned.training, learned.history
    )
    agent.seconds = run.seconds
    agent.trace = describe_updates(run.graph, run.trace)
    return agent


def league(
    algos: Sequence[AlgorithmLike] | None = None,
    *,
    out: PathLike | None = None,
    force: bool = False,
    resume: bool = False,
    workers: int | None = None,
    progress: bool = False,
    **options: Unpack[PlanOptions],
) -> LeagueResult:
    """Train several learners together, by default SARSA, Q-learning and afterstate SARSA.

    `episodes` is shared among them. With `out`, agents and pictures are saved in that folder.
    """
    folder = Path(out) if out else None
    destination = Destination.at(folder and folder / "league.checkpoint", force, resume)
    given: dict[str, Any] = {"algos": as_list(algos) or None, **options}
    given = destination.with_saved_options(given) if destination else given
    plan = make_plan(given.get("algos") or list(LEAGUE_ALGORITHMS), **_without(given, "algos"))
    tables, pictures, replace = [], [], False
    if folder and destination:
        tables = [folder / file_name(algorithm.name) for algorithm, _ in plan.learners]
        pictures = [folder / "learning-curves.png", folder / "cross-table.png"]
        destination.check(tables + pictures)
        replace = destination.may_replace

    with run_league(plan, destination, tables, given, progress, workers) as run:
        agents = run.agents()
        # Agents of one seat meet the built-in players anyway, without being ranked among them.
        ranked = [] if len(plan.seats) == 1 and len(agents) > 1 else list(BUILT_IN)
        result = tournament([*agents, *ranked])
        if pictures:
            plot_learning_curves(agents, pictures[0], replace)
            plot_cross_table(result, pictures[1], replace)
    return LeagueResult(agents, list(map(evaluate, agents)), result, tables + pictures, run.seconds)


def file_name(algo: str) -> str:
    """A file name for an agent of `algo`, which may be `folder/file.py:function`."""
    return re.sub(r"[^\w-]", "_", algo.rpartition(":")[2]) + ".npz"


def _without(options: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in options.items() if key != name}

"""A league between two rounds, on disk, so that a resumed run ends with the same tables."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from grid._support.arrays import Bools
from grid._support.errors import InputError
from grid._support.terminal import to_json
from selfplay.learning.settings import DECLARED, Settings
from selfplay.storage import read_archive, write_archive
from selfplay.training.league import League, LeagueMember
from selfplay.training.plan import Plan
from selfplay.training.rounds import sweep_length

VERSION = 2
"""Version 1 counted a final sweep among the episodes, and gave every world 1,000 steps."""


def save_checkpoint(league: League, options: dict[str, Any], path: Path, force: bool) -> None:
    """`options` are kept so that the user need not repeat them."""
    members = league.members
    settings = {
        name: [getattr(member.learner.settings, name) for member in members] for name in DECLARED
    }
    header = {
        "options": options,
        "plan": league.plan.describe() | settings,
        "round": league.round,
        "random": [member.learner.random.bit_generator.state for member in members],
        "seconds": [member.seconds for member in members],
    }
    write_archive(path, "checkpoint", VERSION, header, _arrays(league), force)


def _arrays(league: League) -> Iterator[tuple[str, Any]]:
    """One at a time, since on a large board all the copies would not fit in memory together."""
    for name, row in _rows(league).items():
        yield name, league.arena.pack(league.rows[row])
    for index, member in enumerate(league.members):
        visited, by_slot = member.learner.features.learned()
        for name, array in (_small_arrays(member) | {"visited": np.packbits(visited)}).items():
            yield f"{name}_{index}", array
        for name, array in by_slot.items():
            yield f"{name}_{index}", _kept(array, visited)


def _kept(array: Any, visited: Bools) -> Any:
    # A mask of the array's own shape needs no list of indices, which would be as large again.
    return array[np.broadcast_to(visited, array.shape)].reshape(*array.shape[:-1], visited.sum())


def saved_options(path: Path) -> dict[str, Any]:
    with read_archive(path, "checkpoint", VERSION) as archive:
        in_a_world = "task" in archive.header["plan"]
        implied = {"max_steps": 1000} if in_a_world and archive.header["version"] == 1 else {}
        return implied | dict(archive.header["options"])


def as_it_began(plan: Plan, given_now: dict[str, Any], path: Path) -> Plan:
    """`plan` with the stored run's settings, whatever today's defaults are."""
    with read_archive(path, "checkpoint", VERSION) as archive:
        then, options = archive.header["plan"], archive.header["options"]
        stored = [
            Settings.from_stored(
                # Release 0.1.0 had one `exploiter` for all learners.
                {
                    name: each[index] if isinstance(each, list) else each
                    for name, each in then.items()
                    if name in DECLARED
                }
            )
            for index in range(len(then["algo"]))
        ]
        is_first_version = archive.header["version"] == 1
    now = plan.describe()
    for name in DECLARED:
        if given_now.get(name) is not None and to_json(given_now[name]) != to_json(
            options.get(name)
        ):
            then[name] = [str(getattr(settings, name)) for settings in stored]
            now[name] = [str(getattr(settings, name)) for _, settings in plan.learners]
    for name, value in now.items():
        if then.get(name) != value:
            raise InputError(
                f"cannot resume: the run began with {name} {then.get(name)}, now {value}. "
                "Give the options it began with, or start afresh with --force in place of --resume"
            )
    if is_first_version:
        stored = [replace(s, episodes=s.episodes - sweep_length(plan.task, s)) for s in stored]
    algorithms = [algorithm for algorithm, _ in plan.learners]
    return replace(plan, learners=tuple(zip(algorithms, stored, strict=True)))


def restore_checkpoint(league: League, path: Path) -> None:
    with read_archive(path, "checkpoint", VERSION) as archive:

        def like(name: str, model: Any) -> Any:
            return archive.array(name, model.dtype, model.size).reshape(model.shape)

        league.round = range(league.rounds + 1)[archive.header["round"]]
        for name, row in _rows(league).items():
            league.rows[row] = league.arena.unpack(like(name, league.arena.pack(league.rows[row])))
        for index, member in enumerate(league.members):
            learner = member.learner
            learner.random.bit_generator.state = archive.header["random"][index]
            member.seconds = float(archive.header["seconds"][index])
            visited, by_slot = learner.features.learned()
            packed = like(f"visited_{index}", np.packbits(visited))
            visited = np.unpackbits(packed, count=len(visited)).astype(bool)
            for name, array in by_slot.items():
                array[..., visited] = like(f"{name}_{index}", array[..., visited])
            for name, array in _small_arrays(member).items():
                array[:] = like(f"{name}_{index}", array)
            finite = all(np.isfinite(array).all() for array in by_slot.values())
            if not finite or not np.all(member.matchmaker.recent >= 0):
                raise ValueError("it holds numbers that no run produces")
        league.spare_needless_sweeps()
        for member in league.members:
            member.learner.episodes = [0, *member.round_ends][league.round]


def _rows(league: League) -> dict[str, int]:
    return {f"policy_{row + 1}": row for row in range(league.roster.learning_rows)}


def _small_arrays(member: LeagueMember) -> dict[str, Any]:
    matchmaker = member.matchmaker
    arrays = {
        "measures": member.measures,
        "results": matchmaker.results,
        "recent": matchmaker.recent,
    }
    return arrays | (
        {"resting": member.learner.features.resting} if member.settings.patterns else {}
    )

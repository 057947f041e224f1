"""A league between two rounds, on disk, so that a resumed run ends with the same tables."""

from pathlib import Path
from typing import Any

import numpy as np

from grid._support.errors import InputError
from selfplay.storage.archive import Archive, read_archive, write_archive
from selfplay.training.league import League, Member

VERSION = 1


def save_checkpoint(league: League, options: dict[str, Any], path: Path, force: bool) -> None:
    """`options` are kept so that the user need not repeat them."""
    header = {
        "options": options,
        "plan": league.plan.describe(),
        "round": league.round,
        "random": [member.learner.random.bit_generator.state for member in league.members],
        "seconds": [member.seconds for member in league.members],
    }
    # Every row but the first is greedy, so knowing which moves it plays is enough.
    arrays: dict[str, Any] = {
        f"policy_{row}": np.packbits(league.policies[row] > 0) for row in _rows(league)
    }
    for index, member in enumerate(league.members):
        memory = member.learner.memory
        visited = memory.visits > 0
        state = _small_arrays(member) | {
            "visited": np.packbits(visited),
            "values": memory.values[visited],
            "visits": memory.visits[visited],
        }
        arrays |= {f"{name}_{index}": array for name, array in state.items()}
    write_archive(path, "checkpoint", VERSION, header, arrays, force)


def saved_options(path: Path) -> dict[str, Any]:
    with read_archive(path, "checkpoint", VERSION) as archive:
        return dict(archive.header["options"])


def restore_checkpoint(league: League, path: Path) -> None:
    with read_archive(path, "checkpoint", VERSION) as archive:
        then, now = archive.header["plan"], league.plan.describe()
        changes = [f"{key} {then[key]}, now {now[key]}" for key in now if then[key] != now[key]]
        if not changes:
            _restore(league, archive)
    if changes:
        raise InputError(
            f"cannot resume: the run began with {changes[0]}. "
            "Give the options it began with, or start afresh with --force in place of --resume"
        )


def _restore(league: League, archive: Archive) -> None:
    def bits(name: str, count: int) -> Any:
        return np.unpackbits(archive.array(name, np.uint8, count), count=count)

    league.round = range(league.rounds + 1)[archive.header["round"]]
    for row in _rows(league):
        league.policies[row] = league.graph.greedy(bits(f"policy_{row}", league.graph.moves))
    for index, member in enumerate(league.members):
        learner, memory = member.learner, member.learner.memory
        learner.episodes = [0, *member.round_ends][league.round]
        learner.random.bit_generator.state = archive.header["random"][index]
        member.seconds = float(archive.header["seconds"][index])
        visited = bits(f"visited_{index}", len(memory.values)).astype(bool)
        memory.values[visited] = archive.array(f"values_{index}", np.float64, len(visited))
        memory.visits[visited] = archive.array(f"visits_{index}", np.int64, len(visited))
        for name, array in _small_arrays(member).items():
            array[:] = archive.array(f"{name}_{index}", array.dtype, array.size)
        if not np.isfinite(memory.values).all() or not np.all(member.matchmaker.recent >= 0):
            raise ValueError("it holds numbers that no run produces")


def _rows(league: League) -> range:
    return range(1, len(league.policies))


def _small_arrays(member: Member) -> dict[str, Any]:
    matchmaker = member.matchmaker
    return {"measures": member.measures, "results": matchmaker.results, "recent": matchmaker.recent}

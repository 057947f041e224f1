"""Agent files. The format is described in docs/files.md."""

from pathlib import Path
from typing import Any

import numpy as np

from grid._support.arrays import Ints
from grid._support.files import PathLike, check_output
from selfplay.game.rules import MAX_CELLS, SEAT_NAMES, Game
from selfplay.learning.settings import Settings
from selfplay.players.agent import MEASURES, Agent, History, Record, Training
from selfplay.storage.archive import Archive, read_archive, write_archive
from selfplay.tables.layouts import Layout
from selfplay.tables.table import Table

VERSION = 1
_MOST_HISTORY = 100_000


def save(agent: Agent, path: PathLike, force: bool = False) -> None:
    """Write an agent file atomically. An existing file is replaced only with `force`."""
    header = {
        "game": str(agent.game),
        "seats": [SEAT_NAMES[seat] for seat in agent.seats],
        "training": agent.training,
    }
    arrays = {
        "keys": agent.table.keys,
        "values": agent.table.values,
        "history_episodes": agent.history.episodes,
        "history_measures": agent.history.measures,
    }
    write_archive(check_output(path, force, ".npz"), "agent", VERSION, header, arrays, force)


def load(path: PathLike) -> Agent:
    """Read an agent file. The agent is named after the file."""
    path = Path(path)
    with read_archive(path, "agent", VERSION) as archive:
        game = Game.parse(archive.header["game"])
        seats = {("x",): (0,), ("o",): (1,), ("x", "o"): (0, 1)}[tuple(archive.header["seats"])]
        training = _read_training(archive.header["training"])
        table = _read_table(archive, game, training.settings)
        return Agent(path.stem, table, seats, training, _read_history(archive))


def _read_training(fields: dict[str, Any]) -> Training:
    settings = Settings(**fields["settings"])
    opponents = {name: Record(*map(int, row)) for name, row in fields["opponents"].items()}
    fields.update(settings=settings, opponents=opponents)
    return Training(**fields)


def _read_table(archive: Archive, game: Game, settings: Settings) -> Table:
    layout = Layout(bool(settings.afterstates), bool(settings.symmetry))
    keys = archive.array("keys", np.int32, game.most_moves)
    values = archive.array("values", np.float64, keys.size)
    if keys.ndim != 1 or values.shape != keys.shape or not np.isfinite(values).all():
        raise ValueError("it lacks a finite value for some key")
    if not _are_keys(keys, 3**game.cells * (1 if layout.afterstates else MAX_CELLS)):
        raise ValueError(f"its keys are out of order, or not those of game {game}")
    return Table(game, layout, keys, values, float(settings.initial_value))


def _are_keys(keys: Ints, limit: int) -> bool:
    return bool(np.all(keys[1:] > keys[:-1]) and np.all((keys >= 0) & (keys < limit)))


def _read_history(archive: Archive) -> History:
    episodes = archive.array("history_episodes", np.int64, _MOST_HISTORY)
    shape = (len(episodes), 2, len(MEASURES))
    measures = archive.array("history_measures", np.float64, int(np.prod(shape)))
    if episodes.ndim != 1 or len(episodes) == 0 or measures.shape != shape:
        raise ValueError("its history is incomplete")
    return History(episodes, measures)

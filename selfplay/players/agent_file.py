"""Agent files. The format is described in docs/files.md."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from grid._support.errors import InputError
from grid._support.files import PathLike, check_output
from selfplay.engine.game import SEAT_NAMES, Layout, Rules
from selfplay.engine.k_in_a_row import Game
from selfplay.engine.lookup import GameLike, find_game, is_safe_to_open
from selfplay.engine.shapes import could_be_chosen
from selfplay.learning.settings import Settings
from selfplay.patterns.network import lay_out
from selfplay.patterns.tables import PatternTables
from selfplay.players.agent import (
    MEASURES,
    Agent,
    FinalSweep,
    History,
    PatternAgent,
    Record,
    TableAgent,
    Training,
)
from selfplay.storage import Archive, Refused, read_archive, write_archive
from selfplay.tables.table import Table, count_entries

TABLE_VERSION, PATTERN_VERSION, OWN_GAME_VERSION = 1, 2, 3
"""A file has the lowest version that can hold it, so that earlier releases open what they can."""
_MOST_HISTORY, _MOST_KEYS, _MOST_SHAPES = 100_000, 60_000_000, 5000


def save(agent: Agent, path: PathLike, force: bool = False) -> None:
    """Write an agent file atomically. An existing file is replaced only with `force`."""
    if not isinstance(agent, Agent):
        raise InputError(f"only a trained agent can be saved, and this is a {type(agent).__name__}")
    header: dict[str, Any] = {
        "game": str(agent.game),
        "seats": [SEAT_NAMES[seat] for seat in agent.seats],
        "training": agent.training,
    }
    arrays = {
        "history_episodes": agent.history.episodes,
        "history_measures": agent.history.measures,
    }
    version = TABLE_VERSION
    if not isinstance(agent.game, Game):
        version, header["rules"] = OWN_GAME_VERSION, agent.game.identity
    if isinstance(agent, TableAgent):
        arrays |= {"keys": agent.table.keys, "values": agent.table.values}
        arrays |= {} if agent.visits is None else {"visits": agent.visits}
    elif isinstance(agent, PatternAgent):
        version, header["shapes"] = max(version, PATTERN_VERSION), agent.tables.shapes
        arrays["weights"] = agent.tables.weights
    path = check_output(path, force, ".npz")
    write_archive(
        path, "agent", version, header, arrays.items(), force, compress="shapes" in header
    )


def load(path: PathLike, game: GameLike | None = None) -> Agent:
    """Read an agent file. The agent is named after the file.

    The file names its game, but never runs code. So a `game` of your own must be given.
    """
    path = Path(path)
    with read_archive(path, "agent", OWN_GAME_VERSION) as archive:
        rules = _game_of(path, archive.header, game)
        seats = {("x",): (0,), ("o",): (1,), ("x", "o"): (0, 1)}[tuple(archive.header["seats"])]
        training, history = _read_training(archive.header["training"]), _read_history(archive)
        if training.settings.final_sweep and "sweep" not in archive.header["training"]:
            training, history = _with_sweep_set_apart(rules, seats, training, history)
        if "shapes" in archive.header:
            tables = _read_patterns(archive, rules, training.settings)
            return PatternAgent(path.stem, tables, seats, training, history)
        table, visits = _read_table(archive, rules, training.settings), None
        if archive.has("visits"):
            visits = archive.array("visits", np.uint16, len(table.keys)).reshape(table.keys.shape)
        return TableAgent(path.stem, table, seats, training, history, visits)


def _game_of(path: Path, header: dict[str, Any], given: GameLike | None) -> Rules:
    name = str(header["game"])
    if "rules" not in header:
        return Game.parse(name)
    if given is None and not is_safe_to_open(name):
        raise Refused(
            f"{path} plays {name}, a game of your own. Loading runs no code, so name that game "
            "too: --game FILE.py, or in Python load(path, game=...)"
        )
    try:
        game = find_game(name if given is None else given)
        is_the_same = game.identity == header["rules"]
    except InputError as error:  # That is the game's fault, and not the file's.
        raise Refused(str(error)) from error
    if not is_the_same:
        raise Refused(
            f"{path} was trained on other rules than {game} now has: those that {name} had then. "
            "Give that game, or train again"
        )
    return game


def is_finished(path: Path) -> bool:
    """Whether the file holds an agent whose training came to its end."""
    with read_archive(path, "agent", OWN_GAME_VERSION) as archive:
        stored = archive.header["training"]
        training = _read_training(stored)
        # Release 0.2.0 had no record of a sweep, and counted it among the episodes.
        return (
            training.finished
            if "sweep" in stored
            else training.episodes == training.settings.episodes
        )


def _read_training(stored: dict[str, Any]) -> Training:
    # Release 0.1.0 kept `exploiter` beside the settings.
    settings = Settings.from_stored({"exploiter": stored.get("exploiter")} | stored["settings"])
    opponents = {name: Record(*map(int, row)) for name, row in stored["opponents"].items()}
    known = {each.name: stored[each.name] for each in fields(Training) if each.name in stored}
    sweep = FinalSweep(**stored["sweep"]) if stored.get("sweep") else None
    return replace(Training(**known), settings=settings, opponents=opponents, sweep=sweep)


def _with_sweep_set_apart(
    game: Rules, seats: tuple[int, ...], training: Training, history: History
) -> tuple[Training, History]:
    """Release 0.2.0 counted the final sweep among the episodes, the opponents and the curves."""
    settings, opponents = training.settings, dict(training.opponents)
    moves = sum(opponents.pop("final sweep"))
    if training.episodes < settings.episodes:
        moves = count_entries(game, Layout(settings.afterstates, settings.symmetry))
    played = settings.episodes - moves
    history, sweep = FinalSweep.after(history, seats, played, settings.episodes)
    return replace(
        training,
        settings=replace(settings, episodes=played),
        episodes=min(training.episodes, played),
        opponents=opponents,
        sweep=sweep,
    ), history


def _read_patterns(archive: Archive, game: Any, settings: Settings) -> PatternTables:
    shapes = tuple(map(tuple, archive.header["shapes"]))
    if len(shapes) > _MOST_SHAPES or not could_be_chosen(game, shapes):
        raise ValueError(f"its patterns are not those of game {game}")
    _, slots = lay_out(game, shapes, bool(settings.symmetry))
    weights = archive.array("weights", np.int32, 2 * slots).reshape(2, slots)
    return PatternTables(game, shapes, bool(settings.symmetry), weights, settings.rewards)


def _read_table(archive: Archive, game: Rules, settings: Settings) -> Table:
    if not game.enumerable:
        raise ValueError(f"game {game} is too large for a whole table")
    layout = Layout(bool(settings.afterstates), bool(settings.symmetry))
    limit = game.key_limit(layout)
    keys = archive.array("keys", np.int32, min(limit, _MOST_KEYS))
    values = archive.array("values", np.float64, keys.size)
    if keys.ndim != 1 or values.shape != keys.shape or not np.isfinite(values).all():
        raise ValueError("it lacks a finite value for some key")
    if np.any(keys[1:] <= keys[:-1]) or np.any((keys < 0) | (keys >= limit)):
        raise ValueError(f"its keys are out of order, or not those of game {game}")
    return Table(game, layout, keys, values, float(settings.initial_value))


def _read_history(archive: Archive) -> History:
    episodes = archive.array("history_episodes", np.int64, _MOST_HISTORY)
    shape = (len(episodes), 2, len(MEASURES))
    measures = archive.array("history_measures", np.float64, int(np.prod(shape)))
    if episodes.ndim != 1 or len(episodes) == 0 or measures.shape != shape:
        raise ValueError("its history is incomplete")
    return History(episodes, measures)

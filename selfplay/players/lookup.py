"""From what a user calls a PLAYER to the player itself."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias, Unpack
from zipfile import BadZipFile, ZipFile

import numpy as np

from grid._support.errors import InputError
from grid._support.files import PathLike
from selfplay.engine.k_in_a_row import NAMED_GAMES, TIC_TAC_TOE, Game
from selfplay.learning.algorithms import is_algorithm_name
from selfplay.players.agent_file import load
from selfplay.players.answers import MoveFunction
from selfplay.players.built_in import BUILT_IN, BuiltInPlayer
from selfplay.players.function import FunctionPlayer
from selfplay.players.function_process import DEFAULT_TIME_LIMIT, ProcessFunction
from selfplay.players.player import Player
from selfplay.players.saved_table import read_player
from selfplay.players.search_player import SearchPlayer, split_search
from selfplay.tables.options import NO_OPTIONS, PlayerKeywords, PlayerOptions
from selfplay.user_code import is_function_reference

TableLike: TypeAlias = Mapping[Any, Any] | list[Any] | np.ndarray[Any, Any]
PlayerLike: TypeAlias = Player | PathLike | MoveFunction | TableLike

_KINDS = (
    f"a player is {', '.join(BUILT_IN)}, an agent file, a table, file.py:function or search:PLAYER"
)
TABLE_DATA = (Mapping, list, np.ndarray)
_AGENT_SUFFIXES = (".npz", ".checkpoint")


def find_player(
    player: PlayerLike,
    game: str | Game | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> Player:
    """The player for `random`, `heuristic`, `minimax`, an agent file, a table, a function or
    `file.py:function`. An agent brings its own game; the others play `game`, or 3x3x3.

    A `file.py:function` gets `time_limit` seconds to load and for each answer: 5 by default.
    The other options are for tables, which may be files, dicts or arrays.
    """
    return find_players([player], game, misere, PlayerOptions(**options))[0]


def find_players(
    players: Sequence[PlayerLike],
    game: str | Game | None = None,
    misere: bool = False,
    options: PlayerOptions = NO_OPTIONS,
    seed: int | None = None,
) -> list[Player]:
    """Players who are to meet. Unless `game` is given, the agents among them decide it."""
    refuse_idle_options(options, players)
    opened = [open_agent(player) for player in players]
    shared = choose_game(opened, game, misere, options.gravity)
    return [seat_at(player, shared, options, seed) for player in opened]


@contextmanager
def opened_players(
    players: Sequence[PlayerLike],
    game: str | Game | None = None,
    misere: bool = False,
    options: PlayerOptions = NO_OPTIONS,
    seed: int | None = None,
) -> Iterator[list[Player]]:
    """`find_players`, and on leaving, the end of any process that it started."""
    found = find_players(players, game, misere, options, seed)
    try:
        yield found
    finally:
        for given, player in zip(players, found, strict=True):
            if player is not given:
                player.close()


def is_function_file(player: object) -> bool:
    return isinstance(player, str | os.PathLike) and is_function_reference(os.fspath(player))


def is_table(player: object) -> bool:
    """Any file is taken for a table, unless it is an agent."""
    if isinstance(player, TABLE_DATA):
        return True
    if not isinstance(player, str | os.PathLike) or is_function_file(player):
        return False
    text = os.fspath(player)
    if search := split_search(text):
        return is_table(search.guide)
    if text.lower() in BUILT_IN or not Path(text).is_file():
        return False
    try:
        with ZipFile(text) as archive:
            return "header.npy" not in archive.namelist()
    except (BadZipFile, OSError, ValueError, NotImplementedError):
        return not text.lower().endswith(_AGENT_SUFFIXES)


def refuse_idle_options(options: PlayerOptions, players: Sequence[object]) -> None:
    if options.time_limit is not None and not any(map(is_function_file, players)):
        raise InputError("--time-limit would do nothing: no player is a file.py:function")
    if options.flags and not any(map(is_table, players)):
        raise InputError(f"{options.flags[0]} would do nothing: no player is a saved table")


def open_agent(player: PlayerLike) -> PlayerLike:
    """Load an agent file, which knows its game. Any other kind of player must wait for one."""
    require_known(player)
    if search := split_search(player):
        guide = open_agent(search.guide)
        return SearchPlayer(guide, search.positions) if isinstance(guide, Player) else player
    if not isinstance(player, str | os.PathLike) or is_table(player):
        return player
    text = os.fspath(player)
    return player if text.lower() in BUILT_IN or is_function_reference(text) else load(text)


def require_known(player: object) -> None:
    if isinstance(player, (Player, *TABLE_DATA)) or callable(player):
        return
    if not isinstance(player, str | os.PathLike):
        raise InputError(f"a {type(player).__name__} is not a player; {_KINDS}")
    text = search.guide if (search := split_search(player)) else os.fspath(player)
    if text.lower() in BUILT_IN or is_function_reference(text) or Path(text).is_file():
        return
    if is_algorithm_name(text):
        raise InputError(f"{text} must be trained first: selfplay train --algo {text}")
    if text.lower() in NAMED_GAMES or re.fullmatch(r"\d+x\d+x\d+", text):
        raise InputError(f"{text} is a game, not a player; write --game {text}")
    if Path(f"{text}.checkpoint").exists():
        raise InputError(
            f"{text} is not finished; continue with: selfplay train --resume --out {text}"
        )
    meant = [*Path(text).glob("*.npz"), *filter(Path.is_file, [Path(f"{text}.npz")])]
    advice = f"did you mean {min(meant)}?" if meant else _KINDS
    problem = (
        f"{text} is a folder" if Path(text).is_dir() else f"there is no file or player {text!r}"
    )
    raise InputError(f"{problem}; {advice}")


def choose_game(
    opened: Sequence[object], game: str | Game | None, misere: bool, gravity: bool | None
) -> Game:
    own_games = Counter(player.game for player in opened if isinstance(player, Player))
    return Game.parse(
        game or max(own_games, key=own_games.__getitem__, default=TIC_TAC_TOE),
        misere,
        bool(gravity),
    )


def seat_at(
    player: PlayerLike, game: Game, options: PlayerOptions = NO_OPTIONS, seed: int | None = None
) -> Player:
    """Finish what `open_agent` began."""
    if isinstance(player, Player):
        if player.game != game:
            raise InputError(f"{player.name} plays {player.game}, but the game here is {game}")
        return player
    if isinstance(player, TABLE_DATA):
        return read_player(player, game, options)
    if callable(player):
        return FunctionPlayer(player, game, seed=seed or 0)
    if search := split_search(player):
        return SearchPlayer(seat_at(search.guide, game, options, seed), search.positions)
    text = os.fspath(player)
    if text.lower() in BUILT_IN:
        return BuiltInPlayer(text.lower(), game)
    if is_function_reference(text):
        process = ProcessFunction(text, options.time_limit or DEFAULT_TIME_LIMIT, seed or 0)
        return FunctionPlayer(process, game, seed=seed or 0)
    return read_player(text, game, options)

"""From what a user calls a PLAYER to the player itself."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, TypeAlias, Unpack
from zipfile import BadZipFile, ZipFile

import numpy as np

from grid._support.errors import InputError
from grid._support.files import PathLike
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import TIC_TAC_TOE
from selfplay.engine.lookup import GameLike, find_game, names_a_game
from selfplay.learning.algorithms import is_algorithm_name
from selfplay.players.agent_file import load
from selfplay.players.answers import MoveFunction
from selfplay.players.built_in import BUILT_IN, BuiltInPlayer
from selfplay.players.function import FunctionPlayer
from selfplay.players.function_process import DEFAULT_TIME_LIMIT, ProcessFunction
from selfplay.players.mcts import MctsPlayer
from selfplay.players.player import Player, other_rules
from selfplay.players.saved_table import read_player
from selfplay.players.search_player import SearchPlayer
from selfplay.tables.options import NO_OPTIONS, PlayerKeywords, PlayerOptions
from selfplay.user_code import is_function_reference

TableLike: TypeAlias = Mapping[Any, Any] | list[Any] | np.ndarray[Any, Any]
PlayerLike: TypeAlias = Player | PathLike | MoveFunction | TableLike

_KINDS = (
    f"a player is {', '.join(BUILT_IN)}, mcts, an agent file, a table, file.py:function or "
    "search:PLAYER"
)
_AGENT_SUFFIXES = (".npz", ".checkpoint")
_MCTS = re.compile(r"mcts(@(?P<simulations>\d{1,12}))?", re.IGNORECASE)
_SEARCH = re.compile(r"search(@(?P<positions>\d{1,12}))?:(?P<player>.+)", re.IGNORECASE | re.DOTALL)


class Kind(Enum):
    READY = auto()
    BUILT_IN = auto()
    MCTS = auto()
    AGENT_FILE = auto()
    TABLE = auto()
    FUNCTION = auto()
    FUNCTION_FILE = auto()


@dataclass(frozen=True, eq=False)
class Candidate:
    """A PLAYER whose kind is known. It takes its seat once the game is known too."""

    kind: Kind
    source: Any
    searches: tuple[int | None, ...] = ()
    """The budget of each `search:` that stands before it."""

    def loaded(self, game: GameLike | None) -> "Candidate":
        """With its agent file read, since that may be what tells the game."""
        if self.kind is not Kind.AGENT_FILE:
            return self
        return replace(self, kind=Kind.READY, source=load(self.source, game))

    def seated(
        self, game: Rules, options: PlayerOptions = NO_OPTIONS, seed: int | None = None
    ) -> Player:
        player: Player = self.loaded(game).source
        if self.kind is Kind.BUILT_IN:
            player = BuiltInPlayer(self.source, game)
        elif self.kind is Kind.MCTS:
            player = MctsPlayer(game, self.source)
        elif self.kind is Kind.TABLE:
            player = read_player(self.source, game, options)
        elif self.kind is Kind.FUNCTION:
            player = FunctionPlayer(self.source, game, seed=seed or 0)
        elif self.kind is Kind.FUNCTION_FILE:
            time_limit = options.time_limit or DEFAULT_TIME_LIMIT
            process = ProcessFunction(self.source, time_limit, seed or 0, game)
            player = FunctionPlayer(process, game, seed=seed or 0)
        elif player.game != game:
            raise InputError(f"{player.name} plays {other_rules(player.game, game)}")
        for positions in self.searches:
            player = SearchPlayer(player, positions)
        return player


def parse_player(player: object) -> Candidate:
    """The one place where a PLAYER's kind is decided. Any file that is no agent is a table."""
    if isinstance(player, Player):
        return Candidate(Kind.READY, player)
    if isinstance(player, Mapping | list | np.ndarray):
        return Candidate(Kind.TABLE, player)
    if callable(player):
        return Candidate(Kind.FUNCTION, player)
    if not isinstance(player, str | os.PathLike):
        raise InputError(f"a {type(player).__name__} is not a player; {_KINDS}")
    text = os.fspath(player)
    if isinstance(player, str) and (search := _SEARCH.fullmatch(text)):
        guide, positions = parse_player(search["player"]), search["positions"]
        return replace(guide, searches=(*guide.searches, int(positions) if positions else None))
    if text.lower() in BUILT_IN:
        return Candidate(Kind.BUILT_IN, text.lower())
    if isinstance(player, str) and (mcts := _MCTS.fullmatch(text)):
        return Candidate(Kind.MCTS, mcts["simulations"] and int(mcts["simulations"]))
    if is_function_reference(text):
        return Candidate(Kind.FUNCTION_FILE, text)
    if not Path(text).is_file():
        raise InputError(_why_no_player(text))
    try:
        with ZipFile(text) as archive:
            is_agent = "header.npy" in archive.namelist()
    except (BadZipFile, OSError, ValueError, NotImplementedError):
        is_agent = text.lower().endswith(_AGENT_SUFFIXES)
    return Candidate(Kind.AGENT_FILE if is_agent else Kind.TABLE, text)


def _why_no_player(text: str) -> str:
    if is_algorithm_name(text):
        return f"{text} must be trained first: selfplay train --algo {text}"
    if names_a_game(text):
        return f"{text} is a game, not a player; write --game {text}"
    if Path(f"{text}.checkpoint").exists():
        return f"{text} is not finished; continue with: selfplay train --resume --out {text}"
    meant = [*Path(text).glob("*.npz"), *filter(Path.is_file, [Path(f"{text}.npz")])]
    advice = f"did you mean {min(meant)}?" if meant else _KINDS
    if Path(text).is_dir():
        return f"{text} is a folder; {advice}"
    return f"there is no file or player {text!r}; {advice}"


def find_player(
    player: PlayerLike,
    game: GameLike | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> Player:
    """The player for `random`, `heuristic`, `minimax`, `mcts`, an agent file, a table, a function
    or `file.py:function`. An agent brings its own game; the others play `game`, or 3x3x3.

    A `file.py:function` gets `time_limit` seconds to load and for each answer: 5 by default.
    The other options are for tables, which may be files, dicts or arrays.
    """
    return find_players([player], game, misere, PlayerOptions(**options))[0]


def find_players(
    players: Sequence[PlayerLike],
    game: GameLike | None = None,
    misere: bool = False,
    options: PlayerOptions = NO_OPTIONS,
    seed: int | None = None,
) -> list[Player]:
    """Players who are to meet. Unless `game` is given, the agents among them decide it."""
    candidates = list(map(parse_player, players))
    refuse_idle_options(options, candidates)
    given = None if game is None else find_game(game, misere, bool(options.gravity))
    candidates = [each.loaded(given) for each in candidates]
    shared = choose_game(candidates, given, misere, options.gravity)
    return [each.seated(shared, options, seed) for each in candidates]


@contextmanager
def opened_players(
    players: Sequence[PlayerLike],
    game: GameLike | None = None,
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


def refuse_idle_options(options: PlayerOptions, candidates: Sequence[Candidate]) -> None:
    kinds = {each.kind for each in candidates}
    if options.time_limit is not None and Kind.FUNCTION_FILE not in kinds:
        raise InputError("--time-limit would do nothing: no player is a file.py:function")
    if options.flags and Kind.TABLE not in kinds:
        raise InputError(f"{options.flags[0]} would do nothing: no player is a saved table")


def choose_game(
    loaded: Sequence[Candidate], game: GameLike | None, misere: bool, gravity: bool | None
) -> Rules:
    """The one that is given, or else the one that most of the agents play."""
    if game is None:
        played = Counter(each.source.game for each in loaded if each.kind is Kind.READY)
        game = max(played, key=played.__getitem__, default=TIC_TAC_TOE)
    return find_game(game, misere, bool(gravity))

"""From what a user calls a PLAYER to the player itself."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from grid._support.errors import InputError
from grid._support.files import PathLike
from selfplay.game.rules import TIC_TAC_TOE, Game
from selfplay.learning.algorithms import is_algorithm_name
from selfplay.players.agent_file import load
from selfplay.players.built_in import BUILT_IN, BuiltInPlayer
from selfplay.players.csv_table import read_table
from selfplay.players.function import FunctionPlayer, MoveFunction
from selfplay.players.player import Player
from selfplay.user_code import is_function_reference, load_function

PlayerLike: TypeAlias = Player | PathLike | MoveFunction

_KINDS = f"a player is {', '.join(BUILT_IN)}, an agent file, a CSV table or file.py:function"
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def find_player(player: PlayerLike, game: str | Game | None = None, misere: bool = False) -> Player:
    """The player for `random`, `heuristic`, `minimax`, an agent file, a CSV table, a function or
    `file.py:function`. An agent brings its own game; the others play `game`, or 3x3x3."""
    return find_players([player], game, misere)[0]


def find_players(
    players: Sequence[PlayerLike], game: str | Game | None = None, misere: bool = False
) -> list[Player]:
    """Players who are to meet. Unless `game` is given, the agents among them decide it."""
    opened = [open_agent(player) for player in players]
    shared = choose_game(opened, game, misere)
    return [seat_at(player, shared) for player in opened]


def open_agent(player: PlayerLike) -> PlayerLike:
    """Load an agent file, which knows its game. Any other kind of player must wait for one."""
    if isinstance(player, Player) or callable(player):
        return player
    require_known(player)
    text = os.fspath(player)
    needs_game = text.lower() in BUILT_IN or text.lower().endswith(_TABLE_SUFFIXES)
    return player if needs_game or is_function_reference(text) else load(text)


def require_known(player: object) -> None:
    if not isinstance(player, str | os.PathLike):
        raise InputError(f"a {type(player).__name__} is not a player; {_KINDS}")
    text = os.fspath(player)
    if text.lower() in BUILT_IN or is_function_reference(text) or Path(text).is_file():
        return
    if is_algorithm_name(text):
        raise InputError(f"{text} must be trained first: selfplay train --algo {text}")
    meant = [*Path(text).glob("*.npz"), *filter(Path.is_file, [Path(f"{text}.npz")])]
    advice = f"did you mean {min(meant)}?" if meant else _KINDS
    raise InputError(f"there is no file or player {text!r}; {advice}")


def choose_game(opened: Sequence[object], game: str | Game | None, misere: bool) -> Game:
    own_games = [player.game for player in opened if isinstance(player, Player)]
    return Game.parse(game or max(own_games, key=own_games.count, default=TIC_TAC_TOE), misere)


def seat_at(player: PlayerLike, game: Game) -> Player:
    """Finish what `open_agent` began."""
    if isinstance(player, Player):
        if player.game != game:
            raise InputError(f"{player.name} plays {player.game}, but the game here is {game}")
        return player
    if callable(player):
        return FunctionPlayer(player, game)
    text = os.fspath(player)
    if text.lower() in BUILT_IN:
        return BuiltInPlayer(text.lower(), game)
    if is_function_reference(text):
        return FunctionPlayer(load_function(text), game, Path(text).name)
    return read_table(text, game)

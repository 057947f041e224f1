"""From what a user calls a game to its rules."""

import os
import re
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from grid._support.errors import InputError
from selfplay.engine.array_game import ArrayGame
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import NAMED_GAMES, Game
from selfplay.engine.openspiel_game import SpielRules, is_spiel_game
from selfplay.engine.own_game import OwnGame
from selfplay.user_code import describe_failure, is_function_reference, load_module, split_reference

GameLike: TypeAlias = Any
"""A name, a `.py` file, a `Game`, an OpenSpiel game, or any object with the five names."""
BUILT_IN_GAMES = ("nim", "vanishing", "ultimate", "qubic")
"""Each is an ordinary game file in `selfplay/games`."""
_OPENSPIEL = "openspiel:"


def find_game(game: GameLike, misere: bool = False, gravity: bool = False) -> Rules:
    text = os.fspath(game).strip() if isinstance(game, str | os.PathLike) else None
    found: Rules
    if isinstance(game, Game) or (text is not None and not _names_other_rules(text)):
        return Game.parse(text or game, misere, gravity)
    if isinstance(game, Rules):
        found = game
    elif is_spiel_game(game):
        found = _by_name(f"{_OPENSPIEL}{game}")
    elif text is None:
        found = _own_game(_as_object(game))
    else:
        found = _from_file(text) if is_function_reference(text) else _by_name(text)
    if misere or gravity:
        flag = "--misere" if misere else "--gravity"
        raise InputError(f"{flag} is for k in a row; {found} has rules of its own")
    return found


def _own_game(source: Any, *naming: Any) -> OwnGame:
    on_an_array = isinstance(getattr(source, "start", None), np.ndarray)
    return (ArrayGame if on_an_array else OwnGame)(source, *naming)


def _as_object(game: Any) -> Any:
    """A class whose functions take `self` is made an object of. Any other is a mere namespace."""
    code = getattr(getattr(game, "moves", None), "__code__", None)
    takes_self = isinstance(game, type) and code and code.co_varnames[:1] == ("self",)
    try:
        return game() if takes_self else game
    except Exception as error:
        raise InputError(f"{game.__name__}() raised {describe_failure(error)}") from error


def _names_other_rules(text: str) -> bool:
    is_named = text.lower() in BUILT_IN_GAMES or text.startswith(_OPENSPIEL)
    return is_named or is_function_reference(text)


def names_a_game(text: str) -> bool:
    is_shape = re.fullmatch(r"\d+x\d+x\d+( \w+)*", text) is not None
    return (
        is_shape or text.lower() in (*NAMED_GAMES, *BUILT_IN_GAMES) or text.startswith(_OPENSPIEL)
    )


def is_safe_to_open(name: str) -> bool:
    """Whether a stored name may be looked up: it leads to no user's code."""
    return names_a_game(name) and not is_function_reference(name)


@cache
def _by_name(name: str) -> OwnGame:
    if name.startswith(_OPENSPIEL):
        rules = SpielRules(name.removeprefix(_OPENSPIEL))
        return OwnGame(rules, f"{_OPENSPIEL}{rules.game}".removesuffix("()"), (find_game, (name,)))
    source = import_module(f"selfplay.games.{name.lower()}")
    return _own_game(source, name.lower(), (find_game, (name,)))


def _from_file(text: str) -> OwnGame:
    """`FILE.py`, or `FILE.py:Name` for a class or an object in it."""
    file, member = (text, "") if text.lower().endswith(".py") else split_reference(text)
    if not (path := Path(file).resolve()).is_file():
        raise InputError(f"there is no game file {text}")
    return _game_in(load_module(path, str(file)), member, path, text)


@lru_cache(maxsize=4)
def _game_in(module: ModuleType, member: str, path: Path, typed: str) -> OwnGame:
    named = f":{member}" * bool(member)
    if member and not hasattr(module, member):
        raise InputError(f"{path.name} defines no {member!r}")
    if not (member or hasattr(module, "start")):
        for name in (name for name, each in vars(module).items() if hasattr(each, "play")):
            raise InputError(
                f"{path.name} has no `start`. If {name} is the game, give {typed}:{name}"
            )
    source = _as_object(getattr(module, member)) if member else module
    return _own_game(source, path.name + named, (find_game, (f"{path}{named}",)), typed)

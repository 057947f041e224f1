"""From what a user calls a game to its rules."""

import hashlib
import os
import re
import sys
from contextlib import redirect_stdout
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from grid._support.errors import InputError
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import NAMED_GAMES, Game
from selfplay.engine.openspiel_game import SpielRules, is_spiel_game
from selfplay.engine.own_game import OwnGame
from selfplay.user_code import own_imports, run_module

GameLike: TypeAlias = Any
"""A name, a `.py` file, a `Game`, an OpenSpiel game, or any object with the five names."""
BUILT_IN_GAMES = ("nim", "vanishing")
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
        found = OwnGame(game() if isinstance(game, type) and _has_methods(game) else game)
    else:
        found = _from_file(text) if text.lower().endswith(".py") else _by_name(text)
    if misere or gravity:
        flag = "--misere" if misere else "--gravity"
        raise InputError(f"{flag} is for k in a row; {found} has rules of its own")
    return found


def _has_methods(kind: type) -> bool:
    """Whether a class is meant to be made an object of, and is no mere namespace."""
    code = getattr(getattr(kind, "moves", None), "__code__", None)
    return bool(code and code.co_varnames[:1] == ("self",))


def _names_other_rules(text: str) -> bool:
    return (
        text.lower() in BUILT_IN_GAMES
        or text.lower().endswith(".py")
        or text.startswith(_OPENSPIEL)
    )


def names_a_game(text: str) -> bool:
    is_shape = re.fullmatch(r"\d+x\d+x\d+( \w+)*", text) is not None
    return (
        is_shape or text.lower() in (*NAMED_GAMES, *BUILT_IN_GAMES) or text.startswith(_OPENSPIEL)
    )


def is_safe_to_open(name: str) -> bool:
    """Whether a stored name may be looked up: it leads to no user's code."""
    return names_a_game(name) and not name.lower().endswith(".py")


@cache
def _by_name(name: str) -> OwnGame:
    if name.startswith(_OPENSPIEL):
        rules = SpielRules(name.removeprefix(_OPENSPIEL))
        return OwnGame(rules, f"{_OPENSPIEL}{rules.game}".removesuffix("()"), (find_game, (name,)))
    source = import_module(f"selfplay.games.{name.lower()}")
    return OwnGame(source, name.lower(), (find_game, (name,)))


def _from_file(text: str) -> OwnGame:
    """It is run again only after it, or a file beside it, has been edited."""
    path = Path(text).resolve()
    if not path.is_file():
        raise InputError(f"there is no game file {text}")
    beside = [
        (each.name, each.stat().st_mtime_ns)
        for each in sorted(path.parent.glob("*.py"))
        if each.is_file()
    ]
    return _run_game_file(
        path, text, hashlib.sha256(path.read_bytes()).hexdigest()[:16], str(beside)
    )


@lru_cache(maxsize=4)
def _run_game_file(path: Path, typed: str, digest: str, _: str) -> OwnGame:
    with own_imports(path.parent), redirect_stdout(sys.stderr):
        module = run_module(path, f"game_{digest}", typed)
    sys.modules[module.__name__] = module  # Pickle looks there for the classes of its states.
    return OwnGame(module, path.name, (find_game, (str(path),)), typed)

"""A game that a user has written: any module or object with the five names."""

import re
from collections.abc import Callable
from dataclasses import fields
from enum import Enum
from functools import cache, cached_property, partial
from importlib import import_module
from numbers import Integral, Real
from threading import Lock
from types import ModuleType
from typing import Any

import numpy as np

from grid._support.errors import InputError
from grid._support.words import listing
from selfplay.engine.game import Move, Rules, State, X
from selfplay.engine.listing import ListedGraph, list_game
from selfplay.engine.openspiel_game import SpielRules
from selfplay.user_code import describe_failure

NAMES = {
    "start": "start = the first state",
    "turn": "def turn(state): 0 for X, 1 for O",
    "moves": "def moves(state): the legal moves, and none once the game is over",
    "play": "def play(state, move): the next state",
    "result": "def result(state): above 0 if X has won, below 0 if O has",
}
LEAST_WORTH_PLAYING = 100
"""In plies, where play can be endless."""


class OwnGame(Rules):
    """Two are equal if their rules are, however they write their states."""

    def __init__(
        self, source: Any, name: str | None = None, recipe: Any = None, typed: str | None = None
    ) -> None:
        """`recipe` is how another process can make it, and `typed` what the user called it."""
        file = getattr(source, "__file__", None) if isinstance(source, ModuleType) else None
        own_name = getattr(source, "__name__", type(source).__name__)
        self.name = name or (re.split(r"[/\\]", file)[-1] if file else f"<{own_name}>")
        self.source, self._recipe, self._typed = source, recipe, typed or file
        for each, meaning in NAMES.items():
            if not hasattr(source, each):
                raise InputError(
                    f"{self.name} has no `{each}`. A game needs {listing(list(NAMES), 9)}; "
                    f"add {meaning}"
                )
            if callable(getattr(source, each)) == (each == "start"):
                wrong = "a function" if each == "start" else "no function"
                raise InputError(f"`{each}` in {self.name} is {wrong}; write {meaning}")
        self._order, self._listing = cache(_order_of), Lock()
        self._graph: ListedGraph | None = None

    @property
    def start(self) -> State:
        return self.source.start

    def turn(self, state: State) -> int:
        """Once the game is over, the user's function need not name a seat."""
        return int(self.source.turn(state)) if self.moves(state) else X

    def moves(self, state: State) -> tuple[Move, ...]:
        return tuple(sorted(self.source.moves(state), key=self._order))

    def play(self, state: State, move: Move) -> State:
        return self.source.play(state, move)

    def result(self, state: State) -> int:
        paid = 0 if self.moves(state) else self.source.result(state)
        return int(paid > 0) - int(paid < 0)

    def graph(self, symmetric: bool = False) -> ListedGraph:
        with self._listing:
            self._graph = self._graph or list_game(self, self.source, self._order)
        if self._graph.cyclic and isinstance(self.source, SpielRules):  # Its games all end.
            raise InputError(
                f"{self} repeats positions and ends by their history, which OpenSpiel does not "
                "print. So its states cannot be told apart"
            )
        return self._graph

    @property
    def size(self) -> int:
        return self.graph().positions

    @property
    def longest(self) -> int:
        graph = self.graph()
        return max(4 * graph.depth, LEAST_WORTH_PLAYING) if graph.cyclic else graph.depth

    @property
    def may_be_endless(self) -> bool:
        return self.graph().cyclic

    def count_actions(self) -> int:
        return len(self.graph().all_moves)

    def action_of(self, move: Move) -> int:
        return self._actions[move]

    @cached_property
    def _actions(self) -> dict[Move, int]:
        return {move: action for action, move in enumerate(self.graph().all_moves)}

    @cached_property
    def identity(self) -> str:
        return self.graph().digest(list(map(written, self.graph().all_moves)))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, OwnGame) and self.identity == other.identity)

    def __hash__(self) -> int:
        return 0  # Anything more would mean listing the game.

    def __reduce__(self) -> Any:
        if self._recipe is None and isinstance(self.source, ModuleType):
            return _from_module, (type(self), self.source.__name__)
        return self._recipe or (type(self), (self.source, self.name))

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<game {self.name}>"

    @property
    def shortest_text(self) -> str:
        return self._typed or self.name

    def text(self, state: State) -> str:
        return written(state)

    def show(self, state: State) -> str:
        if not hasattr(self.source, "show"):
            return self.text(state) if " at 0x" in str(state) else str(state)
        return self._in_words("show", self.state_of(state), partial(self.text, state))

    def _in_words(self, function: str, argument: Any, plainly: Callable[[], str]) -> str:
        """What the user's `show` or `move_name` says."""
        try:
            words = getattr(self.source, function)(argument)
        except Exception as error:
            problem = describe_failure(error)
            raise InputError(f"in {self}, {function}({plainly()}) raised {problem}") from error
        if words is None:
            raise InputError(
                f"in {self}, {function} returned None; return the text, and do not print it"
            )
        return str(words)

    @property
    def notes(self) -> list[str]:
        graph, notes = self.graph(), []
        for seat, mark in enumerate("XO"):
            if len(graph.positions_of((seat,))) == 0:
                notes.append(f"In {self}, {mark} never moves. If it should, look at turn and play.")
            elif not np.any(graph.outcome == 1 - 2 * seat):
                notes.append(
                    f"In {self}, {mark} wins no game at all. If it should, look at result."
                )
        return notes

    def move_name(self, move: Move) -> str:
        if hasattr(self.source, "move_name"):
            return self._in_words("move_name", move, partial(written, move))
        return move if isinstance(move, str) and move.strip() else written(move)

    def move_as_data(self, move: Move) -> Any:
        if isinstance(move, tuple):
            return tuple(map(self.move_as_data, move))
        if isinstance(move, Integral) and not isinstance(move, bool | Enum):
            return int(move)
        return move if move is None or isinstance(move, str | bool | float) else written(move)

    def read_move(self, text: str, state: State) -> list[Move]:
        """By its name, where brackets and commas may be left out; or by its number in the list."""
        legal = self.moves(state)
        names = list(map(self.move_name, legal))
        for reading in (str.strip, _loosely):
            found = [
                move
                for move, name in zip(legal, names, strict=True)
                if reading(name) == reading(text)
            ]
            if len(found) == 1:
                return found
        if not re.search(r"\d", text):
            return []
        if numbered_moves(names) and text.isdecimal() and 1 <= int(text) <= len(legal):
            return [legal[int(text) - 1]]
        raise InputError(f"{text} is not one of the listed moves")

    def why_illegal(self, state: State, move: Move) -> str:
        legal = listing(list(map(written, self.moves(state))), 12)
        return f"{move!r} is no legal move on {self.text(state)}, which has {legal}"

    def read_state(self, text: str) -> State:
        """A state as it prints; or `start`, and then perhaps moves, parted by semicolons."""
        if text.split(";")[0].strip().lower() == "start":
            return self._follow(text)
        wanted = {"".join(each.split()) for each in (text, repr(text))}
        found = [
            each
            for each in self.graph().states
            if not wanted.isdisjoint("".join(way(each).split()) for way in (written, repr))
        ]
        # States may differ only in their spaces.
        found = [each for each in found if text in (written(each), each)] or found
        if len(found) != 1:
            raise self._no_such_state(text)
        return found[0]

    def _follow(self, text: str) -> State:
        state, (first, *played) = self.start, (part.strip() for part in text.split(";"))
        if first.lower() != "start":
            raise self._no_such_state(text)
        for name in filter(None, played):
            ways = str, repr, self.move_name
            legal = {_loosely(way(move)): move for way in ways for move in self.moves(state)}
            if _loosely(name) not in legal:
                raise InputError(self.why_illegal(state, name))
            state = self.play(state, legal[_loosely(name)])
        return state

    def _no_such_state(self, text: str) -> InputError:
        move = self.move_name(self.moves(self.start)[0])
        return InputError(
            f"no game of {self} reaches the state {text}. Write a state as it prints, such as "
            f'"{self.text(self.start)}", or the moves to it, such as "start; {move}"'
        )


def _from_module(kind: type[OwnGame], name: str) -> OwnGame:
    return kind(import_module(name))


def numbered_moves(names: list[str]) -> bool:
    """Moves get numbers to type, unless those could be taken for their own names."""
    return not any(_loosely(name).lstrip("-").isdecimal() for name in names)


def _loosely(text: str) -> str:
    return " ".join(re.sub(r"""[()\[\],'"]""", " ", text).lower().split())


def written(value: Any) -> str:
    """As `repr` has it, but the same in every process: the members of a set are put in order."""
    if isinstance(value, frozenset):
        return "{" + ", ".join(map(written, sorted(value, key=_order_of))) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(written, value)) + "," * (len(value) == 1) + ")"
    if isinstance(value, Enum):
        return value.name
    kind: Any = type(value)
    if hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.repr:
        return written(tuple(getattr(value, each.name) for each in fields(kind) if each.compare))
    if kind.__repr__ is object.__repr__:  # That would show its address.
        return written(tuple(getattr(value, "__dict__", {}).values()))
    return repr(value.item() if isinstance(value, np.generic) else value)


def _order_of(value: Any) -> tuple[int, Any]:
    """Any two values can be compared by this, and numbers come in their natural order."""
    if isinstance(value, Real):
        return 0, value
    return (1, tuple(map(_order_of, value))) if isinstance(value, tuple) else (2, written(value))

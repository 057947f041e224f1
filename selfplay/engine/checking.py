"""Saying what is wrong with a game's own functions, by calling them slowly and with suspicion."""

import random
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from copy import deepcopy
from numbers import Real
from typing import Any

import numpy as np

from selfplay.engine.game import Move, Rules, State
from selfplay.user_code import describe_failure

SEATS = {0: 0, 1: 1}
"""Looking a seat up here refuses anything else."""
CHANGED_ITS_ARGUMENT = (
    "changed its argument; it must leave the state as it was, and return a new one"
)
_NO_CHANCE = "a game may use no chance, and keep nothing outside its state"


class BrokenRuleError(Exception):
    """Its text says what a game's function did wrong."""


def check_state(game: Rules, source: Any, state: State, is_start: bool = False) -> None:
    """Call each of the functions of `source` on one state."""
    before, text = deepcopy(state), game.text(state)

    def call(name: str, *more: Move) -> tuple[str, Any]:
        shown = f"{name}({', '.join([text, *map(repr, more)])})"
        try:
            returned = getattr(source, name)(state, *more)
            returned = list(returned) if isinstance(returned, Iterator) else returned
        except BrokenRuleError as error:
            raise BrokenRuleError(f"{shown} {error}") from None
        except Exception as error:
            raise BrokenRuleError(f"{shown} raised {describe_failure(error)}") from error
        if state != before:
            raise BrokenRuleError(f"{shown} {CHANGED_ITS_ARGUMENT}")
        return shown, returned

    if before != state:
        raise BrokenRuleError(
            "a copy of a state is not equal to it; use tuples, or a frozen dataclass"
        )
    shown, legal = call("moves")
    if not isinstance(legal, Iterable):
        raise BrokenRuleError(
            f"{shown} returned {legal!r}; return a list, which is empty at the end"
        )
    if not (legal := list(legal)):
        _check_result(*call("result"), is_start)
        return
    shown, seat = call("turn")
    if not isinstance(seat, Hashable) or seat not in SEATS:
        raise BrokenRuleError(f"{shown} returned {seat!r}; a seat is 0 for X, or 1 for O")
    for move in legal:
        _require_hashable(move, f"moves({text}) gave the move")
    if len(set(legal)) < len(legal):
        raise BrokenRuleError(f"moves({text}) lists {Counter(legal).most_common()[0][0]!r} twice")
    if set(legal) != set(call("moves")[1]):
        raise BrokenRuleError(f"moves({text}) gave two answers; {_NO_CHANCE}")
    drawn = chance_so_far()
    for move in legal:
        shown, after = call("play", move)
        require_state(after, f"{shown} returned")
        if after != call("play", move)[1]:
            raise BrokenRuleError(f"{shown} gave two different states; {_NO_CHANCE}")
    if chance_so_far() != drawn:
        raise BrokenRuleError(f"play({text}, ...) drew a random number; {_NO_CHANCE}")


def _check_result(shown: str, paid: Any, is_start: bool) -> None:
    if is_start:
        raise BrokenRuleError("`moves` gives no move at the start, so there is no game")
    if sign_of(paid) is None:
        meaning = "return a number: above 0 if X has won, below 0 if O has, and 0 for a draw"
        raise BrokenRuleError(f"{shown} returned {paid!r}; {meaning}")


def require_state(state: State, what: str) -> None:
    if state is None:
        raise BrokenRuleError(f"{what} None, which is no state")
    _require_hashable(state, what)


def _require_hashable(value: Any, what: str) -> None:
    try:
        hash(value)
    except TypeError as error:
        advice = "use a tuple for a list or an array, and a frozenset for a set"
        raise BrokenRuleError(
            f"{what} {value!r:.200}, which cannot be hashed ({error}); {advice}"
        ) from None


def sign_of(paid: Any) -> Any:
    """None for what is no result. True and False cannot say which of three it was."""
    if type(paid) is not int and (
        isinstance(paid, bool) or not isinstance(paid, Real) or paid != paid
    ):
        return None
    return (float(paid) > 0) - (float(paid) < 0)


def chance_so_far() -> object:
    """Changes whenever one of the global generators is drawn from."""
    _, words, place, *_ = np.random.get_state()  # noqa: NPY002
    return random.getstate(), words[0], place

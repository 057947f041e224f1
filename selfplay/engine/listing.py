"""Listing a game by its own functions.

Positions and moves are numbered by the rules alone. So the order in which `moves` gives them, and
how states are written, change no table.
"""

import hashlib
import sys
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Ints, ranges
from grid._support.errors import InputError
from grid._support.jit import array_kernel
from grid._support.terminal import progress_bar, without_collecting_garbage
from selfplay.engine.checking import (
    SEATS,
    BrokenRuleError,
    chance_so_far,
    check_state,
    require_state,
    sign_of,
)
from selfplay.engine.game import Graph, Layout, Move, Rules, State
from selfplay.user_code import describe_failure

MOST_POSITIONS, MOST_MOVES_IN_ALL = 2_000_000, 50_000_000
_CHECKED_FIRST, _BATCH = 12, 2000
"""The first positions are checked closely, and then one of each batch."""


@dataclass(frozen=True, eq=False)
class ListedGraph(Graph):
    states: list[State]
    """In the order in which they were found..."""
    found_as: dict[State, int]
    order: Ints
    """...which is not that of the positions."""
    position: Ints
    """The reverse of `order`."""
    all_moves: list[Move]
    action: Ints
    """For each move of the graph, its place in `all_moves`."""
    depth: int
    """The plies of the longest game or, with cycles, of the shortest way to the furthest state."""

    def state(self, position: int) -> State:
        return self.states[self.order[position]]

    def find(self, state: State) -> int:
        if state not in self.found_as:
            raise InputError(f"no game of {self.game} reaches the state {self.game.text(state)}")
        return int(self.position[self.found_as[state]])

    def moves_from(self, state: State) -> dict[Move, int]:
        moves = np.arange(*self.first_move[self.find(state) :][:2])
        return dict(zip(self.own_moves(moves), moves.tolist(), strict=True))

    def own_moves(self, moves: Ints) -> list[Move]:
        return [self.all_moves[action] for action in self.action[moves].tolist()]

    def keys(self, layout: Layout) -> Ints:
        """Either seat's move may lead to one state, so an afterstate's key says whose it was."""
        return self._afterstate_keys if layout.afterstates else self._move_keys

    @cached_property
    def _afterstate_keys(self) -> Ints:
        return np.asarray(2 * self.successor + self.per_move(self.seat))

    @cached_property
    def _move_keys(self) -> Ints:
        return np.arange(self.moves, dtype=np.int32)

    def digest(self, move_names: list[str]) -> str:
        arrays = self.first_move, self.successor, self.seat, self.outcome, self.action
        digest = hashlib.sha256(repr(move_names).encode())
        for each in arrays:
            digest.update(each.astype("<i4").tobytes())
        return digest.hexdigest()[:24]


class _Search:
    """Breadth first. The loop takes the functions on trust, and `check` explains any failure."""

    def __init__(self, game: Rules, source: Any) -> None:
        self.game, self.source = game, source
        self.states, self.found_as = [source.start], dict[State, int]()
        self._waiting = iter(self.states)  # The list grows as it is read.
        self.numbers: dict[Move, int] = defaultdict(count().__next__)
        self.first_move, self.successor, self.action = [0], list[int](), list[int]()
        self.seat, self.outcome = array("B"), array("b")

    def run(self) -> None:
        self.check(0)
        self.found_as[self.source.start] = 0
        with progress_bar(None, "position", delay=1) as bar, redirect_stdout(sys.stderr):
            while (done := len(self.seat)) < len(self.states):
                self.check(done)
                before = chance_so_far()
                try:
                    self._expand(1 if done < _CHECKED_FIRST else _BATCH)
                except Exception as error:
                    self.check(len(self.seat))
                    raise self.fault(describe_failure(error), len(self.seat)) from error
                for position in range(done, len(self.seat)) if chance_so_far() != before else ():
                    self.check(position)
                self._require_room()
                bar.update(len(self.seat) - done)

    def _expand(self, most: int) -> None:
        """Names are looked up once, since this loop is all the time that listing takes."""
        turn, moves, play = self.source.turn, self.source.moves, self.source.play
        find, keep, found = self.found_as.setdefault, self.states.append, len(self.states)
        successor, action, numbers = self.successor, self.action, self.numbers
        for state in islice(self._waiting, most):
            before = len(successor)
            for move in moves(state):
                position = find(after := play(state, move), found)
                if position == found:
                    keep(after)
                    found += 1
                successor.append(position)
                action.append(numbers[move])
            is_over = len(successor) == before
            self.first_move.append(len(successor))
            self.outcome.append(sign_of(self.source.result(state)) if is_over else 0)
            self.seat.append(0 if is_over else SEATS[turn(state)])

    def _require_room(self) -> None:
        if len(self.states) > MOST_POSITIONS or len(self.successor) > MOST_MOVES_IN_ALL:
            raise InputError(
                f"{self.game} has more than {MOST_POSITIONS:,} positions or {MOST_MOVES_IN_ALL:,} "
                "moves, which is the most that can be listed. Leave out of the state whatever "
                "does not affect play, such as a history or a count of moves; or write it as a "
                "NumPy array, which may be of any size. The last state found was "
                f"{self.game.text(self.states[-1]):.200}"
            )

    def check(self, position: int) -> None:
        try:
            if position == 0:
                require_state(self.states[0], "`start` is")
            check_state(self.game, self.source, self.states[position], position == 0)
        except BrokenRuleError as error:
            raise self.fault(str(error), position) from error.__cause__

    def fault(self, problem: str, position: int) -> InputError:
        moves, way = list(self.numbers), list[str]()
        while position:
            move = self.successor.index(position)
            way.insert(0, self.game.move_name(moves[self.action[move]]))
            position = bisect_right(self.first_move, move) - 1
        after = f"\nThe moves that lead there: {'; '.join(way)}" if way else ""
        return InputError(f"in {self.game}, {problem}{after}")


class Found(NamedTuple):
    """A whole game, in the order in which a search met it."""

    states: list[State]
    found_as: dict[State, int]
    first_move: Ints
    successor: Ints
    seat: Ints
    outcome: Ints
    all_moves: list[Move]
    action: Ints
    """Within each position these ascend."""


def list_game(game: Rules, source: Any, order_of: Callable[[Move], Any]) -> ListedGraph:
    search = _Search(game, source)
    with without_collecting_garbage():
        search.run()
    first_move, successor, numbered = (
        np.fromiter(each, np.int32, len(each))
        for each in (search.first_move, search.successor, search.action)
    )
    all_moves = sorted(search.numbers, key=order_of)
    action = np.argsort([search.numbers[move] for move in all_moves]).astype(np.int32)[numbered]
    places = np.repeat(np.arange(len(search.states)) * len(all_moves), np.diff(first_move)) + action
    sorting = np.argsort(places, kind="stable")
    for listed_twice in np.flatnonzero(np.diff(places[sorting]) == 0)[:1].tolist():
        search.check(bisect_right(search.first_move, listed_twice) - 1)
    positions = first_move, successor[sorting], np.asarray(search.seat), np.asarray(search.outcome)
    return in_order(
        game, Found(search.states, search.found_as, *positions, all_moves, action[sorting])
    )


def in_order(game: Rules, found: Found) -> ListedGraph:
    """Each position comes after all that lead to it or, with cycles, after the first."""
    first_move, successor, positions = found.first_move, found.successor, len(found.states)
    order, plies = np.zeros((2, positions), np.int32)
    waiting = np.bincount(successor, minlength=positions)
    cyclic = bool(waiting[0]) or _visit(first_move, successor, waiting, order, plies) < positions
    if cyclic:
        _visit(first_move, successor, np.minimum(np.arange(positions), 1), order, plies)
    position, counts = np.argsort(order).astype(np.int32), np.diff(first_move)[order]
    new_first = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    moves = ranges(first_move[order], counts)
    return ListedGraph(
        game,
        new_first,
        position[successor[moves]],
        found.seat[order],
        found.outcome[order],
        cyclic,
        found.states,
        found.found_as,
        order,
        position,
        found.all_moves,
        found.action[moves],
        int(plies.max()),
    )


@array_kernel
def _visit(first_move: Ints, successor: Ints, waiting: Ints, order: Ints, plies: Ints) -> int:
    """List each position once it has been arrived at `waiting` times. Returns how many were."""
    done, listed = 0, 1
    while done < listed:
        position = order[done]
        for move in range(first_move[position], first_move[position + 1]):
            after = successor[move]
            waiting[after] -= 1
            if waiting[after] == 0:
                order[listed], plies[after] = after, plies[position] + 1
                listed += 1
        done += 1
    return listed

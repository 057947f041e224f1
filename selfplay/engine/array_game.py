"""A game whose state is a NumPy array. It is compiled, so it may be too large to list."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cached_property, lru_cache
from math import prod
from numbers import Integral
from typing import Any

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError
from selfplay.compiling.copies import why_not_compiled
from selfplay.engine import listing
from selfplay.engine.array_code import Answerer, Plainly
from selfplay.engine.array_listing import find_all
from selfplay.engine.array_rules import (
    ArrayRules,
    GameFaultError,
    NewValueError,
    mark_obvious,
)
from selfplay.engine.array_sample import Sample, closed_symmetries, lines_run
from selfplay.engine.checking import BrokenRuleError, check_state, sign_of
from selfplay.engine.compiled import MOST_MOVES, CompiledGame, Effort
from selfplay.engine.game import CUT_OFF, Move, State, X
from selfplay.engine.listing import ListedGraph, in_order
from selfplay.engine.own_game import LEAST_WORTH_PLAYING, OwnGame

MOST_ENTRIES = 1000
_MOST_KINDS = 16
"""A board with no more values than this holds kinds of piece. With more, it holds amounts."""


class ArrayGame(OwnGame, CompiledGame):
    """What a large one is like is known only from a `sample` of random games."""

    def __init__(self, source: Any, *naming: Any) -> None:
        super().__init__(source, *naming)
        start = source.start
        if start.ndim != 1 or start.dtype.kind not in "biu" or not 0 < len(start) <= MOST_ENTRIES:
            raise InputError(
                f"`start` in {self} is an array of {start.dtype} with shape {start.shape}. It must "
                f"be one row of up to {MOST_ENTRIES:,} whole numbers, such as "
                "np.zeros(65, np.int8). Give the board's own shape as `shape`"
            )
        self._plain = Plainly(source)
        self._start = self.key_of(start)
        self._faulty = np.zeros_like(self.words(self._start))
        self._compile_error: str | None = None
        self._remembered_moves = lru_cache(4096)(self._list_moves)  # `turn` and `result` ask too.
        shape = getattr(source, "shape", None)
        sides = np.asarray([len(start)] if shape is None else shape)
        if sides.ndim != 1 or sides.dtype.kind != "i" or not 0 < len(sides) <= 3 or min(sides) < 1:
            raise InputError(
                f"`shape` in {self} is {shape!r}; write (rows, columns), or three sides"
            )
        self.shape: tuple[int, ...] = tuple(sides.tolist())
        self.entries, self.cells = len(start), 0 if shape is None else prod(self.shape)
        if self.cells > self.entries:
            raise InputError(
                f"`shape` in {self} has {self.cells} cells, but `start` only {len(start)}"
            )

    # The rules. One position at a time they run as plain Python, until they have been compiled.

    @property
    def start(self) -> bytes:
        return self._start

    def key_of(self, state: State) -> bytes:
        try:
            return state if isinstance(state, bytes) else self._plain.key(np.asarray(state))
        except BrokenRuleError as error:
            raise InputError(f"a state of {self} cannot be {error}") from None

    def state_of(self, key: bytes) -> State:
        return self._plain.array(key)

    def words(self, state: bytes) -> Ints:
        return np.frombuffer(state, np.int64).copy()

    def state_in(self, words: Ints) -> bytes:
        return words.tobytes()

    def turn(self, state: bytes) -> int:
        return self._ask(ArrayRules.seat_of, state) if self.moves(state) else X

    def moves(self, state: bytes) -> tuple[int, ...]:
        return self._remembered_moves(state)

    def _list_moves(self, state: bytes) -> tuple[int, ...]:
        moves = np.empty(MOST_MOVES, np.int64)
        return tuple(moves[: self._ask(ArrayRules.list_moves, state, moves)].tolist())

    def play(self, state: bytes, move: int) -> bytes:
        self._ask(ArrayRules.advance, state, move, after := self.words(state))
        return after.tobytes()

    def result(self, state: bytes) -> int:
        return 0 if self.moves(state) else self._ask(ArrayRules.paid, state)

    def _ask(self, method: Any, state: bytes, *more: Any) -> int:
        rules = vars(self).get("_bare") or self._interpreted
        rules = rules._replace(space=np.empty_like(rules.space))  # Other threads may be asking.
        try:
            return method(rules, np.frombuffer(state, np.int64), *more)  # type: ignore[no-any-return]
        except GameFaultError:
            with self.explaining_faults():
                raise

    def _rules_of(self, answerer: Answerer) -> ArrayRules:
        unread = np.zeros(0, np.int64)
        return ArrayRules(answerer.address, False, unread, unread, 0, self._faulty, *self._space())

    def _space(self) -> list[Ints]:
        sizes = self.entries, (2, len(self._faulty)), (2, MOST_MOVES)
        return [np.zeros(size, np.int64) for size in sizes]

    @cached_property
    def _interpreter(self) -> Answerer:
        return Answerer(self.source, compiled=False)

    @cached_property
    def _interpreted(self) -> ArrayRules:
        return self._rules_of(self._interpreter)

    @cached_property
    def _bare(self) -> ArrayRules:
        """Compiled if they can be, but not yet ready for patterns."""
        self.check(self.start, is_start=True)
        try:
            self._answerer = Answerer(self.source, compiled=True)
        except Exception as error:  # Numba's errors have no common base class.
            self._compile_error = why_not_compiled(error)
            return self._interpreted
        return self._rules_of(self._answerer)

    def compiled(self, hasty: bool = False) -> ArrayRules:
        return ArrayRules(self._bare.address, hasty, *self.ranges, self._faulty, *self._space())

    def check(self, state: bytes, is_start: bool = False) -> None:
        try:
            with redirect_stdout(sys.stderr), np.errstate(over="raise"):
                check_state(self, self._plain, state, is_start)
        except BrokenRuleError as error:
            raise InputError(f"in {self}, {error}") from error.__cause__

    def _compare(self, state: bytes) -> None:
        """Compiled code must do what Python does."""
        plain, legal = self._plain, self._list_moves(state)
        ours = [legal, self.turn(state) if legal else self.result(state)]
        ours += [self.play(state, move) for move in legal]
        with suppress(Exception), redirect_stdout(sys.stderr), np.errstate(over="raise"):
            seat_or_result = plain.turn(state) if legal else sign_of(plain.result(state))
            after = [plain.play(state, move) for move in legal]
            if ours == [tuple(plain.moves(state)), seat_or_result, *after]:
                return
        self.check(state)
        raise InputError(
            f"{self} plays {self.text(state)} differently once it is compiled. Look for a global "
            "that changes, or a global list that is joined, compared or used as an index"
        )

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except GameFaultError:
            if interruption := self._interpreter.interruption:
                self._interpreter.interruption = None
                raise interruption from None
            self.check(state := self.state_in(self._faulty))
            raise InputError(
                f"{self} fails on {self.text(state)}, but only once it is compiled. Look for an "
                "index that is out of range, or a global that changes"
            ) from None
        except NewValueError:
            board = self.state_of(self.state_in(self._faulty))[: self.cells]
            low, high = self.ranges[0][0], self.ranges[1][0]
            raise InputError(
                f"in {self}, play reached {self.text(self.state_in(self._faulty))}, but patterns "
                f"were made for a board with values from {low} to {high}. If that state is right, "
                f"add `cell_values = range({min(low, board.min())}, {max(high, board.max()) + 1})`"
            ) from None

    # Its size, and what patterns need to know.

    @cached_property
    def sample(self) -> Sample:
        rules = self._bare
        with self.explaining_faults(), redirect_stdout(sys.stderr):
            sample = Sample.of(
                rules, self.words(self.start), self.entries, bool(self._compile_error)
            )
        states = list(map(self.state_in, [*sample.to_check(), *sample.extremes()]))
        for state in states[::10]:
            self.check(state)
        for state in states:
            self._compare(state)
        return sample

    @cached_property
    def _symmetries(self) -> Ints:
        return closed_symmetries(self, getattr(self.source, "symmetries", ()))

    def symmetries(self, symmetric: bool = True) -> Ints:
        return self._symmetries[:, : None if symmetric else 1]

    @cached_property
    def ranges(self) -> tuple[Ints, Ints, int]:
        """Each entry's least and greatest value. Entries that are alike, as are a board's cells,
        share theirs. The third number is how many entries hold kinds of piece."""
        lows, highs = self.sample.entries.min(axis=0), self.sample.entries.max(axis=0)
        declared, images = list(getattr(self.source, "cell_values", ())), self.symmetries()
        if not all(isinstance(value, Integral) and abs(int(value)) < 2**15 for value in declared):
            raise InputError(f"`cell_values` in {self} must be small whole numbers")
        like_cells = images[: self.cells].ravel()
        board = np.array([*lows[like_cells], *highs[like_cells], *declared] or [0], np.int64)
        lows[like_cells], highs[like_cells] = board.min(), board.max()
        lows, highs = lows[images].min(axis=1), highs[images].max(axis=1)
        has_kinds = self.cells > 0 and np.ptp(board) < _MOST_KINDS
        return lows.astype(np.int64), highs.astype(np.int64), self.cells if has_kinds else 0

    @cached_property
    def effort(self) -> Effort:
        sample = self.sample
        states = [state for state in map(self.state_in, sample.to_check()) if self.moves(state)]
        played = [(self.state_of(state), self.moves(state)[0]) for state in states[::4]]
        to_list = lines_run(lambda state, _: list(self.source.moves(state)), played)
        return Effort(*sample.averages(), to_list, lines_run(self.source.play, played))

    @cached_property
    def _listed(self) -> ListedGraph | None:
        self.symmetries()  # Wrong ones are refused, whatever the size.
        found, is_large = None, self.sample.shows_more_than(listing.MOST_POSITIONS)
        why_slow = self._compile_error and f"Numba cannot compile it: {self._compile_error}"
        if not is_large:
            with self.explaining_faults():
                warning = why_slow and f"{self} is slow to list, since {why_slow}"
                found = find_all(self._bare, self.words(self.start), warning)
        if why_slow and not found:
            raise InputError(f"{self} is too large to list, and {why_slow}")
        return found and in_order(self, found)

    @property
    def enumerable(self) -> bool:
        with self._listing:
            return self._listed is not None

    def graph(self, symmetric: bool = False) -> ListedGraph:
        if not self.enumerable or self._listed is None:
            raise InputError(
                f"this needs every position of the game, and {self} has more than "
                f"{listing.MOST_POSITIONS:,}"
            )
        return self._listed

    @property
    def size(self) -> int:
        return super().size if self.enumerable else sys.maxsize

    @property
    def longest(self) -> int:
        return super().longest if self.enumerable else max(self.sample.longest, LEAST_WORTH_PLAYING)

    @property
    def may_be_endless(self) -> bool:
        return (
            super().may_be_endless
            if self.enumerable
            else self.sample.repeats or self.sample.cut_off > 0
        )

    @cached_property
    def identity(self) -> str:
        if self.enumerable:
            return super().identity
        return self.sample.digest(*self.ranges[:2], self.symmetries())

    @property
    def notes(self) -> list[str]:
        if self.enumerable:
            return super().notes
        games, cut_off = self.sample.games, self.sample.cut_off
        return [
            f"{cut_off:,} of {games:,} random games of {self} were cut off after {CUT_OFF:,} "
            "moves. A game that does not end is a draw."
        ] * bool(cut_off)

    def count_actions(self) -> int:
        return super().count_actions() if self.enumerable else self.sample.highest_move + 1

    def action_of(self, move: Move) -> int:
        if self.enumerable:
            return super().action_of(move)
        if not 0 <= move < self.count_actions():
            raise InputError(
                f"other libraries need {self}'s moves numbered from 0, and its sampled games go up "
                f"to {self.count_actions() - 1}; but here it has the move {move}"
            )
        return int(move)

    def obvious_moves(self, state: bytes) -> list[Move]:
        moves = np.array(self.moves(state), np.int64)
        with self.explaining_faults():
            mark_obvious(self.compiled(), self.words(state), moves, marks := np.empty(len(moves)))
        return list(moves[marks == marks.max()].tolist())

    # For people.

    def text(self, state: bytes) -> str:
        return f"[{' '.join(map(str, self.state_of(state).astype(int)))}]"

    def show(self, state: bytes) -> str:
        """Without a `show` of its own: the board, with a dot for 0, and then any other entries."""
        if hasattr(self.source, "show"):
            return super().show(state)
        if len(self.shape) < 2:
            return self.text(state)
        entries, columns = self.state_of(state).astype(int).tolist(), self.shape[-1]
        symbols = [str(entry or ".") for entry in entries[: self.cells]]
        width, lines = max(len(str(columns)), *map(len, symbols)), []
        for first in range(0, self.cells, columns):
            lines += [""] * (first > 0 and first % prod(self.shape[-2:]) == 0)
            row = " ".join(symbol.rjust(width) for symbol in symbols[first : first + columns])
            lines.append(f"{first:>3} | {row}")  # Each row is led by its first cell's number.
        rest = " ".join(map(str, entries[self.cells :]))
        return "\n".join(lines + [f"other entries: {rest}"] * bool(rest))

    def read_state(self, text: str) -> bytes:
        if not re.fullmatch(r"[\[(]?[-\d\s,]+[\])]?", text.strip()):
            return bytes(self._follow(text))
        state = self.key_of([int(number) for number in re.findall(r"-?\d{1,9}", text)])
        if self.enumerable:
            self.graph().find(state)
        return state

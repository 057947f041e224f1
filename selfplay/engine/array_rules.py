"""A user's game on an array, as `CompiledRules`.

Its four functions stand behind one address. So the learning loop and the searches are compiled once
for all such games, and whatever those functions do, only checked answers come back. A state's
words hold its entries in 16 bits each.
"""

import ctypes
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.jit import CFunction, call_at, compile_cached, compiled_methods, kernel
from selfplay.compiling.copies import Compiler
from selfplay.engine.compiled import DRAWN, MOST_MOVES, UNKNOWN, copy_state

ENTRY = np.int16
_TURN, _MOVES, _PLAY, _RESULT = range(4)
_FAULT = -1


class GameFaultError(InputError):
    """The game's own code failed on the state that is now in `ArrayRules.faulty`."""


class NewValueError(InputError):
    """That state has a value on its board for which the patterns have no place."""


def limits_of(kind: Any) -> tuple[int, int]:
    """The least and the most that an entry of a state of that dtype may be."""
    if kind == np.bool_:
        return 0, 1
    ours, theirs = np.iinfo(ENTRY), np.iinfo(kind)
    return max(ours.min, theirs.min), min(ours.max, theirs.max)


def _answering(start: Any, turn: Any, moves: Any, play: Any, result: Any) -> Callable[..., int]:
    """What stands at the address. It fills `out`, and returns a number from 0, or _FAULT."""
    from numba.np.numpy_support import carray

    size, kind, (least, most) = len(start), start.dtype.type, limits_of(start.dtype)

    def answer(question: int, move: int, words: Any, out: Any, space: Any) -> int:
        given, state = carray(words, size, ENTRY), carray(space, size, kind)
        for place in range(size):  # They get a copy, which they may spoil.
            state[place] = given[place]
        if question == _PLAY:
            after, entries, misfits = play(state, move), carray(out, size, ENTRY), 0
            if after.shape != state.shape:
                return _FAULT
            for place in range(size):
                entries[place] = after[place]
                misfits |= (after[place] < least) | (after[place] > most)
            return _FAULT if misfits else 0
        if question == _MOVES:
            listed, count = carray(out, MOST_MOVES, np.int64), 0
            for each in moves(state):
                if count == MOST_MOVES:
                    return _FAULT
                place, count = count, count + 1  # Sorted as they come, so their order is no matter.
                while place > 0 and listed[place - 1] >= each:
                    if listed[place - 1] == each:
                        return _FAULT
                    listed[place], place = listed[place - 1], place - 1
                listed[place] = each
            return count
        if question == _TURN:
            seat = turn(state)
            return 0 if seat == 0 else 1 if seat == 1 else _FAULT
        paid = result(state)
        return 2 if paid > 0 else 0 if paid < 0 else 1 if paid == 0 else _FAULT

    return answer


class Answerer:
    """Holds the code at `address` for as long as it lives."""

    def __init__(self, source: Any, compiled: bool) -> None:
        self.interruption: BaseException | None = None
        functions = [source.turn, source.moves, source.play, source.result]
        self.address = (self._compile if compiled else self._interpret)(source, functions)

    def _compile(self, source: Any, functions: list[Any]) -> int:
        import numba

        compiler, start = Compiler(), source.start
        copies = [compiler.copy(each, each == source.moves) for each in functions]
        if copies == functions:  # NUMBA_DISABLE_JIT is set.
            return self._interpret(source, functions)
        stamp = f"{compiler.seal()}{start.dtype}x{len(start)}"
        answering = _answering(start, *copies)
        answering.__qualname__ += stamp
        answer = numba.njit(answering)

        def guarded(question: int, move: int, words: Any, out: Any, space: Any) -> int:
            try:
                return answer(question, move, words, out, space)  # type: ignore[no-any-return]
            except Exception:
                return _FAULT

        guarded.__qualname__ = f"game_{stamp}"  # So each version has a file of its own.
        number, pointer = numba.int64, numba.types.voidptr
        arguments = number, number, pointer, pointer, pointer
        self._code = compile_cached(guarded, number(*arguments), stamp, _nrt=True)
        function: Any = numba.types.CompileResultWAP(self._code.overloads[arguments])
        return int(function.address)

    def _interpret(self, source: Any, functions: list[Any]) -> int:
        answer = _answering(source.start, *functions)

        def guarded(question: int, move: int, *arrays: int) -> int:
            try:
                return answer(question, move, *map(ctypes.c_void_p, arrays))
            except BaseException as error:  # Nothing can be raised through compiled code.
                self.interruption = None if isinstance(error, Exception) else error
                return _FAULT

        self._code = CFunction(guarded)
        return int(ctypes.cast(self._code, ctypes.c_void_p).value or 0)


@compiled_methods
class ArrayRules(NamedTuple):
    address: int
    hasty: bool
    lows: Ints
    highs: Ints
    """By entry: patterns read a value beyond these as the nearer one..."""
    strict_places: int
    """...except in this many first entries, where it is refused."""
    faulty: Ints
    space: Ints
    """Working space: for the state as the user's functions get it..."""
    next_states: Ints
    next_moves: Ints
    """...and a row for each of two plies ahead."""

    def ask(self, question: int, move: int, state: Ints, out: Ints) -> int:
        answer = call_at(self.address, question, move, (state, out, self.space))
        if answer == _FAULT:
            copy_state(state, self.faulty)
            raise GameFaultError
        return answer

    def seat_of(self, state: Ints) -> int:
        return self.ask(_TURN, 0, state, state)

    def list_moves(self, state: Ints, moves: Ints) -> int:
        return self.ask(_MOVES, 0, state, moves)

    def advance(self, state: Ints, move: int, after: Ints) -> None:
        self.ask(_PLAY, move, state, after)

    def paid(self, state: Ints) -> int:
        return self.ask(_RESULT, 0, state, state) - 1

    def differences(self, before: Ints, after: Ints, places: Ints, steps: Ints) -> int:
        """A place is an entry, and its digit is how far the value is above the lowest."""
        count = 0
        for word in range(len(before)):
            for lane in range(4 if before[word] != after[word] else 0):
                place, to_top = 4 * word + lane, 48 - 16 * lane
                old, new = before[word] << to_top >> 48, after[word] << to_top >> 48
                if old != new:
                    low, high = self.lows[place], self.highs[place]
                    if place < self.strict_places and not low <= new <= high:
                        copy_state(after, self.faulty)
                        raise NewValueError
                    places[count] = place
                    steps[count] = min(max(new, low), high) - min(max(old, low), high)
                    count += 1
        return count

    def changes(self, state: Ints, move: int, places: Ints, steps: Ints) -> int:
        self.advance(state, move, self.next_states[0])
        return self.differences(state, self.next_states[0], places, steps)

    def paid_after(self, state: Ints, move: int, ply: int) -> int:
        """What the move pays X at once, or UNKNOWN if play goes on from `next_states[ply]`."""
        after = self.next_states[ply]
        self.advance(state, move, after)
        return UNKNOWN if self.list_moves(after, self.next_moves[ply]) else self.paid(after)

    def mark_endings(self, state: Ints, moves: Ints, scores: Floats) -> None:
        """This asks for the moves after each move. In haste, the patterns must learn it instead."""
        for action in range(0 if self.hasty else len(scores)):
            paid = self.paid_after(state, moves[action], 0)
            if paid != UNKNOWN:
                scores[action] = paid * (1 - 2 * self.seat_of(state)) * math.inf if paid else DRAWN

    def mark_obvious(self, state: Ints, moves: Ints, marks: Floats) -> None:
        seat, after, replies = self.seat_of(state), self.next_states[0], self.next_moves[0]
        own_win = 1 - 2 * seat
        for action in range(len(marks)):
            paid = self.paid_after(state, moves[action], 0)
            marks[action] = 0 if paid == UNKNOWN else paid * own_win
            if paid == UNKNOWN and self.seat_of(after) != seat:
                for reply in replies[: self.list_moves(after, replies)]:
                    if self.paid_after(after, reply, 1) == -own_win:
                        marks[action] = -1
                        break

    def worth_searching(self, state: Ints, moves: Ints) -> tuple[int, int]:
        count = self.list_moves(state, moves)
        return count, 0 if count else self.paid(state)

    def worth_proving(self, state: Ints, seat: int, claim: int, moves: Ints) -> int:
        return self.list_moves(state, moves) or -1

    def least_image(self, state: Ints, images: Ints, least: Ints) -> None:
        copy_state(state, least)  # Symmetries are only sampled, so no proof may rest on them.

    def plies_left(self, state: Ints) -> int:
        return UNKNOWN


@kernel
def mark_obvious(rules: ArrayRules, state: Ints, moves: Ints, marks: Floats) -> None:
    rules.mark_obvious(state, moves, marks)

"""The four functions of a game on an array: as Python runs them, and compiled.

Compiled, they stand behind one address. So the learning loop and the searches are compiled once for
all such games, and whatever those functions do, only checked answers come back. A state's words
hold its entries in 16 bits each.
"""

import ctypes
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from grid._support.jit import CFunction, compile_cached
from selfplay.compiling.copies import Compiler
from selfplay.engine.checking import CHANGED_ITS_ARGUMENT, BrokenRuleError
from selfplay.engine.compiled import MOST_MOVES

ENTRY = np.int16
TURN, MOVES, PLAY, RESULT = range(4)
FAULT = -1


def limits_of(kind: Any) -> tuple[int, int]:
    """The least and the most that an entry of a state of that dtype may be."""
    if kind == np.bool_:
        return 0, 1
    ours, theirs = np.iinfo(ENTRY), np.iinfo(kind)
    return max(ours.min, theirs.min), min(ours.max, theirs.max)


class Plainly:
    """The user's functions as Python runs them, on keys: the bytes of a state's words."""

    def __init__(self, source: Any) -> None:
        self._source, self._size, self._kind = source, len(source.start), source.start.dtype

    def array(self, key: bytes) -> Any:
        return np.frombuffer(key, ENTRY, self._size).astype(self._kind)

    def key(self, state: Any) -> bytes:
        least, most = limits_of(self._kind)
        if not isinstance(state, np.ndarray) or state.dtype.kind not in "biu":
            raise BrokenRuleError(f"{state!r:.200}, which is no NumPy array of whole numbers")
        if state.shape != (self._size,):
            raise BrokenRuleError(f"an array of shape {state.shape}, and not ({self._size},)")
        if state.min() < least or state.max() > most:
            raise BrokenRuleError(f"{state}, but an entry must be from {least} to {most}")
        return bytes(state.astype(ENTRY).tobytes() + bytes(-2 * self._size % 8))

    def _call(self, name: str, key: bytes, *move: int) -> Any:
        state = self.array(key)
        returned = getattr(self._source, name)(state, *move)
        returned = list(returned) if isinstance(returned, Iterator) else returned
        if state.tobytes() != self.array(key).tobytes():
            raise BrokenRuleError(f"{CHANGED_ITS_ARGUMENT}: begin with state.copy()")
        return returned

    def turn(self, key: bytes) -> Any:
        return self._call("turn", key)

    def result(self, key: bytes) -> Any:
        return self._call("result", key)

    def moves(self, key: bytes) -> Any:
        legal = self._call("moves", key)
        if not hasattr(legal, "__len__"):
            return legal
        for move in (move for move in legal if not isinstance(move, Integral)):
            raise BrokenRuleError(
                f"gave the move {move!r}; on an array, moves are whole numbers, such as "
                "100 * old + new"
            )
        if len(legal) > MOST_MOVES:
            raise BrokenRuleError(f"gave {len(legal):,} moves; the most is {MOST_MOVES:,}")
        return sorted(map(int, legal))

    def play(self, key: bytes, move: int) -> bytes:
        after = self._call("play", key, move)
        try:
            return self.key(after)
        except BrokenRuleError as error:
            raise BrokenRuleError(f"returned {error}") from None


def _answering(start: Any, turn: Any, moves: Any, play: Any, result: Any) -> Callable[..., int]:
    """What stands at the address. It fills `out`, and returns a number from 0, or FAULT."""
    from numba.np.numpy_support import carray

    size, kind, (least, most) = len(start), start.dtype.type, limits_of(start.dtype)

    def answer(question: int, move: int, words: Any, out: Any, space: Any) -> int:
        given, state = carray(words, size, ENTRY), carray(space, size, kind)
        for place in range(size):  # They get a copy, which they may spoil.
            state[place] = given[place]
        if question == PLAY:
            after, entries, misfits = play(state, move), carray(out, size, ENTRY), 0
            if after.shape != state.shape:
                return FAULT
            for place in range(size):
                entries[place] = after[place]
                misfits |= (after[place] < least) | (after[place] > most)
            return FAULT if misfits else 0
        if question == MOVES:
            listed, count = carray(out, MOST_MOVES, np.int64), 0
            for each in moves(state):
                if count == MOST_MOVES:
                    return FAULT
                place, count = count, count + 1  # Sorted as they come, so their order is no matter.
                while place > 0 and listed[place - 1] >= each:
                    if listed[place - 1] == each:
                        return FAULT
                    listed[place], place = listed[place - 1], place - 1
                listed[place] = each
            return count
        if question == TURN:
            seat = turn(state)
            return 0 if seat == 0 else 1 if seat == 1 else FAULT
        paid = result(state)
        return 2 if paid > 0 else 0 if paid < 0 else 1 if paid == 0 else FAULT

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
                return FAULT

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
                return FAULT

        self._code = CFunction(guarded)
        return int(ctypes.cast(self._code, ctypes.c_void_p).value or 0)

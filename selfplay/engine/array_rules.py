"""A user's game on an array, as `CompiledRules`."""

import math
from typing import NamedTuple

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.jit import call_at, compiled_methods, kernel
from selfplay.engine.array_code import FAULT, MOVES, PLAY, RESULT, TURN
from selfplay.engine.compiled import DRAWN, UNKNOWN, copy_state


class GameFaultError(InputError):
    """The game's own code failed on the state that is now in `ArrayRules.faulty`."""


class NewValueError(InputError):
    """That state has a value on its board for which the patterns have no place."""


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
        if answer == FAULT:
            copy_state(state, self.faulty)
            raise GameFaultError
        return answer

    def seat_of(self, state: Ints) -> int:
        return self.ask(TURN, 0, state, state)

    def list_moves(self, state: Ints, moves: Ints) -> int:
        return self.ask(MOVES, 0, state, moves)

    def advance(self, state: Ints, move: int, after: Ints) -> None:
        self.ask(PLAY, move, state, after)

    def paid(self, state: Ints) -> int:
        return self.ask(RESULT, 0, state, state) - 1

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

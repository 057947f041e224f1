"""Listing a game on an array. This is compiled, so finding that it is too large takes seconds."""

import sys
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Ints
from grid._support.jit import kernel
from grid._support.terminal import progress_bar, without_collecting_garbage
from selfplay.engine import listing
from selfplay.engine.array_rules import ArrayRules
from selfplay.engine.compiled import MOST_MOVES, is_same, row_of
from selfplay.engine.listing import Found

_BATCH, _WARN_AFTER = 5000, 10_000


class _Search(NamedTuple):
    """A breadth-first search. Its arrays are those of a `Graph`."""

    states: Ints
    table: Ints
    """A hash table of 1 + each state's number."""
    first_move: Ints
    successor: Ints
    move: Ints
    seat: Ints
    outcome: Ints


def find_all(rules: ArrayRules, start: Ints, warning: str | None) -> Found | None:
    """None if there is too much. The `warning` is given once that has begun to take time."""
    positions, moves = listing.MOST_POSITIONS + MOST_MOVES + 1, listing.MOST_MOVES_IN_ALL
    search = _Search(  # Zeros that are never written take no memory.
        states=np.zeros((positions, len(start)), np.int64),
        table=np.zeros(2 << positions.bit_length(), np.int32),
        first_move=np.zeros(positions, np.int32),
        successor=np.zeros(moves, np.int32),
        move=np.zeros(moves, np.int64),
        seat=np.zeros(positions, np.uint8),
        outcome=np.zeros(positions, np.int8),
    )
    search.states[0], done, found = start, 0, 1
    with progress_bar(None, "position", delay=1) as bar, np.errstate(over="ignore"):
        search.table[row_of(start, search.table)] = 1
        while done < found:
            until = min(found, done + _BATCH)
            if (found := _expand(rules, search, done, until, found)) < 0:
                return None
            if warning and done < _WARN_AFTER <= until:
                bar.write(warning, sys.stderr)
            bar.update(until - done)
            done = until
    played = search.first_move[found]
    all_moves, action = np.unique(search.move[:played], return_inverse=True)
    with without_collecting_garbage():
        states = search.states[:found].view(f"V{start.nbytes}").ravel().tolist()
        found_as = dict(zip(states, range(found), strict=True))
    links = search.first_move[: found + 1], search.successor[:played]
    facts = search.seat[:found], search.outcome[:found]
    return Found(states, found_as, *links, *facts, all_moves.tolist(), action.astype(np.int32))


@kernel
def _expand(rules: ArrayRules, search: _Search, done: int, until: int, found: int) -> int:
    """Expand the positions from `done` up to `until`. Returns how many states are then `found`,
    or -1 if there is no room for them."""
    states, table, first_move = search.states, search.table, search.first_move
    for position in range(done, until):
        state, first = states[position], first_move[position]
        if found + MOST_MOVES >= len(states) or first + MOST_MOVES > len(search.move):
            return -1
        count = rules.list_moves(state, search.move[first:])
        first_move[position + 1] = first + count
        search.seat[position] = rules.seat_of(state) if count else 0
        search.outcome[position] = 0 if count else rules.paid(state)
        for move in range(first, first + count):
            after = states[found]
            rules.advance(state, search.move[move], after)
            row = row_of(after, table)
            while table[row] and not is_same(after, states[table[row] - 1]):
                row = (row + 1) % len(table)
            if table[row] == 0:
                table[row] = found = found + 1
            search.successor[move] = table[row] - 1
    return found

"""Proving a claim about a pattern player where the game has no graph.

The player's own moves are known, so a proof branches only on the opponent's moves, and on ties.
It is a walk over every game that the player can be led into, which ends at the first bad one.
"""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import inlined, kernel
from selfplay.engine.bit_rules import count_cells, first_cell, with_mark
from selfplay.patterns.features import list_cells
from selfplay.patterns.network import Network, score_moves
from selfplay.patterns.search import hash_of
from selfplay.patterns.tables import PatternTables

UNBEATABLE, ALWAYS_WINS = 0, 1
"""A claim is the least result that the player gets."""
PROOF_LOOKUPS = 6_000_000_000
"""The budget of one claim: some seconds."""
_HOLDS, _FAILS, _OUT_OF_BUDGET = range(3)
_SYMMETRIC_PLIES = 6
"""Later on, turned copies of a position are too rare to be worth looking for."""
_OPENING_PLIES = 8
"""When many refutations are wanted, each has a different opening of this length."""


class Proof(NamedTuple):
    holds: bool | None
    """None if the budget ran out first."""
    refutations: list[list[int]]
    """The cells of games in which the claim fails."""


class _Walk(NamedTuple):
    network: Network
    weights: Ints
    seat: int
    claim: int
    images: Ints
    safe: Ints
    """Positions from which the claim is known to hold. Each is stored whole, so no hash can lie."""
    cells: Ints
    scores: Floats
    line: Ints
    refutations: Ints
    positions_left: Ints
    refutations_found: Ints
    """Each of these two is one number, in an array so that compiled code can change it."""


def proof_budget(tables: PatternTables) -> int:
    return PROOF_LOOKUPS // tables.lookups_per_position


def prove(tables: PatternTables, seat: int, claim: int, budget: int, most_lines: int = 1) -> Proof:
    """Whether the greedy player on `tables` always gets `claim`, however it breaks its ties."""
    cells = tables.game.cells
    walk = _Walk(
        tables.network(),
        tables.weights,
        seat,
        claim,
        np.ascontiguousarray(tables.game.symmetries(tables.symmetric).T, np.int64),
        np.zeros((1 << min(budget.bit_length(), 23), 2), np.int64),
        np.zeros((cells + 1, cells), np.int64),
        np.zeros((cells + 1, cells)),
        np.zeros(cells + 1, np.int64),
        np.full((most_lines, cells + 1), -1, np.int64),
        np.array([budget], np.int64),
        np.zeros(1, np.int64),
    )
    ending = _walk_from(walk, 0, 0)
    found = walk.refutations_found[0]
    lines = [line[: line.index(-1)] for line in walk.refutations[:found].tolist()]
    if lines:
        return Proof(False, lines)
    return Proof(True if ending == _HOLDS else None, [])


@kernel
def _walk_from(walk: _Walk, x_marks: int, o_marks: int) -> int:
    rules, ply = walk.network.rules, count_cells(x_marks | o_marks)
    legal = rules.legal_cells(x_marks, o_marks)
    if legal == 0:
        if rules.outcome(x_marks, o_marks) * (1 - 2 * walk.seat) >= walk.claim:
            return _HOLDS
        for earlier in range(ply):
            walk.refutations[walk.refutations_found[0], earlier] = walk.line[earlier]
        walk.refutations_found[0] += 1
        return _FAILS

    own_marks, its_turn = o_marks if walk.seat else x_marks, ply & 1 == walk.seat
    if rules.line_pays > 0:
        winning = legal & rules.completing_cells(own_marks)
        if its_turn and winning:
            return _HOLDS  # It always takes a win.
        if walk.claim == UNBEATABLE and not rules.lines_in(rules.every_cell & ~own_marks):
            return _HOLDS  # The opponent has no line left.
        if winning:  # Then any move loses at once, unless it blocks or wins first.
            legal = winning | legal & rules.completing_cells(x_marks if walk.seat else o_marks)

    key = (
        _least_image(walk.images, x_marks, o_marks)
        if ply <= _SYMMETRIC_PLIES
        else (x_marks, o_marks)
    )
    known = walk.safe[hash_of(key[0], key[1], len(walk.safe))]
    if ply > 0 and known[0] == key[0] and known[1] == key[1]:
        return _HOLDS
    if walk.positions_left[0] == 0:
        return _OUT_OF_BUDGET
    walk.positions_left[0] -= 1

    # The opponent's moves are scored too: trying the best first finds a refutation soonest.
    cells = walk.cells[ply]
    scores = walk.scores[ply, : list_cells(legal, cells)]
    if len(scores) > 1:
        score_moves(walk.network, walk.weights, x_marks, o_marks, cells, scores)
    best, ending = max(scores), _HOLDS
    for untried in range(len(scores), 0, -1):
        action = scores[:untried].argmax()
        if its_turn and scores[action] < best:
            break
        walk.line[ply] = cells[action]
        cells[action], scores[action] = cells[untried - 1], scores[untried - 1]
        found = _walk_from(walk, *with_mark(x_marks, o_marks, ply & 1, walk.line[ply]))
        ending = max(ending, found)  # Keeps the worst: holds < fails < out of budget.
        wants_more = ply < _OPENING_PLIES and walk.refutations_found[0] < len(walk.refutations)
        if found == _OUT_OF_BUDGET or (found == _FAILS and not wants_more):
            break
    if ending == _HOLDS:
        known[0], known[1] = key
    return ending


@inlined
def _least_image(images: Ints, x_marks: int, o_marks: int) -> tuple[int, int]:
    least = x_marks, o_marks
    for image in images:
        moved = _moved(image, x_marks), _moved(image, o_marks)
        least = moved if moved < least else least
    return least


@inlined
def _moved(image: Ints, marks: int) -> int:
    moved = 0
    while marks:
        moved |= 1 << image[first_cell(marks)]
        marks &= marks - 1
    return moved

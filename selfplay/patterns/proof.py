"""Proving a claim about a pattern player where the game has no graph.

The player's own moves are known, so a proof branches only on the opponent's moves, and on ties.
It is a walk over every game that the player can be led into, which ends at the first bad one.
"""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Ints
from grid._support.jit import kernel, prefetch
from selfplay.engine.compiled import UNKNOWN, copy_state, is_same, row_of
from selfplay.patterns.network import Network, score_moves
from selfplay.patterns.search import MOST_PLIES, Branch, new_hash_table, take_best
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
    """The moves of games in which the claim fails. An endless one stops where it comes round."""


class _Walk(NamedTuple):
    network: Network
    weights: Ints
    seat: int
    claim: int
    images: Ints
    safe: Ints
    """Positions from which the claim is known to hold, each followed by a 1."""
    branch: Branch
    keys: Ints
    """By ply: the state as `safe` has it."""
    line: Ints
    refutations: Ints
    """Each is its length, and then its moves."""
    positions_left: Ints
    refutations_found: Ints
    """Each of these two is one number, in an array so that compiled code can change it."""


def proof_budget(tables: PatternTables) -> int:
    return PROOF_LOOKUPS // tables.lookups_per_position


def prove(tables: PatternTables, seat: int, claim: int, budget: int, most_lines: int = 1) -> Proof:
    """Whether the greedy player on `tables` always gets `claim`, however it breaks its ties."""
    game = tables.game
    branch = Branch.starting(game.words(game.start))
    walk = _Walk(
        tables.network(),
        tables.weights,
        seat,
        claim,
        np.ascontiguousarray(game.symmetries(tables.symmetric).T, np.int64),
        new_hash_table(budget, branch.states.shape[1] + 1),
        branch,
        branch.states.copy(),
        np.zeros(MOST_PLIES, np.int64),
        np.zeros((most_lines, 1 + MOST_PLIES), np.int64),
        np.array([budget], np.int64),
        np.zeros(1, np.int64),
    )
    with game.explaining_faults():
        ending = _walk_from(walk, 0)
    found = walk.refutations[: walk.refutations_found[0]].tolist()
    if found:
        return Proof(False, [moves[:length] for length, *moves in found])
    return Proof(True if ending == _HOLDS else None, [])


@kernel
def _walk_from(walk: _Walk, ply: int) -> int:
    rules, branch = walk.network.rules, walk.branch
    state, moves, key = branch.states[ply], branch.listed[ply], walk.keys[ply]
    rules.least_image(state, walk.images[: len(walk.images) * (ply <= _SYMMETRIC_PLIES)], key)
    known = walk.safe[row_of(key, walk.safe)]
    prefetch(known)
    count = rules.worth_proving(state, walk.seat, walk.claim, moves)
    comes_round = False
    for earlier in range(ply if rules.plies_left(state) == UNKNOWN else 0):
        comes_round |= is_same(state, branch.states[earlier])
    if count <= 0 or comes_round:
        result = rules.paid(state) * (1 - 2 * walk.seat) if count < 0 else 0
        if count == 0 or result >= walk.claim:
            return _HOLDS
        refutation = walk.refutations[walk.refutations_found[0]]
        refutation[0] = ply
        copy_state(walk.line[:ply], refutation[1:])
        walk.refutations_found[0] += 1
        return _FAILS

    if known[-1] and is_same(key, known):
        return _HOLDS
    if walk.positions_left[0] == 0 or ply == MOST_PLIES:
        return _OUT_OF_BUDGET
    walk.positions_left[0] -= 1

    # The opponent's moves are scored too: trying the best first finds a refutation soonest.
    scores = branch.scores[ply, :count]
    if count > 1:
        score_moves(walk.network, walk.weights, state, moves, scores)
    its_turn, best, ending = rules.seat_of(state) == walk.seat, max(scores), _HOLDS
    for untried in range(count, 0, -1):
        walk.line[ply], score = take_best(moves, scores[:untried])
        if its_turn and score < best:
            break
        rules.advance(state, walk.line[ply], branch.states[ply + 1])
        found = _walk_from(walk, ply + 1)
        ending = max(ending, found)  # Keeps the worst: holds < fails < out of budget.
        wants_more = ply < _OPENING_PLIES and walk.refutations_found[0] < len(walk.refutations)
        if found == _OUT_OF_BUDGET or (found == _FAILS and not wants_more):
            break
    if ending == _HOLDS:
        copy_state(key, known)
        known[-1] = 1
    return ending

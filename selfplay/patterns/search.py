"""Looking ahead: alpha-beta on a player's own values, with iterative deepening.

±WIN is a proof, since it comes only from a finished game. So is 0, if the search needed no
estimate. Anything else is what the patterns make of it.
"""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import inlined, kernel, prefetch
from selfplay.engine.board import Board
from selfplay.engine.compiled import MOST_MOVES, UNKNOWN, copy_state, is_same, row_of
from selfplay.engine.shapes import move_preferences
from selfplay.patterns.network import Network, sum_weights, value_of
from selfplay.patterns.tables import PatternTables

SEARCH_LOOKUPS = 450_000_000
"""The usual budget for one move: about half a second."""
MOST_PLIES = 200
"""A search calls itself for each ply, and a thread's stack has only so much room."""
WIN = 100.0
_MOST_ESTIMATE = 20.0
_HAIR = 1e-4
_PLIES_PER_POINT, _MOST_PLIES_SAVED = 4, 3
_SHARE_FOR_PROOF, _MOST_PLIES_TO_PROVE = 0.7, 38
_MOST_WORDS_KNOWN = 1 << 24
_DEPTH, _MOVE, _LOW, _HIGH = range(-4, 0)
"""What follows the state in a row of the transposition table."""
_LEFT, _ESTIMATES = range(2)


class Analysis(NamedTuple):
    move: int
    """The best that was found."""
    result: int | None
    """What perfect play gets the mover, if that was proved: +1, 0 or -1."""
    estimate: float
    """On the scale of the player's values."""


class Branch(NamedTuple):
    """By ply: the states on the way to the one that is being searched, and their scored moves."""

    states: Ints
    listed: Ints
    scores: Floats

    @staticmethod
    def starting(words: Ints) -> "Branch":
        size = MOST_PLIES + 1, MOST_MOVES
        return Branch(np.tile(words, (size[0], 1)), np.zeros(size, np.int64), np.zeros(size))


class _Search(NamedTuple):
    network: Network
    weights: Ints
    nudge: Floats
    """By move: a hair's preference, which orders those that tie."""
    known: Ints
    """The transposition table: the positions met before, their best moves, and..."""
    bounds: Floats
    """...in the same memory, bounds on their values."""
    branch: Branch
    counts: Ints
    """How many more positions may be scored (below 0, results mean nothing); and how often an
    estimate has been relied on."""


def search_budget(tables: PatternTables) -> int:
    return SEARCH_LOOKUPS // tables.lookups_per_position


def new_hash_table(budget: int, width: int) -> Ints:
    """With about a row for each position of the budget, as far as memory allows."""
    rows = min(2 * budget, _MOST_WORDS_KNOWN // width)
    return np.zeros((1 << rows.bit_length() >> 1 or 1, width), np.int64)


def analyse(tables: PatternTables, board: Board, budget: int, only: int | None = None) -> Analysis:
    """Look ever deeper; then, if the end is near enough, try to see all the way to it.

    With `only`, the mover has no other move than that.
    """
    game, (scores,) = tables.game, tables.scores_on([board])
    known = new_hash_table(budget, len(words := game.words(board.key)) + 4)
    search = _Search(
        tables.network(),
        tables.weights,
        move_preferences(game) * _HAIR / 100,
        known,
        known.view(np.float64),
        Branch.starting(words),
        np.zeros(2, np.int64),
    )
    moves = scores if only is None else [only]
    order = sorted(moves, key=lambda move: -scores[move] - _nudge(search, move))
    with np.errstate(over="ignore"):  # Cell 63 is the sign.
        plies_left = search.network.rules.plies_left(words)
    for_proof = int(budget * _SHARE_FOR_PROOF) if plies_left <= _MOST_PLIES_TO_PROVE else 0
    search.counts[_LEFT] = budget - for_proof
    value, result = float(np.clip(scores[order[0]], -_MOST_ESTIMATE, _MOST_ESTIMATE)), None
    with game.explaining_faults():
        for depth in range(1, min(plies_left, MOST_PLIES) + 1):
            if (found := _search_moves(search, tables, board, order, depth)) is None:
                break
            value = found
            if abs(value) == WIN or search.counts[_ESTIMATES] == 0:
                result = int(np.sign(value))
                break
        if result is None and for_proof:
            search.counts[_LEFT] = for_proof
            if (found := _search_moves(search, tables, board, order, plies_left)) is not None:
                result = int(np.sign(found))
    estimate = value_of(value, tables.rewards) if result is None else tables.rewards[1 - result]
    return Analysis(order[0], result, estimate)


def _search_moves(
    search: _Search, tables: PatternTables, board: Board, order: list[int], depth: int
) -> float | None:
    """The board's value, or None if the budget ran out. The best move so far goes first in `order`.

    Where all moves lose, the order stays: the move that looked best resists longest.
    """
    best, search.counts[_ESTIMATES] = -WIN, 0
    for move in list(order):
        after = board.play(move)
        value = WIN * after.outcome * (1 - 2 * board.seat)
        if not after.finished:
            search.branch.states[1] = tables.game.words(after.key)
            value = _alpha_beta(search, 1, board.seat, depth - 1, best, WIN)
        if search.counts[_LEFT] < 0:
            if best == -WIN:  # All before it are proved to lose, and this one is not.
                order.insert(0, order.pop(order.index(move)))
            return None
        if value > best:
            best = value
            order.insert(0, order.pop(order.index(move)))
        if best == WIN:
            break
    return best


@kernel
def _alpha_beta(
    search: _Search, ply: int, viewer: int, depth: int, alpha: float, beta: float
) -> float:
    """What the state at `ply` is worth to the seat `viewer`; only a bound, if that is outside
    `alpha` to `beta`."""
    rules, branch, counts = search.network.rules, search.branch, search.counts
    state, moves = branch.states[ply], branch.listed[ply]
    row = row_of(state, search.known)
    prefetch(search.known[row])
    prefetch(search.bounds[row, _HIGH:])
    count, paid = rules.worth_searching(state, moves)
    if count == 0:
        return float(WIN * paid * (1 - 2 * viewer))
    if count == 1 and ply < MOST_PLIES:  # A forced move costs no depth.
        rules.advance(state, moves[0], branch.states[ply + 1])
        return _alpha_beta(search, ply + 1, viewer, depth, alpha, beta)

    # From here on values are to the seat that is to move, which may be the one that just did.
    seat, plies_left = rules.seat_of(state), rules.plies_left(state)
    sign, alpha, beta = (1, alpha, beta) if seat == viewer else (-1, -beta, -alpha)
    depth, estimates = min(depth, plies_left, MOST_PLIES - ply), counts[_ESTIMATES]
    entry, bounds = search.known[row], search.bounds[row]
    is_known = entry[_DEPTH] > 0 and is_same(state, entry)
    if is_known:
        bound = bounds[_LOW] if bounds[_LOW] >= beta else bounds[_HIGH]
        is_proved = entry[_DEPTH] == UNKNOWN or abs(bound) == WIN
        if (bounds[_LOW] >= beta or bound <= alpha) and (entry[_DEPTH] >= depth or is_proved):
            counts[_ESTIMATES] += not is_proved
            return float(sign * bound)

    counts[_LEFT] -= 1
    scores = branch.scores[ply, :count]
    sum_weights(search.network, search.weights, state, moves, scores)
    estimate = min(max(max(scores), -_MOST_ESTIMATE), _MOST_ESTIMATE)
    if depth == 0:
        counts[_ESTIMATES] += 1
        return float(sign * estimate)

    for place in range(count):
        was_best = is_known and moves[place] == entry[_MOVE]
        scores[place] += WIN if was_best else _nudge(search, moves[place])
    best, best_move = -np.inf, moves[0]
    for untried in range(count, 0, -1):
        move, score = take_best(moves, scores[:untried])
        rules.advance(state, move, branch.states[ply + 1])
        floor, value = max(alpha, best), np.inf
        if untried < count and depth < plies_left:
            # A later move is seldom better, so a window one hair wide only asks whether it is.
            # The further it scores below the best move, the less deeply it is searched.
            plies_saved = min(int(_PLIES_PER_POINT * (estimate - score) + 0.7), _MOST_PLIES_SAVED)
            shallower = max(depth - 1 - max(plies_saved, 0), 0)
            value = _alpha_beta(search, ply + 1, seat, shallower, floor, floor + _HAIR)
        if value > floor:
            value = _alpha_beta(search, ply + 1, seat, depth - 1, floor, beta)
        if counts[_LEFT] < 0:
            return 0.0
        if value > best:
            best, best_move = value, move
        if best >= beta:
            break
    copy_state(state, entry)
    entry[_DEPTH], entry[_MOVE] = UNKNOWN if counts[_ESTIMATES] == estimates else depth, best_move
    bounds[_LOW], bounds[_HIGH] = best if best > alpha else -WIN, best if best < beta else WIN
    return float(sign * best)


@inlined
def _nudge(search: _Search, move: int) -> float:
    return float(search.nudge[move]) if 0 <= move < len(search.nudge) else 0.0


@inlined
def take_best(moves: Ints, scores: Floats) -> tuple[int, float]:
    """The move with the best score, and that score. The last of the others takes its place."""
    best, last = scores.argmax(), len(scores) - 1
    move, score = moves[best], scores[best]
    moves[best], scores[best] = moves[last], scores[last]
    return move, score

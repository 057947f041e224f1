"""Looking ahead: alpha-beta on a player's own values, with iterative deepening.

Values are to the seat that is to move. ±WIN is a proof, since it comes only from a finished game.
So is 0, if the search went all the way to the end. Anything else is the patterns' estimate.
"""

from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import inlined, kernel
from selfplay.engine.bit_rules import BitRules, count_cells, first_cell, signed, with_mark
from selfplay.engine.board import Board
from selfplay.patterns.features import list_cells, value_of
from selfplay.patterns.network import Network, score_moves
from selfplay.patterns.tables import PatternTables

SEARCH_LOOKUPS = 450_000_000
"""The usual budget for one move: about half a second."""
WIN = 100.0
_MOST_ESTIMATE = 20.0
_HAIR = 1e-4
_PLIES_PER_POINT, _MOST_PLIES_SAVED = 4, 3
_SHARE_FOR_PROOF, _MOST_PLIES_TO_PROVE = 0.7, 38
_ENTRY = np.dtype(
    [("x", "i8"), ("o", "i8"), ("low", "f4"), ("high", "f4"), ("depth", "i4"), ("cell", "i4")]
)


class Analysis(NamedTuple):
    cell: int
    """The best move found."""
    result: int | None
    """What perfect play gets the mover, if that was proved: +1, 0 or -1."""
    estimate: float
    """On the scale of the player's values."""


class _Search(NamedTuple):
    network: Network
    weights: Ints
    nudge: Floats
    """By cell: a hair's preference for those on many lines, which orders moves that tie."""
    known: Any
    """The transposition table: bounds on the positions met before, and their best moves."""
    cells: Ints
    scores: Floats
    left: Ints
    """How many more positions may be scored. Below 0, results mean nothing."""


def search_budget(tables: PatternTables) -> int:
    return SEARCH_LOOKUPS // tables.lookups_per_position


def analyse(tables: PatternTables, board: Board, budget: int, only: int | None = None) -> Analysis:
    """Look ever deeper; then, if the end is near enough, try to see all the way to it.

    With `only`, the mover has no other move than that.
    """
    scores = tables.scores_on(board)
    nudge = np.bincount(np.ravel(tables.game.lines), minlength=len(board)) * _HAIR / 100
    order = sorted(scores if only is None else [only], key=lambda cell: -scores[cell] - nudge[cell])
    search = _Search(
        tables.network(),
        tables.weights,
        nudge,
        np.zeros(1 << min(budget.bit_length(), 22), _ENTRY).view(np.recarray),
        np.zeros((len(board) + 1, len(board)), np.int64),
        np.zeros((len(board) + 1, len(board))),
        np.zeros(1, np.int64),
    )
    plies_left = len(board) - board.ply
    for_proof = int(budget * _SHARE_FOR_PROOF) if plies_left <= _MOST_PLIES_TO_PROVE else 0

    search.left[0] = budget - for_proof
    value, result = float(np.clip(scores[order[0]], -_MOST_ESTIMATE, _MOST_ESTIMATE)), None
    for depth in range(1, plies_left + 1):
        found = _search_moves(search, board, order, depth)
        if found is None:
            break
        value = found
        if abs(value) == WIN or depth == plies_left:
            result = int(np.sign(value))
            break
    if result is None and for_proof:
        search.left[0] = for_proof
        if (found := _search_moves(search, board, order, plies_left)) is not None:
            result = int(np.sign(found))
    estimate = value_of(value, tables.rewards) if result is None else tables.rewards[1 - result]
    return Analysis(order[0], result, estimate)


def _search_moves(search: _Search, board: Board, order: list[int], depth: int) -> float | None:
    """The board's value, or None if the budget ran out. The best move so far goes first in `order`.

    Where all moves lose, the order stays: the move that looked best resists longest.
    """
    best = -WIN
    for cell in list(order):
        after = board.play(cell)
        value = WIN * after.outcome * (1 - 2 * board.seat)
        if not after.finished:
            marks = signed(after.state[0]), signed(after.state[1])
            value = -_alpha_beta(search, *marks, depth - 1, -WIN, -best)
        if search.left[0] < 0:
            if best == -WIN:  # All before it are proved to lose, and this one is not.
                order.insert(0, order.pop(order.index(cell)))
            return None
        if value > best:
            best = value
            order.insert(0, order.pop(order.index(cell)))
        if best == WIN:
            break
    return best


@inlined
def _moves_that_hold(rules: BitRules, legal: int, own_marks: int, other_marks: int) -> int:
    """The moves that do not lose at once, for a mover who cannot win at once."""
    if rules.line_pays < 0:
        return int(legal & ~rules.completing_cells(own_marks))
    threats = rules.completing_cells(other_marks)
    to_block = legal & threats
    if to_block & (to_block - 1):  # There are two.
        return 0
    under_a_threat = (threats & ~rules.floor) << rules.step_down
    return int((to_block or legal) & ~under_a_threat)


@kernel
def _alpha_beta(
    search: _Search, x_marks: int, o_marks: int, depth: int, alpha: float, beta: float
) -> float:
    """The value of a board that has no line on it; only a bound, if outside `alpha` to `beta`."""
    rules, ply = search.network.rules, count_cells(x_marks | o_marks)
    own_marks, other_marks = (o_marks, x_marks) if ply & 1 else (x_marks, o_marks)
    legal = rules.open_cells(x_marks | o_marks)
    if legal == 0:
        return 0.0
    if rules.line_pays > 0 and legal & rules.completing_cells(own_marks):
        return WIN
    legal = _moves_that_hold(rules, legal, own_marks, other_marks)
    if legal == 0:
        return -WIN
    if legal & (legal - 1) == 0:  # A forced move costs no depth.
        x_next, o_next = with_mark(x_marks, o_marks, ply & 1, first_cell(legal))
        return -_alpha_beta(search, x_next, o_next, depth, -beta, -alpha)

    plies_left = count_cells(rules.every_cell) - ply
    depth, best_cell = min(depth, plies_left), -1
    entry = search.known[hash_of(x_marks, o_marks, len(search.known))]
    if entry.x == x_marks and entry.o == o_marks:
        best_cell = entry.cell
        if entry.low >= beta and (entry.depth >= depth or entry.low == WIN):
            return float(entry.low)
        if entry.high <= alpha and (entry.depth >= depth or entry.high == -WIN):
            return float(entry.high)

    search.left[0] -= 1
    cells = search.cells[ply]
    scores = search.scores[ply, : list_cells(legal, cells)]
    score_moves(search.network, search.weights, x_marks, o_marks, cells, scores)
    estimate = min(max(max(scores), -_MOST_ESTIMATE), _MOST_ESTIMATE)
    if depth == 0:
        return float(estimate)
    for place in range(len(scores)):
        scores[place] += WIN if cells[place] == best_cell else search.nudge[cells[place]]

    best = -np.inf
    for untried in range(len(scores), 0, -1):
        action = scores[:untried].argmax()
        cell, score = cells[action], scores[action]
        cells[action], scores[action] = cells[untried - 1], scores[untried - 1]
        x_next, o_next = with_mark(x_marks, o_marks, ply & 1, cell)
        floor, value = max(alpha, best), np.inf
        if untried < len(scores) and depth < plies_left:
            # A later move is seldom better, so a window one hair wide only asks whether it is.
            # The further it scores below the best move, the less deeply it is searched.
            plies_saved = min(int(_PLIES_PER_POINT * (estimate - score) + 0.7), _MOST_PLIES_SAVED)
            shallower = max(depth - 1 - plies_saved, 0)
            value = -_alpha_beta(search, x_next, o_next, shallower, -floor - _HAIR, -floor)
        if value > floor:
            value = -_alpha_beta(search, x_next, o_next, depth - 1, -beta, -floor)
        if search.left[0] < 0:
            return 0.0
        if value > best:
            best, best_cell = value, cell
        if best >= beta:
            break
    entry.x, entry.o, entry.depth, entry.cell = x_marks, o_marks, depth, best_cell
    entry.low, entry.high = best if best > alpha else -WIN, best if best < beta else WIN
    return best


@inlined
def hash_of(x_marks: int, o_marks: int, rows: int) -> int:
    """One of `rows`, which is a power of 2. Multiplying stirs all marks into the top bits."""
    stirred = (x_marks ^ x_marks >> 29) * 0x2545F4914F6CDD1D + (
        o_marks ^ o_marks >> 31
    ) * 0x5851F42D4C957F2D
    return stirred >> 38 & (rows - 1)

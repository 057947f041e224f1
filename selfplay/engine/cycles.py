"""Odds where play can cycle. Two policies make the game a Markov chain, which its ends absorb."""

from itertools import count
from typing import Any

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import kernel
from selfplay.engine.game import Graph

_PASSES_BEFORE_SOLVING, _NEGLIGIBLE = 2000, 1e-16


def odds_with_cycles(graph: Graph, policy: Floats, reach: Floats) -> tuple[float, float, float]:
    """X's wins, draws and O's wins, if play begins in each position with its chance `reach`."""
    arrays, is_end = (graph.first_move, graph.successor, policy), graph.move_count == 0
    can_end = is_end.copy()
    while _mark_ways_to_an_end(*arrays, can_end):
        pass
    # Where no end can follow, play is endless. Everywhere else it surely ends, or comes to that.
    is_over, visits = is_end | ~can_end, np.zeros(graph.positions)
    for passes in count():
        # Whatever can happen must be found, however unlikely: a chance of 0 counts as a proof.
        if _pass_chances_on(*arrays, is_over, reach, visits):
            continue
        if reach.sum() < _NEGLIGIBLE:
            break
        if passes > _PASSES_BEFORE_SOLVING:  # Games are very long, so solve for the rest of them.
            from scipy.sparse import eye_array
            from scipy.sparse.linalg import spsolve

            arises = visits > 0
            onward = _onward(graph, policy * graph.per_move(~is_over), arises)
            visits[arises] += spsolve((eye_array(arises.sum()) - onward).tocsc(), reach[arises])
            break
    return _by_result(graph, visits * is_over)


def count_with_cycles(graph: Graph, policy: Floats, ways: Floats) -> tuple[float, float, float]:
    """The same for the numbers of games, which are infinite if the two can repeat a position."""
    from scipy.sparse.csgraph import connected_components

    played, is_end = 1.0 * (policy > 0), graph.move_count == 0
    arrays, visits = (graph.first_move, graph.successor, played), np.zeros(graph.positions)
    while _pass_chances_on(*arrays, is_end, ways, visits):
        pass
    onward = _onward(graph, played, visits > 0)
    parts, _ = connected_components(onward, connection="strong")
    if parts < onward.shape[0] or onward.diagonal().any():
        return np.inf, np.inf, np.inf
    while ways.any():
        _pass_chances_on(*arrays, is_end, ways, visits)
    return _by_result(graph, np.where(is_end, visits, 0))


def _onward(graph: Graph, policy: Floats, among: Bools) -> Any:
    """The chain's matrix: to each position (row) from each other (column)."""
    from scipy.sparse import csr_array

    shape = graph.positions, graph.positions
    chain = csr_array((policy, graph.successor, graph.first_move), shape, copy=True)
    chain.sum_duplicates()
    chain.eliminate_zeros()
    return chain[among][:, among].T.tocsr()


def _by_result(graph: Graph, ended: Floats) -> tuple[float, float, float]:
    x_wins, draws, o_wins = np.bincount(1 - graph.outcome, ended, 3).tolist()
    return x_wins, draws, o_wins


@kernel
def _mark_ways_to_an_end(first_move: Ints, successor: Ints, policy: Floats, can_end: Bools) -> bool:
    """Returns whether it found a new one."""
    found = False
    for position in range(len(can_end) - 1, -1, -1):
        for move in range(first_move[position], first_move[position + 1]):
            if can_end[position]:
                break
            if policy[move] > 0 and can_end[successor[move]]:
                can_end[position] = found = True
    return found


@kernel
def _pass_chances_on(
    first_move: Ints, successor: Ints, policy: Floats, is_over: Bools, reach: Floats, visits: Floats
) -> bool:
    """What goes back to an earlier position waits in `reach` for the next pass. Returns whether
    some position was visited for the first time."""
    is_news = False
    for position in range(len(reach)):
        chance, reach[position] = reach[position], 0.0
        if chance == 0:
            continue
        is_news |= visits[position] == 0
        visits[position] += chance
        if not is_over[position]:
            for move in range(first_move[position], first_move[position + 1]):
                if policy[move] > 0:
                    reach[successor[move]] += chance * policy[move]
    return is_news

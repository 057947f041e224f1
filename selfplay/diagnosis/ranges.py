"""The rule: the range in which any correct learner's value for a move must lie.

An update mixes a value with a target. So Q(s, a) stays between its starting value and the least and
the greatest target that can follow (s, a), whatever α up to 1, the exploration, the opponent or the
number of episodes. One pass from the end of the game gives that range for every move.
"""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.tables.move_facts import MoveFacts

Span = tuple[float, float]
"""The least and the most that something may be. They are equal if it is known."""

UNBOUNDED = 1e100
"""Unlike infinity, it can be multiplied by a γ of 0."""


class Limits(NamedTuple):
    win: Span
    draw: Span
    loss: Span
    gamma: Span
    step: Span
    start: Span
    has_penalty: bool = False
    """Whether the next move may be an illegal one, of any low value."""


def allowed_values(facts: MoveFacts, limits: Limits, negamax: bool) -> Floats:
    """The least value of each move, and in a second row the greatest.

    A learner bootstraps on its own next turn or, with `negamax`, on minus its opponent's.
    """
    graph, step = facts.graph, np.reshape(limits.step, (2, 1))
    # Some learners discount at every ply, and so twice from one of their turns to the next.
    twice = [gamma * abs(gamma) for gamma in limits.gamma]
    factors = [-gamma for gamma in limits.gamma] if negamax else [*limits.gamma, *twice]
    paid = final_targets(limits)
    start = np.reshape(limits.start, (2, 1)).clip(-UNBOUNDED, UNBOUNDED)
    allowed = np.empty((2, graph.moves))
    # By position: the range of its moves' values; and of the target for the move that led there.
    values, targets = np.zeros((2, 2, graph.positions))
    for positions, moves in reversed(graph.layers):
        after, ends, result = graph.successor[moves], facts.ends[moves], facts.result[moves]
        ahead = step + _times(values[:, after], factors)
        target = np.where(ends, paid[:, 1 - result], ahead if negamax else targets[:, after])
        allowed[:, moves] = _hull(target, start)
        going_on = positions.start + np.flatnonzero(graph.move_count[positions])
        firsts = graph.first_move[going_on] - moves.start
        values[:, going_on] = _hull_by_position(allowed[:, moves], firsts)
        targets[:, going_on] = _hull_by_position(np.where(ends, paid[:, 1 + result], ahead), firsts)
        if limits.has_penalty and not negamax:
            values[0, going_on] = -UNBOUNDED
    return allowed


def final_targets(limits: Limits) -> Floats:
    """The range of a target at the end of a game, in a column each for a win, a draw and a loss.
    Some learners discount that reward too, and some add the step reward to it."""
    rewards = _times(np.transpose([limits.win, limits.draw, limits.loss]), [*limits.gamma, 1])
    step = [[each if abs(each) < UNBOUNDED / 100 else 0] for each in limits.step]
    return rewards + _hull(np.array(step), np.zeros((2, 1)))


def _times(spans: Floats, factors: list[float]) -> Floats:
    products = np.concatenate([min(factors) * spans, max(factors) * spans])
    return np.array([products.min(axis=0), products.max(axis=0)])


def _hull(one: Floats, other: Floats) -> Floats:
    return np.array([np.minimum(one[0], other[0]), np.maximum(one[1], other[1])])


def _hull_by_position(spans: Floats, firsts: Ints) -> Floats:
    return np.array([np.minimum.reduceat(spans[0], firsts), np.maximum.reduceat(spans[1], firsts)])

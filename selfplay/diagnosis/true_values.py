"""The values that a learner is after, and how often play comes to each position."""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats
from selfplay.exact.graph import Graph
from selfplay.exact.passes import sign


class Rewards(NamedTuple):
    win: float
    draw: float
    loss: float


def exact_q(
    graph: Graph, seat: int, rewards: Rewards, gamma: float, opponent: Floats | None
) -> Floats:
    """Q* for each of `seat`'s moves, with the opponent as a part of the environment.

    One step runs from the learner's move to its next turn. With no `opponent`, every reply is the
    kindest one, which gives the most that any game from there could return.
    """
    result = sign(seat) * graph.outcome
    value = np.select([result > 0, result < 0], [rewards.win, rewards.loss], float(rewards.draw))
    for ply in reversed(range(graph.game.cells)):
        layer = graph.at_ply(ply)
        positions = layer.start + np.flatnonzero(graph.move_count[layer])
        if len(positions) == 0:
            continue
        moves = slice(graph.first_move[layer.start], graph.first_move[layer.stop])
        starts, after = graph.first_move[positions] - moves.start, value[graph.successor[moves]]
        if ply % 2 == seat:
            # The learner's own turn is seen from its move before, and so is discounted.
            value[positions] = gamma * np.maximum.reduceat(after, starts)
        elif opponent is None:
            value[positions] = np.maximum.reduceat(after, starts)
        else:
            value[positions] = np.add.reduceat(opponent[moves] * after, starts)
    return value[graph.successor]


def move_chances(graph: Graph, seat: int, policy: Floats, opponent: Floats) -> Floats:
    """The chance that a game includes each move."""
    reach, chances = np.zeros(graph.positions), np.zeros(graph.moves)
    reach[0] = 1
    for ply in range(graph.game.cells):
        layer = graph.at_ply(ply)
        moves = slice(graph.first_move[layer.start], graph.first_move[layer.stop])
        chosen = (policy if ply % 2 == seat else opponent)[moves]
        chances[moves] = np.repeat(reach[layer], graph.move_count[layer]) * chosen
        reach += np.bincount(graph.successor[moves], chances[moves], graph.positions)
    return chances

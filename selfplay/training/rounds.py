"""A run is played in rounds. Between them it is measured, saved or stopped."""

from math import isqrt

import numpy as np

from grid._support.arrays import Ints
from selfplay.engine import passes
from selfplay.engine.game import Graph, Layout, Rules
from selfplay.learning.loop_state import LoopSettings
from selfplay.learning.schedules import LINEAR, Schedule
from selfplay.learning.settings import Settings
from selfplay.tables.table import Slots, assign_slots

LONGEST_ROUND = 500_000
"""Ctrl-C waits for the round to end, so none may take long."""


def count_rounds(episodes: int, few: bool = False, longest: int | None = None) -> int:
    """25 to 40, so that measuring costs little beside learning; 5 if it is too slow even for
    that; and more for a very long run."""
    usual = 5 if few else max(25, min(isqrt(episodes) // 16, 40))
    return max(usual, 2 * episodes // (longest or LONGEST_ROUND))


def round_ends(episodes: int, rounds: int) -> list[int]:
    """The episode count after each round. Early rounds are short, since most changes then."""
    ends = np.round(episodes * (np.arange(1, rounds + 1) / rounds) ** 2)
    return list(map(int, ends))


# The final sweep: one short episode of greedy self-play from every move, last plies first. By the
# time that a move's turn comes, all that can follow it has had its own. So one update with the
# learner's own rule makes its value right. That is backward induction, whatever was learned before.
# So it is counted in no budget and no curve, and every report says that it was computed.


SWEEP_ROUNDS = 3
_ALPHA = 0.999
"""What is left of the old value is too small to hide a blunder. It still tells equally safe moves
apart, by the traps that the league taught."""


def sweeping_method(method: LoopSettings) -> LoopSettings:
    return method._replace(
        alpha=Schedule(LINEAR, _ALPHA, _ALPHA, 1.0),
        exploring=Schedule(LINEAR, 0.0, 0.0, 1.0),
        n=1,
        step_limit=1,
    )


def sweep_length(task: object, settings: Settings) -> int:
    """How many short episodes the sweep takes: one for each entry of the table."""
    if not (settings.final_sweep and isinstance(task, Rules)):
        return 0
    graph = task.graph(settings.symmetry)
    slots = assign_slots(graph, Layout(settings.afterstates, settings.symmetry))
    return len(moves_to_sweep(graph, slots) if graph.cyclic else slots.keys)


def moves_to_sweep(graph: Graph, slots: Slots) -> Ints:
    """One move for each slot, from the end of the game back to its start."""
    moves = np.empty(len(slots.keys), np.int32)
    moves[slots.of_move] = np.arange(graph.moves, dtype=np.int32)
    moves.sort()
    if not graph.cyclic:
        return moves[::-1]
    # With cycles, that order is by how soon perfect play ends the game after the move. A move
    # after which it is drawn is left out, and so keeps its learned rank among the safe ones.
    nearness = np.where(graph.move_count == 0, 2, abs(passes.minimax_by_speed(graph)))
    nearness = nearness[graph.successor[moves]]
    return moves[np.argsort(-nearness, kind="stable")[: np.count_nonzero(nearness)]]

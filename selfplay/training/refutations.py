"""The exploiter of a large board: a search for the games that beat a learner, to train it on.

The search chooses only where games begin, and when a seat has nothing left to learn. No update
and no move of the learner uses it.
"""

import numpy as np

from grid._support.arrays import Ints
from selfplay.exact.proof import ALWAYS_WINS, UNBEATABLE, proof_budget, prove
from selfplay.game.bit_rules import signed
from selfplay.game.rules import O, X
from selfplay.learning.learner import Learner
from selfplay.learning.loop_state import ANY_ACTION, FREE_CHOICE
from selfplay.patterns.tables import PatternTables

_MOST_LINES = 300
_RESTS_FROM = {ALWAYS_WINS: 0.5, UNBEATABLE: 0.7}
"""Patterns share their weights, so learning one position can spoil another. After this part of
the run, a seat for which the claim is proved therefore stops learning."""


def find_refutations(
    learner: Learner, tables: PatternTables, seats: tuple[int, ...], budget: int
) -> list[list[int]]:
    """Games that the learner loses or, if there are none, fails to win."""
    resting, lines = learner.features.resting, []
    progress = learner.episodes / learner.settings.episodes
    for seat in seats:
        for claim in () if resting[seat] else (UNBEATABLE, ALWAYS_WINS):
            proof = prove(tables, seat, claim, min(budget, proof_budget(tables)), _MOST_LINES)
            lines += proof.refutations
            if not proof.holds:
                break
            resting[seat] |= progress >= _RESTS_FROM[claim]
    return lines


def starts_along(lines: list[list[int]]) -> Ints:
    """Every position of those games, once for the learner's own choice and once for any move."""
    positions = set()
    for line in lines:
        marks = [0, 0]
        for ply, cell in enumerate(line):
            positions.add((signed(marks[X]), signed(marks[O])))
            marks[ply % 2] |= 1 << cell
    rows = [(*marks, first) for marks in sorted(positions) for first in (FREE_CHOICE, ANY_ACTION)]
    return np.array(rows, np.int64).reshape(-1, 3)

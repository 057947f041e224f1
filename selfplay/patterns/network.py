"""From a board to one entry of each pattern's table, and from their sum to a move's score.

A pattern's turned and flipped *images* share its table. An image's index is a sum with one term
for each mark, so a move changes only the indices of the images that touch its cell.

Weights are whole numbers. Their sums are exact in any order, so turned boards tie exactly.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import compiled_methods
from selfplay.game.bit_rules import BitRules, count_cells, first_cell
from selfplay.game.rules import Game
from selfplay.patterns.shapes import Shape

UNIT = 1 << 20
"""The weight that stands for 1."""


@compiled_methods
class Network(NamedTuple):
    rules: BitRules
    terms: Ints
    """By seat, cell and image: what that seat's mark on that cell adds to that image's index."""
    first_touch: Ints
    """Cell `c` changes the images `touched[first_touch[c] : first_touch[c + 1]]`..."""
    touched: Ints
    touch_terms: Ints
    """...by these terms, by seat."""
    indices: Ints
    """Working space: each image's index into the weights..."""
    shown: Ints
    """...for the board with these marks of X and of O."""

    def look_at(self, x_marks: int, o_marks: int) -> None:
        """Bring `indices` up to date. The last board is seldom more than a few marks away."""
        for seat, marks in enumerate((x_marks, o_marks)):
            changed = marks ^ self.shown[seat]
            self.shown[seat] = marks
            while changed:
                cell = first_cell(changed)
                changed &= changed - 1
                terms, direction = self.terms[seat, cell], 1 if marks >> cell & 1 else -1
                for image in range(len(terms)):
                    self.indices[image] += direction * terms[image]

    def score_moves(
        self, weights: Ints, x_marks: int, o_marks: int, cells: Ints, scores: Floats
    ) -> None:
        """The sum for the board after each move, to the mover. `weights` are by seat and index.

        The rules say what a move that makes a line is worth, so that is not learned: it scores ±∞.
        """
        seat = count_cells(x_marks | o_marks) & 1
        making_a_line = self.rules.completing_cells(o_marks if seat else x_marks)
        self.look_at(x_marks, o_marks)
        own_weights, terms, before = weights[seat], self.touch_terms[seat], 0
        for image in range(len(self.indices)):
            before += own_weights[np.uint32(self.indices[image])]
        for action in range(len(scores)):
            cell, total = cells[action], before
            for touch in range(self.first_touch[cell], self.first_touch[cell + 1]):
                at = np.uint32(touch)
                index = self.indices[self.touched[at]]
                total += own_weights[np.uint32(index + terms[at])] - own_weights[np.uint32(index)]
            ends = making_a_line >> cell & 1
            scores[action] = self.rules.line_pays * math.inf if ends else total / UNIT

    def for_one_thread(self) -> "Network":
        """The same, with working space of its own."""
        return self._replace(indices=self.indices.copy(), shown=self.shown.copy())


@lru_cache(maxsize=8)
def lay_out(game: Game, shapes: tuple[Shape, ...], symmetric: bool) -> tuple[Network, int]:
    """The network, to be copied with `for_one_thread`, and how many weights each seat has."""
    images = game.symmetries(symmetric).T
    by_shape = np.zeros((2, game.cells, len(shapes), len(images)), np.int32)
    starts, size = [], 0
    for number, shape in enumerate(shapes):
        own_terms, entries = _terms_of(game, shape)
        for turn, image in enumerate(images):
            by_shape[:, image, number, turn] = own_terms
        starts += [size] * len(images)
        size += entries
    terms = by_shape.reshape(2, game.cells, len(starts))
    cell, touched = np.nonzero(terms[0])
    network = Network(
        game.rules,
        terms,
        np.searchsorted(cell, np.arange(game.cells + 1)).astype(np.uint32),
        touched.astype(np.uint32),
        np.ascontiguousarray(terms[:, cell, touched]),
        np.array(starts, np.int32),
        np.zeros(2, np.int64),
    )
    return network, size


def _terms_of(game: Game, shape: Shape) -> tuple[Ints, int]:
    """What each seat's mark on each cell adds to the pattern's index; and the size of its table.

    The index has a digit for each cell: 0 for free, 1 for X, 2 for O. Under gravity it has a digit
    for each *stack* of cells instead, since a stack of m fills from below and can look only 2ᵐ⁺¹
    ways: 0 until the cell under it is taken, then 1 + Σ mark × 2^height.
    """
    terms, size = np.zeros((2, game.cells), np.int32), 1
    for cell in shape:
        under = cell + game.columns
        if not game.gravity:
            terms[:, cell] = size, 2 * size
            size *= 3
        elif under not in shape:  # The foot of a stack.
            raised, height = under < game.cells, 0
            if raised:
                terms[:, under] += size
            while (above := cell - height * game.columns) in shape:
                terms[:, above] += np.array([1, 2], np.int32) * size << height
                height += 1
            size *= (2 << height) - 1 + raised
    return terms, size

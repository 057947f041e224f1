"""Which cells the patterns look at, and how a board becomes one entry of each pattern's table."""

import math
import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import inlined, kernel
from selfplay.engine.bit_rules import BitRules, count_cells, first_cell
from selfplay.engine.k_in_a_row import Game

Shape: TypeAlias = tuple[int, ...]

MOST_PATTERN_CELLS = 9
"""Each cell triples a pattern's table."""
_GROWN_CELLS = 8


@lru_cache(maxsize=8)
def choose_shapes(game: Game, count: int) -> tuple[Shape, ...]:
    """The first `count` shapes that are not turns or flips of each other; fewer on a tiny board.

    A checkpoint holds only the count, so a change to what is chosen needs a migration.
    """
    images = game.symmetries().T.tolist()
    chosen: dict[Shape, None] = {}
    for cells in _candidates(game, tries=50 * count):
        chosen[min(tuple(sorted(image[cell] for cell in cells)) for image in images)] = None
        if len(chosen) == count:
            break
    return tuple(chosen)


def _candidates(game: Game, tries: int) -> Iterator[set[int]]:
    """Without gravity, lines and pairs of lines that cross, which is where forks are made.
    Then lines grown by a few neighbours: under gravity, what lies around a line decides it."""
    chance = random.Random(0)
    lines = [
        set(line[start : start + MOST_PATTERN_CELLS])
        for line in game.lines
        for start in range(max(1, game.k - MOST_PATTERN_CELLS + 1))
    ]
    if not game.gravity:
        yield from lines
        pairs = [one | other for one, other in combinations(lines, 2) if one & other]
        pairs = [cells for cells in pairs if len(cells) <= MOST_PATTERN_CELLS]
        yield from (cells for cells in pairs if len(cells) == game.k + 1)
        yield from sorted(pairs, key=lambda _: chance.random())
    for _ in range(tries // len(lines) + 1):
        for line in sorted(lines, key=lambda _: chance.random()):
            yield _grown(game, line, chance)


def _grown(game: Game, line: set[int], chance: random.Random) -> set[int]:
    cells = set(line)
    while len(cells) < min(_GROWN_CELLS, game.cells):
        row, column = divmod(sorted(cells)[int(chance.random() * len(cells))], game.columns)
        row, column = row + int(chance.random() * 3) - 1, column + int(chance.random() * 3) - 1
        if 0 <= row < game.rows and 0 <= column < game.columns:
            cells.add(row * game.columns + column)
    return cells


# From a board to one entry of each pattern's table, and from their sum to a move's score. A
# pattern's turned and flipped *images* share its table. An image's index is a sum with one term for
# each mark, so a move changes only the indices of the images that touch its cell. Weights are whole
# numbers. Their sums are exact in any order, so turned boards tie exactly.


UNIT = 1 << 20
"""The weight that stands for 1."""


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
    """...for the board with these marks of X and of O..."""
    held: Ints
    """...and the weight at that index."""

    def for_one_thread(self) -> "Network":
        """The same, with working space of its own."""
        return self._replace(
            indices=self.indices.copy(), shown=self.shown.copy(), held=self.held.copy()
        )


@inlined
def look_at(network: Network, x_marks: int, o_marks: int) -> None:
    """Bring the indices up to date. The last board is seldom more than a few marks away."""
    indices = network.indices
    for seat, marks in enumerate((x_marks, o_marks)):
        changed = marks ^ network.shown[seat]
        network.shown[seat] = marks
        while changed:
            cell = first_cell(changed)
            changed &= changed - 1
            terms, direction = network.terms[seat, cell], np.int32(1 if marks >> cell & 1 else -1)
            for image in range(len(terms)):
                indices[image] += direction * terms[image]


@kernel
def score_moves(
    network: Network, weights: Ints, x_marks: int, o_marks: int, cells: Ints, scores: Floats
) -> None:
    """The sum for the board after each move, to the mover. `weights` are by seat and index.

    The rules say what a move that makes a line is worth, so that is not learned: it scores ±∞.
    """
    rules, seat = network.rules, count_cells(x_marks | o_marks) & 1
    making_a_line = rules.completing_cells(o_marks if seat else x_marks)
    look_at(network, x_marks, o_marks)
    indices, held, touched = network.indices, network.held, network.touched
    own_weights, terms, before = weights[seat], network.touch_terms[seat], 0
    for image in range(len(indices)):
        held[image] = own_weights[np.uint32(indices[image])]
        before += held[image]
    for action in range(len(scores)):
        cell, total = cells[action], before
        for touch in range(
            np.uint64(network.first_touch[cell]), np.uint64(network.first_touch[cell + 1])
        ):
            image = touched[touch]
            total += own_weights[np.uint32(indices[image] + terms[touch])] - held[image]
        scores[action] = rules.line_pays * math.inf if making_a_line >> cell & 1 else total / UNIT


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
        np.zeros(len(starts), np.int32),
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

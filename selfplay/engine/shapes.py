"""Which cells the patterns look at, and how what they see there is numbered."""

import hashlib
import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, combinations, product
from math import prod
from operator import index
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError
from selfplay.engine.array_game import ArrayGame
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.k_in_a_row import Game

Shape: TypeAlias = tuple[int, ...]

MOST_PATTERN_CELLS = 9
"""In k in a row. Each cell triples a pattern's table."""
MOST_WEIGHTS = 50_000_000
"""For one seat."""
_GROWN_CELLS = 8
_ENTRIES_FOR_A_RUN, _ENTRIES_FOR_A_PATCH = 7000, 2500


def choose_shapes(game: CompiledGame, count: int, symmetric: bool = True) -> tuple[Shape, ...]:
    """The first `count` shapes that are not turns or flips of each other; fewer on a tiny board.

    A checkpoint holds only the count, so a change to what is chosen needs a migration.
    """
    return _chosen(game, declared_layout(game), count, symmetric)


def declared_layout(game: Any) -> str:
    """A digest of what decides a game's patterns, though it is no part of its rules."""
    declared = (
        (game.shape, list(map(sorted, own_patterns(game)))) if isinstance(game, ArrayGame) else ()
    )
    return hashlib.sha256(repr(declared).encode()).hexdigest()[:16]


@lru_cache(maxsize=8)
def _chosen(game: CompiledGame, _: str, count: int, symmetric: bool) -> tuple[Shape, ...]:
    images, tries = game.symmetries().T, 50 * count
    chosen: dict[Shape, list[Shape]] = {}
    for cells in _candidates(game, tries) if isinstance(game, Game) else _on_an_array(game, tries):
        turned = sorted(set(map(tuple, np.sort(images[:, list(cells)]).tolist())))
        chosen[turned[0]] = turned
        if len(chosen) == count:
            break
    if symmetric or isinstance(game, Game):
        return tuple(chosen)
    return tuple(chain(*chosen.values()))  # Or else most of the board would go unseen.


def could_be_chosen(game: Any, shapes: tuple[Shape, ...]) -> bool:
    places = set(range(len(game.symmetries())))
    longest = MOST_PATTERN_CELLS if isinstance(game, Game) else len(places)
    return all(len(set(shape) & places) == len(shape) <= longest for shape in shapes)


def move_preferences(game: CompiledGame) -> Ints:
    """By move, for a search to break ties with: in k in a row, how many lines a cell is on."""
    return np.bincount(np.ravel(game.lines)) if isinstance(game, Game) else np.zeros(1, np.int64)


def usual_count(game: ArrayGame) -> int:
    """Of generated patterns. With their images, about four for each cell."""
    cells = prod(game.shape)
    on_the_board = max(4 * cells, 100) // game.symmetries().shape[1]
    return min(game.entries - cells + max(on_the_board, 8), 1000)


def own_patterns(game: ArrayGame) -> list[set[int]]:
    declared = getattr(game.source, "patterns", ())
    try:
        patterns = [{index(place) for place in np.ravel(list(pattern))} for pattern in declared]
    except (TypeError, ValueError):
        raise InputError(f"`patterns` in {game} must be a list of lists of places") from None
    for number, places in enumerate(patterns):
        if not places or not places <= set(range(game.entries)):
            raise InputError(
                f"patterns[{number}] in {game} is {sorted(places)}, but the places of its array "
                f"run from 0 to {game.entries - 1}"
            )
    return patterns


def _on_an_array(game: Any, tries: int) -> Iterator[set[int]]:
    """The game's own patterns. Or else each entry past the board by itself; and then in turn a
    straight run and a patch, each as large as a small table allows."""
    if declared := own_patterns(game):
        yield from declared
        return
    chance, cells = random.Random(0), prod(game.shape)
    yield from ({place} for place in range(cells, game.entries))
    values = np.log(max(2, *_count_values(game)[:cells]))
    run, patch = (
        max(1, int(np.log(n) / values)) for n in (_ENTRIES_FOR_A_RUN, _ENTRIES_FOR_A_PATCH)
    )
    runs = sorted(_straight_runs(game.shape, run), key=lambda each: (-len(each), chance.random()))
    for _ in range(tries // cells + 1):
        for cell in sorted(range(cells), key=lambda _: chance.random()):
            yield from runs[:1]
            del runs[:1]
            yield _grown(game.shape, {cell}, patch, chance)


def _straight_runs(shape: tuple[int, ...], longest: int) -> Iterator[set[int]]:
    """The lines from edge to edge, in every direction, cut into overlapping pieces."""
    board = {place: cell for cell, place in enumerate(np.ndindex(shape))}
    for step in (
        each for each in product((-1, 0, 1), repeat=len(shape)) if each > (0,) * len(shape)
    ):
        for first in (place for place in board if tuple(np.subtract(place, step)) not in board):
            places = (tuple(np.add(first, np.multiply(step, i))) for i in range(max(shape)))
            line = [board[place] for place in places if place in board]
            starts = range(0, len(line) - longest, max(1, longest // 2))
            for start in (*starts, max(0, len(line) - longest)) if len(line) > 2 else ():
                yield set(line[start : start + longest])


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
            yield _grown((game.rows, game.columns), line, _GROWN_CELLS, chance)


def _grown(shape: tuple[int, ...], seed: set[int], size: int, chance: random.Random) -> set[int]:
    cells = set(seed)
    while len(cells) < min(size, prod(shape)):
        place = np.unravel_index(sorted(cells)[int(chance.random() * len(cells))], shape)
        beside = [along + int(chance.random() * 3) - 1 for along in place]
        if all(0 <= along < side for along, side in zip(beside, shape, strict=True)):
            cells.add(int(np.ravel_multi_index(beside, shape)))
    return cells


class Numbering(NamedTuple):
    """How a pattern's view becomes an index into its table."""

    terms: Ints
    """By image and place: what each step of the digit there adds to the index."""
    blank: int
    """The index for a state whose words are all 0."""
    entries: int


def numbering(game: Any, shape: Shape, symmetric: bool) -> Numbering:
    is_marks = isinstance(game, Game)
    by_cell, blank, entries = (_number_marks if is_marks else _number_entries)(game, shape)
    turned = [by_cell[image].ravel() for image in np.argsort(game.symmetries(symmetric).T)]
    if not is_marks:  # Stored weights of k in a row count a repeated image twice.
        turned = list({terms.tobytes(): terms for terms in turned}.values())
    return Numbering(np.array(turned), blank, entries)


def _number_entries(game: ArrayGame, shape: Shape) -> tuple[Ints, int, int]:
    """The index has a digit for each of the shape's entries."""
    terms, size, (lows, highs, _) = np.zeros((game.entries, 1), np.int32), 1, game.ranges
    for place in shape:
        terms[place], size = size, size * int(_count_values(game)[place])
        if size > MOST_WEIGHTS:
            raise InputError(
                f"in {game}, the pattern {list(shape)} would need more than {MOST_WEIGHTS:,} "
                "weights, one for each way that it can look; split it into smaller ones"
            )
    return (terms, int((np.clip(0, lows, highs) - lows) @ terms[:, 0]), size)


def _count_values(game: ArrayGame) -> Ints:
    lows, highs, _ = game.ranges
    return highs - lows + 1


def _number_marks(game: Game, shape: Shape) -> tuple[Ints, int, int]:
    """Each cell has a place for either seat's mark.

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
    return terms.T, 0, size

"""The graph of k in a row: listed by compiled code, with or without symmetry.

A board's *code* is a number in base 3 whose digit `c` is 0 for a free cell, 1 for X and 2 for O.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import comb

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.jit import inlined, kernel, uncompiled
from selfplay.engine.bit_rules import BitRules, Cells, Marks, first_cell, with_mark
from selfplay.engine.game import Graph, Layout, Rules, X

MOST_LISTED_CELLS = 16
"""Up to here every position fits in memory, so everything about a game can be computed."""


@dataclass(frozen=True, eq=False)
class BoardCodes:
    """Turns boards into codes, under each of a game's symmetries. The identity is the first."""

    images: Ints
    """Where each cell goes (row) under each symmetry (column)."""

    @cached_property
    def codes(self) -> Ints:
        """The code of every set of X marks (row) under each symmetry. O's count double."""
        digit_values = (3**self.images).astype(np.int32)
        codes = np.zeros_like(digit_values[:1])
        for digit_value in digit_values:
            codes = np.concatenate([codes, codes + digit_value])
        return codes

    def of(self, x_marks: Ints | int, o_marks: Ints | int) -> Ints:
        return np.asarray(self.codes.take(x_marks, axis=0) + 2 * self.codes.take(o_marks, axis=0))

    def keys(self, marks: tuple[Ints, Ints], counts: Ints, cell: Ints, afterstates: bool) -> Ints:
        """The keys of the moves of many boards; board `i` has the next `counts[i]` cells.

        A key is the code of the board after the move, or else 16 × the code of the board + the
        cell. The least key among the symmetries counts.
        """
        x_marks, o_marks = marks
        mark = np.repeat(np.bitwise_count(x_marks | o_marks) % 2 + 1, counts)
        least = np.full(len(cell), np.iinfo(np.int32).max, np.int32)
        for code, image in zip(self.codes.T, self.images.T, strict=True):
            board = np.repeat(code[x_marks] + 2 * code[o_marks], counts)
            if afterstates:
                board += mark * (3**image)[cell]
            else:
                board = MOST_LISTED_CELLS * board + image[cell]
            np.minimum(least, board, out=least)
        return least


@dataclass(frozen=True, eq=False)
class MarksGraph(Graph):
    """Positions are in order of ply."""

    rules: BitRules
    codings: tuple[BoardCodes, BoardCodes]
    """Without symmetry, and with it."""
    symmetric: bool
    x_marks: Ints
    o_marks: Ints
    cell: Ints

    @property
    def cells(self) -> int:
        return len(self.codings[0].images)

    @cached_property
    def ply(self) -> Ints:
        return np.asarray(np.bitwise_count(self.x_marks | self.o_marks))

    def at_ply(self, ply: int) -> slice:
        return slice(*self.ply.searchsorted(np.array([ply, ply + 1], self.ply.dtype)))

    @cached_property
    def layers(self) -> list[tuple[slice, slice]]:
        """By ply: its positions, and their moves."""
        plies = map(self.at_ply, range(self.cells + 1))
        return [
            (ply, slice(self.first_move[ply.start], self.first_move[ply.stop])) for ply in plies
        ]

    @cached_property
    def code(self) -> Ints:
        """Each position's code: the least among its images, on a symmetric graph."""
        coding = self.codings[self.symmetric]  # By layer, since all at once would take 100 MB.
        return np.concatenate(
            [coding.of(self.x_marks[ply], self.o_marks[ply]).min(axis=-1) for ply, _ in self.layers]
        )

    @cached_property
    def class_size(self) -> Ints:
        images = self.codings[self.symmetric].of(self.x_marks, self.o_marks)
        unchanged = (images == images[:, :1]).sum(axis=1, dtype=np.uint8)
        return np.asarray(images.shape[1] // unchanged)

    @cached_property
    def obvious(self) -> Bools:
        own_marks = np.where(self.seat == X, self.x_marks, self.o_marks).astype(np.int32)
        other_marks = (self.x_marks | self.o_marks) ^ own_marks
        cells = self.rules.obvious_cells(own_marks, other_marks).astype(np.uint16)
        return np.asarray(self.per_move(cells) >> self.cell & 1, bool)

    def state(self, position: int) -> Marks:
        return self.x_marks.item(position), self.o_marks.item(position)

    def words(self) -> Ints:
        """Each position as compiled code holds it."""
        return np.column_stack([self.x_marks, self.o_marks]).astype(np.int64)

    def find(self, state: Marks) -> int:
        layer = self.at_ply((state[0] | state[1]).bit_count())
        code = self.codings[self.symmetric].of(*state).min()
        return int(layer.start + np.flatnonzero(self.code[layer] == code)[0])

    def moves_from(self, state: Marks) -> dict[int, int]:
        """The position that stands for `state` may be turned or flipped."""
        coding, position = self.codings[self.symmetric], self.find(state)
        stored = self.state(position)
        image = coding.images[:, np.argmax(coding.of(*state) == coding.of(*stored)[0])]
        first, stored_cells = int(self.first_move[position]), self.game.moves(stored)
        return {cell: first + stored_cells.index(image[cell]) for cell in self.game.moves(state)}

    def move_on(self, state: Marks, move: int) -> int:
        return int(super().move_on(state, move) if self.symmetric else self.cell[move])

    def own_moves(self, moves: Ints) -> list[int]:
        return list(self.cell[moves].tolist())

    def texts(self, positions: Ints) -> list[str]:
        cells = np.arange(self.cells, dtype=np.uint16)
        x, o = (marks[positions, None] >> cells & 1 for marks in (self.x_marks, self.o_marks))
        letters = np.array(list(".XO"))[x + 2 * o]
        return letters.view(f"U{len(cells)}").ravel().tolist()  # type: ignore[no-any-return]

    def keys(self, layout: Layout) -> Ints:
        marks, coding = (self.x_marks, self.o_marks), self.codings[layout.symmetric]
        return coding.keys(marks, self.move_count, self.cell, layout.afterstates)


@lru_cache(maxsize=4)
def list_boards(
    game: Rules, rules: BitRules, codings: tuple[BoardCodes, BoardCodes], symmetric: bool, /
) -> MarksGraph:
    """Find every position that play can reach."""
    cells, codes = len(codings[0].images), codings[symmetric].codes
    # Room for every board with the right numbers of marks. Pages that stay untouched cost nothing.
    by_ply = [comb(cells, ply) * comb(ply, ply // 2) for ply in range(cells + 1)]
    move_room = sum(count * (cells - ply) for ply, count in enumerate(by_ply))
    marks, first_move = np.zeros((2, sum(by_ply)), np.uint16), np.zeros(sum(by_ply) + 1, np.int32)
    cell, successor = np.empty(move_room, np.uint8), np.empty(move_room, np.int32)
    index_by_code = np.zeros(3**cells, np.int32)
    # Tic-tac-toe's 765 classes take less time to list than the code would take to compile.
    explore = uncompiled(_explore) if symmetric and cells <= 9 else _explore
    found = explore(rules, codes, index_by_code, marks, first_move, cell, successor)
    moves, (x_marks, o_marks) = first_move[found], marks[:, :found].copy()
    pays = rules.outcome(np.arange(1 << cells), 0).astype(np.int8)
    return MarksGraph(
        game,
        first_move[: found + 1],
        successor[:moves],
        seat=np.bitwise_count(x_marks | o_marks) & 1,
        outcome=pays[x_marks] - pays[o_marks],
        cyclic=False,
        rules=rules,
        codings=codings,
        symmetric=symmetric,
        x_marks=x_marks,
        o_marks=o_marks,
        cell=cell[:moves],
    )


@kernel
def _explore(
    rules: BitRules,
    codes: Ints,
    index_by_code: Ints,
    marks: Ints,
    first_move: Ints,
    move_cell: Ints,
    successor: Ints,
) -> int:
    """Breadth-first search from the empty board. Returns the number of positions."""
    found, moves, start, seat = 1, 0, 0, X
    while start < found:
        end = found
        for position in range(start, end):
            x_marks, o_marks = np.int64(marks[0, position]), np.int64(marks[1, position])
            legal = rules.legal_cells(x_marks, o_marks)
            while legal:
                cell = first_cell(legal)
                legal &= legal - 1
                x_next, o_next = with_mark(x_marks, o_marks, seat, cell)
                code = _least_code(codes, x_next, o_next)
                if index_by_code[code] == 0:  # No move leads to position 0.
                    index_by_code[code] = found
                    marks[0, found], marks[1, found] = x_next, o_next
                    found += 1
                move_cell[moves], successor[moves] = cell, index_by_code[code]
                moves += 1
            first_move[position + 1] = moves
        start, seat = end, 1 - seat
    return found


@inlined
def _least_code(codes: Ints, x_marks: Cells, o_marks: Cells) -> int:
    least = 1 << 62
    for symmetry in range(codes.shape[1]):
        least = min(least, codes[x_marks, symmetry] + 2 * codes[o_marks, symmetry])
    return least

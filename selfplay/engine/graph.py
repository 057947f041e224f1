"""The whole game as flat arrays: every position, its legal moves and where they lead."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.jit import inlined, kernel, uncompiled
from selfplay.engine.bit_rules import BitRules, Cells, first_cell, with_mark
from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import MOST_LISTED_CELLS, Game, X, mark_codes

Scalar = TypeVar("Scalar", bound=np.generic)


@dataclass(frozen=True, eq=False)
class Graph:
    """Positions in order of ply, so that every move leads to a later one; 0 is the empty board.

    The moves of position `p` are `first_move[p]` up to `first_move[p + 1]`, in cell order. A
    *policy* is an array with a probability for each move. A symmetric graph keeps one position
    of each class, with all of its moves, so chances and counts of games are unchanged.
    """

    game: Game
    symmetric: bool
    x_marks: Ints
    o_marks: Ints
    first_move: Ints
    cell: Ints
    successor: Ints

    @property
    def positions(self) -> int:
        return len(self.x_marks)

    @property
    def moves(self) -> int:
        return len(self.cell)

    @cached_property
    def ply(self) -> Ints:
        return np.asarray(np.bitwise_count(self.x_marks | self.o_marks))

    @cached_property
    def seat(self) -> Ints:
        """Who is to move in each position."""
        return self.ply & 1

    @cached_property
    def outcome(self) -> Ints:
        """What each position pays X."""
        every_set = np.arange(1 << self.game.cells)
        pays = self.game.rules.outcome(every_set, 0).astype(np.int8)
        return np.asarray(pays[self.x_marks] - pays[self.o_marks])

    @cached_property
    def move_count(self) -> Ints:
        return np.diff(self.first_move)

    @cached_property
    def code(self) -> Ints:
        """Each position's code: the least among its images, on a symmetric graph."""
        layers = map(self.at_ply, range(self.game.cells + 1))  # All at once would take 100 MB.
        return np.concatenate(
            [self._images(self.x_marks[each], self.o_marks[each]).min(axis=-1) for each in layers]
        )

    @cached_property
    def class_size(self) -> Ints:
        """How many different boards each position stands for."""
        images = self._images(self.x_marks, self.o_marks)
        unchanged = (images == images[:, :1]).sum(axis=1, dtype=np.uint8)
        return np.asarray(images.shape[1] // unchanged)

    def _images(self, x_marks: Ints | int, o_marks: Ints | int) -> Ints:
        codes = mark_codes(self.game, self.symmetric)
        return np.asarray(codes.take(x_marks, axis=0) + 2 * codes.take(o_marks, axis=0))

    def per_move(self, per_position: NDArray[Scalar]) -> NDArray[Scalar]:
        """Give each move the entry of the position in which it is played."""
        return np.repeat(per_position, self.move_count)

    def position_of(self, move: int) -> int:
        return int(np.searchsorted(self.first_move, move, side="right")) - 1

    def at_ply(self, ply: int) -> slice:
        return slice(*self.ply.searchsorted(np.array([ply, ply + 1], self.ply.dtype)))

    @cached_property
    def layers(self) -> list[tuple[slice, slice]]:
        """Runs of positions, each with its moves, which lead only to later runs."""
        plies = map(self.at_ply, range(self.game.cells + 1))
        return [
            (ply, slice(self.first_move[ply.start], self.first_move[ply.stop])) for ply in plies
        ]

    def board(self, position: int) -> Board:
        return Board(self.game, int(self.x_marks[position]), int(self.o_marks[position]))

    def texts(self, positions: Ints) -> list[str]:
        """`board(p).text` for many positions at once."""
        cells = np.arange(self.game.cells, dtype=np.uint16)
        x, o = (marks[positions, None] >> cells & 1 for marks in (self.x_marks, self.o_marks))
        letters = np.array(list(".XO"))[x + 2 * o]
        return letters.view(f"U{len(cells)}").ravel().tolist()  # type: ignore[no-any-return]

    def find(self, board: Board) -> int:
        """The position that stands for `board`."""
        layer = self.at_ply(board.ply)
        code = self._images(board.x_marks, board.o_marks).min()
        return int(layer.start + np.flatnonzero(self.code[layer] == code)[0])

    def moves_by_cell(self, board: Board) -> dict[int, int]:
        """The move that stands for each legal cell of `board`, which may be turned or flipped."""
        position = self.find(board)
        stored = self.board(position)
        stored_code = self._images(stored.x_marks, stored.o_marks)[0]
        turn = np.argmax(self._images(board.x_marks, board.o_marks) == stored_code)
        image = self.game.symmetries(self.symmetric)[:, turn]
        first, stored_cells = int(self.first_move[position]), stored.legal_moves
        return {cell: first + stored_cells.index(image[cell]) for cell in board.legal_moves}

    def cell_of(self, board: Board, move: int) -> int:
        if not self.symmetric:  # Then the stored position is not turned.
            return int(self.cell[move])
        return next(cell for cell, found in self.moves_by_cell(board).items() if found == move)

    def greedy(self, scores: Floats | Ints, slot: Ints | None = None) -> Floats:
        """The policy that picks evenly among the best moves. Move `m` scores `scores[slot[m]]`."""
        policy = np.empty(self.moves)
        slot = np.arange(self.moves, dtype=np.int32) if slot is None else slot
        _share_among_best(self.first_move, np.asarray(scores, np.float64), slot, policy)
        return policy

    @cached_property
    def uniform(self) -> Floats:
        """The policy of the random player."""
        return 1 / self.per_move(self.move_count)


@lru_cache(maxsize=4)
def enumerate_game(game: Game, symmetric: bool, /) -> Graph:
    """Find every position that play can reach."""
    if not game.enumerable:
        raise InputError(
            f"this needs every position of the game, which can be listed up to "
            f"{MOST_LISTED_CELLS} cells; {game} has {game.cells}"
        )
    cells = game.cells
    # Pages that stay untouched cost nothing.
    room, move_room = sum(game.most_positions), game.most_moves
    marks = np.zeros((2, room), np.uint16)
    first_move = np.zeros(room + 1, np.int32)
    cell = np.empty(move_room, np.uint8)
    successor = np.empty(move_room, np.int32)
    index_by_code = np.zeros(3**cells, np.int32)
    codes = mark_codes(game, symmetric)

    # Tic-tac-toe's 765 classes take less time to list than the code would take to compile.
    explore = uncompiled(_explore) if symmetric and cells <= 9 else _explore
    found = explore(game.rules, codes, index_by_code, marks, first_move, cell, successor)

    moves = first_move[found]
    x_marks, o_marks = marks[:, :found].copy()
    return Graph(
        game, symmetric, x_marks, o_marks, first_move[: found + 1], cell[:moves], successor[:moves]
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


@kernel
def _share_among_best(first_move: Ints, scores: Floats, slot: Ints, policy: Floats) -> None:
    for position in range(len(first_move) - 1):
        first, last = first_move[position], first_move[position + 1]
        best, ties = -np.inf, 0
        for move in range(first, last):
            policy[move] = scores[slot[move]]
            best = max(best, policy[move])
        for move in range(first, last):
            ties += policy[move] == best
        share = 1 / max(ties, 1)
        for move in range(first, last):
            policy[move] = share if policy[move] == best else 0.0

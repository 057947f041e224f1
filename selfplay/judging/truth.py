"""What perfect play gets, and where a player falls short of it. All of this needs a graph."""

from functools import lru_cache

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.graph import Graph, enumerate_game
from selfplay.engine.k_in_a_row import Game, O, X


def true_values(board: Board) -> dict[int, int]:
    """What each legal cell gets the seat to move under perfect play: +1, 0 or -1."""
    graph = enumerate_game(board.game, True)
    return {
        cell: passes.sign(board.seat) * int(passes.minimax(graph)[graph.successor[move]])
        for cell, move in graph.moves_by_cell(board).items()
    }


def game_value(game: Game, seat: int) -> int:
    """What perfect play gets `seat`."""
    return passes.sign(seat) * passes.value_to_x(game)


def losing_ply(game: Game, cells: list[int], seat: int) -> int | None:
    """The index of `seat`'s last move that turned a position it could hold into a lost one."""
    board, found = Board(game), None
    for ply, cell in enumerate(cells):
        if board.seat == seat:
            truth = true_values(board)
            if truth[cell] < 0 <= max(truth.values()):
                found = ply
        board = board.play(cell)
    return found


def missed_wins(graph: Graph, policy: Floats) -> tuple[int, int]:
    """On how many boards X, and O, might pass up a move that wins at once."""
    moves, positions = _moves_that_pass_up_a_win(graph)
    missed = np.zeros(graph.positions, bool)
    missed[positions[policy[moves] > 0]] = True
    by_x, by_o = (int(graph.class_size[missed & (graph.seat == seat)].sum()) for seat in (X, O))
    return by_x, by_o


@lru_cache(maxsize=2)
def _moves_that_pass_up_a_win(graph: Graph) -> tuple[Ints, Ints]:
    """Those moves, and the position of each."""
    position = graph.per_move(np.arange(graph.positions, dtype=np.int32))
    mover_sign = np.where(graph.seat == X, np.int8(1), np.int8(-1))
    wins = graph.outcome[graph.successor] == graph.per_move(mover_sign)
    offers_win = np.zeros(graph.positions, bool)
    offers_win[position[wins]] = True
    moves = np.flatnonzero(graph.per_move(offers_win) & ~wins).astype(np.int32)
    return moves, position[moves]

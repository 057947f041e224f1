"""One episode's updates, told in boards and cells."""

from dataclasses import dataclass

from selfplay.exact.graph import Graph
from selfplay.game.board import Board
from selfplay.learning.learner import Update


@dataclass(frozen=True)
class TracedUpdate:
    """`next_board` and `next_move` are None where the episode ended first."""

    board: Board
    move: int
    reward: float
    next_board: Board | None
    next_move: int | None
    old_value: float
    target: float
    alpha: float
    new_value: float

    @property
    def td_error(self) -> float:
        return self.target - self.old_value


def describe_updates(graph: Graph, updates: list[Update]) -> list[TracedUpdate]:
    # Moves are numbered in order of ply, so this is the order of play.
    updates = sorted(updates, key=lambda update: update.move)
    played: dict[int | None, tuple[Board, int]] = {}
    board = None
    for update in updates:
        board = _continuation(graph, board, graph.position_of(update.move))
        cell = graph.cell_of(board, update.move)
        played[update.move] = board, cell
        board = board.play(cell)
    traced = []
    for _, move, reward, next_move, target, alpha, old, new in updates:
        next_board, next_cell = played.get(next_move, (None, None))
        step = *played[move], reward, next_board, next_cell
        traced.append(TracedUpdate(*step, old, target, alpha, new))
    return traced


def _continuation(graph: Graph, board: Board | None, position: int) -> Board:
    """`position`, turned so that it follows from `board`: a symmetric graph forgets which way up
    the game was played."""
    if board is None:
        return graph.board(position)
    candidates = [board, *map(board.play, board.legal_moves)]
    return next(candidate for candidate in candidates if graph.find(candidate) == position)

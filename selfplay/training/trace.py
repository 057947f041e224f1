"""One episode's updates, told in boards and cells, or in a world's states and actions."""

from dataclasses import dataclass, fields
from typing import Any

from grid import ACTIONS
from selfplay.engine.board import Board
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.game import Graph, Move
from selfplay.learning.learner import Update
from selfplay.patterns.played_out import PlayedOutTask
from selfplay.training.world import World


@dataclass(frozen=True, kw_only=True)
class _Numbers:
    reward: float
    old_value: float
    target: float
    alpha: float
    new_value: float

    @property
    def td_error(self) -> float:
        return self.target - self.old_value


@dataclass(frozen=True)
class TracedUpdate(_Numbers):
    """On a board. `next_board` and `next_move` are None where the episode ended first."""

    board: Board
    move: Move
    next_board: Board | None
    next_move: Move


@dataclass(frozen=True)
class TracedStep(_Numbers):
    """In a world, with its own names for states and actions."""

    state: Any
    action: Any
    next_state: Any
    next_action: Any


def _numbers(update: Update) -> dict[str, Any]:
    return {each.name: getattr(update, each.name) for each in fields(_Numbers)}


def trace_in_world(world: World, updates: list[Update]) -> list[TracedStep]:
    def named(move: int | None) -> tuple[Any, Any]:
        if move is None:
            return None, None
        state, action = divmod(int(world.pairs[move]), world.mdp.actions)
        return world.mdp.state(state), ACTIONS[action] if world.map else world.mdp.action(action)

    return [
        TracedStep(*named(update.move), *named(update.next_move), **_numbers(update))
        for update in updates
    ]


def trace_played_out(
    game: CompiledGame, task: PlayedOutTask, updates: list[Update]
) -> list[TracedUpdate]:
    played = {
        each.move: (
            Board(game, game.state_in(task.states[each.state])),
            int(task.listed[each.move]),
        )
        for each in updates
    }
    return _on_boards(updates, played)


def trace_on_graph(graph: Graph, updates: list[Update]) -> list[TracedUpdate]:
    moves = {update.move for update in updates} | {update.next_move for update in updates}
    played, board = {}, None
    for move in sorted(move for move in moves if move is not None):
        board = _continuation(graph, board, graph.position_of(move))
        played[move] = board, graph.move_on(board.key, move)
        board = board.play(played[move][1])
    return _on_boards(updates, played)


def _on_boards(updates: list[Update], played: dict[Any, tuple[Board, Move]]) -> list[TracedUpdate]:
    return [
        TracedUpdate(
            *played[each.move], *played.get(each.next_move, (None, None)), **_numbers(each)
        )
        for each in sorted(updates, key=lambda update: update.ply)
    ]


def _continuation(graph: Graph, board: Board | None, position: int) -> Board:
    """`position`, turned so that it follows from `board`: a symmetric graph forgets which way up
    the game was played."""
    if board is None:
        return Board.at(graph, position)
    candidates = [board, *map(board.play, board.legal_moves)]
    following = (each for each in candidates if graph.find(each.key) == position)
    return next(following, Board.at(graph, position))

"""One episode's updates, told in boards and cells, or in a world's states and actions."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from selfplay.engine.board import Board
from selfplay.engine.game import Move
from selfplay.learning.learner import Update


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


def trace(
    updates: list[Update], kind: type[Any], named: Callable[[list[int]], dict[int, tuple[Any, Any]]]
) -> list[Any]:
    """`named` gives the state and the action that each of the loop's moves stands for."""
    moves = {update.move for update in updates} | {update.next_move for update in updates}
    names: dict[Any, Any] = named(sorted(move for move in moves if move is not None))
    return [
        kind(
            *names[update.move],
            *names.get(update.next_move, (None, None)),
            **{each.name: getattr(update, each.name) for each in fields(_Numbers)},
        )
        for update in sorted(updates, key=lambda update: update.ply)
    ]

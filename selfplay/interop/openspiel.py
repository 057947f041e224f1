"""Our players as OpenSpiel bots, and OpenSpiel's agents as our players."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import rl_environment

from selfplay.game.board import Board
from selfplay.game.rules import TIC_TAC_TOE
from selfplay.players.function import FunctionPlayer
from selfplay.players.lookup import PlayerLike, find_player
from selfplay.players.player import Player


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Plays either seat of OpenSpiel's `tic_tac_toe`."""

    def __init__(self, player: PlayerLike, seed: int | None = None) -> None:
        pyspiel.Bot.__init__(self)
        self._player, self._random = find_player(player), np.random.default_rng(seed)

    def step(self, state: Any) -> int:
        board = reduce(Board.play, state.history(), Board(self._player.game))
        return self._player.move(board, self._random)

    def restart_at(self, state: Any) -> None:
        """It remembers nothing between moves."""


def player_from_agents(agents: Sequence[Any], name: str = "openspiel") -> Player:
    """From a pair of `rl_agent`s, X's first, such as trained `tabular_qlearner.QLearner`s."""
    environment = rl_environment.Environment("tic_tac_toe")

    def ask(board: Board) -> Any:
        environment.set_state(to_state(board))
        return agents[board.seat].step(environment.get_time_step(), is_evaluation=True).probs

    environment.reset()
    return FunctionPlayer(ask, TIC_TAC_TOE, name)


def to_state(board: Board) -> Any:
    """OpenSpiel's state for an unfinished 3×3 board."""
    state = pyspiel.load_game("tic_tac_toe").new_initial_state()
    cells = [[cell for cell in range(len(board)) if board[cell] == mark] for mark in "XO"]
    for ply in range(board.ply):
        state.apply_action(cells[ply % 2][ply // 2])
    return state

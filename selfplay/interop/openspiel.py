"""Our players as OpenSpiel bots, and OpenSpiel's agents as our players."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import rl_environment

from grid._support.errors import InputError
from selfplay.game.board import Board
from selfplay.game.rules import TIC_TAC_TOE, Game
from selfplay.players.function import FunctionPlayer
from selfplay.players.lookup import PlayerLike, find_player
from selfplay.players.player import Player

_GAMES = {
    "tic_tac_toe()": TIC_TAC_TOE,
    "misere(game=tic_tac_toe())": Game.parse(TIC_TAC_TOE, misere=True),
}


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Plays either seat of OpenSpiel's `tic_tac_toe`, or of its misère form if the player does."""

    def __init__(self, player: PlayerLike, seed: int | None = None) -> None:
        pyspiel.Bot.__init__(self)
        self._player, self._random = find_player(player), np.random.default_rng(seed)

    def step(self, state: Any) -> int:
        theirs, ours = str(state.get_game()), self._player.game
        if _GAMES.get(theirs) != ours:
            raise InputError(f"{self._player.name} plays {ours}, which is not OpenSpiel's {theirs}")
        # Not from the history: a state that was made from JSON has none.
        return self._player.move(Board.parse(str(state), ours), self._random)

    def restart_at(self, state: Any) -> None:
        """It remembers nothing between moves."""


def player_from_agents(agents: Sequence[Any], name: str = "openspiel") -> Player:
    """From a pair of `rl_agent`s, X's first, such as trained `tabular_qlearner.QLearner`s."""
    environment = rl_environment.Environment("tic_tac_toe", include_full_state=True)

    def ask(board: Board) -> Any:
        environment.set_state(to_state(board))
        return agents[board.seat].step(environment.get_time_step(), is_evaluation=True).probs

    environment.reset()
    # An agent draws an action from its probabilities at every step. We use only the probabilities.
    return FunctionPlayer(ask, TIC_TAC_TOE, name, draws_matter=False)


def player_from_bot(bot: Any, name: str = "openspiel") -> Player:
    """From a `pyspiel.Bot` that can take either seat, such as an `MCTSBot`."""

    def ask(board: Board) -> Any:
        state = to_state(board)
        bot.restart_at(state)
        return bot.step(state)

    return FunctionPlayer(ask, TIC_TAC_TOE, name)


def to_state(board: Board) -> Any:
    """OpenSpiel's state for an unfinished 3×3 board."""
    state = pyspiel.load_game("tic_tac_toe").new_initial_state()
    cells = [[cell for cell in range(len(board)) if board[cell] == mark] for mark in "XO"]
    for ply in range(board.ply):
        state.apply_action(cells[ply % 2][ply // 2])
    return state

"""Our players as OpenSpiel bots, and OpenSpiel's agents as our players."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import rl_environment

from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import TIC_TAC_TOE, Game
from selfplay.interop.observations import action_of, cells_by_action
from selfplay.players.function import FunctionPlayer
from selfplay.players.lookup import PlayerLike, find_player
from selfplay.players.player import Player


def game_of(theirs: Any) -> Game | None:
    """Our game for OpenSpiel's `tic_tac_toe`, `mnk` or `connect_four`, or `misere` of one."""
    name, parameters = theirs.get_type().short_name, theirs.get_parameters()
    misere = name == "misere"
    if misere:
        inner = pyspiel.load_game(pyspiel.game_parameters_to_string(parameters["game"]))
        name, parameters = inner.get_type().short_name, inner.get_parameters()
    if name == "mnk":
        return Game(parameters["n"], parameters["m"], parameters["k"], misere)
    if name == "connect_four":
        return Game(parameters["rows"], parameters["columns"], parameters["x_in_row"], misere, True)
    return Game(misere=misere) if name == "tic_tac_toe" else None


@cache
def their_game(game: Game) -> Any:
    name = f"mnk(m={game.columns},n={game.rows},k={game.k})"
    if game.gravity:
        name = f"connect_four(rows={game.rows},columns={game.columns},x_in_row={game.k})"
    elif (game.rows, game.columns, game.k) == (3, 3, 3):
        name = "tic_tac_toe()"
    return pyspiel.load_game(f"misere(game={name})" if game.misere else name)


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Plays either seat of the OpenSpiel game that is the player's own."""

    def __init__(
        self, player: PlayerLike, seed: int | None = None, game: str | Game | None = None
    ) -> None:
        pyspiel.Bot.__init__(self)
        self._player, self._random = find_player(player, game), np.random.default_rng(seed)

    def step(self, state: Any) -> int:
        theirs, ours = state.get_game(), self._player.game
        if game_of(theirs) != ours:
            raise InputError(f"{self._player.name} plays {ours}, which is not OpenSpiel's {theirs}")
        # Not from the history: a state that was made from JSON has none.
        return action_of(self._player.move(Board.parse(str(state), ours), self._random), ours)

    def restart_at(self, state: Any) -> None:
        """It remembers nothing between moves."""


def player_from_agents(
    agents: Sequence[Any], name: str = "openspiel", game: str | Game = TIC_TAC_TOE
) -> Player:
    """From a pair of `rl_agent`s, X's first, such as trained `tabular_qlearner.QLearner`s."""
    ours = Game.parse(game)
    environment = rl_environment.Environment(their_game(ours), include_full_state=True)

    def ask(board: Board) -> Any:
        environment.set_state(to_state(board))
        chances = agents[board.seat].step(environment.get_time_step(), is_evaluation=True).probs
        return {cell: chances[action] for action, cell in cells_by_action(board).items()}

    environment.reset()
    # An agent draws an action from its probabilities at every step. We use only the probabilities.
    return FunctionPlayer(ask, ours, name, draws_matter=False)


def player_from_bot(bot: Any, name: str = "openspiel", game: str | Game = TIC_TAC_TOE) -> Player:
    """From a `pyspiel.Bot` that can take either seat, such as an `MCTSBot`."""

    def ask(board: Board) -> Any:
        state = to_state(board)
        bot.restart_at(state)
        return cells_by_action(board)[bot.step(state)]

    return FunctionPlayer(ask, Game.parse(game), name)


def to_state(board: Board) -> Any:
    """OpenSpiel's state for an unfinished board."""
    state = their_game(board.game).new_initial_state()
    for cell in board.a_way_here() or ():
        state.apply_action(action_of(cell, board.game))
    return state

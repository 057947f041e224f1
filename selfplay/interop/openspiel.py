"""Our players as OpenSpiel bots, and OpenSpiel's agents as our players."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python import rl_environment

from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.game import Move, Rules
from selfplay.engine.k_in_a_row import TIC_TAC_TOE, Game
from selfplay.engine.lookup import GameLike, find_game
from selfplay.engine.openspiel_game import SpielRules
from selfplay.engine.own_game import OwnGame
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


def _spiel_rules(game: Rules) -> SpielRules | None:
    """Where the game is OpenSpiel's own."""
    source = game.source if isinstance(game, OwnGame) else None
    return source if isinstance(source, SpielRules) else None


@cache
def their_game(game: Rules) -> Any:
    if spiel := _spiel_rules(game):
        return spiel.game
    if not isinstance(game, Game):
        raise InputError(f"OpenSpiel does not have {game}")
    name = f"mnk(m={game.columns},n={game.rows},k={game.k})"
    if game.gravity:
        name = f"connect_four(rows={game.rows},columns={game.columns},x_in_row={game.k})"
    elif (game.rows, game.columns, game.k) == (3, 3, 3):
        name = "tic_tac_toe()"
    return pyspiel.load_game(f"misere(game={name})" if game.misere else name)


def _by_their_action(board: Board) -> dict[int, Move]:
    if _spiel_rules(board.game):
        return {move: move for move in board.legal_moves}
    return board.moves_by_action()


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Plays either seat of the OpenSpiel game that is the player's own."""

    def __init__(
        self, player: PlayerLike, seed: int | None = None, game: GameLike | None = None
    ) -> None:
        pyspiel.Bot.__init__(self)
        self._player, self._random = find_player(player, game), np.random.default_rng(seed)

    def step(self, state: Any) -> int:
        theirs, ours = state.get_game(), self._player.game
        if (spiel := _spiel_rules(ours)) and str(spiel.game) == str(theirs):
            return int(self._player.move(Board(ours, spiel.state_of(state)), self._random))
        if game_of(theirs) != ours:
            raise InputError(f"{self._player.name} plays {ours}, which is not OpenSpiel's {theirs}")
        # Not from the history: a state that was made from JSON has none.
        return ours.action_of(self._player.move(Board.parse(str(state), ours), self._random))

    def restart_at(self, state: Any) -> None:
        """It remembers nothing between moves."""


def player_from_agents(
    agents: Sequence[Any], name: str = "openspiel", game: GameLike = TIC_TAC_TOE
) -> Player:
    """From a pair of `rl_agent`s, X's first, such as trained `tabular_qlearner.QLearner`s."""
    ours = find_game(game)
    environment = rl_environment.Environment(their_game(ours), include_full_state=True)

    def ask(board: Board) -> Any:
        environment.set_state(to_state(board))
        chances = agents[board.seat].step(environment.get_time_step(), is_evaluation=True).probs
        return {move: chances[action] for action, move in _by_their_action(board).items()}

    environment.reset()
    # An agent draws an action from its probabilities at every step. We use only the probabilities.
    return FunctionPlayer(ask, ours, name, draws_matter=False)


def player_from_bot(bot: Any, name: str = "openspiel", game: GameLike = TIC_TAC_TOE) -> Player:
    """From a `pyspiel.Bot` that can take either seat, such as an `MCTSBot`."""

    def ask(board: Board) -> Any:
        state = to_state(board)
        bot.restart_at(state)
        return _by_their_action(board)[bot.step(state)]

    return FunctionPlayer(ask, find_game(game), name)


def to_state(board: Board) -> Any:
    """OpenSpiel's state for an unfinished board."""
    if spiel := _spiel_rules(board.game):
        return spiel.replayed(board.key).clone()
    state = their_game(board.game).new_initial_state()
    for cell in board.grid.a_way_to(board.key) or ():
        state.apply_action(board.game.action_of(cell))
    return state

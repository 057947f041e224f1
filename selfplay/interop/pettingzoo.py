"""The board game as a PettingZoo AEC environment, and our players as its policies."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import TIC_TAC_TOE
from selfplay.engine.lookup import GameLike, find_game
from selfplay.engine.passes import sign
from selfplay.interop.observations import action_mask, board_from, observation_space, observe
from selfplay.players.player import Player


def env(game: GameLike = TIC_TAC_TOE, render_mode: str | None = None) -> Any:
    return OrderEnforcingWrapper(TicTacToeAEC(game, render_mode))


def choose_action(
    player: Player, observation: dict[str, Any], random: np.random.Generator | None = None
) -> int:
    """`player`'s move, in this environment or in PettingZoo's own tic-tac-toe or Connect Four."""
    board = board_from(observation["observation"], player.game)
    return player.game.action_of(player.move(board, random))


class TicTacToeAEC(AECEnv):  # type: ignore[misc]
    """`player_0` is X. An illegal move ends the game with -1 for the mover."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "selfplay_tictactoe_v0",
        "render_modes": ["ansi"],
        "is_parallelizable": False,
    }

    def __init__(self, game: GameLike = TIC_TAC_TOE, render_mode: str | None = None) -> None:
        super().__init__()
        self.board, self.render_mode = Board(find_game(game)), render_mode
        self.possible_agents = ["player_0", "player_1"]
        actions = self.board.game.count_actions()
        self.action_spaces = {name: spaces.Discrete(actions) for name in self.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=observation_space(self.board.game),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for name in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.board = Board(self.board.game)
        self.agents = list(self.possible_agents)
        self.agent_selection, self._plies = self.agents[self.board.seat], 0
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self.possible_agents.index(agent)
        mask = action_mask(self.board, seat) * np.int8(not self.terminations.get(agent, True))
        return {"observation": observe(self.board, seat), "action_mask": mask}

    def step(self, action: int | None) -> None:
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        self._cumulative_rewards[mover] = 0
        moves = self.board.moves_by_action()
        legal = action is not None and int(action) in moves
        if action is not None and legal:
            self.board, self._plies = self.board.play(moves[int(action)]), self._plies + 1
        is_over = self.board.finished or not legal
        for seat, name in enumerate(self.agents):
            self.rewards[name] = sign(seat) * self.board.outcome if legal else -(name == mover)
            self.terminations[name] = is_over
            self.truncations[name] = self._plies >= self.board.game.longest and not is_over
        next_seat = 1 - self.agents.index(mover) if is_over else self.board.seat
        self.agent_selection = self.agents[next_seat]
        self._accumulate_rewards()

    def render(self) -> str | None:
        return str(self.board) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

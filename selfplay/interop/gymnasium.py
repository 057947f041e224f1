"""Gymnasium environments: a grid world, and the board game against any player."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from grid._support.errors import require_choice
from selfplay.exact.passes import sign
from selfplay.game.board import Board
from selfplay.game.rules import SEAT_NAMES, Game
from selfplay.interop.grid_world_env import GridWorldEnv
from selfplay.interop.observations import action_mask, cells_by_action, count_actions, planes
from selfplay.players.lookup import PlayerLike, find_player

__all__ = ["GridWorldEnv", "TicTacToeEnv"]

Info = dict[str, Any]
_METADATA = {"render_modes": ["ansi"], "render_fps": 4}


class TicTacToeEnv(gymnasium.Env[NDArray[np.int8], int]):
    """You take `seat` against `opponent`. An illegal move ends the game with -1.

    `info["action_mask"]` marks the legal actions, and `board` is the position.
    """

    metadata: ClassVar[Info] = _METADATA  # type: ignore[misc]

    def __init__(
        self,
        opponent: PlayerLike = "random",
        seat: str = "x",
        game: str | Game | None = None,
        render_mode: str | None = None,
    ) -> None:
        require_choice("the seat", seat.lower(), SEAT_NAMES)
        self.opponent, self.seat = find_player(opponent, game), SEAT_NAMES.index(seat.lower())
        self.opponent.require_seat(1 - self.seat)
        self.board, self.render_mode = Board(self.opponent.game), render_mode
        self.observation_space = spaces.Box(0, 1, planes(self.board, self.seat).shape, np.int8)
        self.action_space = spaces.Discrete(count_actions(self.board.game))  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[np.int8], Info]:
        super().reset(seed=seed)
        self.board = Board(self.board.game)
        self._let_opponent_move()
        return planes(self.board, self.seat), self._info()

    def step(self, action: int) -> tuple[NDArray[np.int8], float, bool, bool, Info]:
        cells = cells_by_action(self.board)
        illegal = int(action) not in cells
        if not illegal:
            self.board = self.board.play(cells[int(action)])
            self._let_opponent_move()
        reward = -1.0 if illegal else float(sign(self.seat) * self.board.outcome)
        info = self._info() | {"illegal_move": illegal}
        return planes(self.board, self.seat), reward, illegal or self.board.finished, False, info

    def render(self) -> Any:
        return str(self.board) if self.render_mode else None

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib's `MaskablePPO` asks for."""
        return action_mask(self.board, self.seat).astype(bool)

    def close(self) -> None:
        self.opponent.close()

    def _let_opponent_move(self) -> None:
        if self.board.seat != self.seat and not self.board.finished:
            self.board = self.board.play(self.opponent.move(self.board, self.np_random))

    def _info(self) -> Info:
        return {"action_mask": action_mask(self.board, self.seat)}


gymnasium.register("selfplay/GridWorld-v0", f"{__name__}:GridWorldEnv", max_episode_steps=1000)
gymnasium.register("selfplay/TicTacToe-v0", f"{__name__}:TicTacToeEnv")

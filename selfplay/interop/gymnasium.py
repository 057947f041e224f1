"""Gymnasium environments: a grid world, and the board game against any player."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from grid._support.arrays import Floats
from grid._support.errors import require_choice, require_whole
from grid.show.text_tables import path_table
from grid.worlds.grid_world import ACTIONS
from grid.worlds.maps import WorldLike
from grid.worlds.solving import WorldOptions, prepare_world
from selfplay.engine.board import Board
from selfplay.engine.game import SEAT_NAMES, Move
from selfplay.engine.lookup import GameLike
from selfplay.engine.passes import sign
from selfplay.interop.observations import action_mask, observation_space, observe
from selfplay.players.lookup import PlayerLike, find_player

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
        game: GameLike | None = None,
        render_mode: str | None = None,
    ) -> None:
        require_choice("the seat", seat.lower(), SEAT_NAMES)
        self.opponent, self.seat = find_player(opponent, game), SEAT_NAMES.index(seat.lower())
        self.opponent.require_seat(1 - self.seat)
        self.board, self.render_mode, self._plies = Board(self.opponent.game), render_mode, 0
        self.observation_space = observation_space(self.board.game)
        self.action_space = spaces.Discrete(self.board.game.count_actions())  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[NDArray[np.int8], Info]:
        super().reset(seed=seed)
        self.board, self._plies = Board(self.board.game), 0
        self._let_opponent_move()
        return observe(self.board, self.seat), self._info()

    def step(self, action: int) -> tuple[NDArray[np.int8], float, bool, bool, Info]:
        moves = self.board.moves_by_action()
        illegal = int(action) not in moves
        if not illegal:
            self._play(moves[int(action)])
            self._let_opponent_move()
        reward = -1.0 if illegal else float(sign(self.seat) * self.board.outcome)
        info = self._info() | {"illegal_move": illegal}
        is_over = illegal or self.board.finished
        return observe(self.board, self.seat), reward, is_over, self._is_cut_off, info

    def render(self) -> Any:
        return str(self.board) if self.render_mode else None

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib's `MaskablePPO` asks for."""
        return action_mask(self.board, self.seat).astype(bool)

    def close(self) -> None:
        self.opponent.close()

    def _let_opponent_move(self) -> None:
        while self.board.seat != self.seat and not self.board.finished and not self._is_cut_off:
            self._play(self.opponent.move(self.board, self.np_random))

    def _play(self, move: Move) -> None:
        self.board, self._plies = self.board.play(move), self._plies + 1

    @property
    def _is_cut_off(self) -> bool:
        """Only a game that can be endless gets this far."""
        return self._plies >= self.board.game.longest and not self.board.finished

    def _info(self) -> Info:
        return {"action_mask": action_mask(self.board, self.seat)}


class GridWorldEnv(gymnasium.Env[int, int]):
    """Observations are `row * columns + col`; actions are up, right, down, left."""

    metadata: ClassVar[Info] = {"render_modes": ["ansi"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self,
        world: WorldLike = "maze",
        render_mode: str | None = None,
        **options: Unpack[WorldOptions],
    ) -> None:
        # Gymnasium has no illegal actions, so in a corridor up and down bump into its sides.
        self.world = replace(prepare_world(world, **options), actions=ACTIONS)
        self.state, self.render_mode = self.world.start, render_mode
        self.observation_space = spaces.Discrete(self.world.kind.size)  # type: ignore[assignment]
        self.action_space = spaces.Discrete(len(ACTIONS))  # type: ignore[assignment]

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[state][action]` lists `(probability, next state, reward, terminated)`, as in
        Gymnasium's own toy-text environments. Where nobody acts, each action stays put."""
        table = {
            state: {
                action: [(1.0, state, 0.0, True)] if over else [] for action in range(len(ACTIONS))
            }
            for state, over in enumerate(self.world.mdp.terminal)
        }
        for pair, *outcome in zip(
            *(column.tolist() for column in self.world.mdp.outcomes), strict=True
        ):
            state, action = divmod(pair, len(ACTIONS))
            table[state][action].append(tuple(outcome))
        return table

    @property
    def initial_state_distrib(self) -> Floats:
        return self.world.mdp.start

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self.state = self.world.start
        return self.world.index(self.state), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        require_whole("the action", int(action), 0, len(ACTIONS) - 1)
        reward = 0.0
        if not self.world.is_terminal(self.state):
            self.state, reward = self.world.move(self.state, ACTIONS[action], self.np_random)
        return self.world.index(self.state), reward, self.world.is_terminal(self.state), False, {}

    def render(self) -> Any:
        return path_table(self.world, [self.state], []) if self.render_mode else None


gymnasium.register("selfplay/GridWorld-v0", f"{__name__}:GridWorldEnv", max_episode_steps=1000)
gymnasium.register("selfplay/TicTacToe-v0", f"{__name__}:TicTacToeEnv")

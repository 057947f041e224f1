"""A grid world as a Gymnasium environment. `selfplay.interop.gymnasium` registers it."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Unpack

import gymnasium
from gymnasium import spaces

from grid._support.arrays import Floats
from grid._support.errors import require_whole
from grid.show.text_tables import path_table
from grid.worlds.maps import WorldLike
from grid.worlds.solving import WorldOptions, prepare_world
from grid.worlds.world import ACTIONS

Info = dict[str, Any]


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

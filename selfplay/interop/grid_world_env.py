"""A grid world as a Gymnasium environment. `selfplay.interop.gymnasium` registers it."""

from typing import Any, ClassVar, Unpack

import gymnasium
from gymnasium import spaces

from grid._support.errors import require_whole
from grid.show.text_tables import path_table
from grid.worlds.maps import WorldLike, load_world
from grid.worlds.solving import WorldSettings
from grid.worlds.world import ACTIONS

Info = dict[str, Any]


class GridWorldEnv(gymnasium.Env[int, int]):
    """Observations are `row * columns + col`; actions are up, right, down, left."""

    metadata: ClassVar[Info] = {"render_modes": ["ansi"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self,
        world: WorldLike = "maze",
        render_mode: str | None = None,
        **settings: Unpack[WorldSettings],
    ) -> None:
        self.world = load_world(world).with_settings(**settings)
        self.state, self.render_mode = self.world.start, render_mode
        self.observation_space = spaces.Discrete(self.world.kind.size)  # type: ignore[assignment]
        self.action_space = spaces.Discrete(len(ACTIONS))  # type: ignore[assignment]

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

"""What training on a world returns, and its file."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from grid import Solution, value_iteration
from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.files import PathLike, check_output
from grid._support.shown import Shown
from selfplay.learning.settings import Settings
from selfplay.players.agent import divergence_note
from selfplay.storage.archive import read_archive, write_archive
from selfplay.training.world import World

VERSION = 1
_MOST_ENTRIES = 100_000_000


@dataclass(frozen=True, eq=False)
class WorldTable:
    """By state and action."""

    q: Floats
    visits: Ints
    gamma: float


@dataclass(eq=False)
class WorldAgent(Shown, view="selfplay.show.views:WorldAgentView"):
    name: str
    world: World
    table: WorldTable
    settings: Settings
    seed: int
    episodes: list[int]
    """After how many episodes each point of the curves was measured."""
    curves: dict[str, list[float]]
    """The exact returns of its policies from the start; in prediction, its error."""
    seconds: float = 0.0
    trace: list[Any] = field(default_factory=list)

    @property
    def q(self) -> Floats:
        """By state and action: 0 in a terminal state, and -inf where an action is not legal."""
        return self.table.q

    @property
    def policy(self) -> Ints:
        """The first of the best actions in each state, or -1 in a terminal one."""
        return np.where(self.world.mdp.terminal, -1, self.q.argmax(axis=1))

    @cached_property
    def optimum(self) -> Solution:
        """The planner's answer, to set beside the learned one. The learner never saw it."""
        return value_iteration(self.world.mdp, self.settings.gamma)

    @property
    def optimal_return(self) -> float:
        """What the planner's policy earns under the same step limit as the learner's."""
        return self.world.return_of(self.optimum.policy, self.settings.gamma)

    @property
    def notes(self) -> list[str]:
        mdp, settings = self.world.mdp, self.settings
        horizon = 1 / (1 - settings.gamma) if settings.gamma < 1 else 100 * self.world.step_limit
        limit = abs(mdp.outcomes.reward).max() * horizon + abs(settings.initial_value)
        return divergence_note(self.name, self.q[mdp.legal], limit)


def save_world_agent(agent: WorldAgent, path: PathLike, force: bool = False) -> None:
    header = {
        "world": agent.world.name,
        "algo": agent.name,
        "settings": agent.settings,
        "seed": agent.seed,
        "episodes": agent.episodes[-1],
    }
    arrays = {"q": agent.q, "policy": agent.policy, "visits": agent.table.visits}
    write_archive(
        check_output(path, force, ".npz"), "world table", VERSION, header, arrays.items(), force
    )


def load_world_table(path: Any) -> WorldTable:
    if not isinstance(path, str | Path):
        raise InputError("on a world, --from takes what train(world=...) returned or saved")
    with read_archive(Path(path), "world table", VERSION) as archive:
        q = archive.array("q", np.float64, _MOST_ENTRIES)
        visits = archive.array("visits", np.int64, q.size)
        if q.ndim != 2 or visits.shape != q.shape or not np.all((q < np.inf) & (visits >= 0)):
            raise ValueError("it holds numbers that no run produces")
        return WorldTable(q, visits, Settings.from_stored(archive.header["settings"]).gamma)

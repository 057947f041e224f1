"""A finite task for one learner, such as a map, an MDP or a Gymnasium environment; and the agent
that training on it returns."""

import hashlib
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grid import MDP, GridWorld, Solution, expected_return, load_world, value_iteration
from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_whole
from grid._support.files import PathLike, check_output
from grid._support.shown import Shown
from grid._support.words import counted
from selfplay.learning.listed import GraphTask
from selfplay.learning.settings import Settings
from selfplay.players.agent import divergence_note
from selfplay.storage import read_archive, write_archive

MOST_STATES = 100_000
DEFAULT_STEP_LIMIT, _MOST_STEPS = 1000, 1_000_000
MDP_GAMMA = 0.99


class AgainstChance(NamedTuple):
    task: GraphTask
    chances: Floats
    """Chance's policy."""


@dataclass(frozen=True, eq=False)
class World:
    name: str
    mdp: MDP
    map: GridWorld | None
    step_limit: int
    followed: Floats | None = None
    """In prediction: the policy whose values are to be learned, by state and action."""

    def __str__(self) -> str:
        return self.name

    @property
    def gamma(self) -> float:
        return self.map.gamma if self.map else MDP_GAMMA

    @property
    def summary(self) -> str:
        size = f"{counted(self.mdp.states, 'state')}, {counted(self.mdp.actions, 'action')}"
        return self.map.summary if self.map else f"{self.name}: {size}"

    @cached_property
    def pairs(self) -> Ints:
        """For each of the learner's moves, `state * actions + action`."""
        return np.flatnonzero(self.mdp.legal)

    @cached_property
    def start(self) -> Floats:
        """Prediction starts anywhere, since it is judged on every state."""
        live = ~self.mdp.terminal
        return self.mdp.start if self.followed is None else np.asarray(live / live.sum())

    def return_of(self, policy: Floats | Ints, gamma: float) -> float:
        """What it earns from the start, on average, until the step limit."""
        return float(self.start @ expected_return(self.mdp, policy, gamma, self.step_limit))

    @cached_property
    def against_chance(self) -> AgainstChance:
        """The world as a game in which chance has the second seat.

        Its states are those of the MDP; then one for each pair, where chance picks the outcome;
        then one where chance picks the start; and last a final one. The learner's moves come first.
        """
        mdp, outcomes, pairs = self.mdp, self.mdp.outcomes, self.pairs
        starts, final = np.flatnonzero(self.start), mdp.states + len(pairs) + 1
        outcome_counts = np.bincount(outcomes.pair)[pairs]
        move_counts = np.concatenate([[0], mdp.legal.sum(axis=1), outcome_counts, [len(starts), 0]])
        # Gymnasium can end an episode in a state that is not itself terminal.
        ended = outcomes.ends & ~mdp.terminal[outcomes.successor]
        # The moves come in three blocks: the learner's actions, their outcomes, and the starts.
        after_actions = mdp.states + np.arange(len(pairs))
        after_outcomes = np.where(ended, final, outcomes.successor)
        for_actions, for_starts = np.zeros(len(pairs)), np.zeros(len(starts))
        task = GraphTask(
            first_move=np.cumsum(move_counts, dtype=np.uint32),
            seat=(np.arange(final + 1) >= mdp.states).astype(np.uint8),
            successor=np.concatenate([after_actions, after_outcomes, starts]).astype(np.uint32),
            reward=np.concatenate([for_actions, outcomes.reward, for_starts]),
            ending=np.zeros(final + 1, np.int8),
        )
        chances = np.concatenate([for_actions, outcomes.probability, self.start[starts]])
        return AgainstChance(task, chances)

    @property
    def first_state(self) -> int:
        """Of `against_chance`."""
        return self.mdp.states + len(self.pairs)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that a learner could notice. Stored sweeps are keyed by it."""
        task, chances = self.against_chance
        parts = [task.first_move[:-1], task.seat[:-1], task.successor, task.reward]
        digest = hashlib.sha256()
        for part in (*parts, self.first_state, self.step_limit, chances, self.followed):
            digest.update(b"" if part is None else np.asarray(part).tobytes())
        return digest.hexdigest()[:16]


def open_world(world: Any, max_steps: int | None = None, **options: Any) -> World:
    """`options` say how a map is read, and may set its slip and step reward."""
    if max_steps is not None:
        require_whole("the step limit", max_steps, 1, _MOST_STEPS)
    if isinstance(world, World):
        return world
    if isinstance(world, str | os.PathLike | GridWorld):
        rewards = {name: options.pop(name, None) for name in ("slip", "step_reward")}
        found = load_world(world, **options).with_settings(**rewards)
        _require_small(found.name, found.kind.size)
        return World(found.name, found.mdp, found, max_steps or DEFAULT_STEP_LIMIT)

    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"--{given[0].replace('_', '-')} is for maps, and this world is not one")
    if not isinstance(world, MDP) and not hasattr(world, "unwrapped"):
        raise InputError("a world is a map, a grid.MDP or a Gymnasium environment with a P table")
    mdp = world if isinstance(world, MDP) else MDP.from_gymnasium(world)
    name = getattr(getattr(world, "spec", None), "id", "MDP")
    _require_small(name, mdp.states)
    if mdp.terminal.all():
        raise InputError(f"every state of {name} is terminal, so there is nothing to learn")
    return World(
        name, mdp, None, max_steps or min(mdp.step_limit or DEFAULT_STEP_LIMIT, _MOST_STEPS)
    )


def _require_small(name: str, states: int) -> None:
    if states > MOST_STATES:
        raise InputError(
            f"{name} has {states:,} states; learning is limited to {MOST_STATES:,}. "
            "`grid` plans on far larger ones"
        )


VERSION = 1
"""Of the file that a `WorldAgent` is saved in."""
_MOST_ENTRIES = 100_000_000


@dataclass(frozen=True, eq=False)
class WorldTable:
    """By state and action."""

    q: Floats
    visits: Ints
    gamma: float


@dataclass(eq=False)
class WorldAgent(Shown, view="selfplay.show.world_agent:WorldAgentView"):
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

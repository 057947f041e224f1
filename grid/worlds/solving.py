"""`solve` and `evaluate`: planning on a map, with the answers laid out like it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_choice
from grid._support.files import PathLike, atomic_write, check_output
from grid.mdp.algorithms import (
    TOLERANCE,
    action_values,
    evaluate_policy,
    policy_iteration,
    value_iteration,
)
from grid.mdp.policies import as_actions
from grid.mdp.sweeps import Trace
from grid.worlds.legend import LegendLike
from grid.worlds.maps import CellLike, PolicyLike, WorldLike, load_policy, load_world
from grid.worlds.world import ACTIONS, WALL, GridWorld

METHODS = ("value-iteration", "policy-iteration")


class WorldSettings(TypedDict, total=False):
    """None keeps the world's own setting."""

    gamma: float | None
    slip: float | None
    step_reward: float | None


class WorldOptions(WorldSettings, total=False):
    """The settings, and how the map is read: see `load_world`."""

    legend: LegendLike | None
    start: CellLike | None
    goal: CellLike | None


def prepare_world(world: WorldLike, **options: Unpack[WorldOptions]) -> GridWorld:
    """Read a map, and apply the user's settings to it."""
    legend, start, goal = (
        options.pop("legend", None),
        options.pop("start", None),
        options.pop("goal", None),
    )
    return load_world(world, legend=legend, start=start, goal=goal).with_settings(**options)  # type: ignore[misc]


@dataclass(frozen=True, eq=False)
class Result:
    world: GridWorld
    values: Floats
    """By row and column; NaN on walls and cliffs."""
    actions: Ints
    """Indices into ACTIONS, by row and column; -1 where nobody acts, or the policy is random."""
    iterations: int
    error_bound: float | None

    @property
    def policy(self) -> NDArray[np.str_]:
        """`actions` by name, with "" for none."""
        return np.array([*ACTIONS, ""])[self.actions]

    @cached_property
    def q(self) -> Floats:
        """By row, column and action; NaN on walls and cliffs, and for an illegal action."""
        q = action_values(self.world.mdp, np.nan_to_num(self.values.ravel()), self.world.gamma)
        q = q.reshape(*self.world.shape, -1)
        return np.where(np.isnan(self.values)[..., None] | np.isinf(q), np.nan, q)

    def save(self, path: PathLike, force: bool = False) -> None:
        """Write `values`, `policy` and `iterations` to an `.npz` file."""
        with atomic_write(check_output(path, force, ".npz"), force) as file:
            np.savez(file, values=self.values, policy=self.policy, iterations=self.iterations)


def solve(
    world: WorldLike,
    method: str = "value-iteration",
    *,
    policy: PolicyLike | None = None,
    tolerance: float = TOLERANCE,
    sweep: str | None = None,
    trace: Trace | None = None,
    **options: Unpack[WorldOptions],
) -> Result:
    """The optimal values and policy of a map. `policy` is where policy iteration starts."""
    require_choice("the method", method, METHODS)
    world = prepare_world(world, **options)
    if method == "policy-iteration":
        first = world.first_policy if policy is None else load_policy(policy, world)
        found = policy_iteration(world.mdp, world.gamma, first, tolerance, sweep, trace)
    elif policy is None:
        found = value_iteration(world.mdp, world.gamma, tolerance, sweep, trace)
    else:
        raise InputError("value iteration has no first policy; add --method policy-iteration")
    actions = found.policy.reshape(world.shape)
    return Result(world, lay_out(world, found.values), actions, found.iterations, found.error_bound)


def evaluate(
    world: WorldLike,
    policy: PolicyLike,
    *,
    tolerance: float = TOLERANCE,
    sweep: str | None = None,
    trace: Trace | None = None,
    **options: Unpack[WorldOptions],
) -> Result:
    """The values of `policy` on a map."""
    world = prepare_world(world, **options)
    probabilities = load_policy(policy, world)
    found = evaluate_policy(world.mdp, probabilities, world.gamma, tolerance, sweep, trace)
    actions = as_actions(probabilities).reshape(world.shape)
    return Result(world, lay_out(world, found.values), actions, found.iterations, found.error_bound)


def lay_out(world: GridWorld, values: Floats) -> Floats:
    # Adding 0 turns -0.0 into 0.0.
    return np.where(world.kind >= WALL, np.nan, values.reshape(world.shape) + 0.0)

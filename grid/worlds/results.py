"""What `solve` and `evaluate` return: a planner's answers, laid out like the map."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Bools, Floats, Ints, largest_finite
from grid._support.files import PathLike, atomic_write, check_output
from grid._support.shown import Shown
from grid.mdp.solutions import HorizonSolution, Values
from grid.worlds.homework import PolicyCheck, ValueCheck, check_policy
from grid.worlds.terrain import WALL
from grid.worlds.world import ACTIONS, GridWorld


@dataclass(frozen=True, eq=False)
class Result(Shown, view="grid.show.views:ResultView"):
    world: GridWorld
    found: Values
    """By the numbers of the MDP's states."""
    actions: Ints
    """Indices into ACTIONS, by row and column; -1 where nobody acts, or the policy is random."""
    method: str
    """One of value-iteration, policy-iteration, backward-induction and policy-evaluation."""
    sweep: str | None = None
    """How the textbook's sweeps ran; None if shortcuts were taken."""
    horizon: int | None = None
    evaluated: Floats | None = None
    """The probabilities of the policy that was given to `evaluate`."""
    policy_name: str = ""
    value_check: ValueCheck | None = None

    @cached_property
    def values(self) -> Floats:
        """By row and column; NaN on walls and cliffs."""
        return lay_out(self.world, self.found.values)

    @property
    def infinite(self) -> Bools:
        """The cells that, at γ = 1, collect rewards without end."""
        return np.asarray(~np.isfinite(self.found.values)).reshape(self.world.shape)

    @property
    def iterations(self) -> int:
        return self.found.iterations

    @property
    def error_bound(self) -> float | None:
        return self.found.error_bound

    @property
    def policy(self) -> NDArray[np.str_]:
        """`actions` by name, with "" for none."""
        return _named(self.actions)

    @property
    def policies(self) -> NDArray[np.str_] | None:
        """The best actions for a horizon, by step, row and column."""
        if not isinstance(self.found, HorizonSolution):
            return None
        return _named(self.found.policies.reshape(-1, *self.world.shape))

    @cached_property
    def q(self) -> Floats:
        """By row, column and action; NaN on walls and cliffs, and for an illegal action."""
        world = self.world
        illegal = np.isinf(world.mdp.model.reward).reshape(*world.shape, -1)
        q = self.found.q.reshape(illegal.shape) + world.exit_values[..., None]
        return np.where((world.kind >= WALL)[..., None] | illegal, np.nan, q)

    @cached_property
    def check(self) -> PolicyCheck | None:
        """How the evaluated policy compares with the optimum, if that is finite."""
        if self.evaluated is None:
            return None
        error = self.error_bound or 1e-6 * largest_finite(self.found.values)
        return check_policy(self.world, self.evaluated, self.values, error, self.horizon)

    def save(self, path: PathLike, force: bool = False, q: bool = False) -> None:
        """Write `values`, `policy`, `iterations` and any `policies` to an `.npz` file."""
        arrays: dict[str, Any] = {
            "values": self.values,
            "policy": self.policy,
            "iterations": self.iterations,
        }
        arrays |= {"q": self.q} if q else {}
        arrays |= {"policies": self.policies} if isinstance(self.found, HorizonSolution) else {}
        with atomic_write(check_output(path, force, ".npz"), force) as file:
            np.savez(file, **arrays)


def lay_out(world: GridWorld, values: Floats) -> Floats:
    table = values.reshape(world.shape) + world.exit_values  # Adding 0 also turns -0.0 into 0.0.
    table[world.kind >= WALL] = np.nan
    return table


def _named(actions: Ints) -> NDArray[np.str_]:
    return np.array([*ACTIONS, ""])[actions]

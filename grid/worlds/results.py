"""What `solve` and `evaluate` return, and checking a student's policy and values against it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Bools, Floats, Ints, largest_finite
from grid._support.errors import InputError
from grid._support.files import PathLike, atomic_write, check_output
from grid._support.shown import Shown
from grid.mdp.algorithms import value_iteration
from grid.mdp.finite_horizon import backward_induction
from grid.mdp.solutions import HorizonSolution, Values
from grid.worlds.grid_world import ACTIONS, GridWorld
from grid.worlds.terrain import FREE, WALL

_LEAST_ALLOWANCE, _MOST_ALLOWANCE = 0.001, 0.05
"""Shares of the largest value. Sweeps that stop early cost the first. A table rounded more
coarsely than the second says nothing."""


@dataclass(frozen=True, eq=False)
class PolicyCheck:
    """Its tables go by row and column."""

    best_values: Floats
    best_actions: Ints
    wrong: Bools
    """The cells to change. Cells that only lead to one of them lose too, but are not wrong."""
    loss: Floats
    """What the choice in each cell costs, if all later choices were the best."""

    @property
    def optimal(self) -> bool:
        return not self.wrong.any()


@dataclass(frozen=True, eq=False)
class ValueCheck:
    given: Floats
    wrong: Bools
    fits_rewards_on: str | None = None
    """If it is wrong: the other convention, "moves" or "states", should that make it right."""

    @property
    def right(self) -> bool:
        return not self.wrong.any()


def check_policy(
    world: GridWorld, policy: Floats, values: Floats, error: float, horizon: int | None
) -> PolicyCheck | None:
    """`values` are the policy's, to within `error`. None if no optimum can be computed."""
    mdp, gamma = world.mdp, world.gamma
    try:
        best = backward_induction(mdp, gamma, horizon) if horizon else value_iteration(mdp, gamma)
    except InputError:
        return None
    # Without a proved bound, the values are those of a policy that no action beats by this much.
    margin = 4 * (best.error_bound or 1e-9 * max(1.0, largest_finite(best.values)))
    judged = np.isfinite(best.values) & ~mdp.terminal  # Elsewhere no action is better than another.
    played = (policy > 0) & judged[:, None]
    best_values = np.where(judged, best.values, 0)
    loss = np.sum(policy * (best_values[:, None] - np.where(played, best.q, 0)), axis=1)
    if not np.any(loss > margin) and (gamma == 1 or horizon):
        # At γ = 1 each step of a circle can tie with the best, and with a horizon the best action
        # may change from step to step. Then only the values show what is lost.
        loss = best_values - np.where(judged, np.nan_to_num(values.ravel(), nan=-np.inf), 0)
        margin += error
    tables = best.values, best.policy, loss > margin, loss
    return PolicyCheck(*(np.reshape(table, world.shape) for table in tables))


def check_values(world: GridWorld, given: Floats, decimals: Ints, truth: Floats) -> ValueCheck:
    """A value is right if the truth rounds to it. Only free cells with a finite one count."""
    free = (world.kind == FREE) & np.isfinite(truth)
    largest = max(float(abs(truth[free]).max()), 1e-6)
    # Among values with more decimals, 0.9 is short for 0.90.
    places = np.maximum(decimals, min(int(decimals[free].max()), 2))
    allowance = np.clip(0.5 * 10.0**-places, _LEAST_ALLOWANCE * largest, _MOST_ALLOWANCE * largest)
    return ValueCheck(
        given, free & ~(abs(given - np.where(free, truth, 0)) <= allowance * (1 + 1e-6))
    )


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

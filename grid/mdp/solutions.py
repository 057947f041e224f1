"""What a planner is asked, and what it returns: values and policies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_choice, require_number
from grid._support.shown import Shown
from grid.mdp.backup import fill_action_values
from grid.mdp.model import MDP, NO_ACTION

SWEEPS = ("in-place", "synchronous")
LEAST_TOLERANCE = 1e-15


@dataclass(frozen=True)
class Sweep:
    number: int
    values: Floats
    change: float


@dataclass(frozen=True)
class Round:
    """One round of policy iteration: the policy evaluated, and its values."""

    number: int
    policy: Ints
    values: Floats


Trace = Callable[[Sweep | Round], None]


@dataclass(frozen=True)
class Problem:
    mdp: MDP
    gamma: float
    tolerance: float | None = None
    sweep: str | None = None
    trace: Trace | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.mdp, MDP):
            raise InputError("an MDP is needed here; for a grid world, pass world.mdp")
        require_number("gamma", self.gamma, 0, 1)
        object.__setattr__(self, "gamma", float(self.gamma))  # An int would compile kernels anew.
        if self.tolerance is not None:
            require_number("tolerance", self.tolerance, LEAST_TOLERANCE, 1e300)
        if self.sweep is not None:
            require_choice("the sweep", self.sweep, SWEEPS)
        if self.trace and not callable(self.trace):
            raise InputError("trace is a function that is shown each sweep, such as print")

    @property
    def textbook(self) -> bool:
        """Whether to sweep from zeros, state by state, with no shortcut."""
        return bool(self.sweep or self.trace)

    @property
    def patience(self) -> int:
        """The textbook's sweeps may crawl, and at γ = 1 never settle. After this many of them, a
        faster method finishes the job."""
        return 2000 if self.gamma == 1 else 50_000

    def table_to_read(self, values: Floats) -> Floats:
        """An in-place sweep reads the table that it writes. Any other reads a copy."""
        return values if self.textbook and self.sweep != "synchronous" else values.copy()

    def show_sweep(self, number: int, values: Floats, change: float) -> None:
        if self.trace:
            self.trace(Sweep(number, values.copy(), float(change)))


@dataclass(frozen=True)
class Estimate:
    """A policy's values as a method found them, before a backup has checked them."""

    values: Floats
    sweeps: int
    error: Floats | float | None = None
    """How far each value may be off, if the method knows better than the tolerance."""
    horizon: float | None = None
    """At γ = 1: no state's episodes are longer than this, on average."""


@dataclass(frozen=True, eq=False)
class Values(Shown, view="grid.show.views:ValuesView"):
    mdp: MDP
    gamma: float
    values: Floats
    """At γ = 1: ±inf, or NaN, for a state that collects rewards without end."""
    iterations: int
    """Sweeps, or the rounds of policy iteration."""
    error_bound: float | None
    """No value is further than this from the truth. None where, at γ = 1, that has no proof."""
    next_values: Floats | None = field(default=None, kw_only=True)
    """With a horizon: the values with one step fewer to go."""

    @cached_property
    def q(self) -> Floats:
        """By state and action; -inf where the action is not legal."""
        ahead = self.values if self.next_values is None else self.next_values
        return _action_values(self.mdp, ahead, self.gamma)

    @property
    def start_value(self) -> float:
        starts = np.flatnonzero(self.mdp.start)
        return float(self.mdp.start[starts] @ self.values[starts])

    def value(self, state: Any) -> float:
        """The value of a state as the user knows it, such as one given to `MDP.from_function`."""
        return float(self.values[self.mdp.index(state)])


@dataclass(frozen=True, eq=False)
class Solution(Values):
    policy: Ints
    """An action for each state, or -1 for a terminal one. It earns `values`."""

    def action(self, state: Any) -> Any:
        """The policy's action in a state, both as the user knows them. None at the end."""
        return self._named(self.policy[self.mdp.index(state)])

    def _named(self, action: int) -> Any:
        return None if action == NO_ACTION else self.mdp.action(action)


@dataclass(frozen=True, eq=False)
class HorizonSolution(Solution):
    """The best play for a fixed number of steps. `values`, `q` and `policy` are for the first."""

    policies: Ints
    """By step, from 0, and state."""

    def action(self, state: Any, step: int = 0) -> Any:
        return self._named(self.policies[step, self.mdp.index(state)])


def as_values(mdp: MDP, values: ArrayLike) -> Floats:
    values = np.ascontiguousarray(values, np.float64)
    if values.shape != (mdp.states,) or not np.isfinite(values).all():
        raise InputError(f"values must be {mdp.states} finite numbers, one for each state")
    return values


def action_values(mdp: MDP, values: ArrayLike, gamma: float) -> Floats:
    """Q(s, a) = r + γ Σ p(s'|s, a) V(s')"""
    return _action_values(mdp, as_values(mdp, values), float(gamma))


def _action_values(mdp: MDP, values: Floats, gamma: float) -> Floats:
    q = np.empty((mdp.states, mdp.actions))
    fill_action_values(mdp.model, gamma, values, q)
    return q


def random_policy(mdp: MDP) -> Floats:
    return np.asarray(mdp.legal / np.maximum(mdp.legal.sum(axis=1, keepdims=True), 1))


def as_probabilities(mdp: MDP, policy: ArrayLike) -> Floats:
    """Check a policy, given as an action per state or a probability per state and action."""
    policy = np.asarray(policy)
    if policy.shape == (mdp.states,) and policy.dtype.kind in "iu":
        probabilities = (policy[:, None] == np.arange(mdp.actions)).astype(np.float64)
    elif policy.shape == (mdp.states, mdp.actions) and policy.dtype.kind in "iufb":
        probabilities = np.array(policy, np.float64, order="C")
    else:
        raise InputError(
            f"a policy is {mdp.states} action numbers, or probabilities of shape "
            f"{mdp.states, mdp.actions}; this one is {policy.dtype} of shape {policy.shape}"
        )
    probabilities[mdp.terminal] = 0
    probabilities[list(mdp.paying_ends)] = np.arange(mdp.actions) == 0  # There is no real choice.
    ones = np.ones(mdp.actions)
    total = probabilities @ ones
    illegal = ((probabilities != 0) & ~(mdp.legal & (probabilities > 0))) @ ones > 0
    faulty = np.flatnonzero(~mdp.terminal & (illegal | ~(abs(total - 1) < 1e-6)))
    if len(faulty):
        raise InputError(
            f"in {mdp.name_states(faulty)}, the policy needs a legal action, "
            "or probabilities over legal actions that sum to 1"
        )
    return np.asarray(probabilities / np.maximum(total, 0.5)[:, None])


def one_hot(mdp: MDP, actions: Ints) -> Floats:
    """The probabilities of actions that are known to be legal, or NO_ACTION."""
    probabilities = np.zeros((mdp.states, mdp.actions))
    acting = np.flatnonzero(actions != NO_ACTION)
    probabilities.ravel()[acting * mdp.actions + actions[acting]] = 1
    return probabilities


def as_actions(probabilities: Floats) -> Ints:
    """The action of each state where the policy is certain, and NO_ACTION elsewhere."""
    numbered = (probabilities == 1) @ np.arange(1.0, probabilities.shape[1] + 1)
    return np.asarray(numbered + NO_ACTION, np.int32)


def is_certain(mdp: MDP, probabilities: Floats) -> bool:
    return bool(np.count_nonzero(probabilities) == np.count_nonzero(~mdp.terminal))

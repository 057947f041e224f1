"""What the algorithms return."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.shown import Shown
from grid.mdp.backup import fill_action_values
from grid.mdp.model import MDP, NO_ACTION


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
class Values(Shown, view="grid.show.mdp_view:ValuesView"):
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

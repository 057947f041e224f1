"""Sweeping until the values settle: as the textbook does it, or outwards from the exits."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_choice, require_number
from grid.mdp import backup
from grid.mdp.backup import BEST, BLOCK, EPSILON, TINY, Agenda
from grid.mdp.model import MDP
from grid.mdp.policies import is_certain, search_from_exits, wandering_value
from grid.mdp.reachability import predecessors
from grid.mdp.undiscounted import most_steps

SWEEPS = ("in-place", "synchronous")
LEAST_TOLERANCE = 1e-15
_PATIENCE = 2000
"""At γ = 1 sweeps may never settle. After this many, the caller finishes by an exact method."""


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
class Sweeping:
    """How the caller wants the values found."""

    tolerance: float
    sweep: str | None
    trace: Trace | None

    def __post_init__(self) -> None:
        require_number("tolerance", self.tolerance, LEAST_TOLERANCE, 1e15)
        require_choice("the sweep", self.sweep or SWEEPS[0], SWEEPS)
        if self.trace and not callable(self.trace):
            raise InputError("trace is a function that is shown each sweep, such as print")

    @property
    def textbook(self) -> bool:
        return bool(self.sweep or self.trace)


def horizon(mdp: MDP, gamma: float, least_value: float) -> float:
    """How many steps an error of one backup can add up over."""
    return 1 / (1 - gamma) if gamma < 1 else most_steps(mdp, least_value)


def settle(
    mdp: MDP, gamma: float, policy: Floats, how: Sweeping, start: Floats | None = None
) -> tuple[Floats, int]:
    """The values of `policy`, or of `BEST`, and how many sweeps they took."""
    guess = wandering_value(mdp, gamma)
    steps = horizon(mdp, gamma, guess)
    # Some of the tolerance is kept back for rounding.
    threshold = 0.8 * how.tolerance / steps if steps < np.inf else how.tolerance
    if how.textbook:
        return _textbook(mdp, gamma, policy, threshold, how.sweep == "synchronous", how.trace)
    values = np.where(mdp.terminal, 0.0, guess if start is None else start)
    in_place = _until_level if len(mdp.exits) == 0 and gamma < 1 else _outwards
    return values, in_place(mdp, gamma, policy, threshold, values)


def _textbook(
    mdp: MDP, gamma: float, policy: Floats, threshold: float, synchronous: bool, trace: Trace | None
) -> tuple[Floats, int]:
    values, sweeps = np.zeros(mdp.states), 0
    while True:
        old_values = values.copy() if synchronous else values
        change = backup.sweep(mdp.model, gamma, policy, old_values, values)
        sweeps += 1
        if trace:
            trace(Sweep(sweeps, values.copy(), change))
        if change <= max(threshold, _rounding(values)) or (gamma == 1 and sweeps == _PATIENCE):
            return values, sweeps


def _until_level(mdp: MDP, gamma: float, policy: Floats, threshold: float, values: Floats) -> int:
    """With no exits, a change shared by all states just repeats, shrinking by γ. So sweep until
    all change alike, then add the whole series at once (MacQueen's bounds)."""
    live, sweeps = ~mdp.terminal, 0
    while live.any():
        old_values = values.copy()
        backup.sweep(mdp.model, gamma, policy, old_values, values)
        sweeps += 1
        changes = (values - old_values)[live]
        if np.ptp(changes) <= 2 * max(threshold, _rounding(values)):
            values[live] += gamma / (1 - gamma) * (changes.min() + changes.max()) / 2
            break
    return sweeps


def _outwards(mdp: MDP, gamma: float, policy: Floats, threshold: float, values: Floats) -> int:
    """In-place sweeps that visit states nearest the best exit first, and skip settled ones."""
    certain = policy is BEST or is_certain(mdp, policy)
    # A random policy has no direction to follow, and memory order is fastest.
    order = _from_exits(mdp, gamma, policy) if certain else np.flatnonzero(~mdp.terminal)
    agenda = _new_agenda(mdp, order)
    blocks = stride = len(agenda.stale_block)
    if certain and mdp.deterministic:
        # One sweep in this order is exact, so even the smallest value is worth passing on.
        threshold = TINY
    elif certain:
        # Each sweep takes in about one more ring of states, so that far ones wait until the
        # values that they need are nearly right.
        stride = 1 + isqrt(len(order)) // BLOCK
        prizes = mdp.model.reward.ravel()[mdp.exits]
        threshold = max(threshold, 2 * _rounding(values), 2 * _rounding(prizes))

    leap, sweeps = certain and gamma < 1, 0
    most_sweeps = blocks // stride + _PATIENCE if gamma == 1 else np.inf
    while agenda.stale_block.any() and sweeps < most_sweeps:
        sweeps += 1
        reach = min(sweeps * stride, blocks)
        backup.sweep_stale(mdp.model, gamma, policy, values, threshold, leap, agenda, reach)
    return sweeps


def _from_exits(mdp: MDP, gamma: float, policy: Floats) -> Ints:
    search = search_from_exits(mdp, gamma, mdp.legal if policy is BEST else policy > 0)
    unreached = np.flatnonzero(np.isinf(search.distance) & ~mdp.terminal)
    return np.concatenate([search.order, unreached.astype(np.uint32)])


def _new_agenda(mdp: MDP, order: Ints) -> Agenda:
    order, rank = order.astype(np.uint32, copy=False), np.zeros(mdp.states, np.uint32)
    rank[order] = np.arange(len(order), dtype=np.uint32)
    stale, stale_block = np.ones(len(order), bool), np.ones(len(order) // BLOCK + 1, bool)
    return Agenda(order, rank, stale, stale_block, *predecessors(mdp))


def _rounding(values: Floats) -> float:
    return 2 * EPSILON * float(np.abs(values).max(initial=0))

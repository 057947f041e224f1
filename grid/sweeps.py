"""Sweeping until the values settle: as the textbook does it, or outwards from the exits."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isqrt

import numpy as np

from grid import backup
from grid.backup import BEST, BLOCK, EPSILON, TINY
from grid.common.arrays import Floats, Ints
from grid.mdp import MDP
from grid.policies import search_from_exits, wandering_value
from grid.search import predecessors
from grid.undiscounted import most_steps

SWEEPS = ("in-place", "synchronous")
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


def horizon(mdp: MDP, gamma: float, least_value: float) -> float:
    """How many steps an error of one backup can add up over."""
    return 1 / (1 - gamma) if gamma < 1 else most_steps(mdp, least_value)


def settle(
    mdp: MDP,
    gamma: float,
    policy: Floats,
    tolerance: float,
    sweep: str | None,
    trace: Trace | None,
    start: Floats | None = None,
) -> tuple[Floats, int]:
    """The values of `policy`, or of `BEST`, and how many sweeps they took."""
    # Some of the tolerance is kept back for rounding.
    steps = horizon(mdp, gamma, wandering_value(mdp, gamma))
    threshold = 0.8 * tolerance / steps if steps < np.inf else tolerance
    if sweep or trace:
        return _textbook(mdp, gamma, policy, threshold, sweep == "synchronous", trace)
    if len(mdp.exits) == 0 and gamma < 1:
        return _until_level(mdp, gamma, policy, threshold, start)
    return _outwards(mdp, gamma, policy, threshold, start)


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


def _until_level(
    mdp: MDP, gamma: float, policy: Floats, threshold: float, start: Floats | None
) -> tuple[Floats, int]:
    """With no exits, a change shared by all states just repeats, shrinking by γ. So sweep until
    all change alike, then add the whole series at once (MacQueen's bounds)."""
    values, sweeps, live = (
        np.where(mdp.terminal, 0.0, 0.0 if start is None else start),
        0,
        ~mdp.terminal,
    )
    while live.any():
        old_values = values.copy()
        backup.sweep(mdp.model, gamma, policy, old_values, values)
        sweeps += 1
        changes = (values - old_values)[live]
        if np.ptp(changes) <= 2 * max(threshold, _rounding(values)):
            values[live] += gamma / (1 - gamma) * (changes.min() + changes.max()) / 2
            break
    return values, sweeps


def _outwards(
    mdp: MDP, gamma: float, policy: Floats, threshold: float, start: Floats | None
) -> tuple[Floats, int]:
    """In-place sweeps that visit states nearest the best exit first, and skip settled ones.

    Without chance, one sweep in that order is exact. With it, the sweeps take in a little more
    of the order each time, so that far states wait until the values they need are nearly right.
    """
    values = np.where(mdp.terminal, 0, wandering_value(mdp, gamma) if start is None else start)
    allowed = mdp.legal if policy is BEST else policy > 0
    certain = policy is BEST or np.count_nonzero(allowed) <= np.count_nonzero(~mdp.terminal)
    if certain:
        search = search_from_exits(mdp, gamma, allowed)
        unreached = np.flatnonzero(np.isinf(search.distance) & ~mdp.terminal)
        order = np.concatenate([search.order, unreached.astype(np.uint32)])
    else:  # A wandering policy has no direction to follow, and memory order is fastest.
        order = np.flatnonzero(~mdp.terminal).astype(np.uint32)
    rank = np.zeros(mdp.states, np.uint32)
    rank[order] = np.arange(len(order), dtype=np.uint32)

    blocks = len(order) // BLOCK + 1
    stride = blocks
    if certain and mdp.deterministic:
        threshold = TINY
    elif certain:
        threshold = max(
            threshold, 2 * _rounding(values), 2 * _rounding(mdp.model.reward.ravel()[mdp.exits])
        )
        stride = 1 + isqrt(len(order)) // BLOCK
    leap = bool(certain and not mdp.deterministic and gamma < 1)
    stale, stale_block = np.ones(len(order), bool), np.ones(blocks, bool)
    links, sweeps = predecessors(mdp), 0
    while stale_block.any() and not (gamma == 1 and sweeps > blocks // stride + _PATIENCE):
        sweeps += 1
        reach = min(sweeps * stride, blocks)
        backup.sweep_stale(
            mdp.model,
            gamma,
            policy,
            values,
            threshold,
            leap,
            order,
            rank,
            links,
            stale,
            stale_block,
            reach,
        )
    return values, sweeps


def _rounding(values: Floats) -> float:
    return 2 * EPSILON * float(np.abs(values).max(initial=0))

"""In-place sweeps that visit the states nearest the best exit first, and skip settled ones."""

from math import ceil, isqrt
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import array_kernel, inlined
from grid.mdp.backup import BEST, EPSILON, TINY, state_value
from grid.mdp.error_bounds import residual_needed, rounding
from grid.mdp.fast.linear_systems import FEW_STATES
from grid.mdp.model import MDP, Model
from grid.mdp.routes import outward_order, predecessors
from grid.mdp.solutions import Problem

_BACKUPS_FOR_BEST, _BACKUPS_FOR_POLICY, _BACKUPS_FOR_FEW = 300, 25, 5
"""For each state. Sweeps that have not settled by then have cost as much as the linear solves
that they give way to: several for the best values, and one for a policy's."""
BLOCK = 64
"""Stale states are flagged in blocks as well, so that a sweep can skip settled regions."""


class Agenda(NamedTuple):
    """Which states await a backup. States go by their place in `order`, in `stale` and in
    `predecessor`; `first_predecessor` goes by their numbers."""

    order: Ints
    stale: Bools
    stale_block: Bools
    first_predecessor: Ints
    predecessor: Ints


def suits_outward_sweeps(mdp: MDP) -> bool:
    return (mdp.deterministic and len(mdp.exits) > 0) or not mdp.spreads_fast


class OutwardSweeps:
    """For a policy that is certain, or for `BEST`."""

    def __init__(self, problem: Problem, policy: Floats) -> None:
        self.problem, self.mdp, self.policy = problem, problem.mdp, policy
        allowed = self.mdp.legal if policy is BEST else policy > 0
        self.order = outward_order(self.mdp, problem.gamma, allowed)
        self.runs = 0
        self.settled = True
        """False if the last run was given up."""

    def first_threshold(self, guess: Floats) -> float:
        prizes = self.mdp.model.reward.ravel()[self.mdp.exits]
        noise = rounding(self.mdp, float(abs(prizes).max(initial=0)))
        # A little is kept back, since the rounding of the final values is not yet known.
        return max(0.98 * residual_needed(self.problem, guess) - 8 * noise, noise)

    def run(self, values: Floats, threshold: float) -> int:
        """Sweep until no change is over `threshold`, or for too long. Returns the sweeps taken."""
        mdp, gamma, agenda = self.mdp, self.problem.gamma, self._new_agenda()
        blocks = len(agenda.stale_block)
        if mdp.deterministic:
            # Sweeps in this order are exact, so even the smallest value is worth passing on.
            threshold, stride = TINY, float(blocks)
        else:
            # Each sweep takes in a little more, so that far states wait until the values that
            # they need are nearly right. The surer the moves, the sooner that is.
            chances = mdp.model.probability[:3000]
            sureness = chances @ chances / max(chances.sum(), 1)
            ring = 1 + isqrt(len(self.order)) // BLOCK
            stride = ring * max(0.5, 3 * sureness**2)

        patient = self.policy is BEST or mdp.deterministic  # Only sweeps keep tiny values exact.
        backups = _BACKUPS_FOR_BEST if patient else _BACKUPS_FOR_POLICY
        budget = mdp.states * (backups if mdp.states > FEW_STATES else _BACKUPS_FOR_FEW)
        sweeps = 0
        while budget > 0 and agenda.stale_block.any():
            sweeps += 1
            reach = min(ceil(sweeps * stride), blocks)
            budget -= _sweep_stale(
                mdp.model, gamma, self.policy, values, threshold, gamma < 1, agenda, reach
            )
            budget -= min(mdp.states // 4, 300) + reach // 16  # Even an idle sweep takes time.
        self.runs += 1
        self.settled = not agenda.stale_block.any()
        return sweeps

    def _new_agenda(self) -> Agenda:
        count, rank = len(self.order), np.zeros(self.mdp.states, np.uint32)
        rank[self.order] = np.arange(count, dtype=np.uint32)
        stale, stale_block = np.ones(count, bool), np.ones(count // BLOCK + 1, bool)
        first, states = predecessors(self.mdp)
        return Agenda(self.order, stale, stale_block, first, rank[states])


@inlined
def _chance_of_staying(model: Model, state: int, action: int) -> float:
    pair, chance = np.uint64(state * model.reward.shape[1] + action), 0.0
    for outcome in range(model.first_outcome[pair], model.first_outcome[pair + np.uint64(1)]):
        at = np.uint64(outcome)
        chance += model.probability[at] * (model.successor[at] == state)
    return chance


@array_kernel
def _sweep_stale(
    model: Model,
    gamma: float,
    policy: Floats,
    values: Floats,
    threshold: float,
    leap: bool,
    agenda: Agenda,
    blocks: int,
) -> int:
    """Back up, in the agenda's order, the stale states of its first `blocks`; and count them.

    A change over `threshold` makes the state's predecessors stale; a smaller one is not made. So
    when no state is stale, no backup would move any value by more than `threshold`.

    An action that may stay put, as against a wall, creeps up on its value by a geometric series.
    With `leap`, the whole series is added at once.
    """
    order, stale, stale_block, first_predecessor, predecessor = agenda
    backups = 0
    for block in range(blocks):
        if not stale_block[block]:
            continue
        stale_block[block] = False
        for index in range(block * BLOCK, min((block + 1) * BLOCK, len(order))):
            place = np.uint64(index)
            if not stale[place]:
                continue
            stale[place] = False
            state = order[place]
            backups += 1
            value, action = state_value(model, gamma, policy, values, state, False)
            change = value - values[state]
            if abs(change) > max(threshold, 2 * EPSILON * abs(value)):
                may_stay = False
                for link in range(first_predecessor[state], first_predecessor[state + 1]):
                    other = predecessor[np.uint64(link)]
                    stale[other] = stale_block[other // BLOCK] = True
                    may_stay |= other == place
                # A best action whose value falls may be overtaken, so it must not leap.
                if leap and may_stay and (change > 0 or len(policy)):
                    staying = _chance_of_staying(model, state, action)
                    value += change * gamma * staying / (1 - gamma * staying)
                values[state] = value
    return backups

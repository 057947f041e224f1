"""Sweeps for MDPs in which influence spreads fast.

There a few sweeps leave only an error that all states share, and they shrink that one slowly: by
γ a step, if nothing ends. So after each sweep all values are moved by what cancels it.
"""

import numpy as np

from grid._support.arrays import Floats, Ints
from grid.mdp.backup import sweep_states
from grid.mdp.error_bounds import least_residual
from grid.mdp.fast.chains import Chain, has_long_rows, sweep_chain
from grid.mdp.model import MDP

_NO_STATES = np.empty(0, np.uint32)


class LevelledSweeps:
    """Sweeps a chain. States that are `undecided` are not in it, and take their best action."""

    def __init__(self, mdp: MDP, chain: Chain, undecided: Ints = _NO_STATES) -> None:
        self.mdp, self.chain, self.undecided = mdp, chain, undecided
        # A long row averages errors away best if all its terms are of one age.
        self.in_place = not has_long_rows(mdp)
        self.sweeps = 0
        self.removed: float | None = None
        """The share of a common error that one sweep removes. It takes a sweep to measure."""

    def run(self, rewards: Floats, values: Floats, target: float) -> float:
        """Overwrites `values`, until the change is below `target` or falls slowly. Returns it."""
        moving = np.zeros(len(values))
        moving[self.chain.order] = moving[self.undecided] = 1
        still = np.flatnonzero(moving == 0)
        if self.removed is None:
            _, total = self._sweep(np.zeros(len(values)), moving)
            self.removed = -total / max(1, len(self.chain.order))
        if not self.removed > 0:
            return np.inf

        changes = [np.inf] * 4
        while True:
            change, total = self._sweep(rewards, values)
            if len(self.undecided):
                more = sweep_states(self.mdp.model, self.chain.gamma, self.undecided, values)
                change, total = max(change, more[0]), total + more[1]
            if len(changes) == 6:  # By now the values are of the right size.
                target = max(target, least_residual(self.mdp, values))
            if change <= target or not (change < changes[-4] / 4 and np.isfinite(total)):
                return change if np.isfinite(total) else np.inf
            changes.append(change)
            values += total / (len(values) - len(still)) * (1 - self.removed) / self.removed
            values[still] = 0

    def _sweep(self, rewards: Floats, values: Floats) -> tuple[float, float]:
        self.sweeps += 1
        return sweep_chain(self.chain, rewards, values if self.in_place else values.copy(), values)

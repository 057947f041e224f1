"""Value iteration with the shortcut that suits the MDP's shape.

Where influence travels slowly, as on a map, sweeps run outwards from the exits. Where it spreads
fast, they are levelled. Where either kind crawls, a linear solve skips to the values of the
greedy policy. Whichever is used, the next full sweep judges the result.
"""

import numpy as np

from grid._support.arrays import Floats, Ints
from grid.mdp.backup import BEST, TINY, sweep_states
from grid.mdp.error_bounds import least_residual, residual_needed
from grid.mdp.fast.chains import LevelledSweeps, chain_of
from grid.mdp.fast.linear_systems import FEW_STATES, LinearSystem
from grid.mdp.fast.outward_sweeps import OutwardSweeps, suits_outward_sweeps
from grid.mdp.routes import best_rewards, first_guess, outward_order
from grid.mdp.solutions import Problem, one_hot
from grid.mdp.value_iteration_steps import ValueSweeps

_SHARE_LEFT = 0.2
"""The greedy policy is about to change, so a rough skip only cuts the residual to this share."""
_MOST_ROUGH_SKIPS = 20
"""From then on skips are exact. That is policy iteration, which is sure to end."""
_CLOSE = 1 / 8
"""An action that trails by less than this share of the last change may yet overtake."""
_MOST_UNDECIDED = 1 / 20
"""As a share of the states."""


def sweeps_for(problem: Problem) -> ValueSweeps:
    if problem.textbook:
        return ValueSweeps(problem)
    if suits_outward_sweeps(problem.mdp):
        return Outwards(problem)
    if problem.gamma < 1 and problem.mdp.states > FEW_STATES:
        return Levelling(problem)
    return Solving(problem)


class Solving(ValueSweeps):
    """Skips to the values of the greedy policy."""

    skips = 0
    solved_exactly = False

    def first_values(self) -> Floats:
        return first_guess(self.mdp, self.gamma)

    def _no_use_going_on(self, values: Floats, change: float) -> bool:
        if self.gamma == 1:  # A greedy policy may never finish, so policy iteration takes over.
            return True
        only_rounding_left = self.greedy.stable or change <= 8 * least_residual(self.mdp, values)
        return self.solved_exactly and only_rounding_left

    def skip_ahead(self, values: Floats, change: float) -> Floats:
        self.skips += 1
        self.solved_exactly = self.skips > _MOST_ROUGH_SKIPS or self.greedy.stable
        needed = residual_needed(self.problem, values)
        target = needed / 2 if self.solved_exactly else max(needed, _SHARE_LEFT * change)
        chain = chain_of(self.mdp, self.gamma, self.greedy.actions, self._order())
        system = LinearSystem(self.mdp, chain)
        values = system.solve(chain.reward, values, target)
        self.sweeps += system.sweeps
        return values

    def _order(self) -> Ints:
        return self.mdp.successors_first


class Outwards(Solving):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.outwards = OutwardSweeps(problem, BEST)

    def first_values(self) -> Floats:
        values = super().first_values()
        if self.mdp.deterministic:  # Where all steps pay the same, one sweep is exact.
            sweep_states(self.mdp.model, self.gamma, self.outwards.order, values)
            self.sweeps += 1
        else:
            self.sweeps += self.outwards.run(values, self.outwards.first_threshold(values))
        return values

    def have_settled(self, values: Floats, change: float) -> bool:
        if self.outwards.runs == 0:
            return change <= TINY  # Far from a goal even the least value decides an arrow.
        return super().have_settled(values, change)

    def _no_use_going_on(self, values: Floats, change: float) -> bool:
        return self._needs_help() and super()._no_use_going_on(values, change)

    def skip_ahead(self, values: Floats, change: float) -> Floats:
        if self._needs_help():
            values = super().skip_ahead(values, change)
        self.sweeps += self.outwards.run(values, residual_needed(self.problem, values) / 2)
        return values

    def _needs_help(self) -> bool:
        return not self.outwards.settled or self.outwards.runs > 2

    def _order(self) -> Ints:
        return outward_order(self.mdp, self.gamma, one_hot(self.mdp, self.greedy.actions) > 0)


class Levelling(Solving):
    """Sweeps with one action a state. Once few states have a second action that is close enough
    to overtake, those keep all their actions, and then the sweeps can go on to the end."""

    breaks_ties = False
    stalled = False
    last: LevelledSweeps | None = None

    def first_values(self) -> Floats:
        values = super().first_values()
        # A sweep from that level guess would only find the best rewards, and no action is sure.
        self.greedy.actions[:], paid = best_rewards(self.mdp)
        self.greedy.lead[:] = 0
        change = float(np.ptp(paid))
        return self.skip_ahead(values, change) if change else values

    def skip_ahead(self, values: Floats, change: float) -> Floats:
        if self.stalled or self.skips > _MOST_ROUGH_SKIPS:
            return super().skip_ahead(values, change)
        self.skips += 1
        order, target = self._order(), residual_needed(self.problem, values)
        undecided = (self.greedy.lead < _CLOSE * change)[order]
        if np.count_nonzero(undecided) > _MOST_UNDECIDED * len(order):
            undecided[:], target = False, max(target, _SHARE_LEFT * change)

        chain = chain_of(self.mdp, self.gamma, self.greedy.actions, order[~undecided])
        sweeps, levelled = LevelledSweeps(self.mdp, chain, order[undecided]), values.copy()
        if self.last and len(self.mdp.exits) == 0:  # Then it is the same for every policy.
            sweeps.removed = self.last.removed
        with np.errstate(all="ignore"):
            left = sweeps.run(chain.reward, levelled, target)
        self.last, self.stalled = sweeps, left > target
        self.sweeps += sweeps.sweeps
        return levelled if left < change else values

"""The steps of value iteration, and the shortcuts that suit each shape of MDP.

Where influence travels slowly, as on a map, sweeps run outwards from the exits. Where it spreads
fast, they are levelled. Where either kind crawls, a linear solve skips to the values of the
greedy policy. Whichever is used, the next full sweep judges the result.
"""

import numpy as np

from grid._support.arrays import Floats
from grid.mdp import undiscounted
from grid.mdp.backup import BEST, TINY, Greedy, sweep_states
from grid.mdp.error_bounds import PATIENCE, least_residual, proved_bound, residual_needed
from grid.mdp.fast.chains import chain_of
from grid.mdp.fast.levelled_sweeps import LevelledSweeps
from grid.mdp.fast.linear_systems import FEW_STATES, LinearSystem
from grid.mdp.fast.outward_sweeps import OutwardSweeps, suits_outward_sweeps
from grid.mdp.policies import best_rewards, break_ties, first_guess
from grid.mdp.problem import Problem
from grid.mdp.solutions import Solution

_SHARE_LEFT = 0.2
"""The greedy policy is about to change, so a solve only cuts the residual to this share."""
_CLOSE = 1 / 8
"""An action that trails by less than this share of the last change may yet overtake."""
_MOST_UNDECIDED = 1 / 20
_MOST_ROUGH_SOLVES = 20
"""From then on solves are exact. That is policy iteration, which is sure to end."""


class ValueSweeps:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.mdp = problem, problem.mdp
        if problem.gamma == 1:
            undiscounted.require_finite_optimum(self.mdp)
        self.outwards: OutwardSweeps | None = None
        self.sweeps = self.skips = 0
        self.solved_exactly = False
        self.levelling = (
            problem.gamma < 1
            and self.mdp.states > FEW_STATES
            and not (problem.textbook or suits_outward_sweeps(self.mdp))
        )
        self.levelled: LevelledSweeps | None = None
        # Ties matter where exits are far away, or where a circle can tie with progress.
        self.greedy = Greedy(self.mdp, problem.gamma, mark_ties=not self.levelling)

    def first_values(self) -> Floats:
        if self.problem.textbook:
            return np.zeros(self.mdp.states)
        values = first_guess(self.mdp, self.problem.gamma)
        if suits_outward_sweeps(self.mdp):
            self.outwards = OutwardSweeps(self.problem, BEST)
            if self.mdp.deterministic:  # Where all steps pay the same, one sweep is exact.
                sweep_states(self.mdp.model, self.problem.gamma, self.outwards.order, values)
                self.sweeps += 1
            else:
                self.sweeps += self.outwards.run(values, self.outwards.first_threshold(values))
        elif self.levelling:
            # A sweep from a level guess would only find the best rewards.
            self.greedy.actions[:], paid = best_rewards(self.mdp)
            self.greedy.lead[:] = 0
            if (change := float(np.ptp(paid))) > 0:
                values = self._level(values, change, residual_needed(self.problem, values))
        return values

    def back_up(self, values: Floats) -> float:
        """One sweep, which overwrites `values`. Returns the largest change."""
        change = self.greedy.sweep(self.problem.table_to_read(values), values)
        self.sweeps += 1
        self.problem.show_sweep(self.sweeps, values, change)
        return change

    def have_settled(self, values: Floats, change: float) -> bool:
        """Whether the values are as good as is asked, or as more sweeps could make them."""
        if self._outwards_untried:
            return change <= TINY  # Far from a goal even the least value decides an arrow.
        if change <= residual_needed(self.problem, values):
            return True
        if self.problem.gamma < 1:
            return self.solved_exactly and (
                self.greedy.stable or change <= 8 * least_residual(self.mdp, values)
            )
        if self.problem.textbook:
            return self.sweeps == PATIENCE
        return not self._outwards_may_do

    def skip_ahead(self, values: Floats, change: float) -> Floats:
        if self.problem.textbook:
            return values
        # At γ = 1 a greedy policy may never finish, and then it has no values to skip to.
        if self.problem.gamma < 1 and not self._outwards_may_do:
            needed = residual_needed(self.problem, values)
            self.levelling &= self.skips <= _MOST_ROUGH_SOLVES
            values = (self._level if self.levelling else self._solve)(values, change, needed)
        if self.outwards:
            self.sweeps += self.outwards.run(values, residual_needed(self.problem, values) / 2)
        self.skips += 1
        return values

    @property
    def _outwards_untried(self) -> bool:
        return self.outwards is not None and self.outwards.settled is None

    @property
    def _outwards_may_do(self) -> bool:
        """Whether outward sweeps may yet finish the job by themselves."""
        return self.outwards is not None and self.outwards.settled is not False and self.skips < 2

    def _level(self, values: Floats, change: float, needed: float) -> Floats:
        """Sweep with one action a state. Once few states have a second action close enough to
        overtake, those keep them all, and then the sweeps can go on to the end."""
        gamma, order = self.problem.gamma, self.mdp.successors_first
        close = (self.greedy.lead < change * _CLOSE)[order]
        if np.count_nonzero(close) > len(order) * _MOST_UNDECIDED:
            close[:], needed = False, max(needed, _SHARE_LEFT * change)
        chain = chain_of(self.mdp, gamma, self.greedy.actions, order[~close])
        sweeps, levelled = LevelledSweeps(self.mdp, chain, order[close]), values.copy()
        if self.levelled and len(self.mdp.exits) == 0:  # Then every policy loses the same.
            sweeps.removed = self.levelled.removed
        self.levelled = sweeps
        with np.errstate(all="ignore"):
            left = sweeps.run(chain.reward, levelled, needed)
        self.sweeps += sweeps.sweeps
        self.levelling = left <= needed
        return levelled if left < change else values

    def _solve(self, values: Floats, change: float, needed: float) -> Floats:
        """The values of the greedy policy."""
        actions = self.greedy.actions
        self.solved_exactly = self.skips > _MOST_ROUGH_SOLVES or self.greedy.stable
        target = needed / 2 if self.solved_exactly else max(needed, _SHARE_LEFT * change)
        order = self.outwards.order_for(actions) if self.outwards else None
        chain = chain_of(self.mdp, self.problem.gamma, actions, order)
        system = LinearSystem(self.mdp, chain)
        values = system.solve(chain.reward, values, target)
        self.sweeps += system.sweeps
        return values

    def solution(self, values: Floats, change: float) -> Solution:
        gamma, bound = self.problem.gamma, proved_bound(self.problem, values, change)
        actions, best = self.greedy.actions, self.greedy.best
        if len(best):
            actions = break_ties(self.mdp, gamma, best, actions, keep=False)
        return Solution(self.mdp, gamma, values, self.sweeps, bound, actions)

"""The steps of policy iteration, with the care that rounding and γ = 1 call for."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats
from grid.mdp import undiscounted
from grid.mdp.backup import Greedy
from grid.mdp.error_bounds import TOLERANCE, proved_bound, rounding
from grid.mdp.policies import as_actions, as_probabilities, one_hot
from grid.mdp.policy_evaluation import find_values
from grid.mdp.problem import LEAST_TOLERANCE, Problem, Round
from grid.mdp.routes import break_ties, shortest_way_out
from grid.mdp.solutions import Estimate, Solution


class PolicyRounds:
    """Its policies are probabilities by state and action."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.mdp, self.gamma = problem, problem.mdp, problem.gamma
        if self.gamma == 1:
            undiscounted.require_finite_optimum(self.mdp)
        # A gain that hides in the error of evaluation is lost at every step to come.
        self.error = max((problem.tolerance or TOLERANCE) * (1 - self.gamma) / 4, LEAST_TOLERANCE)
        self.evaluation = replace(problem, tolerance=self.error) if self.gamma < 1 else problem
        self.greedy = Greedy(self.mdp, self.gamma, mark_ties=self.mdp.deterministic)
        self.found: Estimate | None = None
        self.rounds, self.began_with_default = 0, False
        self.caution, self.residual = 1.0, np.inf

    def first_policy(self, given: ArrayLike | None) -> Floats:
        if given is None:
            self.began_with_default = True
            return one_hot(self.mdp, shortest_way_out(self.mdp, self.gamma))
        return as_probabilities(self.mdp, given)

    def evaluate(self, policy: Floats) -> Floats:
        last = self.found.values if self.found else None
        try:
            self.found = find_values(self.evaluation, policy, last)
        except undiscounted.UnfinishedError:
            # The user's first policy may never end, or lead to one that is too slow. If ours does
            # so too, the fault is the MDP's own.
            if self.began_with_default:
                raise
            policy = self.first_policy(None)
            self.found = find_values(self.evaluation, policy)
        if last is not None and self.found.values.sum() <= last.sum():
            self.caution *= 2  # Nothing was gained, so rounding may be what changes the policy.
        self.rounds += 1
        self.greedy.actions = as_actions(policy)
        if self.problem.trace:
            self.problem.trace(Round(self.rounds, self.greedy.actions.copy(), self.found.values))
        return self.found.values

    def improve(self, values: Floats) -> tuple[Floats, bool]:
        margin = self._margin(values)
        self.residual = self.greedy.sweep(values, margin=margin)
        actions, stable = self.greedy.actions, self.greedy.stable
        if stable and self.gamma == 1:
            actions, stable = undiscounted.rest_where_better(self.mdp, actions, values + margin)
        return one_hot(self.mdp, actions), stable

    def solution(self, values: Floats) -> Solution:
        actions = self.greedy.actions
        if self.mdp.deterministic:
            actions = break_ties(self.mdp, self.gamma, self.greedy.best, actions, keep=True)
        bound = proved_bound(self.problem, values, self.residual)
        return Solution(self.mdp, self.gamma, values, self.rounds, bound, actions)

    def _margin(self, values: Floats) -> Floats | float:
        """An action that seems to gain less than this may owe it to the error of the values."""
        assert self.found is not None
        if self.gamma == 1:
            return undiscounted.least_real_gain(self.mdp, self.found)
        if self.found.error is not None:
            return 2 * self.found.error
        noise = rounding(self.mdp, float(abs(values).max()))
        return 2 * max(self.error, self.caution * noise)

"""The steps of policy iteration: the values of one policy, and its improvement, with the care that
rounding and γ = 1 call for."""

from dataclasses import replace

import numpy as np

from grid._support.arrays import Floats
from grid.mdp import backup, undiscounted
from grid.mdp.backup import Greedy
from grid.mdp.error_bounds import TOLERANCE, proved_bound, residual_needed, rounding
from grid.mdp.fast.chains import chain_of
from grid.mdp.fast.linear_systems import LinearSystem
from grid.mdp.fast.outward_sweeps import OutwardSweeps, suits_outward_sweeps
from grid.mdp.infinite_values import (
    InfiniteValueError,
    UnfinishedError,
    refuse_endless_gain,
    require_finite_optimum,
)
from grid.mdp.routes import break_ties, first_guess, shortest_way_out
from grid.mdp.solutions import (
    LEAST_TOLERANCE,
    Estimate,
    Problem,
    Round,
    Solution,
    as_actions,
    is_certain,
    one_hot,
)


def find_values(problem: Problem, policy: Floats, start: Floats | None = None) -> Estimate:
    """`policy` is a probability by state and action. A shortcut may begin from `start`."""
    if problem.gamma == 1:
        # Sweeps cannot tell values that are infinite from those that settle slowly.
        exact = undiscounted.solve_values(problem, policy, start)
        return replace(exact, sweeps=_sweep(problem, policy).sweeps) if problem.textbook else exact
    if not problem.textbook:
        return _shortcut(problem, policy, start)
    swept = _sweep(problem, policy)
    if swept.sweeps < problem.patience:
        return swept
    return replace(_shortcut(problem, policy, swept.values), sweeps=swept.sweeps)


def residual_of(problem: Problem, policy: Floats, values: Floats) -> float:
    """The most that one more backup would move a value."""
    return backup.sweep(problem.mdp.model, problem.gamma, policy, values, np.empty(len(values)))


def _sweep(problem: Problem, policy: Floats) -> Estimate:
    """Iterative policy evaluation."""
    model, gamma = problem.mdp.model, problem.gamma
    values, sweeps = np.zeros(problem.mdp.states), 0
    while True:
        change = backup.sweep(model, gamma, policy, problem.table_to_read(values), values)
        sweeps += 1
        problem.show_sweep(sweeps, values, change)
        if change <= residual_needed(problem, values) or sweeps == problem.patience:
            return Estimate(values, sweeps)


def _shortcut(problem: Problem, policy: Floats, start: Floats | None) -> Estimate:
    mdp, sweeps, order = problem.mdp, 0, None
    values = first_guess(mdp, problem.gamma) if start is None else start.copy()
    if suits_outward_sweeps(mdp) and is_certain(mdp, policy):  # A random one has no direction.
        outwards = OutwardSweeps(problem, policy)
        sweeps, order = outwards.run(values, outwards.first_threshold(values)), outwards.order
        if outwards.settled:
            # Without chance, outward sweeps run until nothing but rounding is left.
            return Estimate(values, sweeps, error=0.0 if mdp.deterministic else None)
    chain = chain_of(mdp, problem.gamma, policy, order)
    system = LinearSystem(mdp, chain)
    values = system.solve(chain.reward, values, residual_needed(problem, np.zeros(1)) / 2)
    return Estimate(values, sweeps + system.sweeps)


_LEAST_GAINS = (1e-14, 1e-10)
"""At γ = 1, relative to a value. A tiny gain at every step may add up to much, so all that rounding
cannot explain are taken. If that lures the policy into too long a wait, the second size applies."""


class PolicyRounds:
    """Its policies are probabilities by state and action."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.mdp, self.gamma = problem, problem.mdp, problem.gamma
        if self.gamma == 1:
            require_finite_optimum(self.mdp)
        # A gain that hides in the error of evaluation is lost at every step to come.
        self.error = max((problem.tolerance or TOLERANCE) * (1 - self.gamma) / 4, LEAST_TOLERANCE)
        self.evaluation = replace(problem, tolerance=self.error) if self.gamma < 1 else problem
        self.greedy = Greedy(self.mdp, self.gamma, mark_ties=self.mdp.deterministic)
        self.found: Estimate | None = None
        self.rounds, self.began_with_default = 0, False
        self.caution, self.residual = 1.0, np.inf
        self.least_gain = _LEAST_GAINS[0]
        self.policy: Floats = np.empty((0, 0))
        """The last one that could be evaluated."""

    def first_policy(self, given: Floats | None) -> Floats:
        """The `given` one, unless it takes an action that has no finite value."""
        if given is None or (given * ~self.mdp.legal)[~self.mdp.terminal].any():
            self.began_with_default, self.found = True, None
            return one_hot(self.mdp, shortest_way_out(self.mdp, self.gamma))
        return np.asarray(given * self.mdp.legal)

    def evaluate(self, policy: Floats) -> Floats:
        last = self.found.values if self.found else None
        try:
            self.found = find_values(self.evaluation, policy, last)
        except UnfinishedError as unfinished:
            return self.evaluate(self._in_place_of_unfinished(unfinished))
        self.policy = policy
        if last is not None and self.found.values.sum() <= last.sum():
            self.caution *= 2  # Nothing was gained, so rounding may be what changes the policy.
        self.rounds += 1
        self.greedy.actions = as_actions(policy)
        if self.problem.trace:
            self.problem.trace(Round(self.rounds, self.greedy.actions.copy(), self.found.values))
        return self.found.values

    def _in_place_of_unfinished(self, error: UnfinishedError) -> Floats:
        """The policy to go on from, when the latest one never ends or is too slow to evaluate."""
        endless = isinstance(error, InfiniteValueError)
        if self.found and not endless and self.least_gain < _LEAST_GAINS[1]:
            self.least_gain = _LEAST_GAINS[1]
            return self.policy
        if not self.began_with_default:
            return self.first_policy(None)
        if isinstance(error, InfiniteValueError):
            # Only a circle that pays can improve on a policy that ends.
            refuse_endless_gain(self.mdp, np.isin(np.arange(self.mdp.states), error.states))
        raise error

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
            ahead = undiscounted.error_ahead(self.mdp, self.found)
            return np.asarray(2 * ahead + self.least_gain * abs(values))
        if self.found.error is not None:
            return 2 * self.found.error
        noise = rounding(self.mdp, float(abs(values).max()))
        return 2 * max(self.error, self.caution * noise)

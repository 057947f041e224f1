"""Dynamic programming: policy evaluation, policy improvement and the two iterations.

`tolerance` bounds the true error of the values. `sweep` may be "in-place" or "synchronous", to
work as the textbook does, from zeros and with no shortcut; `trace` is then shown every sweep.
At γ = 1 sweeps may never settle, so there a linear solve has the last word; and a state may have
no finite value, which is an error only if it is the start.
"""

from dataclasses import replace
from functools import partial

from numpy.typing import ArrayLike

from grid._support.arrays import Floats, Ints
from grid.mdp.backup import Greedy
from grid.mdp.error_bounds import proved_bound
from grid.mdp.fast.value_shortcuts import sweeps_for
from grid.mdp.finite_horizon import expected_return
from grid.mdp.infinite_values import where_finite
from grid.mdp.model import MDP
from grid.mdp.policy_iteration_steps import PolicyRounds, find_values, residual_of
from grid.mdp.solutions import (
    Problem,
    Solution,
    Trace,
    Values,
    as_actions,
    as_probabilities,
    as_values,
)

__all__ = [
    "evaluate_policy",
    "expected_return",
    "improve_policy",
    "policy_iteration",
    "value_iteration",
]


def evaluate_policy(
    mdp: MDP,
    policy: ArrayLike,
    gamma: float,
    tolerance: float | None = None,
    sweep: str | None = None,
    trace: Trace | None = None,
) -> Values:
    """V and Q of a policy: an action for each state, or a probability for each state and action."""
    problem = Problem(mdp, gamma, tolerance, sweep, trace)
    return where_finite(problem, partial(_evaluate, as_probabilities(mdp, policy)))


def _evaluate(policy: Floats, problem: Problem) -> Values:
    policy[problem.mdp.terminal] = 0  # Also where `where_finite` has set a state aside.
    found = find_values(problem, policy)
    residual = residual_of(problem, policy, found.values)
    bound = proved_bound(problem, found.values, residual, found.horizon, given_policy=True)
    return Values(problem.mdp, problem.gamma, found.values, found.sweeps, bound)


def improve_policy(
    mdp: MDP, policy: ArrayLike, values: ArrayLike, gamma: float, margin: Floats | float = 0.0
) -> tuple[Ints, bool]:
    """One greedy pass: the new policy, and whether the old one was stable.

    An action gives way only to one that gains more than `margin` and rounding error, so that ties
    cannot make the policy flip for ever.
    """
    problem = Problem(mdp, gamma)
    greedy = Greedy(mdp, problem.gamma, as_actions(as_probabilities(mdp, policy)))
    greedy.sweep(as_values(mdp, values), margin=margin)
    return greedy.actions, greedy.stable


def policy_iteration(
    mdp: MDP,
    gamma: float,
    policy: ArrayLike | None = None,
    tolerance: float | None = None,
    sweep: str | None = None,
    trace: Trace | None = None,
) -> Solution:
    """Evaluate and improve until stable. By default the first policy heads for the best exit."""
    problem = Problem(mdp, gamma, tolerance, sweep, trace)
    first = None if policy is None else as_probabilities(mdp, policy)
    return where_finite(problem, partial(_iterate_policies, first))


def _iterate_policies(first: Floats | None, problem: Problem) -> Solution:
    rounds = PolicyRounds(problem)
    policy = rounds.first_policy(first)
    while True:
        values = rounds.evaluate(policy)  # V(s) = Σ π(a|s) Q(s, a)
        policy, stable = rounds.improve(values)  # π(s) ← argmax Q(s, ·)
        if stable:
            return rounds.solution(values)


def value_iteration(
    mdp: MDP,
    gamma: float,
    tolerance: float | None = None,
    sweep: str | None = None,
    trace: Trace | None = None,
) -> Solution:
    """Back up every state until the values settle; then act greedily."""
    return where_finite(Problem(mdp, gamma, tolerance, sweep, trace), _iterate_values)


def _iterate_values(problem: Problem) -> Solution:
    sweeps = sweeps_for(problem)
    values = sweeps.first_values()
    while True:
        change = sweeps.back_up(values)  # V(s) ← max Q(s, ·)
        if sweeps.have_settled(values, change):
            return _finished_by_policy_iteration(sweeps.solution(values, change), problem)
        values = sweeps.skip_ahead(values, change)  # The textbook leaves this out.


def _finished_by_policy_iteration(solution: Solution, problem: Problem) -> Solution:
    """Where the sweeps have proved nothing, as may happen at γ = 1, a stable policy settles it."""
    if solution.error_bound is not None:
        return solution
    greedy = as_probabilities(problem.mdp, solution.policy)
    stable = _iterate_policies(greedy, replace(problem, sweep=None, trace=None))
    return replace(stable, iterations=solution.iterations)

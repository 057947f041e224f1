"""Episodes that are cut off after a number of steps. Their values are finite at any γ."""

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats
from grid._support.errors import InputError, require_whole
from grid.mdp import backup
from grid.mdp.backup import TIE, Greedy
from grid.mdp.error_bounds import rounding
from grid.mdp.model import MDP
from grid.mdp.solutions import HorizonSolution, Problem, Trace, Values, as_probabilities

MOST_STEPS = 1_000_000
MOST_DECISIONS = 100_000_000
"""Steps times states: a plan holds an action for each."""


def backward_induction(
    mdp: MDP, gamma: float, horizon: int, trace: Trace | None = None
) -> HorizonSolution:
    """The best action for each step and state, worked out from the last step to the first."""
    problem = Problem(mdp, gamma, trace=trace)
    _require_horizon(mdp, horizon)
    policies = np.empty((horizon, mdp.states), np.min_scalar_type(-mdp.actions))
    greedy, values, error = Greedy(mdp, problem.gamma), np.zeros(mdp.states), 0.0
    for step in reversed(range(horizon)):
        next_values = values.copy()
        change = greedy.sweep(next_values, values)
        # On a tie the action stays that did as well with fewer steps, so nobody dawdles.
        policies[step] = greedy.actions
        problem.show_sweep(horizon - step, values, change)
        error = problem.gamma * error + _step_error(mdp, values)
    return HorizonSolution(
        mdp,
        problem.gamma,
        values,
        horizon,
        error,
        greedy.actions,
        policies,
        next_values=next_values,
    )


def evaluate_steps(
    mdp: MDP, policy: Floats, gamma: float, horizon: int, trace: Trace | None = None
) -> Values:
    """A policy's values with `horizon` steps to go."""
    problem = Problem(mdp, gamma, trace=trace)
    _require_horizon(mdp, horizon)
    values, error = np.zeros(mdp.states), 0.0
    for steps in range(1, horizon + 1):
        next_values = values.copy()
        change = backup.sweep(mdp.model, problem.gamma, policy, next_values, values)
        problem.show_sweep(steps, values, change)
        error = problem.gamma * error + _step_error(mdp, values)
    return Values(mdp, problem.gamma, values, horizon, error, next_values=next_values)


def expected_return(mdp: MDP, policy: ArrayLike, gamma: float, steps: int) -> Floats:
    """What a policy earns from each state in episodes cut off after `steps`: always finite."""
    gamma = Problem(mdp, gamma).gamma
    require_whole("the number of steps", steps, 0, 10**9)
    values, spare = np.zeros((2, mdp.states))
    backup.sweep_times(mdp.model, gamma, as_probabilities(mdp, policy), values, spare, steps)
    return np.asarray(values)


def _require_horizon(mdp: MDP, horizon: int) -> None:
    require_whole("the horizon", horizon, 1, MOST_STEPS)
    if int(horizon) * mdp.states > MOST_DECISIONS:
        raise InputError(
            f"{horizon:,} steps of {mdp.states:,} states are beyond the limit of "
            f"{MOST_DECISIONS:,} in all"
        )


def _step_error(mdp: MDP, values: Floats) -> float:
    largest = float(abs(values).max())
    return rounding(mdp, largest) + TIE * largest

"""The values of one policy: by the textbook's sweeps, or by the shortcut that suits the MDP."""

from dataclasses import replace

import numpy as np

from grid._support.arrays import Floats
from grid.mdp import backup, undiscounted
from grid.mdp.error_bounds import residual_needed
from grid.mdp.fast.chains import chain_of
from grid.mdp.fast.linear_systems import LinearSystem
from grid.mdp.fast.outward_sweeps import OutwardSweeps, suits_outward_sweeps
from grid.mdp.policies import is_certain
from grid.mdp.problem import Problem
from grid.mdp.routes import first_guess
from grid.mdp.solutions import Estimate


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
        sweeps, order = (
            outwards.run(values, outwards.first_threshold(values)),
            outwards.order,
        )
        if outwards.settled:
            # Without chance, outward sweeps run until nothing but rounding is left.
            return Estimate(values, sweeps, error=0.0 if mdp.deterministic else None)
    chain = chain_of(mdp, problem.gamma, policy, order)
    system = LinearSystem(mdp, chain)
    values = system.solve(chain.reward, values, residual_needed(problem, np.zeros(1)) / 2)
    return Estimate(values, sweeps + system.sweeps)

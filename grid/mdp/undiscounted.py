"""What γ = 1 needs: linear solves, since sweeps may crawl or settle on a wrong answer."""

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid.mdp.backup import BEST, EPSILON, sweep
from grid.mdp.error_bounds import residual_needed
from grid.mdp.fast.chains import Chain, chain_of, sweep_chain
from grid.mdp.fast.linear_systems import FEW_STATES, LinearSystem
from grid.mdp.fast.outward_sweeps import suits_outward_sweeps
from grid.mdp.infinite_values import UnfinishedError, require_finite_values
from grid.mdp.model import MDP, NO_ACTION
from grid.mdp.routes import outward_order, resting_actions
from grid.mdp.solutions import Estimate, Problem, is_certain

_MANY_STEPS, _MOST_STEPS = 1e9, 1e13
"""Rounding error adds up over an episode. Past the first length it would reach the sixth digit,
so values are refined. Past the second, refining no longer converges."""
_REFINEMENTS = 6
_FEW_SWEEPS = 8
_MOST_ERROR = 1e-6
"""Relative to a value. Past it, a large value elsewhere is swamping this one."""


def rest_where_better(mdp: MDP, actions: Ints, values: Floats) -> tuple[Ints, bool]:
    """The improvement that a greedy pass misses: idling for ever is worth 0, yet one step of it
    never looks better than what follows. Also says whether `actions` were stable."""
    resting = resting_actions(mdp)
    better = (resting != NO_ACTION) & (resting != actions) & (values < 0)
    return np.where(better, resting, actions), not better.any()


def solve_values(problem: Problem, policy: Floats, start: Floats | None) -> Estimate:
    """V = r + P V, with how far each value may be off."""
    mdp = problem.mdp
    chain, idle = _finishing_chain(mdp, policy)
    system = LinearSystem(mdp, chain)
    steps = _most_steps(system, idle)
    horizon = max(1.0, float(steps.max()))

    if start is None:  # As if every step paid the average.
        start = 0.9 * steps * chain.reward.sum() / max(1.0, chain.stretch[~idle].sum())
    start = np.where(idle, 0.0, start)
    # Policy iteration has no other proof than its margins, so it gets all that rounding allows.
    values = system.solve(
        chain.reward,
        start,
        0.0 if is_certain(mdp, policy) else residual_needed(problem, start, horizon),
    )
    residuals = _residuals(mdp, policy, values)
    error = steps * residuals.max()
    swamped = np.any(error > _MOST_ERROR * np.maximum(abs(values), 1)) and is_certain(mdp, policy)
    if system.is_factorised or (swamped and suits_outward_sweeps(mdp)):
        values = system.solve_directly(chain.reward)
        error = system.solve_directly(chain.stretch * _residuals(mdp, policy, values))
    if horizon > _MANY_STEPS:
        if not system.is_factorised:
            raise _too_slow(_MANY_STEPS)
        for _ in range(_REFINEMENTS):
            values += system.solve_directly(chain.stretch * _shortfalls(mdp, policy, values))
    return Estimate(values, 0, error, horizon)


def _finishing_chain(mdp: MDP, policy: Floats) -> tuple[Chain, Bools]:
    """The policy's chain without the idle states, and those. Infinite values are refused."""
    large = mdp.states > FEW_STATES
    if large and not suits_outward_sweeps(mdp):
        # A few sweeps from the exits mostly reach every state, and sooner than a search does.
        chain, (may_end, reached) = chain_of(mdp, 1.0, policy), np.zeros((2, mdp.states))
        may_end[mdp.exits[policy.ravel()[mdp.exits] > 0] // mdp.actions] = 1
        for _ in range(_FEW_SWEEPS):
            sweep_chain(chain, may_end, reached, reached)
            if np.all((reached > 0) | mdp.terminal):
                return chain, mdp.terminal
    idle = require_finite_values(mdp, policy)
    directed = large and suits_outward_sweeps(mdp) and is_certain(mdp, policy)
    order = outward_order(mdp, 1, policy > 0) if directed else mdp.successors_first
    return chain_of(mdp, 1.0, policy, order[~idle[order]]), idle


def _most_steps(system: LinearSystem, idle: Bools) -> Floats:
    """For each state, no fewer steps than its episodes take on average.

    They are the values of a reward of 1 a step. A residual of 0.1 leaves those within a tenth.
    """
    ones, zeros = np.where(idle, 0.0, system.chain.stretch), np.zeros(len(idle))
    try:
        with np.errstate(all="ignore"):
            steps = system.solve(ones, zeros, 0.1)
        sound = system.residual <= 0.1 and np.all(idle | ((steps > 0.5) & (steps < _MOST_STEPS)))
    except np.linalg.LinAlgError:
        sound = False
    if not sound:
        raise _too_slow(_MOST_STEPS)
    return steps / 0.9


def _too_slow(steps: float) -> UnfinishedError:
    return UnfinishedError(
        f"at gamma 1 the policy takes over {steps:.0e} steps to finish, so rounding "
        "would spoil its values. Use a gamma below 1"
    )


def _residuals(mdp: MDP, policy: Floats, values: Floats) -> Floats:
    backed_up = np.empty(mdp.states)
    sweep(mdp.model, 1.0, policy, values, backed_up)
    return np.asarray(abs(backed_up - values) + 4 * EPSILON * abs(values))


def _shortfalls(mdp: MDP, policy: Floats, values: Floats) -> Floats:
    """r + Σ p (V(s') - V(s)) for each state. Differences keep the digits that a backup would
    lose, where the chance of ending is as small as a rounding error."""
    model = mdp.model
    pair = np.repeat(np.arange(policy.size), np.diff(model.first_outcome))
    changes = model.probability * (values[model.successor] - values[pair // mdp.actions])
    by_pair: Floats = np.where(policy > 0, model.reward, 0.0).ravel()
    by_pair += np.bincount(pair, changes, policy.size)
    by_pair[mdp.exits] -= mdp.exit_chance * values[mdp.exits // mdp.actions]
    return np.asarray((policy * by_pair.reshape(policy.shape)).sum(axis=1))


def error_ahead(mdp: MDP, found: Estimate) -> Floats:
    """For each state, how far off an action's value may be, through the values that follow it."""
    unpaid = mdp.model._replace(reward=np.zeros_like(mdp.model.reward))
    errors = np.empty(mdp.states)
    sweep(unpaid, 1.0, BEST, np.asarray(found.error), errors)
    return errors

"""A policy's values, together with how far they can be trusted."""

from dataclasses import dataclass

from grid._support.arrays import Floats
from grid.mdp import undiscounted
from grid.mdp.model import MDP
from grid.mdp.policies import as_probabilities, is_certain, shortest_way_out
from grid.mdp.sweeps import Sweeping, settle


@dataclass(frozen=True)
class Estimate:
    policy: Floats
    values: Floats
    sweeps: int
    margin: Floats | float
    """An action that seems to gain less than this may owe it to the error of the values."""


def estimate(
    mdp: MDP, policy: Floats, gamma: float, how: Sweeping, start: Floats | None = None
) -> Estimate:
    """By sweeps or, at γ = 1, by a direct solve."""
    if gamma < 1:
        values, sweeps = settle(mdp, gamma, policy, how, start)
        # Without chance, outward sweeps run until nothing but rounding is left.
        exact = mdp.deterministic and len(mdp.exits) > 0 and not how.textbook
        return Estimate(policy, values, sweeps, 0.0 if exact else 2 * how.tolerance)
    values, margin = undiscounted.solve_linear(mdp, policy)
    sweeps = settle(mdp, gamma, policy, how)[1] if how.textbook else 0
    return Estimate(policy, values, sweeps, margin)


def estimate_round(
    mdp: MDP, policy: Floats, gamma: float, how: Sweeping, last: Estimate | None
) -> Estimate:
    """As `estimate`, for policy iteration, which need not stop at a first policy that never ends.

    Once a policy has come from real gains, though, its faults are the MDP's own.
    """
    try:
        return estimate(mdp, policy, gamma, how, last.values if last else None)
    except undiscounted.UnfinishedError:
        if last and is_certain(mdp, last.policy):
            raise
    return estimate(mdp, as_probabilities(mdp, shortest_way_out(mdp, gamma)), gamma, how)

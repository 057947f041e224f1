"""How far values can be from the truth, and so when sweeping may stop.

If no backup would move a value by more than its *residual*, no value is further from the truth
than the residual times the *horizon*: the number of steps over which an error can add up. This
holds however the values were found, so the shortcuts need no proof of their own.
"""

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid.mdp.backup import EPSILON, LONG_SUM, TIE, TINY
from grid.mdp.model import MDP
from grid.mdp.problem import Problem

TOLERANCE = 1e-6
"""The default. Where values are too large for that, it is this share of the largest."""
PATIENCE = 2000
"""At γ = 1 sweeps may never settle. After this many, an exact method finishes the job."""


def horizon(problem: Problem, least_value: float) -> float:
    if problem.gamma < 1:
        return 1 / (1 - problem.gamma)
    # If every step that cannot end the episode costs something, a policy worth `least_value`
    # cannot expect to take more steps than this. Otherwise there is no limit.
    mdp = problem.mdp
    cost = mdp.least_step_cost
    if not 0 < cost < np.inf:
        return np.inf
    prize = ((mdp.model.reward.ravel()[mdp.exits] + cost) / mdp.exit_chance).max(initial=0)
    return max(1.0, float(prize - least_value) / cost)


def rounding(mdp: MDP, largest: float) -> float:
    """The most that rounding adds to one backup of values up to `largest`."""
    additions = min(mdp.most_outcomes, LONG_SUM + mdp.most_outcomes / 4)
    return (2 + additions / 2) * EPSILON * largest + TINY


def least_residual(mdp: MDP, values: Floats) -> float:
    """Rounding makes it pointless to aim below this."""
    return rounding(mdp, float(max(values.max(), -values.min()))) / 2


def residual_needed(problem: Problem, values: Floats, steps: float | None = None) -> float:
    """The residual that proves the tolerance, or else the least that rounding allows."""
    steps, noise, largest = _measure(problem, values, steps)
    tolerance = problem.tolerance or TOLERANCE
    allowance = tolerance / steps if steps < np.inf else tolerance
    return max(0.98 * (allowance - noise - max(noise, TIE * largest)), noise)


def proved_bound(
    problem: Problem,
    values: Floats,
    residual: float,
    steps: float | None = None,
    given_policy: bool = False,
) -> float | None:
    """No value is further than this from the truth. At γ = 1 there may be no proof: None.

    `steps` is the horizon, where the caller knows a better one.
    """
    steps, noise, largest = _measure(problem, values, steps)
    # Tied actions may differ by TIE. A given policy has no ties, but sums over its actions.
    slack = noise if given_policy else TIE * largest
    bound = float((residual + noise + slack) * steps)
    if bound <= (problem.tolerance or TOLERANCE * max(1.0, largest)):
        return bound
    if problem.gamma == 1:
        return None
    raise InputError(
        f"at gamma {problem.gamma}, rounding error keeps these values from being proved to a "
        f"tolerance of {problem.tolerance or TOLERANCE:g}; use {4 * bound:.0e} or more"
    )


def _measure(problem: Problem, values: Floats, steps: float | None) -> tuple[float, float, float]:
    least, most = float(values.min()), float(values.max())
    largest = max(-least, most)
    return steps or horizon(problem, least), rounding(problem.mdp, largest), largest

"""How far values can be from the truth, and so when sweeping may stop.

If no backup would move a value by more than the *residual* ρ, then the greedy policy earns at
least V - ρN, where N is the discounted number of steps that it expects to take. Likewise no policy
earns more than V + ρN, with its own N. So the error is at most ρ times the *horizon*: a bound on N
for the greedy policy and for the best one. This holds however the values were found, so the
shortcuts need no proof of their own.

For γ < 1 the horizon is 1 / (1 - γ).

At γ = 1 there is one if every step that cannot end the episode costs at least some c > ρ. Let the
*prize* be the most that ending can add to that cost. Then a policy earns at most prize - cN.

- For the greedy policy, V - ρN ≤ prize - cN, so N ≤ (prize - V) / (c - ρ). It does end: where it
  did not, it would lose c a step, and V could not be within ρ of its own backup.
- The best policy earns at least as much, so the same bound holds for its N.

It takes c - ρ, and not c, because V may be far from settled. While ρ ≥ c, values that are still
sinking by c a sweep look no different from true ones, and nothing is proved.
"""

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid.mdp.backup import EPSILON, LONG_SUM, TIE, TINY
from grid.mdp.model import MDP
from grid.mdp.solutions import Problem

TOLERANCE = 1e-6
"""The default. Where values are too large for that, it is this share of the largest."""


def horizon(problem: Problem, least_value: float, residual: float) -> float:
    if problem.gamma < 1:
        return 1 / (1 - problem.gamma)
    cost = problem.mdp.least_step_cost
    if not residual < cost < np.inf:
        return np.inf
    return max(1.0, (_prize(problem.mdp) - least_value) / (cost - residual))


def _prize(mdp: MDP) -> float:
    beyond_cost = mdp.model.reward.ravel()[mdp.exits] + mdp.least_step_cost
    return float((beyond_cost / mdp.exit_chance).max(initial=0))


def rounding(mdp: MDP, largest: float) -> float:
    """The most that rounding adds to one backup of values up to `largest`."""
    additions = min(mdp.most_outcomes, LONG_SUM + mdp.most_outcomes / 4)
    return (2 + additions / 2) * EPSILON * largest + TINY


def least_residual(mdp: MDP, values: Floats) -> float:
    """Rounding makes it pointless to aim below this."""
    return rounding(mdp, float(max(values.max(), -values.min()))) / 2


def residual_needed(problem: Problem, values: Floats, steps: float | None = None) -> float:
    """The residual that proves the tolerance, or else the least that rounding allows."""
    least, noise, largest = _measure(problem.mdp, values)
    tolerance = problem.tolerance or TOLERANCE
    steps_if_settled = steps or horizon(problem, least, 0.0)
    allowance = tolerance / steps_if_settled if steps_if_settled < np.inf else tolerance
    if problem.gamma == 1 and not steps and steps_if_settled < np.inf:
        # The residual lengthens the horizon too. This solves ρ × horizon(ρ) = tolerance.
        allowance /= 1 + allowance / problem.mdp.least_step_cost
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
    least, noise, largest = _measure(problem.mdp, values)
    # Tied actions may differ by TIE. A given policy has no ties, but sums over its actions.
    residual += noise + (noise if given_policy else TIE * largest)
    bound = float(residual * (steps or horizon(problem, least, residual)))
    if bound <= (problem.tolerance or TOLERANCE * max(1.0, largest)):
        return bound
    if problem.gamma == 1:
        return None
    raise InputError(
        f"at gamma {problem.gamma}, rounding error keeps these values from being proved to a "
        f"tolerance of {problem.tolerance or TOLERANCE:g}; use {4 * bound:.0e} or more"
    )


def _measure(mdp: MDP, values: Floats) -> tuple[float, float, float]:
    """The least value, the rounding error of a backup, and the size of the largest value."""
    least, most = float(values.min()), float(values.max())
    largest = max(-least, most)
    return least, rounding(mdp, largest), largest

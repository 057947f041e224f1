"""Reading α, the rewards and γ off a table, even one that is far from converged.

With a fixed α, an entry whose target never changes climbs a *ladder*: after n visits it has gone
1 - (1 - α)ⁿ of the way. The first three rungs give α, and with it the target.
"""

import math
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools
from selfplay.diagnosis.evidence import Evidence
from selfplay.diagnosis.true_values import Rewards

_LEAST_LIKELY_GAMMA = 0.3


class Estimate(NamedTuple):
    value: float
    sure: bool
    """If not, the truth may lie further from the starting value."""


class Ladder(NamedTuple):
    first_step: float
    ratio: float
    """Each step over the one before: 1 - α, if the update is right."""


def find_ladder(evidence: Evidence, kind: Bools) -> Ladder | None:
    steps = evidence.of(kind) - evidence.start
    if len(steps) == 0 or not (np.all(steps > 0) or np.all(steps < 0)):
        return None
    rungs, counts = np.unique(np.abs(steps), return_counts=True)
    is_new = np.diff(rungs, prepend=0) > 1e-6 * rungs  # Rounding can split a rung.
    if is_new.sum() < 3 or counts[0] < 3:
        return None
    first, second, third = np.diff(rungs[is_new][:3], prepend=0).tolist()
    ratio = second / first
    is_geometric = abs(third - ratio * second) <= 0.005 * third
    return Ladder(first * float(np.sign(steps[0])), ratio) if is_geometric else None


def step_size(evidence: Evidence) -> float | None:
    for kind in (evidence.wins, evidence.losses, evidence.draws):
        if (ladder := find_ladder(evidence, kind)) and ladder.ratio < 1 - 1e-5:
            return 1 - ladder.ratio
    return None


def reward_of(evidence: Evidence, kind: Bools) -> Estimate:
    """What moves that surely end the game in one way are being updated towards."""
    values, start = evidence.of(kind), evidence.start
    if len(values) == 0:
        return Estimate(start, False)
    distances = np.abs(values - start)
    furthest = float(values[distances.argmax()])
    at_the_end = values[np.abs(values - furthest) <= 1e-4 * distances.max()]
    # Rungs crowd together near the target. With α = 1, or a plain mean, the first is the target.
    has_settled = len(at_the_end) >= 3 and np.ptp(at_the_end) > 0
    if has_settled or (len(at_the_end) == len(values) >= 100 and evidence.highest_start <= start):
        return Estimate(furthest, True)
    if alpha := step_size(evidence):
        target = start + float(values[distances.argmin()] - start) / alpha
        # The nearest entry may have had more than one visit, which would overshoot.
        on_first_rung = np.sum(distances <= 1.000001 * distances.min()) >= 3
        if on_first_rung and abs(target - start) >= 0.999 * distances.max():
            return Estimate(target, True)
    return Estimate(furthest, False)


def infer_rewards(evidence: Evidence) -> tuple[Rewards, bool]:
    """The rewards, and whether the table really shows them."""
    win, draw, loss = (
        reward_of(evidence, kind) for kind in (evidence.wins, evidence.draws, evidence.losses)
    )
    # No entry gets beyond the rewards, so the extremes bound those that have not settled.
    learned = evidence.values[evidence.moved]
    highest = win.value if win.sure else float(learned.max(initial=win.value))
    lowest = loss.value if loss.sure else float(learned.min(initial=loss.value))
    if not loss.sure and -highest <= lowest < min(0, evidence.start):
        lowest = -highest  # By far the commonest choice.
    digits = 2 - math.floor(math.log10(abs(highest) or 1))
    rewards = Rewards(*(round(each, digits) + 0.0 for each in (highest, draw.value, lowest)))
    return rewards, win.sure and (draw.sure or draw.value == 0)


def infer_gamma(evidence: Evidence, win: float) -> Estimate:
    """A move that does not win at once is worth at most γ × a win, and the best come close."""
    values = evidence.of(evidence.quiet)
    if win <= 0 or len(values) == 0:
        return Estimate(0, False)
    if evidence.highest_start > 0:
        # Entries may be on their way down, so the highest is no bound.
        sure_wins = evidence.values[evidence.before_a_win & (evidence.values != 0)]
        shares, counts = np.unique((sure_wins / win).round(3), return_counts=True)
        counts[shares == round(evidence.start / win, 3)] = 0
        return Estimate(
            float(np.clip(shares[counts.argmax()], 0, 1)) if (counts >= 5).any() else 0, False
        )
    at_least = float(np.clip(values.max() / win, 0, 1))
    alpha, best = step_size(evidence), values[values >= values.max() - 1e-4 * win]
    if len(best) >= 3 and at_least > _LEAST_LIKELY_GAMMA and (np.ptp(best) > 0 or alpha is None):
        return Estimate(at_least, True)

    # The commonest value is that of a first update: α γ win under Monte Carlo, and under TD
    # α γ times the first rung, α win.
    if len(evidence.of(evidence.draws)):  # Then other values may stem from a draw.
        values = evidence.of(evidence.before_a_win)
    distinct, counts = np.unique(values[values > 0].round(12), return_counts=True)
    if alpha and evidence.start == 0 and counts.max(initial=0) >= 5:
        commonest = float(distinct[counts.argmax()]) / win
        fits = [
            g for g in (commonest / alpha, commonest / alpha**2) if at_least - 1e-3 <= g < 1.001
        ]
        fits = [gamma for gamma in fits if gamma >= _LEAST_LIKELY_GAMMA] or fits
        if fits:
            return Estimate(min(*fits, 1), len(fits) == 1)
    return Estimate(at_least, False)

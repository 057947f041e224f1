"""Ranks that noise cannot explain, from each entrant's score in independent repeats."""

import numpy as np

from grid._support.arrays import Floats
from selfplay.judging.sampling import CONFIDENCE

LEVEL_DIGITS = 9
"""Scores that agree to this many decimals differ only by rounding."""


def margin(samples: Floats) -> Floats:
    """Half the width of the t interval for the mean of each row. It is 0 for a single column."""
    repeats = samples.shape[-1]
    if not np.ptp(samples, axis=-1).any():
        return np.zeros(samples.shape[:-1])
    from scipy.special import stdtrit

    error = samples.std(axis=-1, ddof=1) / np.sqrt(repeats)
    return np.asarray(stdtrit(repeats - 1, (1 + CONFIDENCE) / 2) * error)


def shared_ranks(scores: Floats) -> list[int]:
    """The rank of each entrant (row), given its score in each repeat (column).

    A new rank begins only where everyone above is clearly ahead of everyone below, by a paired
    t test. So two entrants that are within noise of each other always share a rank.
    """
    order = np.argsort(-scores.mean(axis=1), kind="stable")
    scores = scores[order]
    varies = np.ptp(scores, axis=1) > 0
    noisy_places = np.flatnonzero(varies)
    ranks, rank, last_level = [0] * len(order), 1, -1
    for place, entrant in enumerate(order):
        if place > last_level:
            rank = place + 1
        ranks[entrant] = rank
        # Among exact scores, to compare neighbours is enough, and keeps a large class quick.
        rivals = np.arange(place + 1, len(order) if varies[place] else min(place + 2, len(order)))
        rivals = np.union1d(rivals, noisy_places[noisy_places > place])
        leads = scores[place] - scores[rivals]
        is_level = leads.mean(axis=1) <= margin(leads) + 10.0**-LEVEL_DIGITS
        last_level = int(rivals[is_level].max(initial=last_level))
    return ranks

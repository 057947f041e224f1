"""A run is played in rounds. Between them it is measured, saved or stopped."""

from math import isqrt

import numpy as np

LONGEST_ROUND = 500_000
"""Ctrl-C waits for the round to end, so none may take long."""


def count_rounds(episodes: int, few: bool = False, longest: int | None = None) -> int:
    """25 to 40, so that measuring costs little beside learning; 5 if it is too slow even for
    that; and more for a very long run."""
    usual = 5 if few else max(25, min(isqrt(episodes) // 16, 40))
    return max(usual, 2 * episodes // (longest or LONGEST_ROUND))


def round_ends(episodes: int, rounds: int) -> list[int]:
    """The episode count after each round. Early rounds are short, since most changes then."""
    ends = np.round(episodes * (np.arange(1, rounds + 1) / rounds) ** 2)
    return list(map(int, ends))

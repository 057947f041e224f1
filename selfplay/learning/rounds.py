"""A run is played in rounds. Between them it is measured, saved or stopped."""

import numpy as np

ROUNDS = 40
LONGEST_ROUND = 500_000
"""Ctrl-C waits for the round to end, so none may take long."""


def round_ends(episodes: int, rounds: int = ROUNDS) -> list[int]:
    """The episode count after each round. Early rounds are short, since most changes then."""
    rounds = max(rounds, 2 * episodes // LONGEST_ROUND)
    ends = np.round(episodes * (np.arange(1, rounds + 1) / rounds) ** 2)
    return ends.astype(np.int64).tolist()  # type: ignore[no-any-return]

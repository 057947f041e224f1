"""Ratings on the Elo scale, fitted to scores."""

import numpy as np

from grid._support.arrays import Floats

MEAN_RATING = 1500.0
_PRIOR = 0.01
"""Each game's score is pulled this far towards a draw, which keeps a winless rating finite."""


def rate_against_a_panel(scores: Floats) -> Floats:
    """Bradley-Terry ratings of entrants who all met the same opponents, taken together as one."""
    softened = _softened(scores)
    return _on_elo_scale(np.log(softened / (1 - softened)))


def fit_ratings(x_scores: Floats) -> Floats:
    """Bradley-Terry ratings. `x_scores[i, j]` is i's score as X against j, or NaN if unplayed."""
    played = ~np.isnan(x_scores)
    games = played.astype(float) + played.T
    softened = _softened(x_scores)
    points = np.nansum(softened, axis=1) + np.nansum(1 - softened, axis=0)

    strength = np.zeros(len(points))
    while True:  # Newton's method, on a concave likelihood.
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        surplus = points - (games * expected).sum(axis=1)
        if np.abs(surplus).max() < 1e-11 * games.sum():
            return _on_elo_scale(strength)
        slopes = games * expected * (1 - expected)
        # Only differences of strength matter; the added 1 pins their mean.
        step = np.linalg.solve(np.diag(slopes.sum(axis=1)) - slopes + 1, surplus)
        strength += step / max(1.0, np.abs(step).max())


def _softened(scores: Floats) -> Floats:
    return (1 - _PRIOR) * scores + _PRIOR / 2


def _on_elo_scale(strength: Floats) -> Floats:
    return np.asarray(MEAN_RATING + (strength - strength.mean()) * 400 / np.log(10))

"""Intervals across seeds, and which differences seed noise cannot explain."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from grid._support.arrays import Floats
from selfplay.lab.runs import Run

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Measure:
    """One number per run. It is infinite for a run that never got there."""

    name: str
    of: Callable[[Run], float]
    more_is_better: bool
    style: str
    """A format specification."""
    by_median: bool = False
    limits: tuple[float, float] = (-np.inf, np.inf)


@dataclass(frozen=True)
class Estimate:
    """A mean or median over seeds, and its 95% interval. None stands for "never" or "unknown"."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Difference:
    measure: str
    better: str
    worse: str
    p_value: float
    """From a Mann-Whitney test, with Holm's correction for all the tests of the experiment."""
    exceeds_noise: bool


def mean_interval(samples: Floats) -> tuple[Floats, Floats]:
    """The mean over the first axis, and the half-width of its 95% t interval."""
    from scipy.special import stdtrit

    seeds, mean = len(samples), samples.mean(axis=0)
    if seeds == 1:
        return mean, np.full_like(mean, np.nan)
    error = samples.std(axis=0, ddof=1) / np.sqrt(seeds)
    return mean, stdtrit(seeds - 1, 1 - SIGNIFICANCE / 2) * error


def estimate(measure: Measure, runs: list[Run]) -> Estimate:
    from scipy.stats import quantile_test

    samples = np.sort([measure.of(run) for run in runs]).astype(np.float64)
    if measure.by_median:
        # The interval from order statistics, which needs no assumption and allows "never".
        interval: Any = quantile_test(samples).confidence_interval(1 - SIGNIFICANCE)
        numbers = [samples[len(samples) // 2], interval.low, interval.high]
    else:
        mean, half = mean_interval(samples)
        numbers = [mean, *np.clip([mean - half, mean + half], *measure.limits)]
    return Estimate(*(float(number) if np.isfinite(number) else None for number in numbers))


def differences(measures: list[Measure], runs: dict[str, list[Run]]) -> list[Difference]:
    """Every pair of variants on every measure, the clearest difference first."""
    from scipy.stats import mannwhitneyu

    tests = []
    for measure in measures:
        # Rounding error must not pass for a difference.
        samples = {name: np.round([measure.of(run) for run in runs[name]], 9) for name in runs}
        for first, second in combinations(runs, 2):
            if len({*samples[first], *samples[second]}) == 1:
                continue
            statistic, p_value = mannwhitneyu(samples[first], samples[second])
            first_is_more = statistic > len(samples[first]) * len(samples[second]) / 2
            pair = (first, second) if first_is_more == measure.more_is_better else (second, first)
            tests.append((float(p_value), measure.name, *pair))

    found, corrected = [], 0.0
    for rank, (p_value, name, better, worse) in enumerate(sorted(tests)):
        corrected = min(1.0, max(corrected, p_value * (len(tests) - rank)))
        found.append(Difference(name, better, worse, corrected, corrected < SIGNIFICANCE))
    return found

"""The runs of an experiment, their intervals across seeds, and which differences seed noise cannot
explain."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from grid._support.arrays import Floats
from selfplay.judging.sampling import margin
from selfplay.judging.verdicts import SeatReport
from selfplay.players.agent import earliest


@dataclass(frozen=True)
class Outcome:
    """What a run found. Every curve has a point for each of `episodes`."""

    episodes: list[int]
    curves: dict[str, list[float]]
    x: SeatReport | None = None
    o: SeatReport | None = None
    unbeatable_from: int | None = None
    path: list[tuple[int, int]] | None = None
    """On a world: where the greedy policy leads, if nothing slips."""
    path_steps: int | None = None
    """None if that path never ends."""
    values: list[float] | None = None
    """From `predict`: the estimate for each state; on a map, row by row."""
    diverged: bool = False
    moved: float | None = None
    """How far a table's visited values moved on average, as a share of a win less a loss."""

    @property
    def unbeatable_earliest(self) -> int:
        """The truth lies between this and `unbeatable_from`, the measurement that showed it."""
        return earliest(self.episodes, self.unbeatable_from)

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Outcome":
        for seat in "xo":
            if report := fields[seat]:
                line = report["losing_line"] and tuple(report["losing_line"])
                fields[seat] = SeatReport(**report | {"losing_line": line})
        fields["path"] = fields["path"] and list(map(tuple, fields["path"]))
        return Outcome(**fields)


@dataclass(frozen=True, kw_only=True)
class Run(Outcome):
    variant: str
    algo: str
    seed: int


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
    earliest: Callable[[Run], float] | None = None
    """For an episode that is known only between two measurements. `of` is then the later end."""


@dataclass(frozen=True)
class SeedEstimate:
    """A mean or median over seeds, and its 95% interval. None stands for "never" or "unknown"."""

    value: float | None
    low: float | None
    high: float | None
    earliest: float | None = None
    """If the median is known only between two measurements, it lies from here to `value`."""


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
    mean = samples.mean(axis=0)
    return mean, margin(samples.T) if len(samples) > 1 else np.full_like(mean, np.nan)


def estimate(measure: Measure, runs: list[Run]) -> SeedEstimate:
    from scipy.stats import quantile_test

    samples = np.array([measure.of(run) for run in runs], np.float64)
    if measure.by_median:
        least = np.array([(measure.earliest or measure.of)(run) for run in runs], np.float64)
        # Intervals from order statistics, which need no assumption and allow "never".
        from_below: Any = quantile_test(least).confidence_interval(1 - SIGNIFICANCE)
        from_above: Any = quantile_test(samples).confidence_interval(1 - SIGNIFICANCE)
        numbers = [np.median(samples), from_below.low, from_above.high]
        numbers += [np.median(least)] if measure.earliest else []
    else:
        mean, half = mean_interval(samples)
        numbers = [mean, *np.clip([mean - half, mean + half], *measure.limits)]
    return SeedEstimate(*(float(number) if np.isfinite(number) else None for number in numbers))


def differences(measures: list[Measure], runs: dict[str, list[Run]]) -> list[Difference]:
    """Every pair of variants on every measure, the clearest difference first."""
    from scipy.stats import mannwhitneyu

    tests = []
    for measure in measures:
        for first, second in combinations(runs, 2):
            ones, others = _comparable(measure, runs[first], runs[second])
            if len({*ones, *others}) == 1:
                continue
            test = mannwhitneyu(ones, others)
            first_is_more = test.statistic > len(ones) * len(others) / 2
            pair = (first, second) if first_is_more == measure.more_is_better else (second, first)
            tests.append((float(test.pvalue), measure.name, *pair))
    found, corrected = [], 0.0
    for rank, (p_value, name, better, worse) in enumerate(sorted(tests)):
        corrected = min(1.0, max(corrected, p_value * (len(tests) - rank)))
        found.append(Difference(name, better, worse, corrected, corrected < SIGNIFICANCE))
    return found


def _comparable(measure: Measure, ones: list[Run], others: list[Run]) -> tuple[Floats, Floats]:
    """The samples of two variants, without differences that come only from how they were taken."""
    first, second = (np.round([measure.of(run) for run in runs], 9) for runs in (ones, others))
    if not measure.earliest or ones[0].episodes == others[0].episodes:
        return first, second
    # They were measured at different episodes. So one leads only if it does even at its latest,
    # against the other's earliest.
    first_early, second_early = (
        np.array([*map(measure.earliest, runs)]) for runs in (ones, others)
    )
    if np.mean(first[:, None] < second_early) > 0.5:
        return first, second_early
    if np.mean(second[:, None] < first_early) > 0.5:
        return first_early, second
    return np.zeros(1), np.zeros(1)

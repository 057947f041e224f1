"""When a setting acts. One that would do nothing in a run is refused, and never recorded."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from selfplay.learning.algorithms import Algorithm
from selfplay.learning.catalogue import EXPLORATIONS, WHOLE_EPISODE
from selfplay.learning.settings import DECLARED


class Circumstances(NamedTuple):
    algorithm: Algorithm
    rivals: Sequence[Algorithm]
    """The algorithms that are given the same options."""
    on_board: bool
    enumerable: bool
    predicting: bool
    patterns: bool
    in_league: bool
    against_itself: bool
    has_openings: bool = True

    @property
    def exploring(self) -> str | None:
        """The setting that says how much it explores."""
        name = self.algorithm.exploration.name
        return None if self.predicting else EXPLORATIONS.get(name, "epsilon")


def _may_wait(run: Circumstances) -> bool:
    """Any rule can wait n steps, but where an algorithm is named for that, n is meant for it."""
    named = [1 < each.traits.n < WHOLE_EPISODE for each in (run.algorithm, *run.rivals)]
    traits = run.algorithm.traits
    return named[0] if any(named) else traits.n == 1 and traits.lam == 0


def _may_keep_traces(run: Circumstances) -> bool:
    """Likewise for λ."""
    named = [each.traits.lam > 0 for each in (run.algorithm, *run.rivals)]
    plain = run.algorithm.traits.n == 1 and not run.algorithm.own_tables
    return named[0] if any(named) else plain


NEEDS: dict[str, tuple[Callable[[Circumstances], bool], str]] = {
    "board": (lambda run: run.on_board, "it is for board games, and not for worlds"),
    "league": (lambda run: run.in_league, "it needs --against league"),
    "exploitable": (lambda run: run.in_league or not run.enumerable, "it needs --against league"),
    "both seats": (
        lambda run: run.in_league or run.against_itself,
        "it needs --against league or self",
    ),
    "openings": (lambda run: run.has_openings, "it needs --random-openings"),
    "table": (lambda run: not run.patterns, "it is for whole tables, and not for patterns"),
    "either layout": (
        lambda run: not (run.patterns or run.algorithm.traits.afterstates),
        "patterns and afterstate- algorithms always value afterstates",
    ),
    "choosing": (lambda run: not run.predicting, "a predictor follows the policy that it is given"),
    "epsilon": (lambda run: run.exploring == "epsilon", "this run does not explore ε-greedily"),
    "temperature": (lambda run: run.exploring == "temperature", "it needs --exploration softmax"),
    "confidence": (lambda run: run.exploring == "confidence", "it needs --exploration ucb"),
    "waiting": (_may_wait, "Monte Carlo waits for the end, and the λ algorithms for one step"),
    "traces": (_may_keep_traces, "traces need a one-step rule with no tables of its own"),
}


def why_idle(setting: str, run: Circumstances) -> str | None:
    """Why `setting` would do nothing, or None if it acts."""
    unmet = (NEEDS[need][1] for need in DECLARED[setting].needs if not NEEDS[need][0](run))
    return next(unmet, None)

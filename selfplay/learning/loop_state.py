"""What the compiled loop works with: the learner's method, its matches and its notes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import inlined
from selfplay.learning.exploration import Choice
from selfplay.learning.schedules import Schedule, scheduled
from selfplay.learning.targets import Step

LEARNER, RANDOM = -1, -2
"""Players in a line-up. A number from 0 is a row of the rivals."""
FREE_CHOICE, ANY_ACTION = -1, -2
"""How a learner makes its first move. A number from 0 is the action that it must take."""
NO_MOVE = -1
Q = 0
"""The table that the learner acts on."""
VISITS, CHANCES = -2, -1
"""The rows of `Notes.ahead` that follow those of the tables."""
NOT_UPDATED = -1.0
"""A step's α, until it is updated."""


class LoopSettings(NamedTuple):
    alpha: Schedule
    exploring: Schedule
    gamma: float
    n: int
    lam: float
    cuts_traces: bool
    """Whether an exploring move ends the eligibility traces, as in Watkins' Q(λ)."""
    is_epsilon_greedy: bool
    rewards: tuple[float, float, float]
    """For a win, a draw and a loss."""
    step_limit: int
    """An episode is cut off once the learner has taken this many steps in one seat."""
    follows: int
    """LEARNER if it chooses for itself, or else the rival whose policy it follows."""
    tables: int
    """Q, and the algorithm's own."""
    usual_rule: int
    """Its rule's place in `USUAL_RULES`, or -1."""

    @property
    def is_usual(self) -> bool:
        """One step at a time, by a usual rule, and ε-greedy."""
        one_step = self.n == 1 and self.lam == 0 and self.usual_rule >= 0
        return one_step and self.is_epsilon_greedy and self.follows == LEARNER


@inlined
def spelled_out(method: LoopSettings, rule: Any) -> LoopSettings:
    """A method that `is_usual` comes with no `rule`, and the loop is compiled apart for it. Told
    these constants, the compiler leaves out all that n steps, traces and own tables need."""
    if rule is not None:
        return method
    alpha, exploring, gamma, _, _, _, _, rewards, limit, _, _, usual_rule = method
    return LoopSettings(
        alpha, exploring, gamma, 1, 0.0, False, True, rewards, limit, LEARNER, 1, usual_rule
    )


class Matches(NamedTuple):
    """Episode `e` is played by line-up `order[e % len(order)]`, which has a player per seat."""

    rivals: Any
    players: Ints
    noise: Floats
    """For each line-up, the chance that its rival gives way to a random move."""
    order: Ints
    results: Ints
    """For each line-up, how often seat 0 won, drew and lost."""


class Starts(NamedTuple):
    """Where episodes begin. A row describes a state, and ends in the learner's first action."""

    usual: Ints
    random_openings: int
    """From the usual start, up to this many random plies come first..."""
    opening_share: float
    """...with this chance."""
    listed: Ints
    """Episode `e` may begin at row `e % len(listed)` instead..."""
    listed_share: float
    """...with this chance."""


_NUMBERS = ("reward", "gathered", "discount", "old_value", "target", "alpha", "new_value")
STEP_NOTES = np.dtype(
    [(name, np.int64) for name in ("ply", "state", "move", "next_move", "eligibility")]
    + [(name, np.float64) for name in _NUMBERS]
)


class Notes(NamedTuple):
    """The learner's working space. It is left holding the last episode, for `--trace` to show."""

    steps: Any
    """STEP_NOTES, by seat and step."""
    taken: Ints
    """How many steps each seat has taken."""
    ahead: Floats
    """In the state just reached, by action: a row for each table, then visits, then chances."""
    entries: Floats
    """The step that is being updated: its value in each table."""


class LearnerNow(NamedTuple):
    """A learner during one episode."""

    rule: Callable[[Step], float] | None
    explore: Callable[[Choice], None] | None
    features: Any
    method: LoopSettings
    notes: Notes
    alpha: float
    exploring: float


@inlined
def rates(method: LoopSettings, episode: int) -> tuple[float, float]:
    """α and the amount of exploring, as they stand in that episode."""
    return scheduled(method.alpha, episode), scheduled(method.exploring, episode)

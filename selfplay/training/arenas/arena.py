"""What the training driver needs from the place where its learners play."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.loop_state import FREE_CHOICE, Starts
from selfplay.learning.settings import Settings
from selfplay.learning.table_features import TableFeatures
from selfplay.players.agent import Record
from selfplay.training.plan import Plan


class Progress(NamedTuple):
    """A learner's run so far."""

    settings: Settings
    episodes: Ints
    measures: Floats
    """What `Arena.measure` found after each of `episodes`."""
    opponents: dict[str, Record]


class Arena(ABC):
    """Rivals that do not learn are *rows* of one array: policies, or weights."""

    episodes_at_once = 500_000
    """Ctrl-C waits for the compiled loop to return, so it must never be given long to run."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    @abstractmethod
    def enrol(self, algorithm: Algorithm, settings: Settings, seed: list[int]) -> Learner:
        """A learner that has yet to play."""

    @abstractmethod
    def count_rounds(self, settings: Settings) -> int: ...

    @abstractmethod
    def new_rows(self, learning: int) -> Any:
        """Room for `learning` frozen learners. The plan's fixed players are numbered after them."""

    @abstractmethod
    def rivals(self, rows: Any, learner: Learner) -> Any:
        """All of those, as the loop meets them."""

    @abstractmethod
    def starts(self, learner: Learner, episodes: int) -> Starts:
        """Where the learner's next `episodes` begin."""

    @abstractmethod
    def freeze(self, learner: Learner) -> Any:
        """The learner's greedy play as it stands."""

    def as_row(self, frozen: Any) -> Any:
        return frozen

    @abstractmethod
    def measure(self, learner: Learner, frozen: Any) -> Any:
        """One point of its learning curves. No learner ever sees it."""

    @abstractmethod
    def agent(self, learner: Learner, progress: Progress) -> Any:
        """The learner as it stands, detached from the run."""

    @abstractmethod
    def describe_last_episode(self, learner: Learner) -> list[Any]: ...

    def pack(self, row: Any) -> Any:
        """A frozen learner's row, as a checkpoint stores it."""
        return row

    def unpack(self, packed: Any) -> Any:
        return packed


def new_table(slot: Ints, slots: int, algorithm: Algorithm, settings: Settings) -> TableFeatures:
    weights = np.empty((1 + algorithm.own_tables, slots))
    weights[0] = settings.initial_value
    weights[1:] = settings.initial_value if algorithm.own_start is None else algorithm.own_start
    return TableFeatures(
        slot.astype(np.int32, copy=False).view(np.uint32), weights, np.zeros(slots, np.int64)
    )


def preload(weights: Any, algorithm: Algorithm, values: Any) -> None:
    """Put `values` in Q, and in those of the algorithm's own tables that start as Q does."""
    weights[: None if algorithm.own_start is None else 1] = values


def starts_from(state: list[int], random_openings: int = 0, share: float = 1.0) -> Starts:
    usual = np.array([*state, FREE_CHOICE], np.int64)
    return Starts(
        usual, int(random_openings), float(share), np.zeros((0, len(usual)), np.int64), 0.0
    )

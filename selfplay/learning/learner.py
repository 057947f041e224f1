"""A table that learns: the Python side of the compiled loop."""

import random
from collections.abc import Iterator
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError
from grid._support.jit import compile_cached, kernel
from selfplay.learning import loop
from selfplay.learning.algorithms import Algorithm, rule_signature
from selfplay.learning.loop import EPSILON_GREEDY, Environment, Episode, Matches, Memory, Method
from selfplay.learning.schedules import parse_schedule
from selfplay.learning.settings import Settings

_MOST_ACTIONS = 16


class Update(NamedTuple):
    """One update of the last episode. `next_move` is None where it bootstrapped on nothing."""

    seat: int
    move: int
    reward: float
    next_move: int | None
    target: float
    alpha: float
    old_value: float
    new_value: float


class Learner:
    """One table, its algorithm and its own random numbers. Move `m` uses slot `slot[m]`."""

    def __init__(
        self,
        environment: Environment,
        slot: Ints,
        slots: int,
        algorithm: Algorithm,
        settings: Settings,
        seed: int | list[int],
        behaviour: int = EPSILON_GREEDY,
    ) -> None:
        self.environment = environment
        self.algorithm = algorithm
        self.settings = settings
        self.random = np.random.Generator(np.random.SFC64(seed))  # NumPy's fastest generator.
        self._seed = np.ravel(seed).tolist()
        self.episodes = 0
        self.memory = Memory(
            slot.view(np.uint32),
            np.full(slots, float(settings.initial_value)),
            np.zeros(slots, np.int64),
        )
        self.method = Method(
            parse_schedule("alpha", settings.alpha, settings.episodes),
            parse_schedule("epsilon", settings.epsilon, settings.episodes),
            float(settings.gamma),
            int(settings.n),
            int(settings.random_openings),
            behaviour,
        )
        shape = (2, environment.step_limit + 1)
        self._episode = Episode(
            np.zeros(2, np.int64),
            np.zeros(shape, np.uint32),
            *np.zeros((7, *shape)),
            np.zeros(_MOST_ACTIONS),
        )  # type: ignore[call-arg]

    @property
    def epsilon(self) -> float:
        return loop.scheduled(self.method.epsilon, self.episodes)

    def play(self, matches: Matches, until: int) -> None:
        """Learn until `until` episodes have been played. Where the pauses fall changes nothing."""
        state = self.environment, self.memory, self.method, matches, self._episode, self.random
        play_episodes = _compiled_loop((*state, 0, 0))
        rule = self.algorithm.rule
        if self.algorithm.fingerprint:
            _seed_rule(hash((*self._seed, self.episodes)) % 2**32)
        try:
            play_episodes(rule, *state, self.episodes, until)
        except FloatingPointError:
            raise InputError(
                f"rule {self.algorithm.name!r} gave a target that is NaN or infinite. Look for a "
                "log or root of a value that is not positive, or for values that grow without "
                "bound. At the end of an episode, discount is 0 and next_values is [0]"
            ) from None
        except Exception as error:
            raise InputError(
                f"rule {self.algorithm.name!r} raised {type(error).__name__}: {error}. "
                "next_values holds only the legal actions, and a single 0 at the end of an episode"
            ) from error
        self.episodes = until

    def last_updates(self) -> Iterator[Update]:
        """The updates of the last episode, seat by seat."""
        episode = self._episode
        for seat, steps in enumerate(episode.steps):
            for step in range(steps):
                later = step + self.method.n
                yield Update(
                    seat,
                    int(episode.move[seat, step]),
                    float(episode.gathered[seat, step]),
                    int(episode.move[seat, later]) if later < steps else None,
                    float(episode.target[seat, step]),
                    float(episode.alpha[seat, step]),
                    float(episode.old_value[seat, step]),
                    float(episode.new_value[seat, step]),
                )


@kernel
def _seed_rule(seed: int) -> None:
    """A user's rule may draw from these generators, which Numba keeps for each thread."""
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)


_loop: Any = None
_compiling = Lock()


def _compiled_loop(arguments: tuple[Any, ...]) -> Any:
    """The loop, compiled once for all rules: it calls the rule through a pointer."""
    global _loop
    with _compiling:
        if _loop is None:
            import numba

            types = numba.types.FunctionType(rule_signature()), *map(numba.typeof, arguments)
            _loop = compile_cached(loop.play_episodes, numba.void(*types))
    return _loop

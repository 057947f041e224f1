"""Settings are data: checked once, and saved with whatever they trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from grid._support.errors import InputError, require_number, require_whole
from selfplay.learning.algorithms import WHOLE_EPISODE, Algorithm
from selfplay.learning.schedules import parse_schedule

MAX_EPISODES = 2_000_000_000


class Options(TypedDict, total=False):
    """Keyword arguments that override a preset; see `Settings`. None keeps the preset's value."""

    episodes: int | None
    alpha: float | str | None
    epsilon: float | str | None
    gamma: float | None
    n: int | None
    afterstates: bool | None
    symmetry: bool | None
    random_openings: int | None
    initial_value: float | None
    o_noise: float | None
    x_noise: float | None


@dataclass(frozen=True)
class Settings:
    episodes: int
    alpha: float | str
    """The step size: a number or a schedule."""
    epsilon: float | str
    """The chance of a random move: a number or a schedule."""
    gamma: float
    n: int = 1
    """How many rewards a target gathers before it bootstraps."""
    afterstates: bool = False
    symmetry: bool = False
    random_openings: int = 0
    """Each episode starts with up to this many random plies."""
    initial_value: float = 0.0
    o_noise: float = 0.0
    """How often a learner or snapshot that sits opposite as O plays a random move instead."""
    x_noise: float = 0.0

    def __post_init__(self) -> None:
        require_whole("episodes", self.episodes, 1, MAX_EPISODES)
        parse_schedule("epsilon", self.epsilon, self.episodes)
        alpha = parse_schedule("alpha", self.alpha, self.episodes)
        if alpha.start == alpha.end == 0:
            raise InputError("alpha must be above 0, or nothing is learned")
        require_number("gamma", self.gamma, 0, 1)
        require_whole("n", self.n, 1, WHOLE_EPISODE)
        require_whole("random_openings", self.random_openings, 0, 16)
        require_number("the initial value", self.initial_value, -1e6, 1e6)
        require_number("O's noise", self.o_noise, 0, 1)
        require_number("X's noise", self.x_noise, 0, 1)

    def adjusted(
        self, algorithm: Algorithm, options: Options, rivals: Sequence[Algorithm] = ()
    ) -> "Settings":
        """These settings with what the algorithm implies and the user gave.

        Any rule can wait n steps, but where one of the `rivals` is named for it, n is meant for it.
        """
        for name in options:
            if name not in Options.__annotations__:
                raise InputError(f"there is no option {name!r}; docs/training.md lists them")
        given: dict[str, Any] = {
            name: plain(value) for name, value in options.items() if value is not None
        }
        afterstates = algorithm.afterstates or given.get("afterstates", self.afterstates)
        others_wait = algorithm.n == 1 and any(1 < rival.n < WHOLE_EPISODE for rival in rivals)
        if "n" in given:
            require_whole("n", given["n"], 1, WHOLE_EPISODE)
        keeps_its_own = algorithm.n == WHOLE_EPISODE or others_wait
        n = algorithm.n if keeps_its_own else given.get("n", algorithm.n)
        given.update(n=n, afterstates=afterstates)
        return replace(self, **given)


def plain(value: Any) -> Any:
    """NumPy's numbers as Python's, which JSON can hold."""
    return value.tolist() if hasattr(value, "tolist") else value

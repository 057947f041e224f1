"""Values that learn: the Python side of the compiled loop."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid._support.jit import compile_cached, vectorising
from selfplay.learning.algorithms import Algorithm, Code, find_exploration, signature_for
from selfplay.learning.dice import Dice, seed_generators
from selfplay.learning.exploration import Choice
from selfplay.learning.listed import TableFeatures
from selfplay.learning.loop import FaultyChancesError, fill_policy, play_episodes
from selfplay.learning.loop_state import (
    LEARNER,
    NO_MOVE,
    NOT_UPDATED,
    STEP_NOTES,
    LoopSettings,
    Matches,
    Notes,
    Starts,
    rates,
)
from selfplay.learning.schedules import parse_schedule
from selfplay.learning.settings import Settings
from selfplay.learning.targets import USUAL_RULES

GREEDY = find_exploration("epsilon-greedy")
"""With an ε of 0."""


class Update(NamedTuple):
    """One update of the last episode. `next_move` is None where it bootstrapped on nothing."""

    ply: int
    state: int
    move: int
    reward: float
    next_move: int | None
    target: float
    alpha: float
    old_value: float
    new_value: float


class Learner:
    """An algorithm, the features that hold its values, and its own random numbers."""

    def __init__(
        self,
        task: Any,
        features: Any,
        algorithm: Algorithm,
        settings: Settings,
        seed: list[int],
        most_actions: int,
        step_limit: int,
        follows: int = LEARNER,
    ) -> None:
        self.task, self.features = task, features
        self.algorithm = algorithm
        self.random = np.random.Generator(np.random.SFC64(seed))  # NumPy's fastest generator.
        self._seed = seed
        self.episodes, rule = 0, algorithm.rule.function
        self.settings, exploring = settings, getattr(settings, settings.exploring)
        self.method = LoopSettings(
            parse_schedule("alpha", settings.alpha, settings.episodes),
            parse_schedule(settings.exploring, exploring, settings.episodes, np.inf),
            float(settings.gamma),
            int(settings.n),
            float(settings.lam),
            cuts_traces=settings.lam > 0 and algorithm.recipe.off_policy,
            is_epsilon_greedy=algorithm.exploration == GREEDY,
            rewards=settings.rewards,
            step_limit=step_limit,
            follows=follows,
            tables=1 + algorithm.own_tables,
            usual_rule=USUAL_RULES.index(rule) if rule in USUAL_RULES else -1,
        )
        self._most_actions = most_actions
        self._notes = self._new_notes()

    def _new_notes(self) -> Notes:
        tables = self.method.tables
        return Notes(
            np.zeros((2, self.method.step_limit), STEP_NOTES).view(np.recarray),
            np.zeros(2, np.int64),
            np.zeros((tables + 2, self._most_actions)),
            np.zeros(tables),
        )

    def play(
        self, matches: Matches, starts: Starts, until: int, greedily: LoopSettings | None = None
    ) -> None:
        """Learn until `until` episodes have been played. Where the pauses fall changes nothing.

        With `greedily`, that method takes the place of its own, and it does not explore.
        """
        state = self.random.bit_generator.state
        dice, method = Dice(state["state"]["state"]), greedily or self.method
        episodes = self.episodes, until
        matches = matches._replace(rivals=matches.rivals.for_one_thread(self.task, dice))
        self._run(self.task, self.features, method, self._notes, matches, starts, dice, episodes)
        self.random.bit_generator.state, self.episodes = state, until

    def _run(self, task: Any, features: Any, method: LoopSettings, *more: Any) -> None:
        explore = self.algorithm.exploration if method is self.method else GREEDY
        pointers: list[Any] = [self.algorithm.rule, explore]
        if method.is_usual and isinstance(features, TableFeatures):
            pointers = [None, None]
        with self._running_own_code(), np.errstate(over="ignore"):  # Uncompiled, dice overflow.
            _call(play_episodes, pointers, task, features, method, *more)

    def settle(self) -> None:
        """Make any changes that have been put off. A table puts off none."""

    def seed_own_code(self) -> None:
        """Seed the generators that a user's rule may draw from, on this thread."""
        if self.algorithm.has_own_code:
            seed_generators(hash((*self._seed, self.episodes)) % 2**32)

    def policy(self, moves: int, exploring: bool) -> Floats:
        """The chance of each of the first `moves` moves of a graph: greedy, or while exploring."""
        explore = self.algorithm.exploration if exploring else GREEDY
        amount = rates(self.method, self.episodes)[1] if exploring else 0.0
        policy = np.zeros(moves)
        self.seed_own_code()
        with self._running_own_code():
            _call(fill_policy, [explore], self.task, self.features, self._notes, amount, policy)
        return policy

    def last_updates(self) -> Iterator[Update]:
        """The updates of the last episode, seat by seat. `ply` gives their order."""
        for seat, taken in enumerate(self._notes.taken):
            for step in filter(
                lambda step: step.alpha != NOT_UPDATED, self._notes.steps[seat, :taken]
            ):
                next_move = None if step.next_move == NO_MOVE else int(step.next_move)
                numbers = map(float, (step.target, step.alpha, step.old_value, step.new_value))
                where = int(step.ply), int(step.state), int(step.move)
                yield Update(*where, float(step.gathered), next_move, *numbers)

    @contextmanager
    def _running_own_code(self) -> Iterator[None]:
        rule, explore = self.algorithm.rule, self.algorithm.exploration
        own = [repr(code.name) for code in (rule, explore) if code.fingerprint]
        try:
            yield
        except FaultyChancesError:
            raise InputError(
                f"exploration rule {explore.name!r} must fill choice.chances with finite numbers "
                "that are not negative, and not all 0"
            ) from None
        except FloatingPointError:
            raise InputError(
                f"rule {self.algorithm.name!r} gave a target that is NaN or infinite. Look for a "
                "log or root of a value that is not positive, or for values that grow without "
                "bound. At the end of an episode, discount is 0 and next_values is [0]"
            ) from None
        except Exception as error:
            if not own or isinstance(error, InputError):
                raise
            raise InputError(
                f"rule {' or '.join(own)} raised {type(error).__name__}: {error}. Its arrays hold "
                "only the legal actions, and next_values a single 0 at the end of an episode"
            ) from error


def heeds_visits(explore: Code) -> bool:
    """Whether an exploration rule's chances depend on `choice.visits`. It is tried on made-up
    choices, since its code could get at them in many ways."""
    if not explore.fingerprint:
        return explore.name == "ucb"

    def chances(values: Floats, visits: Floats, seed: int) -> bytes:
        choice = Choice(values.copy(), visits, 0.3, np.zeros(len(values)))
        seed_generators(seed)
        with suppress(Exception):  # The run itself will report a rule that fails.
            explore.compiled(choice)
        return choice.chances.tobytes()

    trials = np.random.default_rng(0)
    for seed in range(200):
        values = trials.uniform(-1, 1, 2 + seed % 7)
        visits = trials.integers(10 ** (1 + seed % 6) // 4, size=len(values)).astype(np.float64)
        if chances(values, visits, seed) != chances(values, np.ones(len(values)), seed):
            return True
    return False


_compiled: dict[object, Any] = {}
_compiling = Lock()


def _call(
    function: Callable[..., None], pointers: list[Any], task: Any, features: Any, *more: Any
) -> None:
    """Call `function`, which is compiled once for each kind of task, features and rivals.

    Its first arguments are declared as pointers, so that it need not be compiled for each rule.
    """
    kind = function, _kind_of((*pointers, task, features, *more))
    with _compiling:
        if kind not in _compiled:
            import numba

            types = [_pointer_to(code) if code else numba.none for code in pointers]
            types += map(numba.typeof, (task, features, *more))
            # A table's loops run over a few actions, and vector instructions only slow those.
            with vectorising(not isinstance(features, TableFeatures)):
                _compiled[kind] = compile_cached(
                    function, numba.void(*types), no_cfunc_wrapper=True
                )
        rules = [code and code.compiled for code in pointers]
    _compiled[kind](*rules, task, features, *more)


def _kind_of(thing: Any) -> object:
    """Its class, and those of all within it."""
    return (type(thing), *map(_kind_of, thing)) if isinstance(thing, tuple) else type(thing)


def _pointer_to(code: Code) -> Any:
    import numba

    return numba.types.FunctionType(signature_for(code.argument))

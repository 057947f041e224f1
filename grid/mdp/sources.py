"""The outcomes of an MDP that is given as functions, or as a Gymnasium environment."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from grid._support.errors import InputError
from grid.mdp.outcomes import OutcomeTable

MOST_STATES = 1_000_000
"""For an MDP that is explored through the user's functions, which may lead on without end."""
MOST_OUTCOMES = 50_000_000


class _Numbering(dict[Hashable, int]):
    """Gives each thing the next number when it is first looked up."""

    def __init__(self) -> None:
        self.things: list[Any] = []

    def __missing__(self, thing: Hashable) -> int:
        self[thing] = number = len(self.things)
        self.things.append(thing)
        return number


def explore(
    start: Hashable, actions: Callable[[Any], Iterable[Any]], move: Callable[[Any, Any], Any]
) -> tuple[OutcomeTable, list[Any], list[Any]]:
    """Breadth first from `start`: the outcomes, and the states and actions in the order met."""
    state_numbers, action_numbers = _Numbering(), _Numbering()
    # One entry for each legal action of each state, and then one for each outcome.
    movers, choices, counts = array("q"), array("q"), array("q")
    probabilities, successors, rewards = array("d"), array("q"), array("d")
    try:
        state_numbers[start]
    except TypeError as error:
        raise InputError(f"the start {start!r:.80} {_UNHASHABLE}") from error

    for number, state in enumerate(state_numbers.things):  # The list grows as states are met.
        for action in _legal_actions(actions(state), state):
            result = move(state, action)
            try:
                chances, next_states, paid = _columns(result)
                probabilities.extend(chances)
                successors.extend(map(state_numbers.__getitem__, next_states))
                rewards.extend(paid)
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"move({state!r:.80}, {action!r:.80}) gave {result!r:.80}; it must give "
                    "(next_state, reward) or a list of (probability, next_state, reward), "
                    f"and a state {_UNHASHABLE}"
                ) from error
            movers.append(number)
            choices.append(action_numbers[action])
            counts.append(len(chances))
        _refuse_too_many(len(state_numbers), len(action_numbers), len(successors))
    if not counts:
        raise InputError(f"the start {start!r:.80} has no legal action, so there is nothing to do")

    pairs = np.asarray(movers) * len(action_numbers) + np.asarray(choices)
    by_pair = np.zeros(len(state_numbers) * len(action_numbers) + 1, np.int64)
    by_pair[pairs + 1] = counts
    in_order = np.all(pairs[1:] > pairs[:-1])
    order: Any = slice(None) if in_order else np.argsort(np.repeat(pairs, counts), kind="stable")
    table = OutcomeTable(
        by_pair.cumsum(),
        np.asarray(probabilities)[order],
        np.asarray(successors, np.uint32)[order],
        np.asarray(rewards)[order],
    )
    return table, state_numbers.things, action_numbers.things


_UNHASHABLE = "must be hashable, such as a number, a string or a tuple"


def _legal_actions(listed: Iterable[Any], state: Any) -> Iterable[Any]:
    try:
        return dict.fromkeys(listed)
    except TypeError as error:
        raise InputError(
            f"actions({state!r:.80}) gave {listed!r:.80}; it must give a list, which is empty "
            f"where the episode ends, and an action {_UNHASHABLE}"
        ) from error


def _columns(result: Any) -> tuple[Sequence[float], Sequence[Any], Sequence[float]]:
    """The probabilities, next states and rewards in what `move` gave."""
    if isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[1], _NUMBERS):
        return (1.0,), result[:1], result[1:]
    # What cannot happen must not add states: they may lie outside the user's problem.
    chances, next_states, paid = zip(*[row for row in result if row[0] != 0], strict=True)
    return chances, next_states, paid


_NUMBERS = (int, float, np.bool_, Real)  # Real alone would be slow to test.


def _refuse_too_many(states: int, actions: int, outcomes: int) -> None:
    if states > MOST_STATES:
        raise InputError(
            f"more than {MOST_STATES:,} states can be reached, which is the limit; "
            "see that no part of the state can grow without end"
        )
    if max(outcomes, states * actions) > MOST_OUTCOMES:
        raise InputError(
            f"the limit is {MOST_OUTCOMES:,} outcomes, and as many states times distinct actions; "
            f"so far there are {outcomes:,} outcomes, {states:,} states and {actions:,} actions"
        )


_WATCHERS = (
    *("OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "TimeLimit"),
    *("HumanRendering", "RecordVideo", "RenderCollection"),
)
"""Gymnasium's wrappers that leave states, actions and rewards as they are."""


def look_inside(environment: Any) -> tuple[Any, Any, int | None]:
    """Its `P`, its chances of starting in each state, and its step limit."""
    inner, limits = environment.unwrapped, []
    if not hasattr(inner, "P"):
        raise InputError(
            f"{type(inner).__name__} has no table of transitions, P, as FrozenLake, Taxi and "
            "CliffWalking have; write its rules for MDP.from_function instead"
        )
    while environment is not inner:
        changers = [kind for kind in _classes_with_own_steps(environment) if not _watches(kind)]
        if changers:
            raise _beyond_the_table(f"what the wrapper {type(environment).__name__} does")
        limits += [vars(environment).get("_max_episode_steps")]
        environment = environment.env
    if len(_classes_with_own_steps(inner, ("step",))) > 1:
        raise _beyond_the_table(f"the step that {type(inner).__name__} has in place of its base's")
    if getattr(inner, "fickle_passenger", False):
        raise _beyond_the_table("a passenger who changes destination (fickle_passenger=True)")
    start = getattr(inner, "initial_state_distrib", None)
    return inner.P, start, min(filter(None, limits), default=None)


def _classes_with_own_steps(thing: Any, methods: Sequence[str] = ("step", "reset")) -> list[type]:
    """Its classes that say what happens in an episode, apart from Gymnasium's two empty bases."""
    return [
        kind
        for kind in type(thing).__mro__
        if kind.__name__ not in ("Env", "Wrapper") and vars(kind).keys() & methods
    ]


def _watches(wrapper: type) -> bool:
    return wrapper.__module__.startswith("gym") and wrapper.__name__ in _WATCHERS


def _beyond_the_table(what: str) -> InputError:
    return InputError(
        f"the table of transitions, P, does not describe {what}. Write the real rules for "
        "MDP.from_function, or if the bare table is meant, use MDP.from_gymnasium(env.unwrapped.P)"
    )


def read_table(table: Any) -> OutcomeTable:
    """Gymnasium's `P[state][action]`."""
    try:
        rows = [
            (state, action, *outcome)
            for state in range(len(table))
            for action, outcomes in _numbered(table[state])
            for outcome in outcomes
        ]
        state, action, probability, successor, reward, ends = np.array(rows, float).T
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            "P must give, for each state from 0 and each action, a list of "
            "(probability, next state, reward, terminated)"
        ) from error
    if not np.isin(successor, np.arange(len(table))).all():
        raise InputError(f"P leads to a state outside 0 to {len(table) - 1}")
    if not np.isin(action, np.arange(min(len(rows), 10**6))).all():
        raise InputError("P must number its actions from 0")
    actions = int(action.max()) + 1
    pair = (state * actions + action).astype(np.int64)
    first = np.searchsorted(pair, np.arange(len(table) * actions + 1))
    return OutcomeTable(
        first, probability.copy(), successor.astype(np.uint32), reward.copy(), ends > 0
    )


def _numbered(actions: Mapping[int, Any] | Sequence[Any]) -> list[tuple[int, Any]]:
    return sorted(actions.items()) if isinstance(actions, Mapping) else list(enumerate(actions))

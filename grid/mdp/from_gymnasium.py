"""Gymnasium's table of transitions, `P`, and whether it is the whole truth about an environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from grid._support.errors import InputError
from grid.mdp.outcomes import OutcomeTable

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

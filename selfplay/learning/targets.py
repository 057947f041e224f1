"""The update rules. Each returns a target, and the loop does `value += α (target - value)`."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from grid._support.arrays import Floats
from grid._support.errors import require_number, require_whole

Function = TypeVar("Function", bound=Callable[..., float])


class Step(NamedTuple):
    """What a rule is told about one step, from (s, a) to (s', a').

    Over n steps, `reward` is r₁ + γ r₂ + … and `discount` is γⁿ. Where the episode has ended,
    `discount` is 0 and `next_values` is a single 0, so a rule needs no special case.
    """

    value: float
    """Q(s, a), before the update."""
    reward: float
    discount: float
    next_values: Floats
    """Q(s', ·), for the legal actions only."""
    next_action: int
    """Where a', the action really taken next, stands in `next_values`."""
    next_chances: Floats
    """π(·|s'): the chance that each of those actions had of being taken."""
    epsilon: float
    """Under softmax or UCB, it is the temperature or the confidence."""
    alpha: float
    tables: Floats
    """The entry for (s, a) in each of the algorithm's own tables. The rule may change them."""
    next_tables: Floats
    """Their entries for s', by table and action."""
    coin: float
    """For a rule with tables of its own: a random number from 0 up to 1, drawn from the seed."""


def sarsa(step: Step) -> float:
    """r + γ Q(s', a')"""
    next_value: float = step.next_values[step.next_action]
    return step.reward + step.discount * next_value


def q_learning(step: Step) -> float:
    """r + γ max Q(s', ·)"""
    best: float = max(step.next_values)
    return step.reward + step.discount * best


def expected_sarsa(step: Step) -> float:
    """r + γ Σ π(a'|s') Q(s', a')"""
    expected = 0.0
    for action in range(len(step.next_values)):
        expected += step.next_chances[action] * step.next_values[action]
    return step.reward + step.discount * expected


USUAL_RULES = sarsa, q_learning, expected_sarsa
"""These are compiled into the loop. It calls any other rule through a pointer."""


def own_tables(count: int, start: float | None = None) -> Callable[[Function], Function]:
    """Give a rule `count` tables, filled with `start` or else with the initial value.

    Such a rule makes its own update: it returns the new Q(s, a), and not a target.
    """
    require_whole("the number of tables", count, 1, 16)
    require_number("the tables' first value", start or 0, -1e100, 1e100)

    def declare(rule: Function) -> Function:
        vars(getattr(rule, "py_func", rule)).update(own_tables=count, own_start=start)
        return rule

    return declare


@own_tables(2)
def double_q_learning(step: Step) -> float:
    """One table picks the best a', and the other says what it is worth. Q is their mean."""
    picker = 0 if step.coin < 0.5 else 1
    best = step.next_tables[picker].argmax()
    target = step.reward + step.discount * step.next_tables[1 - picker, best]
    step.tables[picker] += step.alpha * (target - step.tables[picker])
    mean: float = (step.tables[0] + step.tables[1]) / 2
    return mean

"""The update rules. Each returns a target, and the loop does `value += α (target - value)`."""

from typing import NamedTuple

from grid._support.arrays import Floats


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
    epsilon: float


def sarsa(step: Step) -> float:
    """r + γ Q(s', a')"""
    next_value: float = step.next_values[step.next_action]
    return step.reward + step.discount * next_value


def q_learning(step: Step) -> float:
    """r + γ max Q(s', ·)"""
    best: float = max(step.next_values)
    return step.reward + step.discount * best


def expected_sarsa(step: Step) -> float:
    """r + γ Σ π(a'|s') Q(s', a'), where π is ε-greedy"""
    best, mean = max(step.next_values), sum(step.next_values) / len(step.next_values)
    expected: float = (1 - step.epsilon) * best + step.epsilon * mean
    return step.reward + step.discount * expected

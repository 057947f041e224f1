"""The exploration rules. Each gives the chance of every action, and the loop draws one."""

import math
from typing import NamedTuple

from grid._support.arrays import Floats
from grid._support.jit import inlined


class Choice(NamedTuple):
    """What an exploration rule is told about a state. Arrays hold its legal actions only."""

    values: Floats
    visits: Floats
    """How often each action's value has been updated."""
    amount: float
    """How much to explore just now: ε, or softmax's temperature, or UCB's confidence."""
    chances: Floats
    """For the rule to fill. The loop scales them to a sum of 1."""


def epsilon_greedy(choice: Choice) -> None:
    """Any action with chance ε, and otherwise one of the best."""
    share_among_best(choice.values, choice.amount, choice.chances)


def softmax(choice: Choice) -> None:
    """In proportion to exp(Q / temperature)."""
    best = max(choice.values)  # Taking it off every value keeps exp from overflowing.
    for action, value in enumerate(choice.values):
        choice.chances[action] = math.exp((value - best) / max(choice.amount, 1e-300))


def ucb(choice: Choice) -> None:
    """An untried action, or else the one with the largest Q + c √(ln t / N)."""
    bounds, log_total = choice.chances, math.log(max(sum(choice.visits), 1.0))
    for action, visits in enumerate(choice.visits):
        bonus = choice.amount * math.sqrt(log_total / visits) if visits else math.inf
        bounds[action] = choice.values[action] + bonus
    share_among_best(bounds, 0.0, choice.chances)


@inlined
def share_among_best(scores: Floats, epsilon: float, chances: Floats) -> None:
    """Spread ε over all actions, and the rest over those that tie for the best score."""
    best, ties = -math.inf, 0
    for score in scores:  # Find the best score, and count who has it, in one pass.
        ties = 1 if score > best else ties + (score == best)
        best = score if score > best else best
    by_exploring, by_being_best = epsilon / len(scores), (1 - epsilon) / ties
    for action, score in enumerate(scores):
        chances[action] = by_exploring + by_being_best * (score == best)


@inlined
def draw_action(chances: Floats, draw: float) -> int:
    """The action on whose share of the line from 0 to 1 the number `draw` falls."""
    draw *= 1 - 1e-6  # Keeps rounding in the sum from picking an impossible action.
    action, below = 0, 0.0
    for index in range(len(chances) - 1):
        below += chances[index]
        action += below <= draw
    return action

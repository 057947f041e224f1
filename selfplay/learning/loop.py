"""The one learning loop. Every algorithm, opponent and world runs on it.

An environment is a graph of states and moves for two seats, and what one seat earns the other
loses. A grid world fits by giving the second seat to chance.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.jit import inlined
from selfplay.learning.rules import Step
from selfplay.learning.schedules import EXPONENTIAL, VISITS, Schedule

LEARNER = -1
"""In a line-up, the learner. Any other number is a row of fixed policies."""
EPSILON_GREEDY = -1
"""As `Method.behaviour`. Any other number is a fixed policy that the learner follows."""


class Environment(NamedTuple):
    """State `s` has the moves `first_move[s]` up to `first_move[s + 1]`; with none, it is final.

    Index arrays are unsigned, which spares the compiled code its tests for negative indices.
    """

    first_move: Ints
    seat: Ints
    successor: Ints
    reward: Floats
    """What each move pays seat 0."""
    start: int
    step_limit: int
    """An episode is cut off once the learner has taken this many steps in one seat."""


class Memory(NamedTuple):
    """The learner's table. Move `m` has the value `values[slot[m]]`."""

    slot: Ints
    values: Floats
    visits: Ints


class Method(NamedTuple):
    alpha: Schedule
    epsilon: Schedule
    gamma: float
    n: int
    random_openings: int
    behaviour: int


class Matches(NamedTuple):
    """Episode `e` is played by line-up `order[e % len(order)]`, which has a player per seat."""

    policies: Floats
    lineups: Ints
    noise: Floats
    """For each line-up, the chance that its fixed policy gives way to a random move."""
    order: Ints
    results: Ints
    """For each line-up, how often the last move paid seat 0 more than, exactly, or less than 0."""


class Episode(NamedTuple):
    """Working space, by seat and step. It is left holding the last episode, for traces."""

    steps: Ints
    move: Ints
    reward: Floats
    gathered: Floats
    """The discounted rewards from each step to the step that it bootstraps on."""
    discount: Floats
    old_value: Floats
    target: Floats
    alpha: Floats
    new_value: Floats
    next_values: Floats


class Rates(NamedTuple):
    alpha: float
    epsilon: float


class Ahead(NamedTuple):
    """What the steps that are due can bootstrap on."""

    values: Floats
    action: int
    weight: float
    """1, or 0 once the episode has ended."""


def play_episodes(
    rule: Callable[[Step], float],
    environment: Environment,
    memory: Memory,
    method: Method,
    matches: Matches,
    episode: Episode,
    random: np.random.Generator,
    first: int,
    last: int,
) -> None:
    """Play and learn from episodes `first` up to `last`."""
    turn = first % len(matches.order)
    for number in range(first, last):
        lineup = matches.order[turn]
        turn = turn + 1 if turn + 1 < len(matches.order) else 0
        rates = Rates(scheduled(method.alpha, number), scheduled(method.epsilon, number))
        last_reward = play_episode(
            rule, environment, memory, method, matches, episode, random, lineup, rates
        )
        matches.results[lineup, 1 - int(np.sign(last_reward))] += 1


@inlined
def play_episode(
    rule: Callable[[Step], float],
    environment: Environment,
    memory: Memory,
    method: Method,
    matches: Matches,
    episode: Episode,
    random: np.random.Generator,
    lineup: int,
    rates: Rates,
) -> float:
    """Play one episode, updating as it goes. Returns what the last move paid seat 0."""
    episode.steps[0] = episode.steps[1] = 0
    state, exploring_start = environment.start, method.random_openings > 0
    if exploring_start:
        plies = int(random.random() * (method.random_openings + 1))
        state = random_opening(environment, plies, random)
    reward, action = 0.0, 0

    while True:
        first = environment.first_move[state]
        count = environment.first_move[state + 1] - first
        if count == 0:
            break
        seat = environment.seat[state]
        player = matches.lineups[lineup, seat]
        if player == LEARNER:
            values = episode.next_values[:count]
            for index in range(count):
                values[index] = memory.values[memory.slot[first + index]]
            if method.behaviour == EPSILON_GREEDY:
                action = epsilon_greedy(values, 1.0 if exploring_start else rates.epsilon, random)
            else:
                action = sample(matches.policies[method.behaviour, first : first + count], random)
            exploring_start = False

            # a' is chosen, so the step taken n steps ago can now learn from it. At the step
            # limit, so can all later ones: being cut off is not the end of the episode.
            now = episode.steps[seat]
            cut_off = now == environment.step_limit
            due = range(max(now - method.n, 0), now if cut_off else now - method.n + 1)
            update(rule, memory, method, episode, rates, seat, due, Ahead(values, action, 1.0))
            if cut_off:
                return reward
            episode.move[seat, now], episode.reward[seat, now + 1] = first + action, 0.0
            episode.steps[seat] += 1
        elif random.random() < matches.noise[lineup]:
            action = int(random.random() * count)
        else:
            action = sample(matches.policies[player, first : first + count], random)

        # Each seat's latest step is credited, so a loss reaches the loser's last move.
        reward = environment.reward[first + action]
        episode.reward[0, episode.steps[0]] += reward
        episode.reward[1, episode.steps[1]] -= reward
        state = environment.successor[first + action]

    episode.next_values[0] = 0.0
    nothing_ahead = Ahead(episode.next_values[:1], 0, 0.0)
    for seat in range(2):
        pending = range(max(episode.steps[seat] - method.n, 0), episode.steps[seat])
        update(rule, memory, method, episode, rates, seat, pending, nothing_ahead)
    return reward


@inlined
def update(
    rule: Callable[[Step], float],
    memory: Memory,
    method: Method,
    episode: Episode,
    rates: Rates,
    seat: int,
    due: range,
    ahead: Ahead,
) -> None:
    """Move the values of the steps that are `due` towards their targets, oldest first."""
    if due.start >= due.stop:
        return
    gathered, discount = 0.0, ahead.weight
    for step in range(episode.steps[seat] - 1, due.start - 1, -1):
        gathered = episode.reward[seat, step + 1] + method.gamma * gathered
        discount *= method.gamma
        episode.gathered[seat, step], episode.discount[seat, step] = gathered, discount

    alpha, epsilon = rates
    for step in due:
        slot = memory.slot[episode.move[seat, step]]
        memory.visits[slot] += 1
        if method.alpha.shape == VISITS:
            alpha = method.alpha.start / (method.alpha.start - 1 + memory.visits[slot])
        value = memory.values[slot]
        gathered, discount = episode.gathered[seat, step], episode.discount[seat, step]

        target = rule(Step(value, gathered, discount, ahead.values, ahead.action, epsilon))
        new_value = value + alpha * (target - value)

        if not math.isfinite(new_value):
            raise FloatingPointError
        memory.values[slot] = episode.new_value[seat, step] = new_value
        episode.old_value[seat, step], episode.target[seat, step] = value, target
        episode.alpha[seat, step] = alpha


@inlined
def epsilon_greedy(values: Floats, epsilon: float, random: np.random.Generator) -> int:
    """Any action with chance ε; otherwise one of the best, with ties broken at random."""
    if random.random() < epsilon:
        return int(random.random() * len(values))
    best, choice, ties = -np.inf, 0, 0
    for action, value in enumerate(values):
        choice = action if value > best else choice
        ties = 1 if value > best else ties + (value == best)
        best = max(best, value)
    if ties > 1:
        for _ in range(int(random.random() * ties)):
            choice += 1
            while values[choice] != best:
                choice += 1
    return choice


@inlined
def sample(probabilities: Floats, random: np.random.Generator) -> int:
    # Stopping just short of 1 keeps rounding in the sum from picking an impossible action.
    draw = random.random() * (1 - 1e-6)
    action, below = 0, 0.0
    for index in range(len(probabilities) - 1):
        below += probabilities[index]
        action += below <= draw
    return action


@inlined
def random_opening(environment: Environment, plies: int, random: np.random.Generator) -> int:
    """The state after some random moves, which stop short of the end of the game."""
    state = environment.start
    for _ in range(plies):
        first = environment.first_move[state]
        move = first + int(random.random() * (environment.first_move[state + 1] - first))
        successor = environment.successor[move]
        if environment.first_move[successor] == environment.first_move[successor + 1]:
            break
        state = successor
    return state


@inlined
def scheduled(schedule: Schedule, episode: int) -> float:
    progress = min(episode / schedule.span, 1.0)
    if schedule.shape == EXPONENTIAL:
        return schedule.start * math.pow(schedule.end / schedule.start, progress)
    return schedule.start + (schedule.end - schedule.start) * progress

"""The one learning loop. Every algorithm, opponent, game and world runs on it."""

from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from grid._support.jit import inlined
from selfplay.learning.choosing import choose_action, choose_start, rival_action
from selfplay.learning.exploration import Choice
from selfplay.learning.loop_state import (
    CHANCES,
    FREE_CHOICE,
    LEARNER,
    EpisodeLearner,
    Matches,
    Method,
    Notes,
    Starts,
    rates,
)
from selfplay.learning.targets import Step
from selfplay.learning.updates import credit, learn_at_the_end, learn_on_the_way, note_step


@inlined
def play_episode(
    task: Any,
    learner: EpisodeLearner,
    matches: Matches,
    lineup: int,
    starts: Starts,
    number: int,
    random: Generator,
) -> int:
    """Play one episode, learning as it goes. Returns +1 if seat 0 won, -1 if it lost, else 0.

    A rival is part of the environment: s' is the state in which the learner's seat next moves.
    """
    state, imposed = choose_start(task, starts, number, random)
    first, count = task.moves(state)
    while count > 0:
        seat = task.seat_to_move(state)
        if matches.lineups[lineup, seat] == LEARNER:
            # Choose a' in s'. Then Q(s, a) ← Q(s, a) + α (target - Q(s, a)). Then s, a ← s', a'.
            action = choose_action(learner, matches.rivals, state, first, count, imposed, random)
            cut_off = learn_on_the_way(learner, seat, first, count, action, random)
            if cut_off:
                return 0
            note_step(learner.notes, seat, state, first + action)
            imposed = FREE_CHOICE
        else:
            action = rival_action(
                matches, lineup, seat, state, first, learner.notes.ahead[CHANCES, :count], random
            )
        state, reward = task.play(state, first + action)
        credit(learner.notes, 0, reward)
        first, count = task.moves(state)

    result: int = task.result(state)
    learn_at_the_end(learner, result, random)
    return result


def play_episodes(
    rule: Callable[[Step], float],
    explore: Callable[[Choice], None],
    task: Any,
    features: Any,
    method: Method,
    notes: Notes,
    matches: Matches,
    starts: Starts,
    random: Generator,
    episodes: tuple[int, int],
) -> None:
    """Play and learn from the episodes numbered from `episodes[0]` up to `episodes[1]`."""
    turn = episodes[0] % len(matches.order)
    for number in range(*episodes):
        lineup = matches.order[turn]
        turn = turn + 1 if turn + 1 < len(matches.order) else 0
        alpha, exploring = rates(method, number)
        learner = EpisodeLearner(rule, explore, features, method, notes, alpha, exploring)
        notes.taken[0] = notes.taken[1] = 0
        result = play_episode(task, learner, matches, lineup, starts, number, random)
        features.end_episode()
        matches.results[lineup, 1 - result] += 1  # The columns are won, drawn and lost.

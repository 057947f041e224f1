"""The one learning loop, and the choices within an episode. Every algorithm, opponent, game and
world runs on it."""

from collections.abc import Callable
from typing import Any

from grid._support.arrays import Floats
from grid._support.jit import inlined
from selfplay.learning.dice import Dice, shake
from selfplay.learning.exploration import Choice, draw_action, epsilon_greedy
from selfplay.learning.loop_state import (
    ANY_ACTION,
    CHANCES,
    FREE_CHOICE,
    LEARNER,
    RANDOM,
    VISITS,
    LearnerNow,
    LoopSettings,
    Matches,
    Notes,
    Q,
    Starts,
    rates,
    spelled_out,
)
from selfplay.learning.targets import Step
from selfplay.learning.updates import (
    credit,
    learn_at_the_end,
    learn_on_the_way,
    moved_first,
    note_step,
)


@inlined
def play_episode(
    task: Any,
    learner: LearnerNow,
    matches: Matches,
    lineup: int,
    starts: Starts,
    number: int,
    dice: Dice,
) -> int:
    """Play one episode, learning as it goes. Returns +1 if seat 0 won, -1 if it lost, else 0.

    A rival is part of the environment: s' is the state in which the learner's seat next moves.
    """
    state, imposed = choose_start(task, starts, number, dice)
    first, count = task.moves(state)
    x_player, o_player, ply = matches.players[lineup, 0], matches.players[lineup, 1], 0
    most_plies = learner.notes.steps.size + 2  # Beyond that the other seat is circling: a draw.
    while count > 0 and ply < most_plies:
        seat = task.seat_to_move(state)
        if (o_player if seat else x_player) == LEARNER:
            # Choose a' in s'. Then Q(s, a) ← Q(s, a) + α (target - Q(s, a)). Then s, a ← s', a'.
            action = choose_action(learner, matches.rivals, state, first, count, imposed, dice)
            if learn_on_the_way(learner, seat, first, count, action, dice):
                if moved_first(learner.notes, seat):  # Only that seat's limit ends the episode.
                    return 0
                learner.notes.taken[seat] = 0
            step = note_step(learner.notes, seat, ply, state, first + action)
            learner.features.take(
                step, seat, learner.notes.ahead[:, action], imposed == FREE_CHOICE
            )
            imposed = FREE_CHOICE
        else:
            action = rival_action(
                matches, lineup, seat, state, first, learner.notes.ahead[CHANCES, :count], dice
            )
        state, reward = task.play(state, first + action)
        credit(learner.notes, 0, reward)
        first, count = task.moves(state)
        ply += 1
    result: int = task.result(state)
    learn_at_the_end(learner, result, dice)
    return result


def play_episodes(
    rule: Callable[[Step], float] | None,
    explore: Callable[[Choice], None] | None,
    task: Any,
    features: Any,
    method: LoopSettings,
    notes: Notes,
    matches: Matches,
    starts: Starts,
    dice: Dice,
    episodes: tuple[int, int],
) -> None:
    """Play and learn from the episodes numbered from `episodes[0]` up to `episodes[1]`."""
    method, turn = spelled_out(method, rule), episodes[0] % len(matches.order)
    for number in range(*episodes):
        lineup = matches.order[turn]
        turn = turn + 1 if turn + 1 < len(matches.order) else 0
        alpha, exploring = rates(method, number)
        learner = LearnerNow(rule, explore, features, method, notes, alpha, exploring)
        notes.taken[0] = notes.taken[1] = 0
        shake(dice, dice.keys, number, method.usual_rule < 0 or not method.is_epsilon_greedy)
        features.begin_episode(number, alpha)
        result = play_episode(task, learner, matches, lineup, starts, number, dice)
        matches.results[lineup, 1 - result] += 1  # The columns are won, drawn and lost.


_inlined_epsilon_greedy = inlined(epsilon_greedy)


class FaultyChancesError(Exception):
    """An exploration rule's chances were negative, NaN, or all 0."""


@inlined
def choose_start(task: Any, starts: Starts, number: int, dice: Dice) -> tuple[int, int]:
    """The first state of episode `number`, and how the learner is to make its first move."""
    listed = len(starts.listed) > 0 and dice.random() < starts.listed_share
    start = starts.listed[number % len(starts.listed)] if listed else starts.usual
    state, first_action = task.begin(start), start[-1]
    draw = dice.random()
    if listed or starts.random_openings == 0 or draw >= starts.opening_share:
        return state, first_action
    first, count = task.moves(state)
    # Below the share the draw is still uniform, so stretched to 0..1 it can choose the length too.
    plies = int(draw / starts.opening_share * (starts.random_openings + 1))
    for _ in range(plies):
        successor, _ = task.play(state, first + int(dice.random() * count))
        first, count = task.moves(successor)
        if count == 0:  # An opening stops short of the end of the game.
            break
        state = successor
    return state, ANY_ACTION


@inlined
def choose_action(
    learner: LearnerNow,
    rivals: Any,
    state: int,
    first: int,
    count: int,
    imposed: int,
    dice: Dice,
) -> int:
    """Note the values and chances of the state's actions, and draw one."""
    if imposed != FREE_CHOICE:  # A first move: no earlier step is waiting for these values.
        return int(dice.random() * count) if imposed == ANY_ACTION else imposed

    ahead = learner.notes.ahead
    for table in range(learner.method.tables):
        learner.features.read(table, state, first, ahead[table, :count])
    values, visits, chances = ahead[Q, :count], ahead[VISITS, :count], ahead[CHANCES, :count]
    choice = Choice(values, visits, learner.exploring, chances)
    if learner.method.follows != LEARNER:
        rivals.fill_chances(learner.method.follows, state, first, chances)
    elif learner.method.is_epsilon_greedy:  # The usual rule is spared the call and the checks.
        _inlined_epsilon_greedy(choice)
    else:
        fill_choice(learner.explore, learner.features, first, choice)
    return draw_action(chances, dice.random())


@inlined
def fill_choice(explore: Any, features: Any, first: int, choice: Choice) -> None:
    if explore is not None:
        for action in range(len(choice.visits)):
            choice.visits[action] = features.count_visits(first + action, 0)
        explore(choice)
        scale_to_one(choice.chances)


@inlined
def scale_to_one(chances: Floats) -> None:
    total, faulty = 0.0, False
    for chance in chances:
        total += chance
        faulty |= chance < 0
    if faulty or not 0 < total < 1e308:
        raise FaultyChancesError
    if abs(total - 1) > 1e-12:
        for action in range(len(chances)):
            chances[action] /= total


@inlined
def rival_action(
    matches: Matches,
    lineup: int,
    seat: int,
    state: int,
    first: int,
    chances: Floats,
    dice: Dice,
) -> int:
    """`chances` is working space, with a place for each of the state's actions."""
    rival = matches.players[lineup, seat]
    noise = 1.0 if rival == RANDOM else matches.noise[lineup]
    # Random numbers are a large part of the loop's cost, so one decides whether the rival is
    # careless, and then, stretched back to 0..1, which action it takes.
    draw = dice.random()
    if draw < noise:
        return min(int(draw / noise * len(chances)), len(chances) - 1)
    matches.rivals.fill_chances(rival, state, first, chances)
    return draw_action(chances, (draw - noise) / (1 - noise))


def fill_policy(
    explore: Callable[[Choice], None],
    task: Any,
    features: Any,
    notes: Notes,
    amount: float,
    policy: Floats,
) -> None:
    """Give each move of a graph its chance under `explore`, for as long as `policy` has room."""
    state, (first, count) = 0, task.moves(0)
    while first < len(policy):
        if count > 0:
            values, visits = notes.ahead[Q, :count], notes.ahead[VISITS, :count]
            features.read(Q, state, first, values)
            choice = Choice(values, visits, amount, policy[first : first + count])
            fill_choice(explore, features, first, choice)
        if first + count == len(policy):
            break
        state += 1
        first, count = task.moves(state)

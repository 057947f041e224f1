"""Moving values towards their targets: after one step, after n, or along eligibility traces."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from grid._support.jit import inlined
from selfplay.learning.dice import Dice
from selfplay.learning.loop_state import CHANCES, NO_MOVE, NOT_UPDATED, LearnerNow, Notes, Q
from selfplay.learning.schedules import step_size
from selfplay.learning.targets import USUAL_RULES, Step

ELIGIBLE, REPLACED, CUT = range(3)
"""A step's eligibility. CUT ends those of the earlier steps too."""
_LEAST_TRACE = 1e-12
"""An eligibility below this is too small to be worth an update."""


class Ahead(NamedTuple):
    """What the steps that are due can bootstrap on. The values are in the learner's notes."""

    actions: int
    action: int
    move: int
    """NO_MOVE once the episode has ended."""


@inlined
def note_step(notes: Notes, seat: int, ply: int, state: int, move: int) -> Any:
    step = notes.steps[seat, notes.taken[seat]]
    step.state, step.move, step.reward, step.eligibility = state, move, 0.0, ELIGIBLE
    step.ply, step.alpha = ply, NOT_UPDATED
    notes.taken[seat] += 1
    return step


@inlined
def moved_first(notes: Notes, seat: int) -> bool:
    return bool(
        notes.taken[1 - seat] == 0 or notes.steps[seat, 0].ply < notes.steps[1 - seat, 0].ply
    )


@inlined
def credit(notes: Notes, seat: int, reward: float) -> None:
    """A reward goes to the seat's latest step, so a loss reaches the loser's last move."""
    if reward != 0 and notes.taken[seat] > 0:
        notes.steps[seat, notes.taken[seat] - 1].reward += reward


@inlined
def learn_on_the_way(
    learner: LearnerNow, seat: int, first: int, count: int, action: int, dice: Dice
) -> bool:
    """a' is chosen, so the step taken n steps ago can learn from it. Returns whether the seat has
    reached its step limit. That is no end, so then all the later steps learn from a' too."""
    method, now = learner.method, learner.notes.taken[seat]
    cut_off: bool = now == method.step_limit
    last_due = now - 1 if cut_off else now - method.n
    if last_due >= 0:
        update(learner, seat, last_due, Ahead(count, action, first + action), dice)
        values = learner.notes.ahead[Q, :count]
        if method.cuts_traces and values[action] < max(values):
            learner.notes.steps[seat, last_due].eligibility = CUT
    return cut_off


@inlined
def learn_at_the_end(learner: LearnerNow, result: int, dice: Dice) -> None:
    """Pay both seats, and update the steps that are still waiting. Nothing lies ahead."""
    notes = learner.notes
    for row in range(learner.method.tables):
        notes.ahead[row, 0] = 0.0
    notes.ahead[CHANCES, 0] = 1.0
    for seat in range(2):
        if notes.taken[seat] > 0:
            own_result = result if seat == 0 else -result
            win, draw, loss = learner.method.rewards
            credit(notes, seat, win if own_result > 0 else loss if own_result < 0 else draw)
            update(learner, seat, notes.taken[seat] - 1, Ahead(1, 0, NO_MOVE), dice)


@inlined
def gather_rewards(steps: Any, gamma: float, episode_ended: bool) -> None:
    """Give each of the latest steps r₁ + γ r₂ + …, and the γⁿ that weighs the value after them."""
    rewards, discount = 0.0, 0.0 if episode_ended else 1.0  # Nothing follows the end.
    for index in range(len(steps) - 1, -1, -1):
        rewards = steps[index].reward + gamma * rewards
        discount *= gamma
        steps[index].gathered, steps[index].discount = rewards, discount


@inlined
def update(learner: LearnerNow, seat: int, last_due: int, ahead: Ahead, dice: Dice) -> None:
    """Update the waiting steps up to `last_due`, oldest first."""
    features, method, notes = learner.features, learner.method, learner.notes
    now = notes.taken[seat]
    first_due = max(now - method.n, 0)
    gather_rewards(notes.steps[seat, first_due:now], method.gamma, ahead.move == NO_MOVE)

    entries, tables = notes.entries, method.tables
    has_own_tables = tables > 1
    for index in range(first_due, last_due + 1):
        step = notes.steps[seat, index]
        for table in range(tables):
            entries[table] = features.entry(table, step)
        value = entries[Q]
        alpha = step_size(method.alpha, learner.alpha, features.count_visits(step.move, 1))
        answer = _ask(
            learner.rule,
            method.usual_rule,
            Step(
                value,
                step.gathered,
                step.discount,
                notes.ahead[Q, : ahead.actions],
                ahead.action,
                notes.ahead[CHANCES, : ahead.actions],
                learner.exploring,
                alpha,
                entries[1:],
                notes.ahead[1:tables, : ahead.actions],
                dice.random() if has_own_tables else 0.0,
            ),
        )
        if has_own_tables:  # The rule made the update itself, and answered with the new value.
            change = answer - value
            target = value + change / alpha if alpha > 0 else answer
        else:
            target = answer
            change = alpha * (target - value)  # Q(s, a) ← Q(s, a) + α (target - Q(s, a))
        if not math.isfinite(value + change):
            raise FloatingPointError
        features.add(Q, step, change)
        for table in range(1, tables):  # Store what the rule did to its own tables.
            features.add(table, step, entries[table] - features.entry(table, step))
        pass_error_back(learner, learner.rule, seat, index, answer - value)

        step.next_move, step.old_value, step.new_value = ahead.move, value, value + change
        step.target, step.alpha = target, alpha


_sarsa, _q_learning, _expected_sarsa = map(inlined, USUAL_RULES)


@inlined
def _ask(rule: Callable[[Step], float] | None, usual: int, step: Step) -> float:
    if rule is not None:
        return rule(step)
    if usual == 0:
        return _sarsa(step)
    return _q_learning(step) if usual == 1 else _expected_sarsa(step)


@inlined
def pass_error_back(learner: LearnerNow, rule: Any, seat: int, latest: int, error: float) -> None:
    """Eligibility traces: the step k before the latest learns from its TD error, times (γλ)ᵏ."""
    if rule is None or learner.method.lam == 0:
        return
    features, method, steps = learner.features, learner.method, learner.notes.steps[seat]
    fading = 1.0
    for index in range(latest - 1, -1, -1):
        step = steps[index]
        fading *= method.gamma * method.lam
        if step.eligibility == CUT or fading < _LEAST_TRACE:
            break
        # Traces are replacing: only the latest visit to a value counts, or loops would pile up.
        if features.share_a_value(step.move, steps[latest].move):
            step.eligibility = REPLACED
        if step.eligibility == ELIGIBLE:
            alpha = step_size(method.alpha, learner.alpha, features.count_visits(step.move, 0))
            features.add(Q, step, alpha * error * fading)

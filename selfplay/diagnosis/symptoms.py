"""The symptoms by name, each with its check and the line of the update to look at."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from selfplay.diagnosis import checks
from selfplay.diagnosis.checks import Case


@dataclass(frozen=True)
class Symptom:
    name: str
    evidence: str
    advice: str
    line: str
    """The line of the update to look at, as it should read."""


class _Check(NamedTuple):
    name: str
    find: Callable[[Case], str | None]
    advice: str
    line: str
    explains_the_rest: bool = False


_CHECKS = [
    _Check(
        "diverged",
        checks.diverged,
        "Move the entry towards its target: subtract the old value, and keep α and γ at most 1.",
        "Q[s, a] += alpha * (target - Q[s, a])",
        explains_the_rest=True,
    ),
    _Check(
        "sign-flipped",
        checks.sign_flipped,
        "Rewards and values must be the learner's own, as O too; negate the next value only if "
        "it is the opponent's. If the table is meant to hold X's values, give --values-for x.",
        "reward = +1 if winner == my_mark else -1",
        explains_the_rest=True,
    ),
    _Check(
        "no-bootstrap",
        checks.no_bootstrap,
        "Add the value of the next state: the board on which the learner moves next, after the "
        "opponent's reply.",
        "target = reward + gamma * max(Q[next_s, b] for b in legal(next_s))",
    ),
    _Check(
        "loss-not-charged",
        checks.loss_not_charged,
        "When the opponent's reply ends the game, the learner's last move must be updated too.",
        "if opponent_won: Q[s, a] += alpha * (loss_reward - Q[s, a])",
    ),
    _Check(
        "discount-forgotten",
        checks.discount_forgotten,
        "Multiply the next value, or the rest of the return, by γ.",
        "target = reward + gamma * next_value",
    ),
    _Check(
        "too-little-exploration",
        checks.little_exploration,
        "Raise ε, let it fall more slowly, or start the values high.",
        "a = random.choice(legal(s)) if random.random() < epsilon else best(s)",
    ),
]


def find_symptoms(cases: list[Case]) -> list[Symptom]:
    """Each symptom once, with its evidence from each seat that shows it."""
    found: dict[str, list[str]] = {check.name: [] for check in _CHECKS}
    for case in cases:
        for check in _CHECKS:
            if evidence := check.find(case):
                found[check.name].append(f"As {'XO'[case.evidence.seat]}, {evidence}.")
                if check.explains_the_rest:
                    break
    return [
        Symptom(check.name, " ".join(found[check.name]), check.advice, check.line)
        for check in _CHECKS
        if found[check.name]
    ]

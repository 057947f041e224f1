"""What is wrong with a table: values outside their range, which is proof, and a few counts that a
correct learner would hardly show, which is evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats
from selfplay.diagnosis.evidence import KINDS, MANY, MOST_STEP, Case, Evidence, kinds_of
from selfplay.diagnosis.ranges import final_targets
from selfplay.engine import passes
from selfplay.tables.coding import FINISHED
from selfplay.tables.table import assign_slots

_UPDATE = "Q[s, a] += alpha * (target - Q[s, a])"
_TARGET = "target = reward + gamma * next_value"
_NEXT_VALUE = (
    "next_value is the value of your best or chosen legal move when you next move, after the "
    "reply. In negamax it is minus that of the opponent's, on the board after your move."
)
_ADVICE = {
    "nothing-learned": (
        "Copy the board before the move changes it, and update that copy's row.",
        _UPDATE,
    ),
    "diverged": (
        "Subtract the old value, keep α and γ at most 1, and add nothing after the end.",
        _UPDATE,
    ),
    "wrong-update": ("Add a share of the error to the old value; do not replace it.", _UPDATE),
    "sign-flipped": (
        "Rewards and values must be the mover's own, as O too. Negate the next value if, and only "
        "if, it is the opponent's. If the table is meant to hold X's values, give --values-for x.",
        "reward = +1 if winner == mover else -1",
    ),
    "wrong-reward": (
        "When the game is over, the target is its reward and nothing else.",
        "target = reward if game_over else reward + gamma * next_value",
    ),
    "plays-past-the-end": (
        "Look for the end after every move, the opponent's too.",
        "if game_over(board): break",
    ),
    "wrong-next-value": (
        f"Values come from somewhere that cannot follow the move. {_NEXT_VALUE}",
        _TARGET,
    ),
    "no-bootstrap": (f"What wins are worth does not flow back. {_NEXT_VALUE}", _TARGET),
    "loss-not-charged": (
        "When the opponent's reply ends the game, your last move must learn of it: by this line "
        "or, in negamax, through minus the value of that reply.",
        "if opponent_won: Q[s, a] += alpha * (loss_reward - Q[s, a])",
    ),
    "discount-forgotten": ("Multiply the next value, or the rest of the return, by γ.", _TARGET),
    "too-little-exploration": (
        "Raise ε, let it fall more slowly, or start the values high.",
        "a = random.choice(legal(s)) if random.random() < epsilon else best(s)",
    ),
}
"""For each symptom: what to do, and the line to look at."""


@dataclass(frozen=True)
class Symptom:
    name: str
    evidence: str
    advice: str
    line: str
    """The line of the update to look at, as it should read."""
    proved: bool
    """Whether no correct learner can show it, if what it `assumes` holds."""
    assumes: str


class Finding(NamedTuple):
    name: str
    evidence: str
    proved: bool = False


def find_symptoms(cases: list[Case]) -> list[Symptom]:
    """Each symptom once, with what each seat shows of it."""
    found: dict[str, Symptom] = {}
    for case in cases:
        # A fault in the moves that end a game spoils all the others, and so explains them.
        first = next(_faults_at_the_end(case), None)
        findings = [first] if first else [*_counts(case), *_faults_on_the_way(case)]
        for name, evidence, proved in {finding.name: finding for finding in findings}.values():
            evidence = f"As {'XO'[case.evidence.seat]}, {evidence}."
            symptom = Symptom(name, evidence, *_ADVICE[name], proved, case.assumptions)
            if name in found:
                symptom = replace(found[name], evidence=f"{found[name].evidence} {evidence}")
            found[name] = symptom
    return list(found.values())


def _outside(case: Case, kind: str, missing: Bools) -> str:
    """In words, how moves of one kind miss their range; empty if they do not."""
    evidence, allowed = case.evidence, case.fit[1]
    missing = missing & evidence.is_of(kind)
    # A network blurs each move with its like, so there only the bulk of a kind says anything.
    if missing.sum() <= (evidence.is_of(kind).sum() / 2 if case.approximate else 0):
        return ""
    by = np.where(
        missing, np.maximum(evidence.values - allowed[1], allowed[0] - evidence.values), 0
    )
    value, (low, high) = evidence.values[by.argmax()], allowed[:, by.argmax()]
    bound = f"most is {high:z.3g}" if value > high else f"least is {low:z.3g}"
    return (
        f"{missing.sum():,} of the moves that {KINDS[kind]} are out of range: "
        f"one has {value:z.3g}, where the {bound}"
    )


def _faults_at_the_end(case: Case) -> Iterator[Finding]:
    evidence, rewards = case.evidence, case.meant.rewards
    if broken := int(np.sum(~np.isfinite(evidence.values))):
        yield Finding("diverged", f"{broken:,} values are infinite or not a number", True)
    if not evidence.moved.any() or np.ptp(evidence.values) == 0:
        yield Finding("nothing-learned", f"every value is still {evidence.values[0]:zg}")
    above, below = case.misses(case.fit[1])
    wins = evidence.learned("wins")
    target, ladder, proved = evidence.target("wins"), evidence.ladder("wins"), not case.approximate
    # Values that were rounded climb in even steps too, but then so do all the others.
    if ladder and ladder[1] > 1 - 1e-4 and not _are_rounded(evidence.values, ladder[0]):
        yield Finding(
            "diverged", f"each visit moves a winning move by {abs(ladder[0]):z.3g} or more"
        )
    fallen = _outside(case, "wins", below & (evidence.values < 0))
    if fallen and wins.max() > -wins.min() / 10:
        yield Finding(
            "diverged", f"winning moves swing from {wins.min():z.3g} to {wins.max():z.3g}", proved
        )
    if fallen:
        yield Finding("sign-flipped", fallen, proved)
    risky = evidence.learned("risky")
    if min(len(wins), len(risky)) >= MANY and np.quantile(wins, 0.9) < np.median(risky).clip(max=0):
        yield Finding(
            "sign-flipped", "winning moves are negative, and below those that risk a loss"
        )
    if case.approximate:
        if text := _outside(case, "wins", above):
            yield Finding("diverged", text)
        return
    if target and not evidence.may_have_begun_at_random and _overshoot(evidence, target):
        yield Finding("wrong-update", f"winning moves settle at {target:z.3g}, but begin beyond it")
    if text := _outside(case, "wins", above | below):
        yield Finding("diverged" if target is None else "wrong-reward", text, True)
    if rewards and target is not None and target < 0.999 * final_targets(case.fit[0])[0, 0] - 1e-9:
        name = "wrong-update" if np.ptp(wins) == 0 else "wrong-reward"
        yield Finding(name, f"winning moves head for {target:z.3g}, not for {rewards.win:zg}")
    boards, after_the_end = evidence.spare(FINISHED)
    risen = after_the_end > evidence.start
    own = evidence.facts.graph.seat[boards] == evidence.seat
    lost = len(np.intersect1d(boards[risen & own], boards[~risen]))
    if lost and not evidence.may_have_begun_at_random:
        text = f"it has learned to prefer a move on {lost:,} boards that are already lost"
        yield Finding("plays-past-the-end", text)
    if text := _outside(case, "losses", above):
        yield Finding("sign-flipped", text, True)
    if text := _outside(case, "draws", above | below) or _outside(case, "losses", below):
        yield Finding("wrong-reward", text, True)


def _overshoot(evidence: Evidence, target: float) -> bool:
    """Whether winning moves lie on both sides of `target`. A win may pay by ply, so this looks only
    at the ply at which most have settled there."""
    wins = evidence.is_of("wins") & evidence.moved
    ply = evidence.facts.graph.ply[evidence.facts.position[evidence.moves[wins]]]
    errors = evidence.values[wins] / target - 1
    settled = np.bincount(ply, abs(errors) < 0.001)
    errors = errors[ply == settled.argmax()]
    return bool(settled.max() >= MANY / 2 and errors.min() < -0.005 and errors.max() > 0.005)


def _are_rounded(values: Floats, unit: float) -> bool:
    return bool(np.allclose(values / unit, np.round(values / unit), rtol=0, atol=1e-3))


def _faults_on_the_way(case: Case) -> Iterator[Finding]:
    """Moves that are out of range are named for the slip that would bring them all back in."""
    limits, allowed = case.fit
    above, below = case.misses(allowed)

    def fits(least_gamma: float, most_gamma: float) -> bool:
        slipped = limits._replace(gamma=(least_gamma, most_gamma))
        return not np.any(case.misses(case.allowed(slipped)))

    if text := _outside(case, "quiet", above | below) or _outside(case, "open", above | below):
        name = "wrong-next-value"
        if fits(1, 1):
            name = "discount-forgotten"
        elif np.any(below & case.evidence.is_of("forks")) and fits(
            -limits.gamma[1], -limits.gamma[0]
        ):
            name = "sign-flipped"
        yield Finding(name, text, not case.approximate)


def _counts(case: Case) -> Iterator[Finding]:
    evidence, meant, start = case.evidence, case.meant, case.evidence.start
    if case.approximate or evidence.may_have_begun_at_random:
        return
    wins, risky, early = map(evidence.learned, ("wins", "risky", "early"))
    losses, draws = (evidence.values[evidence.is_of(kind)] for kind in ("losses", "draws"))
    if min(len(losses), len(draws)) >= 10 and losses.min() > max(draws.max(), start):
        yield Finding("sign-flipped", "every sure loss is valued above every sure draw")
        return
    # A cost for each step would lower forks too, but then also the moves before a draw.
    forks, level = evidence.learned("forks"), not len(evidence.learned("before a draw"))
    if len(forks) >= MANY / 2 and forks.max() < start < wins.max(initial=start) and level:
        yield Finding("sign-flipped", "wins have risen, but every learned fork has fallen")
        return
    # A win flows back only if, less the dearest step, it is worth more than the start.
    best = (1 if meant.gamma is None else meant.gamma) * wins.max(initial=start)
    dearest = -MOST_STEP * abs(best) if meant.step_reward is None else meant.step_reward
    flat = len(wins) >= 2 * MANY and best + dearest > start and not np.any(early > start)
    if flat and (len(evidence.player.seats) == 1 or _due_in_negamax(evidence) >= MANY):
        yield Finding(
            "no-bootstrap",
            f"{len(wins):,} winning moves have been learned, but no move that only prepares a win "
            f"has risen above {start:zg}",
        )
    # Where draws pay, a loss may be meant to pay no less than entries begin with.
    draws_pay = np.any(evidence.learned("hopeless") > start)
    should_fall = meant.rewards.loss < start if meant.rewards else start >= 0 and not draws_pay
    start_is_sure = evidence.known_start is not None or evidence.ladder("wins")
    if should_fall and start_is_sure and len(risky) >= MANY / 2 and risky.min() >= start:
        yield Finding(
            "loss-not-charged",
            f"{len(risky):,} learned moves let the opponent win at once, and not one of them "
            f"is valued below {start:zg}",
        )
    no_step = level if meant.step_reward is None else meant.step_reward == 0
    if meant.gamma and no_step and _one_update(evidence, 1) > _one_update(evidence, meant.gamma):
        yield Finding("discount-forgotten", "moves before a win hold exactly what γ = 1 gives")
    if (untried := _share_untried(case)) > 0.75:
        yield Finding(
            "too-little-exploration",
            f"its favourite moves have settled, but on the boards that it meets, "
            f"{untried:.0%} of the other moves still have their starting value",
        )


def _one_update(evidence: Evidence, gamma: float) -> int:
    """How many moves hold just what one update with `gamma` gives, before a win that has had one,
    two or three. 0 unless all three occur."""
    ladder, quiet = evidence.ladder("wins"), evidence.learned("quiet")
    if not ladder or evidence.start:
        return 0
    rungs = ladder[0] * np.cumsum(ladder[1] ** np.arange(3))
    counts = [np.isclose(quiet, (1 - ladder[1]) * gamma * rung, 1e-5).sum() for rung in rungs]
    return int(sum(counts)) * all(counts)


def _due_in_negamax(evidence: Evidence) -> int:
    """In negamax a move rises only once every reply to it has fallen. How many such there are."""
    table, facts = evidence.player.table, evidence.facts
    slots = assign_slots(facts.graph, table.layout)
    standing = table.lookup(slots.keys)[slots.of_move] >= evidence.start
    return int(np.sum(evidence.is_of("early") & ~facts.some_reply(standing)[evidence.moves]))


def _share_untried(case: Case) -> float:
    """Of the moves that it passes over in games against random. 0 while it is still learning."""
    evidence, facts, graph = case.evidence, case.evidence.facts, case.evidence.facts.graph
    ladder, table = evidence.ladder("wins"), evidence.player.table
    if not (ladder and case.win) or evidence.start >= case.win or table.layout.symmetric:
        return 0.0
    policy = evidence.player.policy(graph)
    chances = passes.move_chances(graph, *[policy, graph.uniform][:: passes.sign(evidence.seat)])
    winning = chances[evidence.moves] * evidence.is_of("wins")
    visited_often = abs(evidence.values - case.win) < ladder[1] ** 30 * (case.win - evidence.start)
    if winning[visited_often].sum() <= 0.8 * winning.sum():
        return 0.0
    # A move that can only draw may keep its starting value however often it is tried.
    passed_over = (facts.seat == evidence.seat) & (policy == 0) & ~kinds_of(facts)["hopeless"]
    weights = np.bincount(facts.position, chances)[facts.position] * passed_over
    slots = assign_slots(graph, table.layout).of_move
    untried = ~np.isin(slots, slots[evidence.moves[evidence.moved]])
    return float(weights @ untried / max(weights.sum(), 1e-12))

"""What a table shows that no correct learner's would, however little it had trained.

Each check returns its evidence, or None. Being far from the true values is never enough.
"""

from math import log
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats
from grid._support.words import counted
from selfplay.diagnosis.estimates import find_ladder, infer_gamma, reward_of, step_size
from selfplay.diagnosis.evidence import Evidence
from selfplay.diagnosis.true_values import Rewards, move_chances


class Case(NamedTuple):
    """One seat's entries, and what the user has said about their training."""

    evidence: Evidence
    rewards: Rewards | None
    gamma: float | None
    policy: Floats
    opponent: Floats

    @property
    def win(self) -> float | None:
        """The reward for a win, if it is known for sure."""
        shown = reward_of(self.evidence, self.evidence.wins)
        return self.rewards.win if self.rewards else shown.value if shown.sure else None


def diverged(case: Case) -> str | None:
    evidence = case.evidence
    if broken := int(np.sum(~np.isfinite(evidence.values))):
        return f"{counted(broken, 'value is', 'values are')} infinite or not a number"
    sizes = np.abs(evidence.values)
    largest = float(sizes.max(initial=0))
    if case.rewards:
        bound = max(*map(abs, case.rewards), abs(evidence.start), evidence.highest_start)
        if largest > 1.05 * bound:
            return f"values reach ±{largest:.3g}, but no game can return more than ±{bound:g}"
    ladder, wins = find_ladder(evidence, evidence.wins), np.abs(evidence.of(evidence.wins))
    if ladder and ladder.ratio > 1 - 1e-5 and not _may_be_rounding(evidence, ladder.first_step):
        return (
            f"values reach ±{largest:.3g}, and winning moves never settle: each visit moves them "
            f"by {abs(ladder.first_step):.3g} or more"
        )
    signed = evidence.of(evidence.wins)
    if len(wins) >= 10 and min(signed.max(), -signed.min()) > 10 * np.median(wins):
        return f"winning moves swing from {signed.min():.3g} to {signed.max():.3g}"
    # A loss may cost far more than a win pays, so only the upper side is bounded by the wins.
    highest, win = float(evidence.values.max(initial=0)), case.win
    ceiling = 1.25 * win if win and win > 0 else 100 * float(wins.max(initial=0))
    if len(wins) >= 10 and highest > max(ceiling, evidence.highest_start):
        return (
            f"values reach {highest:.3g}, but no winning move is worth more than {wins.max():.3g}"
        )
    return None


def _may_be_rounding(evidence: Evidence, step: float) -> bool:
    """Values saved to two decimals climb in even steps too."""
    steps = np.abs(evidence.values / step)
    return bool(steps.max() <= 101 and np.allclose(steps, steps.round()))


def sign_flipped(case: Case) -> str | None:
    evidence = case.evidence
    wins, losses = evidence.of(evidence.wins), evidence.of(evidence.losses)
    fallen = wins < min(0, evidence.start)
    if len(wins) >= 10 and fallen.mean() >= 0.9 and (case.rewards is None or case.rewards.win >= 0):
        return (
            f"{fallen.sum():,} of {len(wins):,} learned moves that win at once have negative "
            f"values, down to {wins.min():.3g}"
        )
    win = reward_of(evidence, evidence.wins)
    if win.sure and win.value < 0 and (case.rewards is None or case.rewards.win >= 0):
        return f"moves that win at once are heading for {win.value:.3g}"
    # Exploring can spoil a sure win, but hardly ever unless a loss costs far more than a win pays.
    sure_wins = evidence.of(evidence.before_a_win)
    is_even_handed = evidence.values.min(initial=0) >= -2 * wins.max(initial=0)
    spoiled = int(np.sum(sure_wins < min(0, evidence.start)))
    if len(sure_wins) >= 20 and spoiled >= 0.9 * len(sure_wins) and is_even_handed:
        return (
            f"winning moves are positive, but {spoiled:,} of {len(sure_wins):,} moves that make "
            "sure of one are negative"
        )
    draws = evidence.of(evidence.draws)
    best_draw = draws.max(initial=max(0, evidence.start))
    is_high = losses > best_draw + 0.3 * np.abs(wins).max(initial=0)
    # They might instead be coming down from a high start that no entry still shows. But then
    # draws would have moved as well, and no loss would be above every win.
    have_risen = len(draws) == 0 or losses.max(initial=0) > wins.max(initial=0)
    if is_high.sum() >= 3 and have_risen and losses.min() > 0:
        return f"moves that are sure to lose have risen to {losses.max():.3g}, above every draw"
    return None


def no_bootstrap(case: Case) -> str | None:
    evidence = case.evidence
    wins, quiet, start = evidence.of(evidence.wins), evidence.of(evidence.quiet), evidence.start
    if case.gamma == 0:
        return None
    if start == 0:
        # A value passes back only when a board comes up again, so many must have.
        revisited = np.sum(wins > 1.2 * wins.min(initial=np.inf))
        if len(quiet) == 0 and (revisited >= 25 or len(wins) >= 200):
            return (
                f"{len(wins):,} winning moves have been learned, but every move that cannot end "
                "the game is still at 0"
            )
    elif len(quiet) >= 100:
        # They head for 0, the reward of such a move, and nothing ever draws one the other way.
        way_left = quiet / start
        gone = np.sum(way_left < 0.01)
        if np.all((way_left >= 0) & (way_left < 1)) and gone >= 5 and _is_ladder_to_0(evidence):
            return (
                f"moves that cannot end the game only fade from {start:g} to 0, even before a win"
            )
    return None


def _is_ladder_to_0(evidence: Evidence) -> bool:
    ladder = find_ladder(evidence, evidence.quiet)
    return bool(ladder and abs(ladder.first_step / evidence.start + 1 - ladder.ratio) < 1e-4)


def loss_not_charged(case: Case) -> str | None:
    evidence, rewards = case.evidence, case.rewards
    risky, start = evidence.of(evidence.risky), evidence.start
    if rewards and rewards.loss == rewards.draw:
        return None
    draw, loss = reward_of(evidence, evidence.draws), reward_of(evidence, evidence.losses)
    if loss.sure and draw.sure and abs(loss.value - draw.value) < 1e-3 * abs(start - draw.value):
        return f"moves that are sure to lose settle at {loss.value:.3g}, as those that draw do"
    if start > 0:
        untouched = evidence.losses.sum() >= 20 and len(evidence.of(evidence.losses)) == 0
        if untouched and len(risky) >= 200 and not (rewards and rewards.loss == start):
            return f"no move that is sure to lose has left its starting value of {start:g}"
        return None
    floor = min(start, draw.value)
    if len(risky) < 50 or risky.min() < floor or evidence.highest_start > 0:
        return None
    draws_pay = evidence.of(evidence.hopeless).max(initial=floor) > floor
    if rewards.loss < floor if rewards else not draws_pay:
        return (
            f"{len(risky):,} learned moves let the opponent win at once, and not one of them is "
            f"valued below {floor:g}"
        )
    return _risks_cost_nothing(case)


def _risks_cost_nothing(case: Case) -> str | None:
    """Where a loss pays the starting value, it shows only by holding risky moves down."""
    evidence, win, alpha = case.evidence, case.win, step_size(case.evidence)
    if not (win and alpha):
        return None
    gamma = infer_gamma(evidence, win) if case.gamma is None else (case.gamma, True)
    if not gamma[1]:
        return None
    facts, best = evidence.facts, gamma[0] * win
    losing_replies = np.bincount(facts.position, case.opponent * facts.wins, facts.graph.positions)
    risk = losing_replies[facts.graph.successor[evidence.moves]]
    at_best = int(np.sum((risk > 0) & (evidence.values >= 0.99 * best)))
    # A correct learner gets an entry there only by this many escapes in a row.
    streak = max(0, log(0.01 / alpha) / log(1 - alpha))
    by_luck = np.sum((1 - risk[(risk > 0) & (evidence.values > best / 2)]) ** streak)
    if at_best >= 4 + 3 * by_luck:
        return f"{at_best:,} moves that let the opponent win at once are valued as sure wins"
    return None


def discount_forgotten(case: Case) -> str | None:
    evidence, gamma, win = case.evidence, case.gamma, case.win
    if gamma is None or gamma == 1 or win is None or win <= 0:
        return None
    # Draws that fade towards 0 began above it, and so may any entry that looks too high.
    draws = evidence.of(evidence.draws)
    if evidence.start == 0 and len(draws) and 0 < draws.min() < 1e-3 * draws.max():
        return None
    draw = case.rewards.draw if case.rewards else reward_of(evidence, evidence.draws).value
    ceiling = evidence.best_case(Rewards(win, draw, min(draw, 0)), gamma)
    ceiling = np.maximum(ceiling, evidence.highest_start)
    too_high = (
        evidence.quiet
        & ~evidence.hopeless
        & evidence.moved
        & (evidence.values > ceiling + 1e-3 * win)
    )
    shown = infer_gamma(evidence, win)
    if too_high.sum() >= 3:
        worst = np.argmax(np.where(too_high, evidence.values - ceiling, 0))
        return (
            f"{counted(too_high.sum(), 'move is', 'moves are')} worth more than any game could "
            f"return at γ = {gamma:g}; "
            f"one has {evidence.values[worst]:.3g}, where the most is {ceiling[worst]:.3g}"
        )
    # From a start as high as a win, one discounted update would lower a move before a win.
    stays_at_win = (
        evidence.start == win
        and len(evidence.of(evidence.quiet)) >= 300
        and evidence.before_a_win.sum() >= 50
        and len(evidence.of(evidence.before_a_win)) == 0
    )
    if stays_at_win or (shown.sure and shown.value > 0.9995 > gamma):
        return f"values pass from a win to the move before it in full, not times {gamma:g}"
    return None


def little_exploration(case: Case) -> str | None:
    """The table has stopped changing on the boards that it plays, with most moves there untried."""
    evidence, win = case.evidence, case.win
    facts, graph = evidence.facts, evidence.facts.graph
    if (
        not win
        or evidence.start >= win
        or evidence.highest_start > 0
        or evidence.table.layout.symmetric
    ):
        return None
    # The lowest winning move has had one visit or more, so α is at most its share of the way.
    alpha = float(
        np.min((evidence.of(evidence.wins) - evidence.start) / (win - evidence.start), initial=1)
    )
    if not 0 < alpha <= 0.6:
        return None  # Then a few visits leave the same trace as many.
    way_left = np.abs((evidence.values - win) / (win - evidence.start))
    is_settled = way_left < min(0.01, (1 - alpha) ** 30)
    chances = move_chances(graph, evidence.seat, case.policy, case.opponent)
    played = chances[evidence.moves] * evidence.wins
    if played[is_settled].sum() <= 0.8 * played.sum():
        return None  # More training would still change it.
    reach = np.bincount(facts.position, chances, graph.positions)[facts.position]
    weights = reach * (facts.seat == evidence.seat) * (case.policy == 0)
    # A move that can only draw may keep its starting value however often it is tried.
    weights *= ~facts.ends
    tried = float(weights @ evidence.move_has_moved / max(weights.sum(), 1e-12))
    if weights.sum() > 0 and tried < 0.25:
        return (
            "its favourite moves have settled, but on the boards that it meets, "
            f"{1 - tried:.0%} of the other moves still have their starting value"
        )
    return None

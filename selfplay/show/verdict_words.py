"""A verdict in plain sentences."""

from collections import defaultdict
from collections.abc import Sequence

from grid._support.words import counted, listing
from selfplay.judging.verdicts import Evaluation, SeatReport

_PROVED = ", proved over every line of play"


def verdict_sentences(subject: str, result: Evaluation) -> list[str]:
    """One sentence, or one for each seat if they differ."""
    seats_by_claim = defaultdict(list)
    for seat, report in result.seats.items():
        seats_by_claim[_claim(report)].append(f"as {'XO'[seat]}")
    return [
        f"{subject} {claim.format(seats=listing(seats))}."
        for claim, seats in seats_by_claim.items()
    ]


def _claim(report: SeatReport) -> str:
    wins_in_theory = report.game_value == 1
    if report.game_value == -1:
        return "loses to perfect play {seats}, as every player must"
    if report.always_wins or (wins_in_theory and report.achieves_value):
        return "always wins {seats}" + _PROVED
    if report.unbeatable is False:
        return "can be beaten {seats}" + ", where perfect play wins" * wins_in_theory
    searched = f"is open after a search of {report.proof_budget or 0:,} positions"
    if report.unbeatable is None and report.proof_budget:
        return "is not proved unbeatable {seats}: the question " + searched
    proved = "is unbeatable {seats}" + _PROVED
    unproved = "is not proved unbeatable {seats}, but lost no sampled game from the empty board"
    claim = proved if report.unbeatable else unproved
    if wins_in_theory and report.achieves_value is False:
        return f"{claim}; but it may only draw, where perfect play wins"
    if report.proof_budget and report.always_wins is None:
        return f"{claim}; whether it always wins {searched}"
    return claim


def flaws_sentence(reports: Sequence[SeatReport]) -> str:
    """Empty where they cannot be counted."""
    if any(report.blunders is None for report in reports):
        return ""
    blunders = sum(report.blunders or 0 for report in reports)
    missed = sum(report.missed_wins or 0 for report in reports)
    if blunders == missed == 0:
        return "On no board does it throw away a sure win or draw, or miss a win in one."
    flaws = [f"throw away a sure win or draw (a blunder) on {counted(blunders, 'board')}"]
    flaws = flaws * bool(blunders) + [f"miss a win in one on {counted(missed, 'board')}"] * bool(
        missed
    )
    if not all(report.unbeatable for report in reports):
        return f"It may {listing(flaws)}."
    why = " The boards where it would lose do not arise in its own games." * bool(blunders)
    return f"It never loses, but is not perfect: it may {listing(flaws)}.{why}"

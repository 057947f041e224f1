"""The verdict on one player: as a report, as rows and as JSON. Cells count from 1."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from grid._support.shown import Row
from grid._support.words import counted, listing
from selfplay.judging.verdicts import Evaluation, SeatReport, seat_as_json
from selfplay.players.mcts import USUAL_SIMULATIONS
from selfplay.show import screen
from selfplay.show.boards import fits_in_a_row, show_game
from selfplay.show.screen import MOST_NAME, Report, ReportView, count, define, percent, say


def show_evaluation(result: Evaluation, details: bool) -> None:
    report = Report(details)
    add_verdict(report, result)
    if result.other_notes:
        report.add_gap()
    report.add_notes(result.other_notes)
    report.show()


def add_verdict(report: Report, result: Evaluation) -> None:
    for caveat in result.caveats:
        report.add(say, caveat, "bold")
    report.add(show_answer, result.name, result)
    report.add_gap()
    report.add(say, f"{_odds_title(result)}:")
    report.add(_show_figures if report.details else _show_odds, result)
    if records := {s: each.against_mcts for s, each in result.seats.items() if each.against_mcts}:
        scores = [f"{'-'.join(map(str, each))} as {'XO'[seat]}" for seat, each in records.items()]
        report.add(say, f"Won-drawn-lost against mcts@{USUAL_SIMULATIONS}: {listing(scores)}.")
    lost = [seat for seat, figures in result.seats.items() if figures.losing_line]
    drawn = [seat for seat, figures in result.seats.items() if figures.drawn_line]
    for seat in dict.fromkeys(lost + drawn):  # If there is room for one, it is the loss.
        report.add_if_room(_show_refutation, result, seat)


def show_answer(subject: str, result: Evaluation) -> None:
    say("\n".join(verdict_sentences(subject, result)), "bold")
    if flaws := flaws_sentence(list(result.seats.values())):
        say(flaws)


def _odds_title(result: Evaluation) -> str:
    games = max(figures.games or 0 for figures in result.seats.values())
    opening = f", after {counted(result.openings, 'random move')}" if result.openings else ""
    where = f"against {result.against} on {result.game.title}{opening}"
    if games:
        return f"Odds {where}, sampled from {games:,} games a seat (95% intervals in brackets)"
    return f"Exact odds {where}"


def _show_odds(result: Evaluation) -> None:
    for seat, figures in result.seats.items():
        win, draw, loss = _odds(figures).values()
        say(f"  as {'XO'[seat]} it wins {win}, draws {draw}, loses {loss}")
    _show_variety(result)


def _show_variety(result: Evaluation) -> None:
    """Many games say little if they are all the same."""
    if any(figures.distinct_games == 1 for figures in result.seats.values()):
        say("Where these two always play the same game, the odds are not a rate.")
    few = [
        f"{counted(figures.different_games, 'different game')} as {'XO'[seat]}"
        for seat, figures in result.seats.items()
        if figures.games and figures.different_games and 2 * figures.different_games < figures.games
    ]
    if few:
        say(f"The sample repeats itself: it holds {listing(few)}.")
    if cut_off := sum(figures.cut_off or 0 for figures in result.seats.values()):
        say(f"The draws include {counted(cut_off, 'game')} that did not end.")


def _odds(figures: SeatReport) -> dict[str, str]:
    def with_interval(chance: float, interval: tuple[float, float] | None) -> str:
        return percent(chance) + (
            f" ({interval[0] * 100:.1f}-{interval[1] * 100:.1f})" if interval else ""
        )

    return {
        "win": with_interval(figures.win, figures.interval),
        "draw": percent(figures.draw),
        "loss": with_interval(figures.loss, figures.loss_interval),
    }


def _show_figures(result: Evaluation) -> None:
    rows = [
        {"as": "XO"[seat]}
        | _odds(figures)
        | {
            "distinct\ngames": count(figures.distinct_games),
            "blunders": count(figures.blunders),
            "missed\nwins": count(figures.missed_wins),
            "exploitability": count(figures.exploitability, ".4g"),
        }
        for seat, figures in result.seats.items()
    ]
    define(*screen.table_of_known(rows))
    _show_variety(result)


def _show_refutation(result: Evaluation, seat: int) -> None:
    figures, as_seat = result.seats[seat], f"as {'XO'[seat]}"
    if not figures.losing_line:
        title = f"A game that holds it to a draw {as_seat}"
    elif figures.proof_budget:
        title = f"A game that beats it {as_seat}"
    elif figures.blunders is None:
        title = f"The shortest sampled game that it lost {as_seat}"
    else:
        title = f"The shortest game that beats it {as_seat}"
    marked = "" if figures.losing_ply is None else "; ?? marks the move that loses"
    cells = figures.losing_line or figures.drawn_line or ()
    numbered = "" if fits_in_a_row(result.game, len(cells)) else ", with its moves numbered"
    say(f"\n{title}{numbered}{marked}:")
    show_game(result.game, cells, figures.losing_ply)


_PROVED = ", proved over every line of play"


def verdict_sentences(subject: str, result: Evaluation) -> list[str]:
    """One sentence, or one for each seat if they differ."""
    seats_by_claim = defaultdict(list)
    for seat, report in result.seats.items():
        seats_by_claim[_claim(report)].append(f"as {'XO'[seat]}")
    return [
        f"{subject} {claim.format(seats=listing(seats), against=result.against)}."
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
    unproved = "is not proved unbeatable {seats}, but lost no sampled game to {against}"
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
    flaws = []
    if blunders:
        flaws.append(f"throw away a sure win or draw (a blunder) on {counted(blunders, 'board')}")
    if missed:
        flaws.append(f"miss a win in one on {counted(missed, 'board')}")
    if not all(report.unbeatable for report in reports):
        return f"It may {listing(flaws)}."
    why = " The boards where it would lose do not arise in its own games." * bool(blunders)
    return f"It never loses, but is not perfect: it may {listing(flaws)}.{why}"


class EvaluationView(ReportView[Evaluation]):
    def brief(self) -> str:
        result = self.result
        wins = [f"{percent(each.win)} as {'XO'[seat]}" for seat, each in result.seats.items()]
        claim = {True: "unbeatable", False: "can be beaten", None: "unproved"}[result.unbeatable]
        sampled = "" if all(each.exact for each in result.seats.values()) else " (sampled)"
        return (
            f"{result.name[-MOST_NAME:]}, {claim}; against {result.against[-MOST_NAME:]} it wins "
            f"{' and '.join(wins)}{sampled}"
        )

    def show(self, details: bool) -> None:
        show_evaluation(self.result, details)

    def rows(self) -> list[Row]:
        """One for each seat."""
        names = {"name": self.result.name, "against": self.result.against}
        return [
            names | {"seat": "xo"[seat]} | vars(report)
            for seat, report in self.result.seats.items()
        ]


def as_json(result: Evaluation) -> dict[str, Any]:
    return vars(result) | {
        "x": seat_as_json(result.x, result.game),
        "o": seat_as_json(result.o, result.game),
    }

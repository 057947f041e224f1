"""The printed verdict on one player. Cells count from 1."""

from grid._support.words import counted, listing
from selfplay.judging.verdicts import Evaluation, SeatReport
from selfplay.show import screen
from selfplay.show.board_text import fits_in_a_row, show_game
from selfplay.show.glossary import define
from selfplay.show.report import Report
from selfplay.show.screen import count, percent, say
from selfplay.show.verdict_words import flaws_sentence, verdict_sentences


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

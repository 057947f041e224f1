"""The printed verdict on one player, and its moves explained. Cells count from 1."""

from rich.text import Text

from grid._support.words import counted
from selfplay.game.board import Board
from selfplay.judging.explaining import Explanation, MoveReport
from selfplay.judging.verdicts import RESULT_NAMES, Evaluation, SeatReport
from selfplay.show import screen
from selfplay.show.screen import count, percent, say, table

_TRUTH_STYLES = {1: "green", 0: "", -1: "red"}


def show_evaluation(result: Evaluation) -> None:
    reports = result.seats
    games = next(iter(reports.values())).games
    source = f"odds sampled from {games:,} games a seat" if games else "exact odds"
    source += f", after {result.openings} random plies" if result.openings else ""
    say(f"{result.name} against {result.against} on {result.game}: {source}", "bold")
    by_seat = [_figures(report) for report in reports.values()]
    titles = [title for title in by_seat[0] if any(figures[title] != "-" for figures in by_seat)]
    rows = [
        ["XO"[seat], *(figures[title] for title in titles)]
        for seat, figures in zip(reports, by_seat, strict=True)
    ]
    table(["as", *titles], rows)
    for seat, report in reports.items():
        say()
        say(f"As {'XO'[seat]}: {verdict_words(report)}.")
        if report.missed_wins:
            say(f"It may pass up a win in one on {counted(report.missed_wins, 'board')}.")
        if report.interval and report.loss_interval:
            win, loss = (
                " to ".join(map(percent, ends)) for ends in (report.interval, report.loss_interval)
            )
            say(f"With 95% confidence it wins {win}, and loses {loss}.")
        if report.distinct_games == 1:
            say("There is one distinct game between these two, so the odds are not a rate.")
        if report.losing_line:
            which = "sampled game that it lost" if report.blunders is None else "game that beats it"
            which = "A game that beats it" if report.proof_budget else f"The shortest {which}"
            marked = "" if report.losing_ply is None else "; ?? marks the move that loses"
            say(f"{which}{marked}:")
            screen.draw_game(Board(result.game), report.losing_line, report.losing_ply)
        elif report.drawn_line:
            say("A game that holds it to a draw:")
            screen.draw_game(Board(result.game), report.drawn_line, None)
    screen.notes(result.notes)


def _figures(report: SeatReport) -> dict[str, str]:
    return {
        "win": percent(report.win),
        "draw": percent(report.draw),
        "loss": percent(report.loss),
        "distinct\ngames": count(report.distinct_games),
        "blunders": count(report.blunders),
        "missed\nwins": count(report.missed_wins),
        "exploitability": "-" if report.exploitability is None else f"{report.exploitability:.4g}",
    }


def verdict_words(report: SeatReport) -> str:
    if report.blunders is None:
        return _strength(report)
    if report.blunders == 0:
        return f"{_strength(report)}, no blunder"
    return f"{_strength(report)}, blunders on {counted(report.blunders, 'board')}"


def _strength(report: SeatReport) -> str:
    wins_in_theory = report.game_value == 1
    if report.game_value == -1:
        return "achieves the game's value (this seat is lost in theory)"
    if report.always_wins:
        return "always wins, as a search of every line has proved"
    if report.proof_budget and report.unbeatable is not False:
        open_ = f"is open after a search of {report.proof_budget:,} positions"
        if report.unbeatable is None:
            return f"whether it can be beaten {open_}"
        proved = "unbeatable, as a search of every line has proved"
        return f"{proved}; whether it always wins {open_}" if report.always_wins is None else proved
    if report.unbeatable is None:
        unproved = "lost no sampled game from the empty board, which does not prove it unbeatable"
        fell_short = report.achieves_value is False
        return f"{unproved}; short of the game's value, a win" if fell_short else unproved
    if not report.unbeatable:
        return "can be beaten, though it wins in theory" if wins_in_theory else "can be beaten"
    if not wins_in_theory or report.achieves_value is None:
        return "unbeatable"
    if report.achieves_value:
        return "always wins, which is the game's value"
    return "unbeatable, but short of the game's value, a win"


def show_explanation(result: Explanation) -> None:
    board, moves = result.board, result.moves
    say(f"{board.to_move} to move.")
    panels = {"cells": {move.move: Text(str(move.move + 1), "dim") for move in moves}}
    if values := {move.move: _value(move) for move in moves if move.value is not None}:
        panels[f"{result.name}'s values"] = values
    panels["the truth"] = {move.move: _truth(move) for move in moves}
    screen.side_by_side({title: screen.draw_board(board, free) for title, free in panels.items()})
    for move in moves:
        if move.probability > 0:
            judgement = {True: "a blunder", False: "a best move", None: "unproved"}[move.blunder]
            say(f"{result.name} plays {move.move + 1} ({move.probability:.0%}): {judgement}.")
    if any(move.truth is None for move in moves):
        screen.notes(["Words are proved by search. ~ marks its estimate, and ? an open question."])
    if not result.exact:
        screen.notes([f"{result.name} uses chance here, so these shares are sampled."])


def _truth(move: MoveReport) -> Text:
    if move.truth is None:
        return Text("?" if move.estimate is None else f"~{move.estimate:+.2f}", "dim")
    return Text(RESULT_NAMES[move.truth], _TRUTH_STYLES[move.truth])


def _value(move: MoveReport) -> Text:
    style = "+.3f" if abs(move.value or 0) < 100 else "+.0e"
    return Text(f"{move.value:{style}}", "bold" if move.probability else "")

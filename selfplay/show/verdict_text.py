"""The printed verdict on one player, and its moves explained. Cells count from 1."""

from rich.text import Text

from grid._support.words import counted
from selfplay.game.board import Board
from selfplay.judging.verdicts import RESULT_NAMES, Evaluation, Explanation, MoveReport, SeatReport
from selfplay.show import screen
from selfplay.show.screen import count, percent, say, table

_TRUTH_STYLES = {1: "green", 0: "", -1: "red"}


def show_evaluation(result: Evaluation) -> None:
    say(f"{result.name} against {result.against} on {result.game}: exact odds", "bold")
    rows = [
        [
            "XO"[seat],
            *map(percent, (report.win, report.draw, report.loss)),
            count(report.distinct_games),
            count(report.blunders),
            f"{report.exploitability:.4g}",
        ]
        for seat, report in result.seats.items()
    ]
    table(["as", "win", "draw", "loss", "distinct games", "blunders", "exploitability"], rows)
    for seat, report in result.seats.items():
        say()
        say(f"As {'XO'[seat]}: {verdict_words(report)}.")
        if report.distinct_games == 1:
            say("There is one distinct game between these two, so the odds are not a rate.")
        if report.losing_line:
            marked = "" if report.losing_ply is None else "; ?? marks the move that loses"
            say(f"The shortest game that beats it{marked}:")
            screen.draw_game(Board(result.game), report.losing_line, report.losing_ply)
    screen.notes(result.notes)


def verdict_words(report: SeatReport) -> str:
    if report.game_value < 0:
        verdict = "achieves the game's value (this seat is lost in theory)"
    elif not report.unbeatable:
        verdict = (
            "can be beaten, though it wins in theory" if report.game_value else "can be beaten"
        )
    elif report.game_value == 0:
        verdict = "unbeatable"
    elif report.achieves_value:
        verdict = "always wins, which is the game's value"
    else:
        verdict = "unbeatable, but short of the game's value, a win"
    if report.blunders == 0:
        return f"{verdict}, no blunder"
    return f"{verdict}, blunders on {counted(report.blunders, 'board')}"


def show_explanation(result: Explanation) -> None:
    board, moves = result.board, result.moves
    say(f"{board.to_move} to move.")
    panels = {"cells": {move.move: Text(str(move.move + 1), "dim") for move in moves}}
    if values := {move.move: _value(move) for move in moves if move.value is not None}:
        panels[f"{result.name}'s values"] = values
    panels["the truth"] = {
        move.move: Text(RESULT_NAMES[move.truth], _TRUTH_STYLES[move.truth]) for move in moves
    }
    screen.side_by_side({title: screen.draw_board(board, free) for title, free in panels.items()})
    for move in moves:
        if move.probability > 0:
            judgement = "a blunder" if move.blunder else "a best move"
            say(f"{result.name} plays {move.move + 1} ({move.probability:.0%}): {judgement}.")


def _value(move: MoveReport) -> Text:
    style = "+.3f" if abs(move.value or 0) < 100 else "+.0e"
    return Text(f"{move.value:{style}}", "bold" if move.probability else "")

"""A player's moves on one board, beside the truth. Cells count from 1."""

from typing import Any

from rich.text import Text

from grid._support.shown import Row, View
from grid._support.words import counted, listing
from selfplay.engine.k_in_a_row import Game
from selfplay.judging.explaining import Explanation, MoveReport
from selfplay.judging.verdicts import RESULT_NAMES
from selfplay.show import screen
from selfplay.show.boards import draw_board, small_board
from selfplay.show.screen import MOST_NAME, printed, say

_TRUTH_STYLES = {1: "green", 0: "", -1: "red"}
_JUDGEMENTS = {True: "a blunder", False: "a best move", None: "not proved good or bad"}
_MOST_LISTED = 7


def show_explanation(result: Explanation) -> None:
    board, moves = result.board, result.moves
    for blunder, judgement in _JUDGEMENTS.items():
        played = [move for move in moves if move.probability > 0 and move.blunder is blunder]
        if played:
            names = [f"{board.game.move_name(m.move)} ({m.probability:.0%})" for m in played]
            verdict = f"{'each is ' * (len(played) > 1)}{judgement}"
            verdict += ", though all lose" * (blunder is False and played[0].truth == -1)
            say(f"As {board.to_move}, {result.name} plays {listing(names, 9)}: {verdict}.", "bold")
    if isinstance(board.game, Game) and board.game.enumerable:
        _show_on_boards(result)
    else:
        _show_as_a_list(result)
    if any(move.truth is None for move in moves):
        screen.notes(["Words are proved by search. ~ marks its estimate, and ? an open question."])
    if not result.exact:
        screen.notes([f"{result.name} uses chance here, so these shares are sampled."])


def _show_on_boards(result: Explanation) -> None:
    board, moves = result.board, result.moves
    panels = {"cells": {move.move: Text(str(move.move + 1), "dim") for move in moves}}
    if values := {move.move: _value(move) for move in moves if move.value is not None}:
        panels[f"{result.name}'s values"] = values
    panels["with perfect play"] = {move.move: _truth(move) for move in moves}
    screen.side_by_side({title: draw_board(board, free) for title, free in panels.items()})


def _show_as_a_list(result: Explanation) -> None:
    """Three large boards would not fit the screen, and other games have no cells to draw in."""
    board = result.board
    moves = sorted(result.moves, key=lambda move: (-move.probability, -(move.value or 0)))
    rows: list[list[str | Text]] = [
        [
            board.game.move_name(move.move),
            "-" if move.value is None else _value(move),
            _truth(move),
        ]
        for move in moves[:_MOST_LISTED]
    ]
    say(small_board(board, latest=-1) if isinstance(board.game, Game) else str(board))
    truth = "with perfect play" if board.game.enumerable else "by search"
    screen.table(["move", "its value", truth], rows)
    if len(moves) > _MOST_LISTED:
        say(f"... and {counted(len(moves) - _MOST_LISTED, 'more move')}, which the JSON has.")


def _truth(move: MoveReport) -> Text:
    if move.truth is None:
        return Text("?" if move.estimate is None else f"~{move.estimate:+.2f}", "dim")
    return Text(RESULT_NAMES[move.truth], _TRUTH_STYLES[move.truth])


def _value(move: MoveReport) -> Text:
    style = "+.3f" if abs(move.value or 0) < 100 else "+.0e"
    return Text(f"{move.value:{style}}", "bold" if move.probability else "")


class ExplanationView(View[Explanation]):
    def brief(self) -> str:
        return f"{self.result.name[-MOST_NAME:]} on {self.result.board.text}"

    def text(self) -> str:
        return printed(show_explanation, self.result)

    def rows(self) -> list[Row]:
        """One for each legal move."""
        return [dict(vars(move)) for move in self.result.moves]


def as_json(result: Explanation) -> dict[str, Any]:
    moves = [
        vars(move) | {"move": result.board.game.move_as_data(move.move)} for move in result.moves
    ]
    board = result.board
    return {
        "name": result.name,
        "board": board.text,
        "to_move": board.to_move,
        "moves": moves,
        "exact": result.exact,
    }

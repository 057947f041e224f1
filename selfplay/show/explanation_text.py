"""A player's moves on one board, beside the truth. Cells count from 1."""

from rich.text import Text

from selfplay.judging.explaining import Explanation, MoveReport
from selfplay.judging.verdicts import RESULT_NAMES
from selfplay.show import screen
from selfplay.show.board_text import draw_board
from selfplay.show.screen import say

_TRUTH_STYLES = {1: "green", 0: "", -1: "red"}
_JUDGEMENTS = {
    True: "a blunder: another move has a better result against perfect play",
    False: "a best move",
    None: "not proved good or bad",
}


def show_explanation(result: Explanation) -> None:
    board, moves = result.board, result.moves
    for blunder, judgement in _JUDGEMENTS.items():
        played = [move for move in moves if move.probability > 0 and move.blunder is blunder]
        if played:
            cells = ", ".join(f"{move.move + 1} ({move.probability:.0%})" for move in played)
            hopeless = ", though all lose" if blunder is False and played[0].truth == -1 else ""
            say(f"As {board.to_move}, {result.name} plays {cells}: {judgement}{hopeless}.", "bold")
    panels = {"cells": {move.move: Text(str(move.move + 1), "dim") for move in moves}}
    if values := {move.move: _value(move) for move in moves if move.value is not None}:
        panels[f"{result.name}'s values"] = values
    panels["with perfect play"] = {move.move: _truth(move) for move in moves}
    screen.side_by_side({title: draw_board(board, free) for title, free in panels.items()})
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

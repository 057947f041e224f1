"""Verdicts and tournaments as `--json` prints them. Cells count from 1."""

from pathlib import Path
from typing import Any

from selfplay.judging.explaining import Explanation
from selfplay.judging.verdicts import Evaluation, seat_as_json


def with_files(result: object, files: list[Path]) -> dict[str, Any]:
    return vars(result) | {"files": files}


def evaluation(result: Evaluation) -> dict[str, Any]:
    return vars(result) | {"x": seat_as_json(result.x), "o": seat_as_json(result.o)}


def explanation(result: Explanation) -> dict[str, Any]:
    moves = [vars(move) | {"move": move.move + 1} for move in result.moves]
    board = result.board
    return {
        "name": result.name,
        "board": board.text,
        "to_move": board.to_move,
        "moves": moves,
        "exact": result.exact,
    }

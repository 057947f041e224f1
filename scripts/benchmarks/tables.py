"""Ranking a large class of one-seat tables."""

from pathlib import Path

import numpy as np

import selfplay
from benchmarks.measuring import python, report_cost, report_memory

SMALL, LARGE = 200, 2000


def write_class(folder: Path, count: int) -> list[str]:
    """Full tables of noise, half for X and half for O."""
    random = np.random.default_rng(0)
    moves = [
        [
            f"{board.text},{cell + 1},"
            for board in selfplay.boards(to_move=seat)
            for cell in board.legal_moves
        ]
        for seat in "xo"
    ]
    names = [f"student{number}.csv" for number in range(count)]
    for number, name in enumerate(names):
        own = moves[number % 2]
        rows = map("{}{:.6f}\n".format, own, random.uniform(-1, 1, len(own)).tolist())
        (folder / name).write_text("board,move,value\n" + "".join(rows), "utf-8")
    return names


def run(folder: Path) -> None:
    names = write_class(folder, LARGE)
    python("-m", "selfplay", "tournament", *names[:4], folder=folder)  # Compiles.
    small, large = (
        python("-m", "selfplay", "tournament", *names[:count], folder=folder)
        for count in (SMALL, LARGE)
    )
    job = f"a class of {LARGE:,} tables"
    report_cost(job, large.seconds, small.seconds, f"{SMALL} tables", at_most=15)
    report_memory(job, large.megabytes, at_most=1000)

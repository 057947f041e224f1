"""The `selfplay` command: parsing and printing only.

Each command imports what it needs when it runs, so that `--help` and `play` start at once.
"""

from grid._support.commands import run_program
from selfplay.cli import judging, training
from selfplay.cli.options import PLAYERS


def main() -> None:
    run_program(
        "selfplay",
        "Train agents for tic-tac-toe, Connect Four or a game of your own, prove how good they "
        "are, and play them.\n\n"
        "Start with: selfplay league\n\n"
        f"A PLAYER is {PLAYERS}.",
        {
            "Train and play": [training.league, training.train, judging.play, judging.export],
            "Judge": [judging.evaluate, judging.explain, judging.diagnose, judging.tournament],
            "Experiment": [training.compare, training.predict],
        },
    )

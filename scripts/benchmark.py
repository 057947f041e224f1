"""Measure selfplay and grid beside their peers, in one run. Needs the `benchmark` extra.

    python scripts/benchmark.py [PART ...]

All parts together take about two hours. Run nothing else meanwhile.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import (
    array_games,
    commands,
    functions,
    large_boards,
    learning,
    own_games,
    planning,
    release,
    tables,
)

PARTS = {
    "rates": learning.learning_and_judging,
    "league": learning.league,
    "laboratory": learning.laboratory,
    "release": release.learning,
    "4x4": learning.four_by_four,
    "connect-four": large_boards.connect_four,
    "strong": large_boards.strong_connect_four,
    "other-boards": large_boards.other_boards,
    "own-games": own_games.run,
    "ultimate": array_games.against_openspiel("ultimate", 0.65, 0.85, search="search@40000"),
    "othello": array_games.against_openspiel(str(array_games.GAMES / "othello.py"), 0.9, 0.95),
    "hex": array_games.against_openspiel(str(array_games.GAMES / "hex.py"), None, None),
    "qubic": array_games.against_our_mcts("qubic", 0.95),
    "numerical": array_games.against_our_mcts(str(array_games.GAMES / "numerical.py"), None),
    "mcts": array_games.mcts,
    "planning": planning.run,
    "commands": commands.run,
    "functions": functions.run,
    "class": tables.run,
}


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if not set(names) <= set(PARTS):
        sys.exit(f"{__doc__}\nThe parts are {', '.join(PARTS)}.")
    for name in names:
        print(f"\n## {name}\n\n| job | ours | beside | ratio (target) | |\n|---|---|---|---|---|")
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()

"""Measure selfplay and grid beside their peers, in one run. Needs the `benchmark` extra.

    python scripts/benchmark.py [league] [laboratory] [large-board] [planning] [commands] [class]

All parts take about a quarter of an hour. Run nothing else meanwhile.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import commands, learning, planning, tables

PARTS = {
    "league": learning.league,
    "laboratory": learning.laboratory,
    "large-board": learning.large_board,
    "planning": planning.run,
    "commands": commands.run,
    "class": tables.run,
}


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if not set(names) <= set(PARTS):
        sys.exit(__doc__)
    for name in names:
        print(f"\n## {name}\n\n| job | ours | beside | ratio (target) | |\n|---|---|---|---|---|")
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()

"""Check every method and sweep of `grid` against a direct solve, on seeded small maps and MDPs.

python scripts/planning_bounds.py [PROBLEMS [FIRST_SEED]]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.planning_trials import check_seed

if __name__ == "__main__":
    problems, first = [*map(int, sys.argv[1:]), *(2000, 0)[len(sys.argv) - 1 :]]
    proved, unproved = map(sum, zip(*map(check_seed, range(first, first + problems)), strict=True))
    print(f"{problems:,} problems: {proved:,} bounds hold; {unproved:,} unproved answers are right")

"""Train the default league on every board of 10 to 16 cells with k of 3 or 4, plain and misère.

    python scripts/every_board.py [SEED]

Exits 1 if any learner has a blunder or a missed win. A board turned on its side is the same game,
so it is left out. Takes about twenty minutes, and 4 GB for the longest boards.
"""

import sys
import time
from itertools import product

import selfplay
from selfplay.learning.algorithms import LEAGUE_ALGORITHMS
from selfplay.training.league import play_out
from selfplay.training.planning import plan_league


def main() -> None:
    seed, faulty = int(sys.argv[1]) if len(sys.argv) > 1 else 0, 0
    shapes = [(r, c) for r in range(1, 5) for c in range(r, 17) if 10 <= r * c <= 16]
    games = list(product(sorted(shapes, key=lambda s: s[0] * s[1]), (3, 4), (False, True)))
    print("| game | blunders | missed wins | seconds |\n|---|---|---|---|")
    for (rows, columns), k, misere in games:
        game, started = selfplay.Game(rows, columns, k, misere), time.perf_counter()
        agents = play_out(plan_league(LEAGUE_ALGORITHMS, {"game": game, "seed": seed}))
        reports = [report for agent in agents for report in selfplay.evaluate(agent).seats.values()]
        blunders = sum(report.blunders for report in reports)
        missed = sum(report.missed_wins for report in reports)
        faulty += bool(blunders or missed)
        print(
            f"| {game} | {blunders} | {missed} | {time.perf_counter() - started:.0f} |", flush=True
        )
    print(f"\n{len(games) - faulty} of {len(games)} games are flawless for all three learners.")
    sys.exit(1 if faulty else 0)


if __name__ == "__main__":
    main()

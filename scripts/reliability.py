"""Check the defaults on 3×3 over many seeds; exits 1 if a promise is broken.

    python scripts/reliability.py [SEEDS]

The 1,000 seeds take about a quarter of an hour on two cores.
"""

import math
import sys
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import NamedTuple

import selfplay
from selfplay.learning.algorithms import LEAGUE_ALGORITHMS

X_CEILING, O_CEILING = 191 / 192, 866 / 945


class Finding(NamedTuple):
    flawless: bool
    at_ceilings: bool
    unbeatable_from: float


def examine(agent: selfplay.Agent) -> Finding:
    x, o = selfplay.evaluate(agent).seats.values()
    return Finding(
        all(seat.unbeatable and seat.blunders == seat.missed_wins == 0 for seat in (x, o)),
        math.isclose(x.win, X_CEILING) and math.isclose(o.win, O_CEILING),
        agent.unbeatable_from or math.inf,
    )


def report(name: str, findings: list[Finding]) -> bool:
    flawless, at_ceilings, speeds = zip(*findings, strict=True)
    print(f"| {name} | {sum(flawless)} | {sum(at_ceilings)} | {median(speeds):,.0f} |", flush=True)
    return all(flawless) and all(at_ceilings)


def main() -> None:
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
    print(
        f"| of {len(seeds):,} seeds | unbeatable, no blunder, no missed win | at both ceilings "
        "| median episode unbeatable |\n|---|---|---|---|"
    )
    kept = []
    leagues = [list(map(examine, selfplay.league(seed=seed).agents)) for seed in seeds]
    for index, algo in enumerate(LEAGUE_ALGORITHMS):
        kept.append(report(f"`league`: {algo}", [findings[index] for findings in leagues]))
    with ThreadPoolExecutor(2) as pool:
        for algo in LEAGUE_ALGORITHMS:
            agents = pool.map(
                lambda seed, algo=algo: examine(selfplay.train(algo, seed=seed)), seeds
            )
            kept.append(report(f"`train`: {algo}", list(agents)))
    report(
        "`train --preset quick`", [examine(selfplay.train(preset="quick", seed=s)) for s in seeds]
    )
    sys.exit(0 if all(kept) else 1)


if __name__ == "__main__":
    main()

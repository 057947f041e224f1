"""Check the defaults over many seeds. Takes about two minutes; exits 1 if a promise is broken.

python scripts/reliability.py [SEEDS]
"""

import math
import sys
from statistics import median

import selfplay
from selfplay.learning.algorithms import LEAGUE_ALGORITHMS

X_CEILING, O_CEILING = 191 / 192, 866 / 945


def report(name: str, agents: list[selfplay.Agent]) -> bool:
    verdicts = [selfplay.evaluate(agent).seats for agent in agents]
    flawless = sum(
        all(seat.unbeatable and seat.blunders == 0 for seat in verdict.values())
        for verdict in verdicts
    )
    x_wins, o_wins = ([verdict[seat].win for verdict in verdicts] for seat in (0, 1))
    at_ceilings = sum(
        math.isclose(x, X_CEILING) and math.isclose(o, O_CEILING)
        for x, o in zip(x_wins, o_wins, strict=True)
    )
    speed = median(agent.unbeatable_from or math.inf for agent in agents)
    print(
        f"| {name} | {flawless} | {at_ceilings} | {min(x_wins):.2%} | {min(o_wins):.2%} "
        f"| {speed:,.0f} |",
        flush=True,
    )
    return flawless == len(agents) and min(x_wins) >= 0.989 and min(o_wins) >= 0.915


def main() -> None:
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
    print(
        f"| of {len(seeds)} seeds | unbeatable, no blunder | at both ceilings | worst X | worst O "
        "| median episode unbeatable |\n|---|---|---|---|---|---|"
    )
    leagues = [selfplay.league(seed=seed).agents for seed in seeds]
    kept = []
    for index, algo in enumerate(LEAGUE_ALGORITHMS):
        kept.append(report(f"`league`: {algo}", [agents[index] for agents in leagues]))
    for algo in LEAGUE_ALGORITHMS:
        kept.append(report(f"`train`: {algo}", [selfplay.train(algo, seed=s) for s in seeds]))

    quick = [selfplay.train(preset="quick", seed=seed) for seed in seeds]
    report("`train --preset quick`", quick)
    kept.append(median(agent.unbeatable_from or math.inf for agent in quick) <= 4500)
    sys.exit(0 if all(kept) else 1)


if __name__ == "__main__":
    main()

"""Plant each bug in a plain learner, and train correct ones. Takes about three minutes; exits 1 if
a bug is named on fewer than 19 seeds in 20, or if any correct run is given a symptom.

python scripts/diagnosis_trials.py [FIRST_SEED]
"""

import random
import sys
from pathlib import Path

import selfplay

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.learners import BUGS, learn

RULES = ("q-learning", "sarsa", "monte-carlo")
REWARDS = ((1, 0, -1), (1, 0.5, 0), (10, 0, -10), (1, 0.5, -1), (1, 0, -5), (100, 10, -100))


def names(table: dict, **given: object) -> list[str]:
    return [symptom.name for symptom in selfplay.diagnose(table, **given).symptoms]


def planted(bug: str, mark: str, seeds: range) -> int:
    """On how many seeds the bug is named. Only γ is given, and the algorithms take turns."""
    tables = (learn(mark, RULES[seed % 3], bug, seed=seed) for seed in seeds)
    return sum(bug in names(table, gamma=0.9) for table in tables)


def is_accused(seed: int) -> bool:
    """Whether a correct run gets a symptom, with its settings given or with them inferred."""
    choose = random.Random(seed).choice
    meant = {"gamma": choose([0.8, 0.9, 0.99, 1]), "rewards": choose(REWARDS)}
    settings = meant | {
        "episodes": choose([200, 1000, 5000, 20_000, 50_000]),
        "alpha": choose([0.02, 0.1, 0.3, 0.5, 1, None]),
        "epsilon": choose([0.05, 0.1, 0.3, 1, None]),
        "initial": choose([0, 0, 0, 0.5, 1]),
    }
    mark, rule = choose("XO"), choose(RULES)
    table = learn(mark, rule, seed=seed, **settings)
    found = names(table) + names(table, gamma=meant["gamma"]) + names(table, **meant)
    if found:
        print(f"seed {seed}: {rule} as {mark} with {settings} is given {found}", flush=True)
    return bool(found)


def main() -> None:
    first = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    print("| bug | named as X, of 20 | named as O, of 20 |\n|---|---|---|")
    fewest = 20
    for bug in BUGS:
        as_x, as_o = (planted(bug, mark, range(first, first + 20)) for mark in "XO")
        print(f"| {bug} | {as_x} | {as_o} |", flush=True)
        fewest = min(fewest, as_x, as_o)
    accused = sum(map(is_accused, range(first, first + 100)))
    print(f"\nCorrect runs with a symptom: {accused} of 100")
    sys.exit(0 if fewest >= 19 and accused == 0 else 1)


if __name__ == "__main__":
    main()

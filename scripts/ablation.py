"""What each part of the default training contributes: SARSA on 3×3, with one part left out.

python scripts/ablation.py
"""

import math
from statistics import fmean, median

import selfplay

SEEDS = 20
PARTS = {
    "the default league": {},
    "self-play alone (`--against self`)": {"against": "self"},
    "no self-play at first (`--self-play 0`)": {"self_play": 0},
    "no noise": {"o_noise": 0, "x_noise": 0},
    "no random openings": {"random_openings": 0},
    "no optimism (`--initial-value 0`)": {"initial_value": 0},
}


def main() -> None:
    print(
        f"| training | unbeatable, of {SEEDS} | median episode | mean blunders "
        "| wins against random, X / O |\n|---|---|---|---|---|"
    )
    for name, options in PARTS.items():
        runs = selfplay.compare("sarsa", seeds=SEEDS, episodes=1_000_000, **options).runs
        speeds = [run.unbeatable_from or math.inf for run in runs]
        speed = "never" if math.isinf(median(speeds)) else f"{median(speeds):,.0f}"
        blunders = fmean(run.x.blunders + run.o.blunders for run in runs)
        wins = f"{fmean(run.x.win for run in runs):.2%} / {fmean(run.o.win for run in runs):.2%}"
        print(f"| {name} | {sum(map(math.isfinite, speeds))} | {speed} | {blunders:.1f} | {wins} |")


if __name__ == "__main__":
    main()

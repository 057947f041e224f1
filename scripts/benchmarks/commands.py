"""Every command as a whole process: on its first run, which compiles, and warm."""

from pathlib import Path

from benchmarks import maps
from benchmarks.measuring import duration, python, report

COMMANDS = [
    "selfplay train --out a.npz --force",
    "selfplay train --episodes 10000000",
    "selfplay evaluate a.npz",
    "selfplay explain a.npz XXO.O....",
    "selfplay export a.npz --out a.csv --force",
    "selfplay evaluate a.csv",
    "selfplay diagnose a.csv",
    "selfplay train --world windy",
    "selfplay tournament sarsa q-learning minimax",
    "selfplay compare",
    "selfplay compare --world cliff",
    "selfplay predict sutton-barto",
    "selfplay evaluate heuristic --game 4x4x4",
    "selfplay train --game 5x7x4 --gravity --preset quick --out b.npz --force",
    "selfplay evaluate b.npz",
    f"selfplay explain b.npz {'.' * 35}",
    "selfplay tournament b.npz heuristic random",
    "selfplay train --game vanishing",
    "selfplay evaluate mcts",
    "selfplay train --game ultimate --preset quick --out u.npz --force",
    "selfplay evaluate u.npz",
    "selfplay explain u.npz start;40",
    "selfplay evaluate heuristic --game qubic",
    "grid solve maze",
    "grid solve maze --plot maze.gif --force",
    "grid evaluate sutton-barto --policy random",
    "grid solve 1000.txt --gamma 0.99 --json",
    "grid walk 1000.txt --gamma 0.99 --policy random",
    "grid evaluate 1000.txt --gamma 0.99 --policy random",
    "grid solve 4000.txt --gamma 0.99",
]


def run(folder: Path) -> None:
    for size in (1000, 4000):
        (folder / f"{size}.txt").write_text(maps.as_text(maps.scattered(size, (size // 3,) * 2)))
    for number, command in enumerate(COMMANDS):
        cache = str(folder / f"cache {number}")
        cold, warm = (
            python("-m", *command.split(), folder=folder, NUMBA_CACHE_DIR=cache) for _ in range(2)
        )
        ours = f"{duration(warm.seconds)}, {warm.megabytes:,.0f} MB"
        report(f"`{command.removesuffix(' --force')}`", ours, f"first run {duration(cold.seconds)}")

"""The public functions in one Python process: each one's first call, and its second.

The first call loads compiled code from the disk cache, and whatever else it needs.
"""

from pathlib import Path

from benchmarks import maps
from benchmarks.measuring import duration, python, report

# Each line may use what the lines above it have made.
CALLS = [
    "agent = selfplay.train()",
    "selfplay.evaluate(agent)",
    "str(agent)",
    "agent.plot()",
    "selfplay.explain(agent, 'XXO.O....')",
    "selfplay.save(agent, 'a.npz', force=True)",
    "selfplay.load('a.npz')",
    "selfplay.export(agent, 'a.csv', force=True)",
    "selfplay.find_player('a.csv')",
    "q = agent.q_table()",
    "selfplay.evaluate(q)",
    "selfplay.diagnose(q)",
    "selfplay.LearningCurve().record(q)",
    "selfplay.boards()",
    "selfplay.league()",
    "selfplay.tournament([agent, 'minimax', 'heuristic'])",
    "selfplay.compare()",
    "selfplay.predict('random-walk-19')",
    "wide = selfplay.train(game='3x4x4')",
    "selfplay.evaluate(wide)",
    "selfplay.diagnose(wide)",
    "selfplay.export(wide, 'wide.csv', force=True)",
    "selfplay.find_player('wide.csv', game='3x4x4')",
    "nim = selfplay.train(game='nim')",
    "selfplay.evaluate(nim)",
    "selfplay.export(nim, 'nim.csv', force=True)",
    "cyclic = selfplay.train(game='vanishing')",
    "selfplay.evaluate(cyclic)",
    "selfplay.explain(cyclic, 'start; 4')",
    "selfplay.tournament([cyclic, 'minimax', 'heuristic'])",
    "selfplay.boards('vanishing')",
    "qubic = selfplay.train(game='qubic', episodes=10_000)",
    "qubic.move(selfplay.Board(qubic.game))",
    "selfplay.evaluate(qubic)",
    "selfplay.explain(qubic, 'start; 0')",
    "selfplay.save(qubic, 'qubic.npz', force=True)",
    "selfplay.load('qubic.npz')",
    "grid.solve('maze')",
    "large = grid.load_world('600.txt').with_settings(0.99, 0.1, -0.01)",
    "solved = grid.solve(large)",
    "grid.solve(large, method='policy-iteration')",
    "grid.evaluate(large, 'random')",
    "grid.walk(large)",
    "grid.backward_induction(large.mdp, 0.99, 100)",
    "grid.plot(solved, 'large.png', force=True)",
    "selfplay.train(world='60.txt')",
]
_TIMER = """
import sys, time, grid, selfplay
for call in sys.argv[1:]:
    for _ in range(2):
        started = time.perf_counter()
        exec(call)
        print(time.perf_counter() - started)
"""


def run(folder: Path) -> None:
    for size in (60, 600):
        (folder / f"{size}.txt").write_text(maps.as_text(maps.scattered(size, (size // 3,) * 2)))
    times = list(map(float, python("-c", _TIMER, *CALLS, folder=folder).output.split()))
    for call, first, again in zip(CALLS, times[::2], times[1::2], strict=True):
        report(f"`{call}`", duration(again), f"first call {duration(first)}")

"""Today's learners and planners beside the first release's, which comes from the git history.

Each runs in a process of its own, and they take turns, so that both meet the same noise.
"""

import io
import os
import subprocess
import sys
import tarfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks import maps
from benchmarks.measuring import python, report_cost

RELEASE = "e3ae768"
ALGORITHMS = ("sarsa", "q-learning", "afterstate-sarsa")
ROOT = Path(__file__).parents[2]

_WORKER = """
import dataclasses, functools, sys, time, grid

@functools.lru_cache(1)
def model(path, slip, step_reward):
    return grid.load_world(path).with_settings(None, float(slip), float(step_reward)).mdp

for line in sys.stdin:
    method, *settings = line.split("|")
    mdp = dataclasses.replace(model(*settings))
    started = time.process_time()
    getattr(grid, method)(mdp, 0.99)
    print(time.process_time() - started, flush=True)
"""


_LEARNER = """
import selfplay
options = dict(preset="{preset}", episodes=1_000_000)
agents = [selfplay.train("{algo}", seed=seed, **options) for seed in range(5)]
print(min(agent.seconds for agent in agents))
"""


def _unpack_release(folder: Path) -> Path:
    command = "git", "archive", RELEASE, "grid", "selfplay"
    archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    return folder / "release"


def learning(folder: Path) -> None:
    def take_turns(measure: Callable[[str, int], float]) -> list[float]:
        """The best time of each, since noise only ever adds."""
        turns = [[measure(str(code), turn) for code in codes] for turn in range(5)]
        return list(map(min, zip(*turns, strict=True)))

    def first_run(code: str, turn: int) -> float:
        cache = str(folder / f"cache {turn}")
        return python(
            "-m", "selfplay", "league", folder=folder, PYTHONPATH=code, NUMBA_CACHE_DIR=cache
        ).seconds

    def learn(program: str, code: str, _: int) -> float:
        return float(python("-c", program, folder=folder, PYTHONPATH=code).output)

    codes = ROOT, _unpack_release(folder)
    report_cost("`league`, first run", *take_turns(first_run), "0.1.0", 1)
    for algo, preset in [*((algo, "default") for algo in ALGORITHMS), ("sarsa", "textbook")]:
        times = take_turns(partial(learn, _LEARNER.format(algo=algo, preset=preset)))
        report_cost(f"a million episodes of {algo}, {preset}", *times, "0.1.0", 1)


def planning(folder: Path) -> None:
    release = _unpack_release(folder)
    with ExitStack() as stack:
        workers = [stack.enter_context(_start(code)) for code in (ROOT, release)]
        for size in (316, 1000):
            for (name, text, step_reward), slip in product(maps.timed_maps(size), (0.0, 0.2)):
                path = folder / f"{size} {name.replace(':', '')}.txt"
                path.write_text(text)
                methods = ["value_iteration", "policy_iteration"]
                for method in methods[: 1 + (size < 1000 and "corner" in name)]:
                    now, then = _race(workers, f"{method}|{path}|{slip}|{step_reward}")
                    job = f"{size}², {name}, slip {slip:g}, {method.replace('_', ' ')}"
                    report_cost(job, now, then, "0.1.0", 1)


def _start(code: Path) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        [sys.executable, "-c", _WORKER],
        cwd=code,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _race(workers: list[Any], job: str) -> list[float]:
    """Each worker's best time."""
    times: list[list[float]] = [[] for _ in workers]
    while len(times[0]) < 2 or (len(times[0]) < 9 and sum(times[0][1:]) < 0.7):
        for worker, taken in zip(workers, times, strict=True):
            print(job, file=worker.stdin, flush=True)
            taken.append(float(worker.stdout.readline()))
    return [min(taken) for taken in times]

"""Today's planners beside the first release's, which comes from the git history.

Each runs in a process of its own, and they take turns, so that both meet the same noise.
"""

import io
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks import maps
from benchmarks.measuring import report_cost

RELEASE = "e3ae768"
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


def run(folder: Path) -> None:
    command = "git", "archive", RELEASE, "grid"
    archive = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")

    with ExitStack() as stack:
        workers = [stack.enter_context(_start(code)) for code in (ROOT, folder / "release")]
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

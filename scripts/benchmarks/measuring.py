"""Timing, and the table of results."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time of `work`."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str


# A child's peak memory starts at its parent's, so a small process in between takes the reading.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def python(*arguments: object, folder: Path, repeats: int = 1, **environment: str) -> Process:
    """Run Python as a whole process, and return the run with the median time."""
    runs = []
    for _ in range(repeats):
        output = subprocess.run(
            [sys.executable, "-S", "-c", _WATCHER, sys.executable, *map(str, arguments)],
            cwd=folder,
            # Bytecode is cached, as it is for any installed package.
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout
        printed, _, reading = output.rstrip().rpartition("\n")
        elapsed, peak = map(float, reading.split())
        runs.append(
            Process(elapsed, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, printed)
        )
    return sorted(runs)[repeats // 2]


def report(job: str, ours: str, peer: str = "", ratio: str = "", met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"| {job} | {ours} | {peer} | {ratio} | {verdict} |", flush=True)


def report_speed(job: str, ours: float, peer: float, name: str, at_least: float | None) -> None:
    """A job that should be `at_least` times as fast as the peer's."""
    target = f" (≥ {at_least:,g})" if at_least else ""
    ratio = f"{peer / ours:,.{1 if peer / ours < 100 else 0}f}× faster{target}"
    met = peer / ours >= at_least if at_least else None
    report(job, duration(ours), f"{name} {duration(peer)}", ratio, met)


def report_cost(job: str, ours: float, base: float, name: str, at_most: float) -> None:
    """A job that should take `at_most` times as long as the base."""
    ratio = f"{ours / base:.2f}× the time (≤ {at_most:g})"
    report(job, duration(ours), f"{name} {duration(base)}", ratio, ours / base <= at_most)


def report_memory(job: str, megabytes: float, at_most: float) -> None:
    report(job, f"{megabytes:,.0f} MB", "", f"(≤ {at_most:,g} MB)", megabytes <= at_most)


def duration(elapsed: float) -> str:
    return f"{elapsed:.3g} s" if elapsed >= 1 else f"{elapsed * 1000:.3g} ms"

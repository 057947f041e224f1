"""`grid` beside its peers, on the same models at a tolerance of 1e-6, on one core.

Single parts run from the `scripts` folder:

    python -m benchmarks.planning [sparse] [dense] [random-policy] [undiscounted] [start-up]
                                  [classics] [maps] [release]
"""

import dataclasses
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from quantecon.markov import DiscreteDP
from threadpoolctl import threadpool_limits

import grid
from benchmarks import maps, mdps, release
from benchmarks import planning_peers as peers
from benchmarks.measuring import (
    duration,
    python,
    report,
    report_cost,
    report_memory,
    report_speed,
    seconds,
)
from benchmarks.planning_peers import fastest

MAP_GAMMA = 0.99


def _time(solve: Callable[..., Any], mdp: grid.MDP, *arguments: Any) -> tuple[float, Any]:
    """Our time, and the values of the live states."""
    values = solve(mdp, *arguments).values[~mdp.terminal]
    # A fresh copy each time, so that nothing worked out for one run helps the next.
    return fastest(lambda: solve(dataclasses.replace(mdp), *arguments)), values


def _beside_quantecon(job: str, mdp: grid.MDP, gamma: float, target: float) -> None:
    # At γ 0.999 its value iteration needs 20,000 sweeps, so there it is not tried.
    methods = ("mpi", "vi") if gamma < 0.999 else ("mpi",)
    ours, values = _time(grid.value_iteration, mdp, gamma)
    report_speed(
        job,
        ours,
        *peers.best_of_quantecon(peers.for_quantecon(mdp, gamma), values, methods),
        target,
    )


def _map(text: str, slip: float = 0.0, step_reward: float = 0.0) -> grid.GridWorld:
    return grid.parse_map(text).with_settings(MAP_GAMMA, slip, step_reward)


def sparse_mdps(_: Path) -> None:
    """QuantEcon's policy iteration is left out: its sparse factors fill in, and take minutes."""
    for states in (20_000, 100_000):
        for terminal in (0, 1, states // 10):
            mdp = mdps.sparse_random(states, terminal)
            for gamma in (0.9, 0.99, 0.999):
                _beside_quantecon(
                    f"{states:,} states, {terminal:,} terminal, γ {gamma}", mdp, gamma, 2
                )


def dense_mdps(_: Path) -> None:
    for states in (500, 1500):
        transitions, rewards = mdps.dense_random(states)
        mdp = grid.MDP.from_arrays(transitions, rewards)
        for gamma, solve, method in [
            (0.9, grid.value_iteration, "vi"),
            (0.9, grid.policy_iteration, "pi"),
            (0.999, grid.policy_iteration, "pi"),
            *([(0.999, grid.value_iteration, "vi")] if states == 500 else []),  # Else a minute.
        ]:
            ours, values = _time(solve, mdp, gamma)
            theirs = peers.time_quantecon(DiscreteDP(rewards, transitions, gamma), method, values)
            job = f"dense, {states:,} states, γ {gamma}, {solve.__name__.replace('_', ' ')}"
            report_speed(job, ours, theirs, f"QuantEcon {method}", 1)


def random_policy(_: Path) -> None:
    def compare(job: str, mdp: grid.MDP, gamma: float) -> None:
        policy = grid.random_policy(mdp)
        ours, values = _time(grid.evaluate_policy, mdp, policy, gamma)
        bound = grid.evaluate_policy(mdp, policy, gamma).error_bound
        report_cost(
            f"random policy, {job}, γ {gamma}",
            ours,
            *peers.best_by_hand(mdp, gamma, values, bound),
            2,
        )

    for states in (20_000, 100_000):
        for terminal in (1, states // 10):
            compare(
                f"{states:,} states, {terminal:,} terminal", mdps.sparse_random(states, terminal), 1
            )
    compare("1000²", _map(maps.as_text(maps.scattered(1000, (999, 999)))).mdp, MAP_GAMMA)


def undiscounted_maps(folder: Path) -> None:
    """Whole processes, so that their memory can be read."""
    solve = "-m", "grid", "solve", "open.txt", "--gamma", 1, "--slip", 0.2, "--step-reward", -1
    for size in (100, 700, 1000, 1400, 2000):
        (folder / "open.txt").write_text(maps.as_text(maps.open_field(size)))
        process, millions = python(*solve, folder=folder), size**2 / 1e6
        if size > 100:  # The first run only fills the compiler's cache.
            job = (
                f"open {size}², γ 1, slip, step cost ({process.seconds / millions:.1f} s a million)"
            )
            report_memory(f"{job}: memory a million cells", process.megabytes / millions, 600)


def start_up(folder: Path) -> None:
    """Python's own bytecode is cached, as it is for any installed package."""
    timed = partial(
        python,
        folder=folder,
        PYTHONPYCACHEPREFIX=str(folder / "bytecode"),
    )
    ours, base = [], []
    for run in range(15):
        empty = str(folder / f"cache-{run}")
        ours.append(timed("-m", "grid", "solve", "maze", NUMBA_CACHE_DIR=empty).seconds)
        base.append(timed("-c", "import numpy").seconds)
    report_cost(
        "`grid solve maze`, empty compiler cache", min(ours), min(base), "importing NumPy", 3
    )


def classics(_: Path) -> None:
    """QuantEcon cannot take γ = 1, so there it gets 1 - 1e-9."""
    for name, (build, gamma, answer, published) in mdps.CLASSICS.items():
        built: list[grid.MDP] = []
        building = seconds(lambda: built.append(build()))  # noqa: B023
        mdp = built[0]
        report(f"{name}: `from_function`, {len(mdp.outcomes.pair):,} outcomes", duration(building))
        values = grid.value_iteration(mdp, gamma).values[~mdp.terminal]
        problem = peers.for_quantecon(mdp, min(gamma, 1 - 1e-9))
        theirs = peers.best_of_quantecon(
            problem, values, ("mpi", "vi", "pi") if gamma < 1 else ("vi",)
        )
        for solve in (grid.value_iteration, grid.policy_iteration):
            np.testing.assert_allclose(answer(solve(mdp, gamma)), published, rtol=2e-6)
            job = f"{name}: {solve.__name__.replace('_', ' ')}"
            report_speed(job, _time(solve, mdp, gamma)[0], *theirs, None)


def timed_maps(folder: Path) -> None:
    for size in (316, 1000):
        for (name, text, step_reward), slip in product(maps.timed_maps(size), (0.0, 0.2)):
            # QuantEcon takes half a minute on each large map. The centre is its best case.
            if size < 1000 or "centre" in name:
                target = (5 if slip else 20) if name.startswith("goal") else 1
                mdp = _map(text, slip, step_reward).mdp
                _beside_quantecon(f"{size}², {name}, slip {slip:g}", mdp, MAP_GAMMA, target)
    _policy_iteration(150)
    _files_and_memory(folder, 1000)


def _policy_iteration(size: int) -> None:
    for slip in (0.0, 0.2):
        mdp = _map(maps.as_text(maps.scattered(size, (size - 1, size - 1))), slip).mdp
        ours, values = _time(grid.policy_iteration, mdp, MAP_GAMMA)
        job = f"policy iteration, {size}², slip {slip:g}"
        # QuantEcon's can cycle on ties, and then stops at its default limit of 250 rounds.
        theirs = seconds(partial(peers.for_quantecon(mdp, MAP_GAMMA).solve, "pi"))
        report_speed(job, ours, theirs, "QuantEcon pi", 1)
        report_speed(job, ours, peers.time_mdpsolver(mdp, MAP_GAMMA, values), "mdpsolver", 1)


def _files_and_memory(folder: Path, size: int) -> None:
    path = folder / "large.txt"
    path.write_text(maps.as_text(maps.scattered(size, (size - 1, size - 1))))
    world = grid.load_world(path).with_settings(MAP_GAMMA, 0.2)
    result = grid.solve(world)
    solving = seconds(lambda: grid.solve(dataclasses.replace(world)), 3)
    files = seconds(partial(grid.load_world, path), 3)
    files += seconds(partial(result.save, folder / "large.npz", force=True), 3)
    report_cost(f"read a {size}² map, write the result", files, solving, "solving with slip", 0.25)
    command = "-m", "grid", "solve", path, "--gamma", MAP_GAMMA, "--slip", 0.2, "--out", "large.npz"
    process = python(*command, "--force", folder=folder)
    report_memory(
        f"`grid solve`, {size}², slip 0.2 ({process.seconds:.1f} s)", process.megabytes, 500
    )


PARTS = {
    "sparse": sparse_mdps,
    "dense": dense_mdps,
    "random-policy": random_policy,
    "undiscounted": undiscounted_maps,
    "start-up": start_up,
    "classics": classics,
    "maps": timed_maps,
    "release": release.planning,
}


def run(folder: Path, parts: list[str] | None = None) -> None:
    # Both sides compile before the clock starts.
    mdp = mdps.sparse_random(3000, 1)
    for method in ("vi", "mpi"):
        peers.for_quantecon(mdp, 0.5).solve(method)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name in parts or PARTS:
            PARTS[name](folder)


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), sys.argv[1:])

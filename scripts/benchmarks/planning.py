"""`grid` beside QuantEcon and mdpsolver, on the same models at γ 0.99 and tolerance 1e-6."""

import dataclasses
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

import grid
from benchmarks import maps
from benchmarks.measuring import python, report_cost, report_memory, report_speed, seconds

GAMMA, TOLERANCE = 0.99, 1e-6


def run(folder: Path) -> None:
    for slip in (0.0, 0.2):  # Both sides compile before the clock starts.
        _compare("", _world(maps.scattered(30, (5, 5)), slip).mdp, None)
    for size in (316, 1000):
        goals = {"corner": (size - 1,) * 2, "centre": (size // 2,) * 2, "edge": (0, size // 3)}
        for seed, (place, goal) in enumerate(goals.items()):
            for slip, target in [(0.0, 20), (0.2, 5)]:
                world = _world(maps.scattered(size, goal, seed), slip)
                _compare(f"{size}², goal: {place}, slip {slip:g}", world.mdp, target)
    _other_maps(316)
    _compare("random MDP, 100,000 states", _random_mdp(100_000), None)
    _policy_iteration(316)
    _files_and_memory(folder, 1000)


def _world(cells: maps.Cells, slip: float, step_reward: float = 0.0) -> grid.GridWorld:
    return grid.parse_map(maps.as_text(cells)).with_settings(GAMMA, slip, step_reward)


def _other_maps(size: int) -> None:
    for name, cells, step_reward in [
        ("winding maze", maps.winding_maze(size), 0.0),
        ("open field", maps.open_field(size), 0.0),
        ("step cost 0.04", maps.scattered(size, (size // 5, size // 2), 7), -0.04),
        ("100 goals", maps.scattered(size, (0, 0), 8, more_goals=99), 0.0),
    ]:
        for slip in (0.0, 0.2):
            _compare(f"{size}², {name}, slip {slip:g}", _world(cells, slip, step_reward).mdp, 1)


def _random_mdp(states: int, actions: int = 4, branches: int = 5) -> grid.MDP:
    random = np.random.default_rng(0)
    pairs = states * actions
    chances = random.dirichlet(np.ones(branches), pairs).ravel()
    successors = random.integers(states, size=pairs * branches)
    rows = np.arange(0, pairs * branches + 1, branches)
    transitions = sparse.csr_array((chances, successors, rows), (pairs, states))
    return grid.MDP.from_arrays(transitions, random.random((states, actions)))


def _time_ours(solve: Callable[..., grid.Solution], mdp: grid.MDP) -> tuple[float, Any]:
    # A fresh copy each time, so that nothing worked out for one run helps the next.
    elapsed = seconds(lambda: solve(dataclasses.replace(mdp), GAMMA), 5)
    return elapsed, solve(mdp, GAMMA).values[~mdp.terminal]


def _compare(job: str, mdp: grid.MDP, target: float | None) -> None:
    ours, values = _time_ours(grid.value_iteration, mdp)
    problem, times = _for_quantecon(mdp), {}
    for method in ("vi", "mpi"):

        def solve(method: str = method) -> None:
            result = problem.solve(method, epsilon=TOLERANCE, max_iter=10**6)
            np.testing.assert_allclose(result.v[: len(values)], values, rtol=0, atol=2 * TOLERANCE)

        times[method] = seconds(solve)
    best = min(times, key=times.__getitem__)
    if job:
        report_speed(job, ours, times[best], f"QuantEcon {best}", target)


def _peer_arrays(mdp: grid.MDP) -> tuple[Any, Any]:
    """Rewards and transitions of the free cells, with one absorbing state for every ending."""
    model, live = mdp.model, np.flatnonzero(~mdp.terminal)
    shape = mdp.states * mdp.actions, mdp.states
    outcomes = sparse.csr_array((model.probability, model.successor, model.first_outcome), shape)
    pairs = np.flatnonzero(np.repeat(~mdp.terminal, mdp.actions))
    ending = np.zeros((shape[0], 1))
    ending[mdp.exits, 0] = mdp.exit_chance
    blocks = [[outcomes[pairs][:, live], ending[pairs]], [None, np.ones((mdp.actions, 1))]]
    transitions = sparse.csr_matrix(sparse.block_array(blocks))
    transitions.sum_duplicates()
    return np.vstack([model.reward[live], np.zeros(mdp.actions)]), transitions


def _for_quantecon(mdp: grid.MDP) -> Any:
    rewards, transitions = _peer_arrays(mdp)
    if len(mdp.exits) == 0:
        # An absorbing state that nothing reaches would spoil QuantEcon's span stopping rule.
        rewards, transitions = rewards[:-1], transitions[: -mdp.actions, :-1]
    states, actions = np.divmod(np.arange(rewards.size), mdp.actions)
    return DiscreteDP(rewards.ravel(), transitions, GAMMA, states, actions)


def _policy_iteration(size: int) -> None:
    import mdpsolver

    for slip in (0.0, 0.2):
        mdp = _world(maps.scattered(size, (size - 1, size - 1)), slip).mdp
        ours, _ = _time_ours(grid.policy_iteration, mdp)
        job = f"policy iteration, {size}², slip {slip:g}"
        # QuantEcon's can cycle on ties, and then stops at its default limit of 250 rounds.
        problem, started = _for_quantecon(mdp), time.perf_counter()
        rounds = problem.solve("pi").num_iter
        report_speed(job, ours, time.perf_counter() - started, f"QuantEcon, {rounds} rounds,", 1)

        rewards, transitions = _peer_arrays(mdp)
        entries = transitions.tocoo()
        columns = *np.divmod(entries.row, mdp.actions), entries.col, entries.data
        solver = mdpsolver.model()
        solver.mdp(
            discount=GAMMA,
            rewards=rewards.tolist(),
            tranMatElementwise=list(map(list, zip(*(c.tolist() for c in columns), strict=True))),
        )
        theirs = seconds(partial(solver.solve, algorithm="pi", tolerance=TOLERANCE, parallel=False))
        report_speed(job, ours, theirs, "mdpsolver", 1)


def _files_and_memory(folder: Path, size: int) -> None:
    path = folder / "large.txt"
    path.write_text(maps.as_text(maps.scattered(size, (size - 1, size - 1))))
    world = grid.load_world(path).with_settings(GAMMA, 0.2)
    result = grid.solve(world)
    solving = seconds(lambda: grid.solve(dataclasses.replace(world)), 3)
    files = seconds(partial(grid.load_world, path), 3)
    files += seconds(partial(result.save, folder / "large.npz", force=True), 3)
    report_cost(f"read a {size}² map, write the result", files, solving, "solving with slip", 0.25)
    command = "-m", "grid", "solve", path, "--gamma", GAMMA, "--slip", 0.2, "--out", "large.npz"
    process = python(*command, "--force", folder=folder)
    report_memory(
        f"`grid solve`, {size}², slip 0.2 ({process.seconds:.1f} s)", process.megabytes, 500
    )

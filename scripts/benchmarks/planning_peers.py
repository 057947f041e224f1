"""Our MDPs in the hands of QuantEcon, SciPy, pyamg and mdpsolver, with their answers checked."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyamg
from quantecon.markov import DiscreteDP
from scipy import sparse
from scipy.sparse import linalg

import grid
from benchmarks.measuring import seconds

TOLERANCE = 1e-6


def fastest(work: Callable[[], object], patience: float = 1.0) -> float:
    """The best of up to nine runs, as many as fit in `patience` seconds. Both sides get this."""
    times = [seconds(work)]
    while len(times) < 9 and sum(times) < patience:
        times.append(seconds(work))
    return min(times)


def peer_arrays(mdp: grid.MDP) -> tuple[Any, Any]:
    """Rewards and transitions of the live states, and one absorbing state if episodes end."""
    model, live = mdp.model, np.flatnonzero(~mdp.terminal)
    shape = mdp.states * mdp.actions, mdp.states
    outcomes = sparse.csr_array((model.probability, model.successor, model.first_outcome), shape)
    pairs = np.flatnonzero(np.repeat(~mdp.terminal, mdp.actions))
    rewards, transitions = model.reward[live], outcomes[pairs][:, live]
    if len(mdp.exits):  # An absorbing state that nothing reaches would spoil QuantEcon's stopping.
        ending = np.zeros((shape[0], 1))
        ending[mdp.exits, 0] = mdp.exit_chance
        rewards = np.vstack([rewards, np.zeros(mdp.actions)])
        transitions = sparse.block_array(
            [[transitions, ending[pairs]], [None, np.ones((mdp.actions, 1))]]
        )
    transitions = sparse.csr_matrix(transitions)
    transitions.sum_duplicates()
    # Rebuilt, so that SciPy picks its narrowest and fastest indices.
    parts = (
        transitions.data,
        transitions.indices.astype(np.int32),
        transitions.indptr.astype(np.int32),
    )
    return rewards, sparse.csr_matrix(parts, transitions.shape)


def for_quantecon(mdp: grid.MDP, gamma: float) -> Any:
    rewards, transitions = peer_arrays(mdp)
    legal = np.flatnonzero(rewards > -np.inf)
    return DiscreteDP(
        rewards.ravel()[legal], transitions[legal], gamma, *np.divmod(legal, mdp.actions)
    )


def time_quantecon(problem: Any, method: str, values: Any, most_rounds: int = 10**6) -> float:
    """Infinite if it has not finished in `most_rounds`."""
    results = []
    solve = partial(problem.solve, method, epsilon=TOLERANCE, max_iter=most_rounds)
    elapsed = fastest(lambda: results.append(solve()))
    if results[0].num_iter >= most_rounds:
        return np.inf
    np.testing.assert_allclose(results[0].v[: len(values)], values, rtol=0, atol=2 * TOLERANCE)
    return elapsed


def best_of_quantecon(
    problem: Any, values: Any, methods: tuple[str, ...] = ("mpi", "vi")
) -> tuple[float, str]:
    """Value iteration is stopped once it has taken longer than the best method so far."""
    times: dict[str, float] = {}
    for method in methods:
        most_rounds = 10**6
        if method == "vi" and times:
            one_round = fastest(
                partial(problem.bellman_operator, np.zeros(problem.num_states)), 0.1
            )
            most_rounds = 1 + int(min(times.values()) / one_round)
        times[method] = time_quantecon(problem, method, values, most_rounds)
    best = min(times, key=times.__getitem__)
    return times[best], f"QuantEcon {best}"


def time_mdpsolver(mdp: grid.MDP, gamma: float, values: Any) -> float:
    import mdpsolver

    rewards, transitions = peer_arrays(mdp)
    entries = transitions.tocoo()
    columns = *np.divmod(entries.row, mdp.actions), entries.col, entries.data
    solver = mdpsolver.model()
    solver.mdp(
        discount=gamma,
        rewards=rewards.tolist(),
        tranMatElementwise=list(map(list, zip(*(c.tolist() for c in columns), strict=True))),
    )
    elapsed = seconds(partial(solver.solve, algorithm="pi", tolerance=TOLERANCE, parallel=False))
    np.testing.assert_allclose(solver.getValueVector()[: len(values)], values, atol=2 * TOLERANCE)
    return elapsed


def best_by_hand(mdp: grid.MDP, gamma: float, values: Any, bound: float) -> tuple[float, str]:
    """The random policy's values by SciPy and pyamg, from the transitions, set-up included.

    Each solver runs at the loosest of a ladder of tolerances that comes within `bound` of our
    values, or within 1e-6 if that is more. It is spared the search, and proves nothing.
    """
    rewards, transitions = peer_arrays(mdp)
    states, actions = len(values), mdp.actions
    rewards, transitions = (
        rewards[:states],
        sparse.csr_array(transitions[: states * actions, :states]),
    )

    def run(solver: Callable[..., Any], tolerance: float) -> Any:
        places = (
            np.arange(states * actions, dtype=np.int32),
            np.arange(states + 1, dtype=np.int32) * actions,
        )
        choices = sparse.csr_array((np.full(states * actions, gamma / actions), *places))
        system = sparse.eye_array(states, format="csr") - choices @ transitions
        return solver(system, rewards.mean(axis=1), tolerance)

    def krylov(name: str) -> Callable[..., Any]:
        return lambda system, b, rtol: getattr(linalg, name)(system, b, rtol=rtol, maxiter=1000)[0]

    def multigrid(system: Any, b: Any, tolerance: float) -> Any:
        return pyamg.ruge_stuben_solver(system).solve(b, tol=tolerance, accel="bicgstab")

    # Only a map's system is symmetric, and only there do multigrid's coarse levels stay sparse.
    # Sparse factors are several times slower than these on both kinds.
    names = ("bicgstab", "cg") if mdp.columns else ("bicgstab", "lgmres")
    solvers = {f"SciPy {name}": krylov(name) for name in names} | (
        {"pyamg": multigrid} if mdp.columns else {}
    )
    times = {}
    for name, solver in solvers.items():
        for tolerance in 10.0 ** -np.arange(7, 15):
            started = time.perf_counter()
            error = abs(run(solver, tolerance) - values).max()
            elapsed = time.perf_counter() - started
            if error <= max(TOLERANCE, 2 * bound):
                times[name] = elapsed if elapsed > 1 else fastest(partial(run, solver, tolerance))
            if name in times or elapsed > 2 * min(times.values(), default=np.inf):
                break
    best = min(times, key=times.__getitem__)
    return times[best], best

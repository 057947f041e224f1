"""MDPs large enough for each shortcut, against plain policy iteration on dense matrices."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

import grid
from grid import MDP, InputError
from grid.mdp.fast import linear_systems
from grid.mdp.routes import outward_order

STATES, ACTIONS = 240, 3


def successors(shape, random):
    """By state, action and outcome."""
    state, size = np.arange(STATES)[:, None, None], (STATES, ACTIONS, 3)
    return {
        "scattered": random.integers(STATES, size=size),
        "dense": np.broadcast_to(np.arange(STATES), (STATES, ACTIONS, STATES)),
        "certain": random.integers(STATES, size=(STATES, ACTIONS, 1)),
        "ring": np.broadcast_to((state + np.arange(-2, 3)) % STATES, (STATES, ACTIONS, 5)),
        "periodic": (state % 2 + 1 + 2 * random.integers(STATES, size=size)) % STATES,
        "two halves": state // 120 * 120 + random.integers(120, size=size),
        "stages": np.minimum((state // 40 + 1) * 40 + random.integers(40, size=size), STATES - 1),
    }[shape]


def arrays(shape, terminal, seed=0):
    random = np.random.default_rng(seed)
    to = successors(shape, random)
    transitions = np.zeros((STATES, ACTIONS, STATES))
    state, action, _ = np.indices(to.shape)
    np.add.at(transitions, (state, action, to), random.dirichlet([1] * to.shape[2], to.shape[:2]))
    rewards = random.normal(size=(STATES, ACTIONS))
    rewards[:, 1:][random.random((STATES, ACTIONS - 1)) < 0.1] = -np.inf
    return transitions, rewards, np.arange(STATES) >= STATES - terminal


def exact(transitions, rewards, terminal, gamma, policy):
    step = np.einsum("sa,sat->st", policy, transitions) * ~terminal[:, None]
    paid = (policy * np.where((policy > 0) & ~terminal[:, None], rewards, 0)).sum(axis=1)
    return np.linalg.solve(np.eye(STATES) - gamma * step, paid)


def assert_optimal(solution, transitions, rewards, terminal):
    earned = exact(transitions, rewards, terminal, solution.gamma, np.eye(ACTIONS)[solution.policy])
    bound = solution.error_bound or 1e-7
    assert abs(earned - solution.values).max() <= bound + 1e-9 <= 1.001e-6
    gains = (rewards + solution.gamma * transitions @ earned).max(axis=1) - earned
    assert gains[~terminal].max() <= 2 * bound + 1e-9


SHAPES = ["scattered", "dense", "certain", "ring", "periodic", "two halves", "stages"]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("terminal", "gamma"), [(0, 0.9), (0, 0.999), (1, 0.999), (24, 0.99)])
def test_every_shape_of_mdp(shape, terminal, gamma):
    problem = arrays(shape, terminal)
    mdp = MDP.from_arrays(*problem)
    for solve in (grid.value_iteration, grid.policy_iteration):
        assert_optimal(solve(mdp, gamma), *problem)
    policy = grid.random_policy(mdp)
    found = grid.evaluate_policy(mdp, policy, gamma)
    assert abs(found.values - exact(*problem, gamma, policy)).max() <= found.error_bound + 1e-10
    assert found.error_bound <= 1e-6


@pytest.mark.parametrize("shape", ["scattered", "dense", "ring", "periodic", "stages"])
def test_every_shape_at_gamma_one(shape):
    transitions, rewards, terminal = arrays(shape, 10)
    problem = transitions, -abs(rewards), terminal
    mdp = MDP.from_arrays(*problem)
    for solve in (grid.value_iteration, grid.policy_iteration):
        assert_optimal(solve(mdp, 1), *problem)
    policy = grid.random_policy(mdp)
    found = grid.evaluate_policy(mdp, policy, 1)
    assert abs(found.values - exact(*problem, 1, policy)).max() <= found.error_bound + 1e-10


@pytest.mark.parametrize(("shape", "method"), [("ring", "_multigrid"), ("scattered", "_lgmres")])
def test_when_one_method_stalls_the_next_takes_over(shape, method, monkeypatch):
    system, calls = linear_systems.LinearSystem, []
    original = getattr(system, method)
    monkeypatch.setattr(system, method, lambda *given: calls.append(1) or original(*given))
    for stalling in ("_levelled", "_bicgstab"):
        monkeypatch.setattr(system, stalling, lambda _, rewards, values, target: (values, np.inf))
    monkeypatch.setattr(linear_systems, "_LEAST_MULTIGRID", 0)
    monkeypatch.setattr(linear_systems, "_MOST_DENSE", 0)
    problem = arrays(shape, 1)
    mdp = MDP.from_arrays(*problem)
    found = grid.evaluate_policy(mdp, grid.random_policy(mdp), 0.999)
    np.testing.assert_allclose(
        found.values, exact(*problem, 0.999, grid.random_policy(mdp)), atol=1e-6
    )
    assert calls


def test_one_terminal_state_does_not_make_value_iteration_crawl():
    random, pairs = np.random.default_rng(0), 4 * 3000
    parts = np.full(5 * pairs, 0.2), random.integers(3000, size=5 * pairs), 5 * np.arange(pairs + 1)
    mdp = MDP.from_arrays(sparse.csr_array(parts), random.random((3000, 4)), [7])
    assert grid.value_iteration(mdp, 0.999).iterations < 200


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
def test_the_default_tolerance_suits_large_rewards(method):
    world = grid.parse_map("S . . 1e9\n. # . -1\n. . . .").with_settings(0.999)
    result = grid.solve(world, method)
    assert abs(result.values[0, 0] - 0.999**2 * 1e9) <= result.error_bound < 0.01
    with pytest.raises(InputError, match="rounding"):
        grid.solve(world, method, tolerance=1e-6)


def test_small_problems_need_no_compiler_and_get_the_same_values():
    script = (
        "import sys, grid\n"
        "from grid._support import jit\n"
        "jit._MOST_SECONDS_UNCOMPILED = float(sys.argv[1])\n"
        "for name in ('maze', 'russell-norvig', 'windy', 'teleport', 'random-walk'):\n"
        "    print(grid.solve(name, 'policy-iteration').values.tolist())\n"
        "    print(grid.solve(name).q.tolist())\n"
        "    print(grid.evaluate(name, 'random').values.tolist())\n"
        "print('numba' in sys.modules, 'scipy' in sys.modules)"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    plain, compiled = (
        subprocess.check_output(
            [sys.executable, "-W", "error::RuntimeWarning", "-c", script, patience],
            env=environment,
            text=True,
        ).splitlines()
        for patience in ("inf", "-1")
    )
    assert plain[:-1] == compiled[:-1]
    assert (plain[-1], compiled[-1][:4]) == ("False False", "True")


def test_sweeps_start_at_the_goal_and_not_at_a_pit_that_a_slip_may_reach():
    world = grid.parse_map("G . . . . . .\n. . . . . . .\n. . . . . -1 .")
    mdp = world.with_settings(0.99, 0.1, -0.005).mdp
    order = outward_order(mdp, 0.99, mdp.legal).tolist()
    beside_goal, beside_pit = world.index((0, 1)), world.index((2, 6))
    assert order.index(beside_goal) < 2
    assert order.index(beside_pit) > len(order) - 3

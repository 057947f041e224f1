"""Seeded property tests against plain linear algebra, and real tables against QuantEcon."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse

import grid
from grid import MDP, InfiniteValueError, InputError

SOLVERS = [grid.value_iteration, grid.policy_iteration]


def exact_values(transitions, rewards, policy, gamma):
    step = np.einsum("sa,sat->st", policy, transitions)
    paid = (policy * np.where(policy > 0, rewards, 0)).sum(axis=1)
    return np.linalg.solve(np.eye(len(paid)) - gamma * step, paid)


def exact_optimum(transitions, rewards, gamma):
    actions, one_hot = rewards.argmax(axis=1), np.eye(rewards.shape[1])
    while True:
        values = exact_values(transitions, rewards, one_hot[actions], gamma)
        q = rewards + gamma * transitions @ values
        better = q.max(axis=1) > values + 1e-12 * (1 + abs(values).max())
        if not better.any():
            return values
        actions = np.where(better, q.argmax(axis=1), actions)


def assert_solved(solution, transitions, rewards, tolerance):
    truth = exact_optimum(transitions, rewards, solution.gamma)
    assert abs(solution.values - truth).max() <= solution.error_bound + 1e-9 <= tolerance + 1e-9
    one_hot = np.eye(rewards.shape[1])[solution.policy]
    earned = exact_values(transitions, rewards, one_hot, solution.gamma)
    assert abs(solution.values - earned).max() <= solution.error_bound + 1e-9


@pytest.mark.parametrize("seed", range(60))
def test_random_mdps_agree_with_a_direct_solve(seed):
    random = np.random.default_rng(seed)
    states, actions, branches = random.integers([2, 1, 1], [40, 5, 4])
    transitions = np.zeros((states, actions, states))
    for pair in np.ndindex(states, actions):
        np.add.at(
            transitions[pair],
            random.integers(states, size=branches),
            random.dirichlet([1] * branches),
        )
    rewards = random.normal(size=(states, actions))
    rewards[:, 1:][random.random((states, actions - 1)) < 0.2] = -np.inf
    terminal = random.random(states) < random.choice([0, 0.2])
    matrix = sparse.csr_array(transitions.reshape(-1, states)) if seed % 2 else transitions
    mdp = MDP.from_arrays(matrix, rewards, terminal)
    transitions[terminal], rewards[terminal] = 0, 0
    gamma, tolerance = random.choice([0, 0.5, 0.9, 0.99]), random.choice([1e-2, 1e-6])

    for solve, sweep in product(SOLVERS, [None, "in-place"]):
        assert_solved(
            solve(mdp, gamma, tolerance=tolerance, sweep=sweep), transitions, rewards, tolerance
        )
    policy = grid.random_policy(mdp)
    found = grid.evaluate_policy(mdp, policy, gamma, tolerance)
    truth = exact_values(transitions, rewards, policy, gamma)
    assert abs(found.values - truth).max() <= found.error_bound + 1e-12 <= tolerance + 1e-12
    np.testing.assert_allclose(found.q, rewards + gamma * transitions @ truth, atol=tolerance)


def random_world(random, size):
    symbols = [".", "#", "H", "C", "+1", "-1", "2.5"]
    cells = random.choice(symbols, size, p=[0.72, 0.12, 0.03, 0.03, 0.04, 0.04, 0.02])
    cells[0, 0] = "S"
    world = grid.parse_map("\n".join(map(" ".join, cells)))
    return world.with_settings(
        None, random.choice([0, 0.2, 2 / 3, 1]), random.choice([0, 0, -0.04, 0.1])
    )


def dense(world):
    """The world's arrays, from its agent-environment face."""
    transitions, rewards = (
        np.zeros((world.kind.size, 4, world.kind.size)),
        np.zeros((world.kind.size, 4)),
    )
    for state in map(tuple, np.argwhere(world.kind == 0)):
        for action, name in enumerate(grid.ACTIONS):
            for chance, successor, reward in world.outcomes(state, name):
                transitions[world.index(state), action, world.index(successor)] += chance
                rewards[world.index(state), action] += chance * reward
    return transitions, rewards


@pytest.mark.parametrize("seed", range(40))
def test_random_maps_agree_with_a_direct_solve(seed):
    random = np.random.default_rng(seed)
    world, gamma = random_world(random, (12, 13)), random.choice([0.8, 0.99, 0.999])
    for solve in SOLVERS:
        assert_solved(solve(world.mdp, gamma), *dense(world), 1e-6)


@pytest.mark.parametrize("seed", range(80))
def test_gamma_one_is_the_limit_of_discounting(seed):
    world = random_world(np.random.default_rng(seed), (4, 4))
    transitions, rewards = dense(world)
    nearly = exact_optimum(transitions, rewards, 1 - 1e-8)
    for solve in SOLVERS:
        if abs(nearly[0]) > 1e5:
            with pytest.raises(InfiniteValueError):
                solve(world.mdp, 1)
        else:
            solution, finite = solve(world.mdp, 1), abs(nearly) < 1e5
            earned = exact_values(transitions, rewards, np.eye(4)[solution.policy], 1 - 1e-8)
            np.testing.assert_array_equal(np.isfinite(solution.values), finite)
            np.testing.assert_allclose(
                [solution.values[finite], earned[finite]],
                [nearly[finite]] * 2,
                rtol=1e-4,
                atol=1e-4,
            )


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("FrozenLake", "frozen-lake"),
        ("FrozenLake8x8", "frozen-lake-8x8"),
        ("CliffWalking", "cliff"),
        ("Taxi", None),
    ],
)
def test_gymnasiums_tables_agree_with_quantecon(name, ours):
    gymnasium = pytest.importorskip("gymnasium")
    environment = gymnasium.make(
        max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))
    )
    markov = pytest.importorskip("quantecon.markov")
    table = environment.unwrapped.P
    over, actions = len(table), len(table[0])
    transitions, rewards = np.zeros((over + 1, actions, over + 1)), np.zeros((over + 1, actions))
    transitions[over, :, over] = 1
    for state, action in product(table, range(actions)):
        for chance, successor, reward, ended in table[state][action]:
            transitions[state, action, over if ended else successor] += chance
            rewards[state, action] += chance * reward
    theirs = (
        markov.DiscreteDP(rewards, transitions, 0.99)
        .solve("vi", epsilon=1e-9, max_iter=10**6)
        .v[:-1]
    )

    for solve in SOLVERS:
        np.testing.assert_allclose(
            solve(MDP.from_gymnasium(environment), 0.99).values, theirs, atol=1e-6
        )
    if ours:
        result = grid.solve(ours, gamma=0.99)
        free = result.actions.ravel() >= 0
        np.testing.assert_allclose(result.values.ravel()[free], theirs[free], atol=1e-6)


def test_a_lakes_policy_crosses_gymnasiums_lake_once_its_actions_are_renumbered():
    lake = MDP.from_gymnasium(pytest.importorskip("gymnasium").make("FrozenLake-v1"))
    ours = grid.solve("frozen-lake").actions.ravel()
    assert grid.expected_return(lake, 3 - ours, 1, 100)[0] == pytest.approx(0.740, abs=5e-4)


def test_expected_return_stops_at_the_step_limit():
    world = grid.load_world("sutton-barto")
    assert grid.expected_return(world.mdp, [0] * 16, 1, 7)[[1, 8]].tolist() == [-7, -2]


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_tolerance_beyond_rounding_is_refused_not_ignored(solve):
    with pytest.raises(InputError, match="rounding"):
        solve(grid.load_world("frozen-lake").mdp, 0.999, tolerance=1e-15)


@pytest.mark.parametrize(
    ("transitions", "rewards", "message"),
    [
        ([[[0.5]]], [[0]], "sum to 1"),
        ([[[np.nan]]], [[0]], "NaN"),
        ([[[1.5, -0.5]], [[0, 1]]], [[0], [0]], "negative"),
        ([[[1]]], [[np.nan]], "reward"),
        ([[[1]]], [[-np.inf]], "no legal action"),
        ([[[1, 0]]], [[0]], "shape"),
    ],
)
def test_a_faulty_mdp_is_refused(transitions, rewards, message):
    with pytest.raises(InputError, match=message):
        MDP.from_arrays(transitions, rewards)


@pytest.mark.parametrize(
    "policy", [[0] * 15, [4] * 16, np.full((16, 4), 0.3), np.full((16, 4), np.nan)]
)
def test_a_faulty_policy_is_refused(policy):
    with pytest.raises(InputError, match="policy"):
        grid.evaluate_policy(grid.load_world("maze").mdp, policy, 0.9)


@pytest.mark.parametrize("seed", range(6))
def test_at_gamma_one_rounding_does_not_make_policy_iteration_cycle(seed):
    world = grid.parse_map("G" + "." * 19 + ("\n" + "." * 20) * 19).with_settings(1, 0.2)
    first = np.random.default_rng(seed).integers(4, size=400) if seed else "random"
    np.testing.assert_allclose(
        grid.solve(world, "policy-iteration", policy=first).values.ravel()[1:], 1, atol=1e-6
    )


def test_at_gamma_one_a_policy_too_slow_for_floating_point_is_refused():
    world = grid.parse_map("S" + "." * 14 + "G\n" + "." * 16).with_settings(1, 0.2)
    upstream = np.array([["left"] * 16, ["up"] * 16])
    with pytest.raises(InputError, match="steps to finish"):
        grid.evaluate(world, upstream)
    assert grid.solve(world, "policy-iteration", policy=upstream).values[0, 0] == pytest.approx(1)


def test_at_gamma_one_a_large_value_elsewhere_hides_no_gain():
    world = grid.parse_map("S . . . 1 # . 1e12\n. . . . 2 # . .")
    assert grid.solve(world, "policy-iteration", policy="right", gamma=1).values[0, 0] == 2


def test_at_gamma_one_a_cycle_that_sums_to_nothing_is_not_infinite():
    mdp = MDP.from_gymnasium(
        [[[(1, 1, 1, False)], [(1, 0, 0, True)]], [[(1, 0, -1, False)], [(1, 0, -1, True)]]]
    )
    assert grid.policy_iteration(mdp, 1, grid.random_policy(mdp)).values.tolist() == [0, -1]

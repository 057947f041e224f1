"""Small seeded maps and MDPs, planned in every way and set beside plain linear algebra."""

from itertools import product

import numpy as np

import grid


def random_problem(random, gamma):
    """The MDP, and its transitions and rewards as arrays in which terminal states lead nowhere."""
    cost = random.choice([1e-8, 1e-5, 0.001, 0.04, 1, 0])
    if random.random() < 0.5:
        shape = random.integers([1, 2], [4, 5])
        cells = random.choice([".", "#", "H", "+1", "-1", "-5"], shape, p=[0.7, 0.08, *[0.055] * 4])
        cells[0, 0], cells[-1, -1] = "S", random.choice(["-1", "+1", "-5"])
        world = grid.parse_map("\n".join(map(" ".join, cells)), legend="S=S,-1=-1,-5=-5")
        world = world.with_settings(gamma, random.choice([0, 0.2, 2 / 3]), -cost)
        transitions, rewards = np.zeros((cells.size, 4, cells.size)), np.zeros((cells.size, 4))
        for state, action in product(map(tuple, np.argwhere(world.kind == 0)), range(4)):
            for chance, to, reward in world.outcomes(state, grid.ACTIONS[action]):
                transitions[world.index(state), action, world.index(to)] += chance
                rewards[world.index(state), action] += chance * reward
        return world.mdp, transitions, rewards
    states, actions = random.integers([3, 1], [9, 4])
    transitions = np.zeros((states, actions, states))
    for pair in np.ndindex(states - 2, actions):
        to = random.integers(states, size=random.integers(1, 4))
        np.add.at(transitions[pair], to, random.dirichlet([1] * len(to)))
    rewards = transitions[..., -2:] @ random.normal(-0.5, 2, 2)  # The last two states are exits.
    rewards[:-2] -= cost * random.uniform(1, 2, (states - 2, actions))
    return (
        grid.MDP.from_arrays(transitions, rewards, [states - 2, states - 1]),
        transitions,
        rewards,
    )


def direct_values(transitions, rewards, policy, gamma):
    """Steps never pay, so at γ = 1 a state is worth -inf if it may come to pay for ever."""
    step, paid = np.einsum("sa,sat->st", policy, transitions), (policy * rewards).sum(axis=1)
    reaches = np.linalg.matrix_power(np.eye(len(paid)) + (step > 0), len(paid)) > 0
    circling = np.all(reaches.T | ~reaches, axis=1) & (gamma == 1)
    doomed = reaches @ (circling & (paid != 0))
    live, values = ~circling & ~doomed, np.where(doomed, -np.inf, 0.0)
    equations = np.eye(live.sum()) - gamma * step[np.ix_(live, live)]
    values[live] = np.linalg.solve(equations, paid[live])
    return values


def direct_optimum(transitions, rewards, gamma):
    """As a linear programme would have it: improve on the random policy, then on resting."""
    one_hot = np.eye(rewards.shape[1])
    allowed = np.ones(rewards.shape, bool)
    for _ in rewards:  # Shun whatever is doomed even when trying everything that is still allowed.
        step = (transitions * allowed[..., None]).sum(axis=1) > 0
        reaches = np.linalg.matrix_power(np.eye(len(step)) + step, len(step)) > 0
        hopeful = reaches @ np.all(rewards == 0, axis=1) | (gamma < 1)
        free = np.any((rewards == 0) & allowed & (transitions.sum(axis=2) > 0), axis=1)
        allowed = transitions @ ~(hopeful | reaches @ free) == 0
    allowed |= ~allowed.any(axis=1, keepdims=True)
    policy = allowed / allowed.sum(axis=1, keepdims=True)
    resting = rewards == 0
    for _ in rewards:
        resting &= transitions @ ~resting.any(axis=1) == 0
    while True:
        values = direct_values(transitions, rewards, policy, gamma)
        q = rewards + gamma * transitions @ np.maximum(values, -1e200)
        better = np.isfinite(values) & (q.max(axis=1) > values + 1e-13 * (1 + abs(q.max(axis=1))))
        rest = resting.any(axis=1) & (values < -1e-13)
        if better.any():
            policy[better] = one_hot[q.argmax(axis=1)][better]
        elif rest.any():
            policy[rest] = one_hot[resting.argmax(axis=1)][rest]
        else:
            return values


def check_seed(seed):
    """Returns how many answers had a bound, and how many had none."""
    random = np.random.default_rng(seed)
    gamma = 1 if seed % 3 == 0 else random.choice([0.5, 0.9, 0.99])
    mdp, transitions, rewards = random_problem(random, gamma)
    tolerance = random.choice([None, 0.001, 0.01, 0.5])
    best, one_hot = direct_optimum(transitions, rewards, gamma), np.eye(mdp.actions)
    wandering = grid.random_policy(mdp)

    def evaluate(mdp, gamma, **options):
        return grid.evaluate_policy(mdp, wandering, gamma, **options)

    bounds = []
    for plan, sweep in product(
        [grid.value_iteration, grid.policy_iteration, evaluate], [None, "in-place", "synchronous"]
    ):
        truth = direct_values(transitions, rewards, wandering, gamma) if plan is evaluate else best
        try:
            found = plan(mdp, gamma, tolerance=tolerance, sweep=sweep)
        except grid.InfiniteValueError:
            assert np.isinf(truth[mdp.start > 0]).all(), seed
            continue
        bounds.append(found.error_bound)
        assert (found.error_bound or 0) <= (
            tolerance or 1e-6 * max(1, abs(truth[truth > -np.inf]).max())
        )
        # The direct solve rounds too. Without a bound, the values must be as good as its own.
        close = {
            "atol": 1e-11 + (found.error_bound or 1e-8),
            "rtol": 1e-11,
            "err_msg": f"seed {seed}",
        }
        np.testing.assert_allclose(found.values, truth, **close)
        if plan is not evaluate:
            earned = direct_values(transitions, rewards, one_hot[found.policy], gamma)
            np.testing.assert_allclose(earned, found.values, **close)
    return len(bounds) - bounds.count(None), bounds.count(None)

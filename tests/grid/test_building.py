"""MDPs from functions, arrays, Gymnasium's tables and maps."""

import pickle

import numpy as np
import pytest
from scipy import sparse

import grid
from grid import MDP, InputError


def stakes(capital):
    return range(1, min(capital, 100 - capital) + 1)


def bet(capital, stake):
    return [(0.4, capital + stake, capital + stake == 100), (0.6, capital - stake, 0)]


def test_the_gambler_is_looked_up_by_capital():
    mdp = MDP.from_function(50, stakes, bet)
    solution = grid.value_iteration(mdp, 1)
    assert (mdp.states, mdp.state(0), mdp.start[0]) == (101, 50, 1)
    assert [solution.value(capital) for capital in (25, 50, 75)] == pytest.approx([0.16, 0.4, 0.64])
    assert (solution.action(50), solution.action(100)) == (50, None)
    with pytest.raises(InputError, match="101 is not a state"):
        solution.value(101)


def test_outcomes_keep_their_own_rewards_and_their_endings():
    moves = {
        ("a", "go"): ("b", 0),
        ("a", "quit"): ("over", 2),
        ("b", "quit"): [(0.25, "over", 4), (0.75, "over", -4), (0, "nowhere", 0)],
        ("b", "go"): ("a", 1),
    }
    mdp = MDP.from_function("a", lambda s: [a for at, a in moves if at == s], lambda *p: moves[p])
    assert list(zip(*pickle.loads(pickle.dumps(mdp)).outcomes, strict=True)) == [
        (0, 1, 1, 0, False),
        (1, 1, 2, 2, True),
        (2, 1, 0, 1, False),
        (3, 0.25, 2, 4, True),
        (3, 0.75, 2, -4, True),
    ]


@pytest.mark.parametrize(
    ("start", "actions", "move", "message"),
    [
        ([0], lambda s: [0], lambda s, a: (s, 0), "hashable"),
        (0, lambda s: None, lambda s, a: (s, 0), "must give a list"),
        (0, lambda s: [], lambda s, a: (s, 0), "no legal action"),
        (0, lambda s: [0], lambda s, a: 1, r"move\(0, 0\) gave 1"),
        (0, lambda s: [0], lambda s, a: (1, 0, True), "must give"),
        (0, lambda s: [0], lambda s, a: [], "must give"),
        (0, lambda s: [0], lambda s, a: ([1], 0), "hashable"),
        ("s", lambda s: "a", lambda s, a: [(0.5, s, 1)], "state 's', action 'a'.*sum to 1"),
        (0, lambda s: [0], lambda s, a: (s, np.nan), "reward"),
        (0, lambda s: [0], lambda s, a: (s + 1, 0), "more than 1,000 states"),
    ],
)
def test_faulty_functions_are_refused(start, actions, move, message, monkeypatch):
    monkeypatch.setattr("grid.mdp.sources.MOST_STATES", 1000)
    with pytest.raises(InputError, match=message):
        MDP.from_function(start, actions, move)


@pytest.mark.parametrize("name", ["russell-norvig", "cliff", "frozen-lake"])
def test_a_maps_outcomes_are_those_of_its_moves(name):
    world = grid.load_world(name)
    expected = [
        (4 * world.index(state) + action, chance, world.index(to), reward, world.is_terminal(to))
        for state in map(world.mdp.state, np.flatnonzero(~world.mdp.terminal))
        for action, word in enumerate(grid.ACTIONS)
        for chance, to, reward in world.outcomes(state, word)
    ]
    assert list(zip(*world.mdp.outcomes, strict=True)) == expected
    assert world.mdp.start[world.index(world.start)] == world.mdp.start.sum() == 1


def test_the_start_of_arrays():
    arrays = [[[1, 0, 0]], [[1, 0, 0]], [[0, 1, 0]]], [[0], [1], [1]]
    assert MDP.from_arrays(*arrays).start.tolist() == [0, 1, 0]
    assert MDP.from_arrays(*arrays, start=2).start.tolist() == [0, 0, 1]
    assert MDP.from_arrays(*arrays, start=[0, 0.5, 0.5]).start.tolist() == [0, 0.5, 0.5]
    for start in (3, [1, 1, 0], [1, 0]):
        with pytest.raises(InputError, match="start must be"):
            MDP.from_arrays(*arrays, start=start)


def test_gymnasium_gives_its_starts_or_is_refused_without_a_table():
    gymnasium = pytest.importorskip("gymnasium")
    taxi = gymnasium.make(next(name for name in gymnasium.registry if name.startswith("Taxi")))
    assert np.count_nonzero(MDP.from_gymnasium(taxi).start) == 300
    with pytest.raises(InputError, match="BlackjackEnv has no table"):
        MDP.from_gymnasium(gymnasium.make("Blackjack-v1"))


# The forest of pymdptoolbox's documentation, by action: wait, and cut.
FOREST = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
TIMBER = np.array([[0, 0], [0, 1], [4, 2]])
BY_OUTCOME = np.repeat(TIMBER.T[:, :, None], 3, axis=2)


@pytest.mark.parametrize(
    ("transitions", "rewards", "layout"),
    [
        (FOREST, TIMBER, "pymdptoolbox"),
        (FOREST.tolist(), BY_OUTCOME, "pymdptoolbox"),
        (list(map(sparse.csr_matrix, FOREST)), TIMBER, "pymdptoolbox"),
        (
            np.array(list(map(sparse.csr_matrix, FOREST)), object),
            sparse.csr_matrix(TIMBER),
            "pymdptoolbox",
        ),
        (
            list(map(sparse.coo_array, FOREST)),
            list(map(sparse.csr_array, BY_OUTCOME)),
            "pymdptoolbox",
        ),
        (FOREST.swapaxes(0, 1), BY_OUTCOME.swapaxes(0, 1), "state-first"),
        (sparse.csr_array(FOREST.swapaxes(0, 1).reshape(6, 3)), TIMBER, "state-first"),
    ],
)
def test_other_peoples_arrays(transitions, rewards, layout):
    mdp = MDP.from_arrays(transitions, rewards, layout=layout)
    assert grid.value_iteration(mdp, 0.9).values == pytest.approx([26.244, 29.484, 33.484])


@pytest.mark.parametrize("transitions", [FOREST, list(map(sparse.csr_matrix, FOREST))])
def test_a_shape_error_suggests_the_other_layout(transitions):
    with pytest.raises(InputError, match='layout="pymdptoolbox"'):
        MDP.from_arrays(transitions, TIMBER)


def test_rewards_by_outcome_reach_the_learner_and_the_users_arrays_are_untouched():
    transitions = np.array([[[0.5, 0.5000001]], [[0, 1]]])
    mdp = MDP.from_arrays(transitions, [[[2, -2]], [[9, 0]]])
    assert (mdp.outcomes.reward.tolist(), mdp.outcomes.ends.tolist()) == ([2, -2], [False, True])
    assert transitions[0, 0, 1] == 0.5000001


def test_a_bandit_whose_rewards_average_nothing_is_not_terminal():
    mdp = MDP.from_gymnasium([[[(0.5, 0, 1, True), (0.5, 0, -1, True)]]])
    assert mdp.outcomes.reward.tolist() == [1, -1]


@pytest.mark.parametrize("solve", [grid.value_iteration, grid.policy_iteration])
@pytest.mark.parametrize("gamma", [0.5, 1])
@pytest.mark.parametrize("loops", [0, 1])
def test_rewards_by_state_count_in_terminal_states_too(solve, gamma, loops):
    line = np.zeros((5, 2, 5))
    line[[1, 2, 3], 0, [0, 1, 2]] = line[[1, 2, 3], 1, [2, 3, 4]] = 1
    line[0, :, 0] = line[4, :, 4] = loops
    mdp = MDP.from_arrays(line, [-2, -0.1, -0.1, -0.1, 3], terminal=[0, 4])
    utilities = [3]
    for _ in range(3):
        utilities.insert(0, -0.1 + gamma * utilities[0])
    solution = solve(mdp, gamma)
    assert solution.values == pytest.approx([-2, *utilities])
    assert (solution.policy[1:4].tolist(), mdp.start.argmax()) == ([1, 1, 1], 1)
    assert grid.evaluate_policy(mdp, [-1, 1, 1, 1, -1], gamma).values == pytest.approx(
        solution.values
    )


def test_an_environment_that_its_table_does_not_describe_is_refused():
    gymnasium = pytest.importorskip("gymnasium")
    lake = gymnasium.make("FrozenLake-v1")

    class Shaped(type(lake.unwrapped)):
        def step(self, action):
            state, reward, *rest = super().step(action)
            return state, reward - 0.01, *rest

    taxi = max(name for name in gymnasium.registry if name.startswith("Taxi"))
    refused = {
        "TransformReward": gymnasium.wrappers.TransformReward(lake, lambda reward: 10 * reward),
        "Shaped": Shaped(),
        "fickle_passenger": gymnasium.make(taxi),
    }
    refused["fickle_passenger"].unwrapped.fickle_passenger = True
    for cause, environment in refused.items():
        with pytest.raises(InputError, match=f"does not describe.*{cause}"):
            MDP.from_gymnasium(environment)
    watched = MDP.from_gymnasium(gymnasium.wrappers.RecordEpisodeStatistics(lake))
    assert "limit of 100 steps does not apply" in str(grid.value_iteration(watched, 0.9))
    assert "does not apply" not in str(grid.backward_induction(watched, 1, 100))

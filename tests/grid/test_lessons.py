"""Published values, and the faults that such programs are known for."""

import numpy as np
import pytest

import grid
from grid import InfiniteValueError
from grid.worlds.solving import METHODS

MAZE_ROUNDS = [
    ("dddd dd.d dddd ddr.", [[0, 0, -1, 0.81], [0, 0, 0, 0.9], [0, 0, 0.9, 1], [0, 0, 1, 0]]),
    (
        "ddrd dd.d drdd drr.",
        [[0, 0.6561, 0.729, 0.81], [0, 0.729, 0, 0.9], [0, 0.81, 0.9, 1], [0, 0.9, 1, 0]],
    ),
    (
        "rdrd rd.d rrdd rrr.",
        [
            [0.59049, 0.6561, 0.729, 0.81],
            [0.6561, 0.729, 0, 0.9],
            [0.729, 0.81, 0.9, 1],
            [0.81, 0.9, 1, 0],
        ],
    ),
]
OPTIMAL = {
    "maze": MAZE_ROUNDS[-1][1],
    "sutton-barto": [[0, -1, -2, -3], [-1, -2, -3, -2], [-2, -3, -2, -1], [-3, -2, -1, 0]],
    "russell-norvig": [
        [0.811558, 0.867808, 0.917808, 0],
        [0.761558, np.nan, 0.660274, 0],
        [0.705308, 0.655308, 0.611416, 0.387925],
    ],
}
RANDOM_WALK = [[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]]

every_method = pytest.mark.parametrize("method", METHODS)
every_sweep = pytest.mark.parametrize("sweep", [None, "in-place", "synchronous"])


def letters(actions):
    return " ".join("".join("urdl."[a] for a in row) for row in np.reshape(actions, (4, 4)))


def test_the_lessons_three_rounds():
    events = []
    result = grid.solve("maze", "policy-iteration", trace=events.append)
    rounds = [event for event in events if isinstance(event, grid.Round)]
    for found, (policy, values) in zip(rounds, MAZE_ROUNDS, strict=True):
        assert letters(found.policy) == policy
        assert found.values == pytest.approx(np.ravel(values))
    untraced = grid.solve("maze", "policy-iteration")
    assert result.iterations == untraced.iterations == 3
    assert letters(result.actions) == letters(untraced.actions) == MAZE_ROUNDS[-1][0]


@every_method
@every_sweep
@pytest.mark.parametrize("name", OPTIMAL)
def test_published_optimal_values(name, method, sweep):
    np.testing.assert_allclose(
        grid.solve(name, method, sweep=sweep).values, OPTIMAL[name], atol=1.5e-6
    )


@every_method
@pytest.mark.parametrize(
    ("name", "gamma", "value"),
    [
        ("frozen-lake", 0.9, 0.068891),
        ("frozen-lake", None, 0.542026),
        ("frozen-lake", 1, 0.823529),
        ("cliff", None, -13),
        ("cliff", 0.9, -7.458134),
    ],
)
def test_published_start_values(name, gamma, value, method):
    result = grid.solve(name, method, gamma=gamma)
    assert result.values[result.world.start] == pytest.approx(value, abs=1.5e-6)


@pytest.mark.parametrize(("sweep", "first"), [("synchronous", -1), ("in-place", -1.25)])
def test_the_random_policy_sweep_by_sweep(sweep, first):
    sweeps = []
    result = grid.evaluate("sutton-barto", "random", sweep=sweep, trace=sweeps.append)
    assert sweeps[0].values[2] == first
    np.testing.assert_allclose(result.values, RANDOM_WALK)
    assert (result.q[2, 3, 2], result.q[1, 3, 2]) == pytest.approx((-1, -15))  # Exercise 4.1.


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("slip", [0, 0.2])
def test_policy_iteration_does_not_cycle_on_ties(slip, gamma):
    world = grid.parse_map("G" + "." * 11 + ("\n" + "." * 12) * 11).with_settings(gamma, slip, -0.1)
    first = grid.solve(world, "policy-iteration", policy="random")
    assert grid.solve(world, "policy-iteration", policy=first.policy).iterations == 1


def test_a_policy_that_never_finishes_is_named_or_repaired():
    with pytest.raises(InfiniteValueError, match=r"cells \(0, 1\), \(0, 2\)") as error:
        grid.evaluate("sutton-barto", "up")
    assert error.value.states.tolist() == [1, 2, 3, 5, 6, 7, 9, 10, 11, 13, 14]
    solved = grid.solve("sutton-barto", "policy-iteration", policy="up")
    np.testing.assert_allclose(solved.values, OPTIMAL["sutton-barto"])


@every_method
@pytest.mark.parametrize(
    ("text", "step_reward", "cell"), [("G.#S", -1, r"cell \(0, 3\)"), ("G.", 1, r"cell \(0, 1\)")]
)
def test_infinite_optimal_values_are_named(text, step_reward, cell, method):
    with pytest.raises(InfiniteValueError, match=cell):
        grid.solve(grid.parse_map(text), method, gamma=1, step_reward=step_reward)


@every_method
@pytest.mark.parametrize("gamma", [0, 0.9, 1])
@pytest.mark.parametrize("text", ["S..\n..T", "S..\n..."])
def test_no_rewards_give_no_values(text, gamma, method):
    assert not grid.solve(grid.parse_map(text), method, gamma=gamma, slip=0.1).values.any()


def test_at_gamma_one_idling_beats_a_bad_exit():
    world = grid.parse_map("S . -1").with_settings(gamma=1)
    for result in (grid.solve(world), grid.solve(world, "policy-iteration", policy="right")):
        assert not result.values.any()
        assert grid.walk(world, result.policy).ending == "loop"


@every_method
@pytest.mark.parametrize("step_reward", [0, -0.04])
@pytest.mark.parametrize("length", [500, 20_000])
def test_every_arrow_of_a_corridor_leads_to_the_goal(length, step_reward, method):
    world = grid.parse_map("." * length + "G").with_settings(step_reward=step_reward)
    assert set(grid.solve(world, method).policy[0, :-1]) == {"right"}


@every_method
def test_where_values_underflow_arrows_still_weigh_goals_and_shun_holes(method):
    world = grid.parse_map("1" + "." * 20_000 + "2\n" + "H" * 20_002)
    # From column c the left goal is worth 0.9^(c - 1), and the right one 2 * 0.9^(20000 - c).
    last_left = int((20_001 + np.log(2) / np.log(0.9)) / 2)
    expected = ["left"] * last_left + ["right"] * (20_000 - last_left)
    assert grid.solve(world, method).policy[0, 1:-1].tolist() == expected


@every_method
def test_at_gamma_one_the_policy_does_not_circle(method):
    result = grid.solve("frozen-lake", method, gamma=1, slip=0)
    walk = grid.walk(result.world, result.policy)
    assert (len(walk.actions), walk.discounted_return) == (6, 1)


def test_the_cliff_sends_you_back_without_ending():
    world = grid.load_world("cliff")
    assert world.move(world.start, "right") == ((3, 0), -100)
    assert world.legal_actions(world.start) == grid.ACTIONS
    assert world.move((0, 0), "up") == ((0, 0), -1)
    assert world.legal_actions((3, 11)) == ()


def test_a_walk_reports_a_loop_and_stops():
    walk = grid.walk("maze", "down")
    assert (walk.ending, walk.path[-2:]) == ("loop", [(3, 0), (3, 0)])
    assert grid.walk("maze").discounted_return == pytest.approx(0.59049)


def test_sampled_walks_average_to_the_exact_value():
    world = grid.load_world("russell-norvig")
    policy = grid.solve(world).policy
    returns = [grid.walk(world, policy, seed=seed).discounted_return for seed in range(1000)]
    assert np.mean(returns) == pytest.approx(0.705308, abs=4 * np.std(returns) / 1000**0.5)

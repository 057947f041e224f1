from dataclasses import replace

import numpy as np
import pytest

import grid
import selfplay
from selfplay import InputError
from selfplay.training.world import open_world


def test_on_the_cliff_sarsa_is_safe_and_q_learning_is_short():
    result = selfplay.compare(world="cliff", seeds=8)
    assert all(run.path_steps == 13 for run in result.runs_of("q-learning"))
    assert all(run.path_steps > 13 for run in result.runs_of("sarsa"))
    assert result.runs[-1].curves["greedy_return"][-1] == pytest.approx(result.study.optimum)
    real = {(d.measure, d.better) for d in result.differences if d.exceeds_noise}
    assert ("return_while_exploring", "sarsa") in real


def test_q_learning_nears_the_optimum_where_moves_slip():
    result = selfplay.compare("q-learning", world="russell-norvig", seeds=3)
    assert [run.curves["greedy_return"][-1] for run in result.runs] == pytest.approx(
        [0.7053] * 3, abs=0.03
    )


def test_every_predictor_nears_the_published_values():
    truth = [0, -14, -20, -22, -14, -18, -20, -20, -20, -20, -18, -14, -22, -20, -14, 0]
    result = selfplay.predict("sutton-barto", seeds=2, episodes=100_000, alpha="0.02:0.00005:exp")
    assert list(result.summary) == ["td0", "n-step-td", "monte-carlo"]
    for run in result.runs:
        assert run.values == pytest.approx(truth, abs=0.7)
        assert run.curves["rms_error"][-1] == pytest.approx(
            np.linalg.norm(np.subtract(run.values, truth)) / 14**0.5
        )


@pytest.mark.parametrize("method", ["td0", "n-step-td", "monte-carlo"])
def test_being_cut_off_is_not_the_end(method):
    endless = grid.parse_map("S").with_settings(gamma=0.9, step_reward=-1)
    result = selfplay.predict(endless, "up", method, seeds=1, max_steps=5, alpha=0.5, episodes=500)
    assert result.runs[0].values == pytest.approx([-10])


@pytest.mark.parametrize("n", [1, 2, 50])
def test_prediction_matches_the_pseudocode(n):
    world = grid.parse_map("S . . . G").with_settings(step_reward=-0.5)
    followed = replace(open_world(world), followed=grid.load_policy("right", world))
    vars(followed)["start"] = world.mdp.start
    agent = selfplay.train(world=followed, episodes=5, alpha=0.3, gamma=0.9, n=n)

    values, rewards = [0.0] * 4, [-0.5, -0.5, -0.5, 0.5]
    for _ in range(5):
        for t in range(4):
            target = sum(0.9**i * r for i, r in enumerate(rewards[t : t + n]))
            target += 0.9**n * values[t + n] if t + n < 4 else 0
            values[t] += 0.3 * (target - values[t])
    assert agent.q[:4].max(axis=1) == pytest.approx(values, abs=1e-14)


@pytest.mark.parametrize(
    "options",
    [
        {"world": "cliff", "symmetry": True},
        {"slip": 0.1},
        {"world": "cliff", "max_steps": 0},
        {"seeds": 0},
    ],
)
def test_settings_that_make_no_sense_are_refused(options):
    with pytest.raises(InputError):
        selfplay.compare(**options)


def two_doors():
    """Action 0 pays 1 and action 1 pays 0; either ends the episode."""
    return grid.MDP.from_function(0, lambda s: range(2 * (s == 0)), lambda s, a: (1, 1 - a))


def test_the_return_while_exploring_is_exact_and_weighs_rounds_by_their_length():
    options = {"alpha": 1, "initial_value": 5, "episodes": 1000, "seeds": 1}
    result = selfplay.compare("sarsa", world=two_doors(), epsilon="0.8:0", **options)
    (run,) = result.runs
    ends = np.array(run.episodes)
    expected = 1 - 0.8 * np.maximum(1 - ends / 999, 0) / 2  # Half of the random moves pay 0.
    assert run.curves["exploring_return"][5:] == pytest.approx(expected[5:])
    mean = result.summary["sarsa"]["return_while_exploring"].value
    assert mean == pytest.approx(0.81, abs=0.005)  # Rounds counted alike would give 0.74.


def test_maximisation_bias():
    """Sutton and Barto, example 6.7: left leads to ten actions that pay -0.1 on average."""

    def move(state, action):
        if state == "A":
            return ("B" if action == 0 else "end"), 0
        return [(0.5, "end", 0.9), (0.5, "end", -1.1)]

    mdp = grid.MDP.from_function("A", lambda s: range({"A": 2, "B": 10, "end": 0}[s]), move)

    def share_left(algo):
        options = {"world": mdp, "alpha": 0.1, "epsilon": 0.1, "gamma": 1, "episodes": 100}
        runs = [selfplay.train(algo, seed=seed, **options) for seed in range(40)]
        return np.mean([run.table.visits[0, 0] / 100 for run in runs])

    assert share_left("q-learning") > 0.55
    assert share_left("double-q-learning") < 0.35


def test_the_windy_gridworld_takes_fifteen_steps():
    result = selfplay.compare(["sarsa", "q-learning"], world="windy", seeds=5)
    assert [run.path_steps for run in result.runs_of("q-learning")] == [15] * 5
    assert min(run.path_steps for run in result.runs_of("sarsa")) == 15


def test_on_the_random_walk_the_best_lambda_is_between_0_and_1():
    options = {"episodes": 10, "seeds": 12, "alpha": [0.05, 0.1, 0.2, 0.4, 0.8]}
    result = selfplay.predict("random-walk-19", algos="td-lambda", lam=[0, 0.8, 1], **options)
    error = {
        lam: min(
            result.summary[name]["rms_error"].value
            for name, settings in result.settings.items()
            if settings["lam"] == lam
        )
        for lam in (0, 0.8, 1)
    }
    assert error[0.8] < min(error[0], error[1])


def test_q_learning_reaches_the_optimum_of_gymnasiums_taxi():
    gymnasium = pytest.importorskip("gymnasium")
    taxi = gymnasium.make(max(name for name in gymnasium.registry if name.startswith("Taxi-")))
    agent, mdp = selfplay.train("q-learning", world=taxi), grid.MDP.from_gymnasium(taxi)
    assert agent.q.shape == (500, 6)
    starts = taxi.unwrapped.initial_state_distrib > 0
    earned = grid.evaluate_policy(mdp, agent.policy, 0.99).values
    assert earned[starts] == pytest.approx(grid.value_iteration(mdp, 0.99).values[starts], abs=1e-5)


def test_train_on_a_world_reports_saves_and_continues(run):
    done = run("selfplay train --world maze --algo q-learning --trace --out maze.npz")
    assert "optimally from the start, and earns exactly 0.59049" in done.words
    assert all(text in done.out for text in ("4x4", "learned policy", "TD error", "(0,0)"))
    again = run("selfplay train --world maze --from maze.npz --episodes 1 --json").json
    assert again["greedy_return"] == pytest.approx(0.59049)
    with np.load("maze.npz") as saved:
        assert saved["q"].shape == (16, 4)
        assert grid.evaluate("maze", saved["policy"]).values[0, 0] == pytest.approx(0.59049)

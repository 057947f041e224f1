import numpy as np
import pytest

import grid
import selfplay
from selfplay import InputError
from selfplay.lab.world_learning import build_playground, learn
from selfplay.learning.settings import Settings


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
    settings = Settings(episodes=5, alpha=0.3, epsilon=0, gamma=0.9, n=n)
    playground = build_playground(world, None, start_anywhere=False)
    *_, learner = learn(
        playground, selfplay.find_algorithm("sarsa"), settings, 0, grid.load_policy("right", world)
    )

    values, rewards = [0.0] * 4, [-0.5, -0.5, -0.5, 0.5]
    for _ in range(5):
        for t in range(4):
            target = sum(0.9**i * r for i, r in enumerate(rewards[t : t + n]))
            target += 0.9**n * values[t + n] if t + n < 4 else 0
            values[t] += 0.3 * (target - values[t])
    assert learner.memory.values == pytest.approx(values, abs=1e-14)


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

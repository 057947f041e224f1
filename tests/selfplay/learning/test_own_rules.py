import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import InputError

SARSA = (
    "def rule(step):\n    return step.reward + step.discount * step.next_values[step.next_action]\n"
)
Q_LEARNING = "def rule(step):\n    return step.reward + step.discount * step.next_values.max()\n"


def table(algo, **options):
    return selfplay.train(algo, episodes=5000, epsilon=0.2, **options).table.values.tolist()


def test_n_step_spans_sarsa_to_monte_carlo():
    assert table("n-step-sarsa", n=1) == table("sarsa")
    assert table("n-step-sarsa", n=10**6) == table("monte-carlo")
    assert table("n-step-sarsa") not in (table("sarsa"), table("monte-carlo"))


def test_an_edit_takes_effect_and_the_agent_outlives_the_file():
    path = Path("mine.py")
    path.write_text(SARSA)
    assert table("mine.py:rule") == table("sarsa")
    path.write_text(Q_LEARNING)
    assert table("afterstate-mine.py:rule", out="a.npz") == table("afterstate-q-learning")
    path.write_text("raise SystemExit('loading ran code')")
    assert selfplay.load("a.npz").move(selfplay.Board()) in range(9)


def test_a_rule_typed_at_a_prompt_sees_its_globals_as_they_are_now():
    names = {"scale": 1.0}
    exec("def rule(step): return scale * step.reward", names)
    first = table(names["rule"], initial_value=0)
    names["scale"] = 0.0
    assert any(first)
    assert not any(table(names["rule"], initial_value=0))


def test_a_rule_that_draws_random_numbers_follows_the_seed():
    def rule(step):
        return step.reward + np.random.random()  # noqa: NPY002

    assert table(rule) == table(rule)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda step: step.rewrd, r"(?s)does not compile.*rewrd.*step\.reward"),
        (lambda step: step.next_values, "must return one number"),
        (lambda step: math.log(step.reward - 5), "NaN"),
        (lambda step: step.next_values[12], "IndexError"),
        (lambda step: step.reward / step.discount, "ZeroDivisionError"),
        (lambda reward, gamma: reward, "one argument"),
    ],
)
def test_a_faulty_rule_gets_a_message_and_leaves_no_file(rule, message):
    with pytest.raises(InputError, match=message):
        table(rule, out="a.npz")
    assert list(Path().iterdir()) == []


def test_the_loop_runs_uncompiled_for_a_debugger():
    script = "import selfplay; selfplay.train('q-learning', episodes=200, out='a.npz')"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-W", "error", "-c", script], env=environment, check=True)
    compiled = selfplay.train("q-learning", episodes=200).table
    np.testing.assert_allclose(selfplay.load("a.npz").table.values, compiled.values, atol=1e-12)


@pytest.mark.parametrize(
    "options",
    [
        *({"episodes": value} for value in (0, -1, 10**18, 1.5)),
        *({"alpha": value} for value in (0, -0.1, 2, math.nan, "fast", "1:0:exp", "visits:0")),
        *({"epsilon": value} for value in (-1, math.inf, "1:nan", "visits:3")),
        *({"gamma": value} for value in (-0.1, 1.1, math.nan)),
        {"n": 0},
        {"seed": -1},
        {"random_openings": 99_999},
        {"initial_value": math.nan},
        {"x_noise": 2},
        {"seats": "z"},
        {"preset": "best"},
        {"learning_rate": 0.1},
        {"against": "random", "exploiter": True},
    ],
    ids=str,
)
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        selfplay.train(**options)


def test_a_compiled_helper_sees_its_globals_as_they_are_now_and_has_its_indices_checked():
    names = {"scale": 1.0, "place": 0, "numba": pytest.importorskip("numba")}
    exec("@numba.njit\ndef helper(values): return scale + 0 * values[place]", names)
    exec("def rule(step): return helper(step.next_values)", names)
    assert set(table(names["rule"], initial_value=0)) == {1}
    names["scale"] = 0.5
    assert set(table(names["rule"], initial_value=0)) == {0.5}
    names["place"] = 12
    with pytest.raises(InputError, match="IndexError"):
        table(names["rule"])


def test_values_far_beyond_the_rewards_are_called_diverged():
    def rule(step):
        return step.reward + 6 * step.discount * max(step.next_values)

    assert "diverged" in selfplay.evaluate(selfplay.train(rule, episodes=5000)).notes[0]
    assert "diverged" in selfplay.compare(rule, episodes=5000, seeds=1).study.notes[0]
    assert not selfplay.train(episodes=5000).notes


def test_own_exploration_and_own_tables_equal_the_built_in_ones():
    def careless(choice):
        best = choice.values == choice.values.max()
        choice.chances[:] = choice.amount / len(best) + (1 - choice.amount) * best / best.sum()

    @selfplay.own_tables(2)
    def double_q(step):
        one = int(step.coin >= 0.5)
        later = step.next_tables[1 - one, np.argmax(step.next_tables[one])]
        step.tables[one] += step.alpha * (step.reward + step.discount * later - step.tables[one])
        return step.tables.mean()

    assert table(double_q, exploration=careless) == table("double-q-learning")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda choice: choice.chances.fill(0), "not all 0"),
        (lambda choice: choice.values, "fill choice.chances"),
    ],
)
def test_a_faulty_exploration_rule_gets_a_message(rule, message):
    with pytest.raises(InputError, match=message):
        table("sarsa", exploration=rule)

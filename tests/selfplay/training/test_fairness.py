"""What one learner is given does not depend on who is beside it, or on who is watching."""

import random

import numpy as np
import pytest

import grid
import selfplay
from selfplay.players.player import graph_for
from selfplay.training.make_plan import make_plans


def settings_of(algos, **options):
    return [plan.learners[0][1] for plan in make_plans(algos, **options)]


@pytest.mark.parametrize("episodes", [None, 50_000, 200_000])
def test_compared_algorithms_get_one_budget_and_all_or_none_a_final_sweep(episodes):
    plain, after = settings_of(["sarsa", "afterstate-sarsa"], game="3x4x3", episodes=episodes)
    assert plain.episodes == after.episodes
    assert plain.final_sweep == after.final_sweep == (episodes != 50_000)


def test_a_default_does_not_depend_on_the_other_algorithms():
    alone, beside = (
        settings_of(algos, game="5x5x4")[0] for algos in (["sarsa"], ["sarsa", "q-lambda"])
    )
    assert alone == beside


def test_compare_has_the_algorithms_for_patterns_on_a_small_board_too():
    result = selfplay.compare(patterns=3, seeds=1, episodes=10)
    assert list(result.summary) == ["q-learning", "sarsa", "expected-sarsa"]
    assert selfplay.compare(patterns=np.array([3, 4]), seeds=1, episodes=10).swept == ["patterns"]


def test_a_trace_does_not_change_what_a_random_rule_learns():
    def noisy(step):
        return step.reward + random.random()

    plain, traced = (selfplay.train(noisy, episodes=500, trace=each) for each in (False, 105))
    assert plain.q_table() == traced.q_table()


def test_a_share_too_small_to_be_honoured_is_refused():
    with pytest.raises(selfplay.InputError, match="the least is 1%"):
        selfplay.train(against="random=0.001,self")


def test_the_optimum_beside_a_learner_has_the_same_step_limit():
    agent = selfplay.train("q-learning", world="frozen-lake", max_steps=20, episodes=100)
    best_in_20_steps = grid.solve("frozen-lake", horizon=20).values[0, 0]
    assert 0.95 * best_in_20_steps < agent.optimal_return <= best_in_20_steps
    assert "at most 20 steps" in " ".join(str(agent).split())


def test_judging_a_table_leaves_its_policy_as_it_was(weak):
    rows = dict(list(weak.q_table().items())[:500])
    player = selfplay.find_player(rows)
    policy = player.policy(graph_for(player))
    before = policy.copy()
    selfplay.evaluate(player)
    np.testing.assert_array_equal(policy, before)

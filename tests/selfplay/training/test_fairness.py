"""What one learner is given does not depend on who is beside it, or on who is watching."""

import random

import numpy as np
import pytest

import grid
import selfplay
from selfplay.players.player import graph_for
from selfplay.training.planning import plan_rivals


def settings_of(algos, **options):
    return [plan.learners[0][1] for plan in plan_rivals(algos, options)]


@pytest.mark.parametrize("episodes", [None, 50_000, 200_000])
def test_compared_algorithms_get_one_budget_and_no_final_sweep(episodes):
    plain, after = settings_of(["sarsa", "afterstate-sarsa"], game="3x4x3", episodes=episodes)
    assert plain.episodes == after.episodes == (episodes or 1_000_000)
    assert not plain.final_sweep
    assert not after.final_sweep


def test_a_step_size_that_learns_nothing_is_not_credited_with_a_perfect_game():
    options = {"game": "2x5x3", "alpha": [1e-6, 0.5], "seeds": 8, "episodes": 50_000}
    for sweep in (None, True):
        result = selfplay.compare("sarsa", initial_value=1, final_sweep=sweep, **options)
        idle, learning = (each["blunders"].value for each in result.summary.values())
        assert idle > learning > 0
        assert any("1e-06 learned next to nothing" in n for n in result.study.notes) != bool(sweep)
        assert ("computed, not learned" in " ".join(str(result).split()[:25])) == bool(sweep)


def test_a_budget_is_played_in_full_and_a_sweep_comes_on_top_and_is_owned_up_to(run):
    plain = selfplay.train(game="3x4x3", episodes=50_000)
    swept = selfplay.train(game="3x4x3", episodes=50_000, final_sweep=True, out="a.npz")
    for agent in (plain, swept, selfplay.load("a.npz")):
        assert sum(map(sum, agent.training.opponents.values())) == 50_000
        assert agent.history.episodes[-1] == agent.training.episodes == 50_000
    left = sum(seat.blunders for seat in selfplay.evaluate(plain).seats.values())
    assert plain.training.sweep is None
    assert (swept.training.sweep.blunders_before, swept.training.sweep.blunders_after) == (left, 0)
    lead = f"had {left:,} blunders when learning ended. The rest was computed, not learned"
    for command in ("evaluate a.npz", "tournament a.npz random"):
        assert run(f"selfplay {command}").words.startswith(f"a {lead}")
    assert " ".join(str(swept).split()).startswith(f"sarsa {lead}")


def test_a_rule_that_explores_by_visits_is_refused_where_none_are_kept():
    def curious(choice):
        _, counts, _, chances = choice
        for action in range(len(chances)):
            chances[action] = 1 / (1 + counts[action])

    def careless(choice):
        for action in range(len(choice.chances)):
            choice.chances[action] = 1 + random.random()

    with pytest.raises(selfplay.InputError, match="curious counts visits"):
        selfplay.train(patterns=3, episodes=10, exploration=curious)
    assert selfplay.train(patterns=3, episodes=10, exploration=careless).training.episodes == 10


def test_an_environments_own_step_limit_applies():
    lake = pytest.importorskip("gymnasium").make("FrozenLake-v1", map_name="8x8")
    agent = selfplay.train("q-learning", world=lake, episodes=2000)
    within_the_limit = grid.expected_return(agent.world.mdp, agent.optimum.policy, 0.99, 100)[0]
    assert agent.optimal_return == pytest.approx(within_the_limit) != agent.optimum.values[0]
    assert "at most 100 steps" in " ".join(str(agent).split())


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

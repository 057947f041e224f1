"""The compiled loop, update by update, beside plain learners that are shown the same games."""

from collections import Counter, defaultdict

import numpy as np
import pytest

import grid
import selfplay
from selfplay import Board, Choice
from selfplay.learning import exploration
from selfplay.training.league import League
from selfplay.training.planning import plan_league
from tests import plain

METHODS = {
    "sarsa": ("sarsa", 1, 0),
    "q-learning": ("q-learning", 1, 0),
    "expected-sarsa": ("expected-sarsa", 1, 0),
    "n-step-sarsa": ("sarsa", 3, 0),
    "monte-carlo": ("sarsa", 99, 0),
    "sarsa-lambda": ("sarsa", 1, 0.8),
    "q-lambda": ("q-learning", 1, 0.8),
}


class Bench:
    """One learner, an episode at a time."""

    def __init__(self, algo, **options):
        if "world" not in options:
            options = {"preset": "textbook", "against": "self", "epsilon": 0.3} | options
        self.league = League(plan_league([algo], options))
        (member,) = self.league.members
        self.learner, arena = member.learner, self.league.arena
        self.matches = member.matchmaker.next_matches(
            arena.rivals(self.league.rows, self.learner), 0, 0
        )
        self.starts = arena.starts(self.learner, 0)

    def play(self):
        self.learner.play(self.matches, self.starts, self.learner.episodes + 1)
        return self.league.arena.describe_last_episode(self.learner)


def assert_agrees(bench, reference, episodes):
    for _ in range(episodes):
        trace = bench.play()
        cells = [update.move for update in trace]
        for mark in "XO":
            found = [(u.target, u.new_value) for u in trace if u.board.to_move == mark]
            np.testing.assert_allclose(found, reference.learn(cells, mark), rtol=0, atol=1e-14)
    (agent,) = bench.league.agents()
    for text in sorted(plain.boards())[::7]:
        if plain.legal(text):
            expected = {cell: reference.q(text, cell) for cell in plain.legal(text)}
            assert agent.values(Board.parse(text)) == pytest.approx(expected, abs=1e-14)


@pytest.mark.parametrize("symmetry", [False, True])
@pytest.mark.parametrize("afterstates", [False, True])
@pytest.mark.parametrize("algo", METHODS)
def test_every_update_matches_the_plain_learner(algo, afterstates, symmetry):
    rewards = (1, 0.5, -2) if symmetry else (1, 0, -1)
    bench = Bench(algo, afterstates=afterstates, symmetry=symmetry, rewards=rewards)
    reference = plain.Learner(*METHODS[algo], 0.1, 0.9, 0.3, afterstates, symmetry, rewards)
    assert_agrees(bench, reference, 200)


@pytest.mark.parametrize(
    ("traced", "one_step"), [("sarsa-lambda", "sarsa"), ("q-lambda", "q-learning")]
)
def test_lambda_zero_is_the_one_step_method(traced, one_step):
    def q(algo, **options):
        return selfplay.train(algo, world="cliff", episodes=300, **options).q.tolist()

    assert q(traced, lam=0) == q(one_step) != q(traced)
    assert q(one_step, lam=0.8) == q(traced)


def test_traces_are_replacing_where_states_recur():
    bench, q = Bench("sarsa-lambda", world="russell-norvig", alpha=0.3, lam=0.9), defaultdict(float)
    for _ in range(60):
        traces = {}
        for step in bench.play():
            error = step.reward + q[step.next_state, step.next_action] - q[step.state, step.action]
            traces[step.state, step.action] = 1
            for pair in traces:
                q[pair] += 0.3 * error * traces[pair]
                traces[pair] *= 0.9
            assert step.new_value == pytest.approx(q[step.state, step.action], abs=1e-9)


def test_double_q_updates_one_table_from_the_other():
    """A coin picks the table that learns, so the plain update is tried for both."""
    bench, picked = Bench("double-q-learning", alpha=0.3, symmetry=True), Counter()
    graph = bench.league.arena.graph
    for _ in range(300):
        before = bench.learner.features.weights.copy()
        trace = bench.play()
        after = bench.learner.features.weights

        def slots(board):
            return {
                c: bench.learner.features.slot[m] for c, m in graph.moves_from(board.state).items()
            }

        for update in trace:
            slot = slots(update.board)[update.move]
            ahead = list(slots(update.next_board).values()) if update.next_board else []
            options = []
            for picker, judge in [(1, 2), (2, 1)]:
                tops = [s for s in ahead if before[picker, s] == before[picker, ahead].max()]
                for later in [before[judge, top] for top in tops] or [0]:
                    tables = before[:, slot].copy()
                    tables[picker] += 0.3 * (update.reward + 0.9 * later - tables[picker])
                    tables[0] = tables[1:].mean()
                    options += [picker] * np.allclose(tables, after[:, slot], atol=1e-14)
            assert options
            picked[frozenset(options)] += 1
    assert picked[frozenset([1])] == pytest.approx(picked[frozenset([2])], rel=0.25)
    assert picked[frozenset([1])] > 200


def test_the_learner_explores_only_as_far_as_it_is_told():
    for epsilon, expected in [(0, 0), (0.5, pytest.approx(0.5 * 3 / 4, abs=0.05))]:
        world = grid.MDP.from_function(0, lambda s: range(4 * (s == 0)), lambda s, a: (1, a))
        bench = Bench("sarsa", world=world, epsilon=epsilon, initial_value=9, alpha=1)
        actions = [bench.play()[0].action for _ in range(1020)][20:]
        assert np.mean(np.array(actions) != 3) == expected


@pytest.mark.parametrize(
    ("rule", "values", "visits", "amount", "chances"),
    [
        ("epsilon_greedy", [0, 0, 0], [1] * 3, 0, [1 / 3] * 3),
        ("epsilon_greedy", [1, -1, 1, 0.5], [1] * 4, 0.4, [0.4, 0.1, 0.4, 0.1]),
        ("softmax", [1000, 1000 + 2 * np.log(3)], [1, 1], 2, [0.25, 0.75]),
        ("softmax", [1, 2], [1, 1], 0, [0, 1]),
        ("ucb", [5, 0, 0], [9, 0, 0], 1, [0, 0.5, 0.5]),
        # √(ln 10) = 1.517, so the bounds are 1 + 0.506 and 0 + 1.517.
        ("ucb", [1, 0], [9, 1], 1, [0, 1]),
        ("ucb", [1.02, 0], [9, 1], 1, [1, 0]),
    ],
)
def test_exploration_rules(rule, values, visits, amount, chances):
    choice = Choice(np.array(values, float), np.array(visits, float), amount, np.zeros(len(values)))
    getattr(exploration, rule)(choice)
    assert choice.chances / choice.chances.sum() == pytest.approx(chances)


def test_softmax_and_ucb_drive_the_loop():
    bandit = grid.MDP.from_function(0, lambda s: range(20 * (s == 0)), lambda s, a: (1, a == 19))
    options = {"world": bandit, "alpha": 1, "episodes": 20_000}
    visits = selfplay.train(exploration="softmax", temperature=0.5, **options).table.visits[0]
    assert visits[19] / 20_000 == pytest.approx(np.e**2 / (19 + np.e**2), abs=0.02)
    visits = selfplay.train(exploration="ucb", confidence=2, **options).table.visits[0]
    # A poor arm is tried until 2 √(ln t / N) falls to 1 plus the best arm's bonus of 0.045.
    assert visits[:19].tolist() == pytest.approx([4 * np.log(20_000) / 1.045**2] * 19, abs=1)


@pytest.mark.parametrize(
    ("alpha", "sizes"),
    [
        ("1:0.2", [1, 0.6, 0.2]),
        ("1:0.04:exp", [1, 0.2, 0.04]),
        ("0.8:0.2@2", [0.8, 0.2, 0.2]),
        ("visits:3", [1, 3 / 4, 3 / 5]),
    ],
)
def test_step_size_schedules(alpha, sizes):
    one_step = grid.MDP.from_function(0, lambda s: [0] * (s == 0), lambda s, a: (1, 1))
    bench, found = Bench("sarsa", world=one_step, alpha=alpha, episodes=3), []
    for _ in sizes:
        bench.learner.features.weights[:] = 0
        found.append(bench.play()[0].new_value)
    assert found == pytest.approx(sizes)

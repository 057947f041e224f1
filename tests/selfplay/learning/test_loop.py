import random
from collections import Counter

import numpy as np
import pytest

from selfplay import Board, Game
from selfplay.exact.graph import enumerate_game
from selfplay.learning.algorithms import find_algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.loop import EPSILON_GREEDY, LEARNER, Matches, epsilon_greedy
from selfplay.learning.settings import Settings
from selfplay.tables.layouts import Layout, assign_slots
from selfplay.training.league import environment_of
from tests import plain

METHODS = {
    "sarsa": ("sarsa", 1),
    "q-learning": ("q-learning", 1),
    "expected-sarsa": ("expected-sarsa", 1),
    "n-step-sarsa": ("sarsa", 3),
    "monte-carlo": ("sarsa", 99),
}


class Bench:
    """The compiled loop on the full graph, with both seats or one following a script."""

    def __init__(self, algo, scripted=True, **options):
        self.graph = enumerate_game(Game(), False)
        algorithm = find_algorithm(algo)
        settings = Settings(1000, 0.1, 0.3, 0.9).adjusted(algorithm, options)
        self.slots = assign_slots(self.graph, Layout(settings.afterstates, settings.symmetry))
        self.learner = Learner(
            environment_of(self.graph),
            self.slots.of_move,
            len(self.slots.keys),
            algorithm,
            settings,
            0,
            0 if scripted else EPSILON_GREEDY,
        )

    def play(self, cells=(), marks="XO"):
        board, script = Board(), np.zeros((1, self.graph.moves), np.float32)
        for cell in cells:
            script[0, self.graph.moves_by_cell(board)[cell]] = 1
            board = board.play(cell)
        lineups = np.array([[LEARNER if mark in marks else 0 for mark in "XO"]])
        counters = np.zeros(1, np.int64), np.zeros((1, 3), np.int64)
        self.learner.play(
            Matches(script, lineups, np.zeros(1), *counters), self.learner.episodes + 1
        )
        return list(self.learner.last_updates())

    def value(self, text, cell):
        move = self.graph.moves_by_cell(Board.parse(text))[cell]
        return self.learner.memory.values[self.slots.of_move[move]]


def random_game(chance):
    board, cells = plain.EMPTY, []
    while plain.legal(board):
        # Few choices, so that games overlap and there is something to bootstrap on.
        cells.append(chance.choice(plain.legal(board)[:2]))
        board = plain.after(board, cells[-1])
    return cells


@pytest.mark.parametrize("symmetry", [False, True])
@pytest.mark.parametrize("afterstates", [False, True])
@pytest.mark.parametrize("algo", METHODS)
def test_every_update_matches_the_plain_learner(algo, afterstates, symmetry):
    bench = Bench(algo, afterstates=afterstates, symmetry=symmetry)
    reference = plain.Learner(*METHODS[algo], 0.1, 0.9, 0.3, afterstates, symmetry)
    chance = random.Random(1)
    for _ in range(200):
        cells, marks = random_game(chance), chance.choice(["X", "O", "XO"])
        expected = [update for mark in marks for update in reference.learn(cells, mark)]
        found = [(update.target, update.new_value) for update in bench.play(cells, marks)]
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-14)
    for text in sorted(plain.boards())[::11]:
        for cell in plain.legal(text):
            assert bench.value(text, cell) == pytest.approx(reference.q(text, cell), abs=1e-14)


@pytest.mark.parametrize("epsilon", [0.0, 0.5])
def test_sarsa_bootstraps_on_the_move_that_it_then_plays(epsilon):
    bench = Bench("sarsa", scripted=False, epsilon=epsilon, symmetry=True)
    reference = plain.Learner("sarsa", 1, 0.1, 0.9, epsilon, symmetry=True)
    explored = 0
    for _ in range(600):
        updates = bench.play()
        cells = [int(bench.graph.cell[move]) for move in sorted(u.move for u in updates)]
        board = plain.EMPTY
        for cell in cells:
            best = max(reference.q(board, each) for each in plain.legal(board))
            explored += reference.q(board, cell) < best - 1e-12
            board = plain.after(board, cell)
        assert not plain.legal(board)
        expected = reference.learn(cells, "X") + reference.learn(cells, "O")
        np.testing.assert_allclose([(u.target, u.new_value) for u in updates], expected, atol=1e-14)
    assert (explored > 0) == (epsilon > 0)


def test_a_loss_reaches_the_losers_last_move():
    bench = Bench("sarsa")
    bench.play([0, 2, 1, 4, 5, 6])
    assert bench.value("XXO.O....", 5) == -0.1
    assert bench.value("XXO.OX...", 6) == 0.1


def test_n_step_learns_from_an_episode_shorter_than_n():
    updates = Bench("n-step-sarsa", n=10, alpha=1).play([0, 3, 1, 4, 2], "X")
    assert [update.new_value for update in updates] == pytest.approx([0.81, 0.9, 1])


def test_the_max_ignores_occupied_cells():
    bench = Bench("q-learning")
    # Every entry but those of the next board is large, so any stray index would show.
    bench.learner.memory.values[:] = 1000
    moves = list(bench.graph.moves_by_cell(Board.parse("X..O.....")).values())
    bench.learner.memory.values[bench.slots.of_move[moves]] = -1
    assert bench.play([0, 3, 1, 4, 2], "X")[0].target == -0.9


@pytest.mark.parametrize(
    ("values", "epsilon", "chances"),
    [([0.0] * 9, 0.0, [1 / 9] * 9), ([1.0, -1.0, 1.0, 0.5], 0.4, [0.4, 0.1, 0.4, 0.1])],
)
def test_epsilon_greedy_breaks_ties_evenly(values, epsilon, chances):
    generator, values = np.random.default_rng(0), np.array(values)
    counts = Counter(epsilon_greedy(values, epsilon, generator) for _ in range(10_000))
    assert [counts[a] / 10_000 for a in range(len(values))] == pytest.approx(chances, abs=0.02)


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
    bench, found = Bench("sarsa", alpha=alpha, episodes=3), []
    for _ in sizes:
        bench.learner.memory.values[:] = 0
        found.append(bench.play([0, 3, 1, 4, 2], "X")[-1].new_value)
    assert found == pytest.approx(sizes)

"""Players that use chance: noticed, seeded, sampled, and never called unbeatable."""

import os
import pickle
import random
import secrets
import uuid
from functools import cache, reduce
from itertools import count

import numpy as np
import pytest
from scipy.stats import binomtest

import selfplay
from selfplay import Board, InputError
from selfplay.judging.sampling import play_games, share_interval
from selfplay.players.player import Player, graph_for
from tests import plain


@cache
def best_cells(text):
    mark = plain.mover(text)
    results = {cell: plain.value(plain.after(text, cell), mark) for cell in plain.legal(text)}
    return [cell for cell, result in results.items() if result == max(results.values())]


def careless(board):
    return random.choice(board.legal_moves)


@pytest.mark.parametrize("openings", [0, 3])
def test_sampled_games_fit_the_exact_odds(openings):
    class FirstTwo(Player):
        """Has no graph to offer."""

        name, game, policy = "first-two", selfplay.Game(), None

        def probabilities(self, board):
            cells = board.legal_moves[:2]
            return dict.fromkeys(cells, 1 / len(cells))

    def choices(board):
        free = 9 - board.count(".") < openings or plain.mover(board) == "O"
        return plain.legal(board)[: 9 if free else 2]

    opponent = selfplay.find_player("random")
    played = play_games(FirstTwo(), opponent, 4000, np.random.default_rng(0), openings)
    for share, chance in zip(played.odds(), plain.odds(choices), strict=True):
        assert binomtest(round(share * 4000), 4000, float(chance)).pvalue > 0.001


@pytest.mark.parametrize("wins", [0, 1, 37, 100])
def test_the_interval_is_wilsons(wins):
    expected = binomtest(wins, 100).proportion_ci(method="wilson")
    assert share_interval(wins / 100, 100) == pytest.approx(tuple(expected))


def test_a_lost_game_refutes_and_the_odds_say_that_they_are_sampled():
    report = selfplay.evaluate(careless, games=2000).x
    assert (report.exact, report.games, report.unbeatable) == (False, 2000, False)
    assert (report.achieves_value, report.blunders, report.missed_wins) == (False, None, None)
    assert report.interval[0] < report.win < report.interval[1]
    assert binomtest(round(report.win * 2000), 2000, 737 / 1260).pvalue > 0.001
    assert reduce(Board.play, report.losing_line, Board()).winner == "O"
    assert len(report.losing_line) == 6


def test_an_exact_player_keeps_its_proof_against_chance():
    report = selfplay.evaluate("minimax", careless, games=50).o
    assert (report.exact, report.unbeatable, report.blunders) == (False, True, 0)


SOURCES = {
    "random": lambda: random.random,
    "numpy": lambda: np.random.random,
    "own Random": lambda: random.Random().random,
    "own Generator": lambda: np.random.default_rng().random,
    "own RandomState": lambda: np.random.RandomState().rand,
    "fresh Generator": lambda: lambda: np.random.default_rng().random(),
    "fresh Random": lambda: lambda: random.Random().random(),
    "system": lambda: lambda: (os.urandom(1)[0] + 0.5) / 256,
    "secrets": lambda: lambda: secrets.randbelow(1000) / 1000,
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_rare_slip_on_one_board_is_noticed(source):
    draw = SOURCES[source]()

    def nearly_perfect(board):
        slips = board.text == "XX..O...." and draw() < 1e-12
        return 8 if slips else best_cells(board.text)[0]

    result = selfplay.evaluate(nearly_perfect, games=20)
    assert (result.unbeatable, result.o.achieves_value, result.o.exact) == (None, None, False)


@pytest.mark.parametrize("source", SOURCES)
def test_one_seed_gives_one_result(source):
    draw = SOURCES[source]()

    def bot(board):
        return board.legal_moves[int(draw() * len(board.legal_moves))]

    state = random.getstate()
    first, again, other = (selfplay.evaluate(bot, seed=seed, games=40) for seed in (1, 1, 2))
    assert first == again != other
    assert random.getstate() == state


def test_a_librarys_unique_name_is_not_chance():
    def first(board):
        uuid.uuid4()
        return board.legal_moves[0]

    assert selfplay.evaluate(first).x.exact


def test_answers_that_differ_count_as_chance():
    turns = count()
    result = selfplay.evaluate(lambda b: b.legal_moves[next(turns) % 2 - 1], games=20)
    assert not result.x.exact


def test_explain_says_where_it_sampled():
    result = selfplay.explain(careless, "XOXOX.O..")
    assert not result.exact
    assert [move.probability for move in result.moves] == pytest.approx([1 / 3] * 3, abs=0.12)
    assert selfplay.explain(lambda board: 5, "XOXOX.O..").exact


def test_training_meets_the_frequencies_of_its_answers_and_they_travel():
    player = selfplay.find_player(lambda board: random.choice(board.legal_moves[:2]))
    policy = player.policy(graph_for(player))
    assert set(np.flatnonzero(policy[:9])) == {0, 1}
    assert "training opponent" in player.notes[-1]
    copy = pickle.loads(pickle.dumps(player))
    assert (copy.fingerprint, copy.has_exact_policy) == (player.fingerprint, False)
    assert copy.move(Board()) in (0, 1)
    result = selfplay.tournament(["sarsa", "random"], against=copy, episodes=200, seeds=2)
    assert player.notes[-1] in result.notes


@pytest.mark.parametrize("option", [{"seed": 1}, {"games": 100}, {"time_limit": 1}], ids=str)
def test_sampling_options_are_refused_where_all_is_exact(option):
    with pytest.raises(InputError, match="would do nothing"):
        selfplay.evaluate("minimax", **option)


def test_a_sample_says_how_many_of_its_games_differ():
    def first(board):
        return board.legal_moves[0]

    fixed = selfplay.evaluate(first, first, game="5x5x4", openings=0, games=50)
    assert (fixed.x.distinct_games, fixed.x.interval, fixed.x.exact) == (1, None, True)
    assert "always play the same game" in str(fixed)
    varied = selfplay.evaluate(first, first, game="5x5x4", openings=1, games=400)
    assert (varied.x.different_games, varied.x.exact) == (25, False)
    assert "25 different games as X" in " ".join(str(varied).split())
    pairing, _ = selfplay.tournament([first, first], game="5x5x4", openings=0, games=50).games
    assert (pairing.distinct_games, pairing.interval) == (1, None)

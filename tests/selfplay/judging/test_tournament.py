import csv
import math
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import InputError
from selfplay.judging.ratings import fit_ratings
from tests import plain


def test_games_are_exact_and_in_both_seats():
    result = selfplay.tournament(["random", "minimax"])
    games = {(game.x, game.o): game for game in result.games}
    assert games["minimax", "random"].x_wins == pytest.approx(75257 / 77760)
    assert games["random", "minimax"].o_wins == pytest.approx(2645 / 3402)
    best, worst = result.standings
    assert best.score == pytest.approx(0.5 + (75257 / 77760 + 2645 / 3402) / 4)
    assert (best.name, best.score + worst.score) == ("minimax", pytest.approx(1))


def test_openings_average_over_every_start():
    def choices(board):
        return plain.legal(board)[: 9 if board.count(".") > 7 else 1]

    def first(board):
        return board.legal_moves[0]

    game = selfplay.tournament([first, first], openings=2).games[0]
    assert (game.x_wins, game.draws, game.o_wins) == pytest.approx(plain.odds(choices))
    assert game.distinct_games == 72
    assert "one distinct game" in " ".join(selfplay.tournament([first, first]).notes)


def test_equals_share_a_rank_and_are_called_level(strong):
    result = selfplay.tournament(["minimax", strong])
    assert [(s.rank, s.rating) for s in result.standings] == [(1, pytest.approx(1500))] * 2
    assert result.standings[0].name == strong.name  # It punishes random harder.
    assert "level" in result.notes[0]


def test_ratings_recover_elo_differences_and_stay_finite():
    true = np.array([1400.0, 1500, 1600])
    scores = 1 / (1 + 10 ** ((true[None, :] - true[:, None]) / 400))
    np.fill_diagonal(scores, np.nan)
    assert fit_ratings(scores) == pytest.approx(true, abs=2)

    # A clean sweep counts as 99.5%, which is odds of 199 to 1.
    winner, winless = fit_ratings(np.array([[np.nan, 1], [0, np.nan]]))
    assert winner - winless == pytest.approx(400 * math.log10(199))

    ladder = np.triu(np.ones((50, 50)))
    np.fill_diagonal(ladder, np.nan)
    ratings = fit_ratings(ladder)
    assert all(map(math.isfinite, ratings))
    assert np.all(np.diff(ratings) < 0)


def test_algorithms_are_trained_on_equal_budgets():
    Path("mine.py").write_text("def rule(step):\n    return step.reward\n")
    entrants = ["monte-carlo", "train:mine.py:rule", "random"]
    games = selfplay.tournament(entrants, episodes=2000, seeds=2).games
    alone = [
        selfplay.evaluate(selfplay.train("monte-carlo", episodes=2000, seed=s)) for s in (0, 1)
    ]
    assert (games[1].x, games[1].o, games[2].x) == ("monte-carlo", "random", "rule")
    assert games[1].x_wins == pytest.approx((alone[0].x.win + alone[1].x.win) / 2)


def test_a_class_is_ranked_despite_broken_and_awkward_files(weak):
    for name in ("a/agent.csv", "b/agent.csv", "=1+1.csv", "007.csv"):
        selfplay.export(weak, name)
    Path("broken.csv").write_text("board,move,value\nXXX......,4,1\n")
    result = selfplay.tournament(sorted(Path().rglob("*.csv")))
    assert "line 2" in result.broken["broken.csv"]

    standings, *_ = selfplay.save_tournament(result, "out")
    names = [row["name"] for row in csv.DictReader(standings.read_text().splitlines())]
    assert names == ["'007", "'=1+1", "a/agent", "b/agent"]


def test_entrants_of_one_seat_meet_the_built_in_players():
    agents = [selfplay.train(seats="x", episodes=episodes) for episodes in (100, 50_000)]
    ranks = {s.name: s.rank for s in selfplay.tournament(agents).standings}
    assert ranks["sarsa #2"] < ranks["sarsa"]


@pytest.mark.parametrize("entrants", [["random"], ["random", "minimax", "nobody"]])
def test_too_few_or_unknown_entrants_are_refused(entrants):
    with pytest.raises(InputError):
        selfplay.tournament(entrants)


def test_impossible_openings_are_refused_before_training(monkeypatch):
    monkeypatch.setattr("selfplay.judging.entrants.play_out", None)
    with pytest.raises(InputError, match="openings"):
        selfplay.tournament(["sarsa", "random"], openings=9)

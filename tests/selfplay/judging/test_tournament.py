import csv
import math
import random
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ttest_1samp, ttest_rel

import selfplay
from selfplay import InputError
from selfplay.judging.standings import fit_ratings, rate_against_a_panel, shared_ranks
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


def test_ratings_against_a_panel_recover_elo_differences():
    true = np.array([1300.0, 1500, 1700])
    scores = 1 / (1 + 10 ** ((1550 - true) / 400))
    assert rate_against_a_panel(scores) == pytest.approx(true, abs=4)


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
    assert names == ["'007", "'=1+1", "a/agent", "b/agent", "broken.csv"]


def test_entrants_of_one_seat_meet_the_built_in_players():
    agents = [selfplay.train(seats="x", episodes=episodes) for episodes in (100, 50_000)]
    ranks = {s.name: s.rank for s in selfplay.tournament(agents).standings}
    assert ranks["sarsa #2"] < ranks["sarsa"]


@pytest.mark.parametrize("entrants", [["random"], ["random", "minimax", "nobody"]])
def test_too_few_or_unknown_entrants_are_refused(entrants):
    with pytest.raises(InputError):
        selfplay.tournament(entrants)


def test_impossible_openings_are_refused_before_training(monkeypatch):
    monkeypatch.setattr("selfplay.lab.entrants.League", None)
    with pytest.raises(InputError, match="openings"):
        selfplay.tournament(["sarsa", "random"], openings=9)


def test_a_class_is_ranked_per_seat_against_the_same_opponents():
    def train(seats, episodes):
        return selfplay.train(preset="textbook", seats=seats, episodes=episodes)

    entrants = [train("x", 100), train("o", 5000), train("x", 5000), train("o", 100), "minimax"]
    result = selfplay.tournament(entrants)
    assert [(s.seat, s.rank, s.name) for s in result.standings] == [
        ("x", 1, "minimax"),
        ("x", 2, "sarsa #3"),
        ("x", 3, "sarsa"),
        ("o", 1, "minimax"),
        ("o", 2, "sarsa #2"),
        ("o", 3, "sarsa #4"),
    ]
    reports = [selfplay.evaluate(entrants[3], it).o for it in ("random", "heuristic", "minimax")]
    last = result.standings[-1]
    assert last.score == pytest.approx(np.mean([each.win + each.draw / 2 for each in reports]))
    assert (last.missed_wins, last.interval) == (reports[0].missed_wins, None)
    assert len(result.games) == 3 * 6


def test_the_summary_over_seeds_takes_the_worst_and_the_median():
    # A budget that only some seeds become unbeatable in, whatever the defaults come to be.
    for episodes in (1000, 1400, 2000, 2800, 4000, 5600, 8000):
        options = {"preset": "quick", "episodes": episodes}
        agents = [selfplay.train(seed=seed, **options) for seed in range(7)]
        speeds = sorted(agent.unbeatable_from or math.inf for agent in agents)
        if speeds[0] < speeds[3] < speeds[-1] == math.inf:
            break
    else:
        pytest.fail("no budget gave mixed seeds")
    seats = [selfplay.evaluate(agent).seats.values() for agent in agents]
    blunders = [sum(report.blunders for report in each) for each in seats]
    missed = [sum(report.missed_wins for report in each) for each in seats]
    assert min(blunders) < max(blunders)

    result = selfplay.tournament(["sarsa", "random"], seeds=7, **options)
    row = result.standings[0]
    assert (row.unbeatable, row.achieves_value, row.unbeatable_from) == (False, False, speeds[3])
    assert (row.blunders, row.missed_wins) == (max(blunders), max(missed))
    scores = [np.mean([report.win + report.draw / 2 for report in each]) for each in seats]
    assert row.interval == pytest.approx(tuple(ttest_1samp(scores, 0).confidence_interval()))


def test_ranks_part_only_where_a_paired_test_does():
    generator = np.random.default_rng(0)
    for _ in range(20):
        noise = generator.choice([0, 0.05], (6, 1)) * generator.normal(size=(6, 8))
        scores = generator.random((6, 1)) / 2 + noise
        ranks = shared_ranks(scores)
        order = np.argsort(-scores.mean(axis=1))

        def is_ahead(a, b, scores=scores):
            leads = scores[a] - scores[b]
            return np.ptp(leads) < 1e-12 or ttest_rel(scores[a], scores[b]).pvalue < 0.05

        for cut in range(1, 6):
            is_clear = all(is_ahead(a, b) for a in order[:cut] for b in order[cut:])
            assert ranks[order[cut]] == (cut + 1 if is_clear else ranks[order[cut - 1]])


def test_algorithms_are_ranked_over_seeds_and_at_earlier_stages(run):
    done = run("selfplay tournament sarsa n-step-sarsa random --episodes 2000 --json").json
    assert (done["seeds"], done["standings"][-1]["name"]) == (10, "random")
    assert done["standings"][-1]["rank"] == 3
    early, midway = done["stages"]
    assert 0 < early["episodes"] < midway["episodes"] < 2000
    scores = [
        next(row["score"] for row in stage["standings"] if row["name"] == "random")
        for stage in (early, midway, done)
    ]
    assert scores == sorted(scores, reverse=True)

    twins = run("selfplay tournament sarsa sarsa --episodes 2000 --seeds 3").words
    assert "level within seed noise" in twins
    assert "Early (" in twins and "Midway (" in twins
    assert "may be noise" in run("selfplay tournament sarsa random --episodes 9 --seeds 1").words


def test_chance_is_sampled_and_a_lost_game_refutes():
    def careless(board):
        return random.choice(board.legal_moves)

    def perfect(board):
        mark = board.to_move
        results = {c: plain.value(board.play(c).text, mark) for c in board.legal_moves}
        return random.choice([c for c in results if results[c] == max(results.values())])

    result = selfplay.tournament([careless, perfect, "minimax"], games=100)
    rows = {row.name: row for row in result.standings}
    assert [rows[name].unbeatable for name in ("careless", "perfect", "minimax")] == [
        False,
        None,
        True,
    ]
    assert (rows["careless"].rank, rows["perfect"].blunders) == (3, None)
    assert all(row.interval[0] <= row.score <= row.interval[1] for row in result.standings)
    assert {(game.exact, game.games) for game in result.games} == {(False, 100)}
    assert result == selfplay.tournament([careless, perfect, "minimax"], games=100)


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"tournament random minimax {option}"
            for option in ("--seeds 3", "--seed 1", "--games 50", "--time-limit 1", "--force")
        ),
        "tournament sarsa minimax --games 50",
        "evaluate random --seed 1",
        "explain random ......... --time-limit 1",
        "play random --time-limit 1",
        "play --time-limit 1",
    ],
)
def test_an_option_that_would_do_nothing_is_refused(run, command):
    done = run(f"selfplay {command}")
    assert done.code == 2
    assert "would" in done.err


def test_a_spreadsheet_is_told_that_names_are_utf8(weak):
    selfplay.save(weak, "José.npz")
    standings, *_ = selfplay.save_tournament(selfplay.tournament(["José.npz", "random"]), "out")
    assert standings.read_bytes().startswith(b"\xef\xbb\xbfrank,")
    assert "José" in standings.read_text("utf-8-sig")

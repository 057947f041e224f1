"""Every command on boards that cannot be listed."""

import signal
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import Board, Game, InputError
from selfplay.training.league import League

SMALL = {"game": "connect-four", "patterns": 10, "episodes": 2000}


@pytest.fixture(scope="module")
def agent():
    return selfplay.train(game="connect-four", episodes=20_000)


@pytest.fixture
def saved(agent):
    selfplay.save(agent, "c4.npz")


def test_it_learns_and_its_verdict_is_honest(agent):
    verdict = selfplay.evaluate(agent, "heuristic", games=200)
    report = verdict.x
    assert 0.6 < report.interval[0] < report.win < report.interval[1]
    assert (report.exact, report.games, report.blunders, report.game_value) == (
        False,
        200,
        None,
        None,
    )
    assert (report.unbeatable, verdict.openings, agent.unbeatable_from) == (False, 2, None)
    board = Board(agent.game)
    for cell in report.losing_line:
        assert board.seat == 1 or agent.probabilities(board)[cell] > 0
        board = board.play(cell)
    assert board.winner == "O"


def test_a_won_game_is_proved_won():
    verdict = selfplay.evaluate(selfplay.train(game="3x6x3", episodes=20_000), games=20)
    assert (verdict.x.always_wins, verdict.x.unbeatable, verdict.x.achieves_value) == (True,) * 3
    assert (verdict.o.unbeatable, verdict.o.game_value) == (False, -1)


def test_the_file_is_version_2_and_comes_back_whole(agent, saved):
    loaded = selfplay.load("c4.npz")
    np.testing.assert_array_equal(loaded.tables.weights, agent.tables.weights)
    assert (loaded.tables.shapes, loaded.training) == (agent.tables.shapes, agent.training)
    with np.load("c4.npz") as arrays:
        assert b'"version": 2' in arrays["header"].tobytes()
    assert Path("c4.npz").stat().st_size < agent.tables.weights.nbytes / 2
    more = selfplay.train(start_from="c4.npz", episodes=100)
    assert np.corrcoef(more.tables.weights.ravel(), agent.tables.weights.ravel())[0, 1] > 0.99


def test_rules_and_traces_work_on_patterns():
    def weights(algo, **options):
        return selfplay.train(algo, **SMALL | options).tables.weights.tobytes()

    def own(step):
        return step.reward + step.discount * max(step.next_values)

    assert weights(own, lam=0) == weights("q-learning", lam=0) == weights("q-lambda", lam=0)
    others = ["sarsa", "q-lambda", "double-q-learning", "monte-carlo"]
    assert len({*map(weights, others), weights("sarsa", seed=1)}) == 5


@pytest.mark.parametrize("against", ["self", "league,heuristic"])
def test_an_interrupted_league_resumes_to_the_same_weights(monkeypatch, against):
    options = SMALL | {"algos": ["sarsa", "q-lambda"], "against": against, "exploiter": True}
    monkeypatch.setattr("selfplay.judging.sampling.DEFAULT_GAMES", 10)
    whole = selfplay.league(workers=1, **options)
    play_round = League.play_round

    def interrupted(self, *arguments):
        if self.round == 12:
            signal.raise_signal(signal.SIGINT)
        play_round(self, *arguments)

    monkeypatch.setattr(League, "play_round", interrupted)
    with pytest.raises(selfplay.Interrupted):
        selfplay.league(out="l", **options)
    parts = selfplay.league(out="l", resume=True)
    for one, other in zip(whole.agents, parts.agents, strict=True):
        np.testing.assert_array_equal(one.tables.weights, other.tables.weights)
    assert not whole.tournament.exact


def test_play_takes_columns_and_marks_the_last_move_and_the_line(run):
    Path("bot.py").write_text("def left(board):\n    return board.drop(0)\n")
    done = run("selfplay play bot.py:left --game connect-four", "8\n4\n4\n4\nhint\n4\nno\n")
    assert "columns run from 1 to 7" in done.out
    assert "plays column 1" in done.out
    assert "proved a win. Try column 4" in done.words
    assert (done.out.count("[O]"), done.out.count("[X]")) == (3, 4)
    assert "You win!" in done.out


def test_explain_tells_proof_from_estimate(run, saved, monkeypatch):
    monkeypatch.setattr("selfplay.patterns.search.SEARCH_LOOKUPS", 10**6)
    board = reduce(
        lambda b, c: b.play(b.drop(c)), [3, 0, 3, 0, 3], Board(Game.parse("connect-four"))
    )
    moves = run(f"selfplay explain c4.npz {board.text} --json").json["moves"]
    (blocking,) = (move for move in moves if move["truth"] != -1)
    assert (blocking["move"], blocking["truth"], blocking["blunder"]) == (18, None, False)
    assert -1 < blocking["estimate"] < 1
    assert "proved by search" in run(f"selfplay explain c4.npz {board.text}").out


def test_search_is_a_player_that_beats_its_guide(run, saved):
    result = run("selfplay tournament search@500:c4.npz c4.npz --games 40 --json").json
    assert result["standings"][0]["name"] == "search@500:c4"
    assert result["standings"][0]["score"] > 0.6
    exact = selfplay.evaluate("search:random")
    assert (exact.unbeatable, exact.x.missed_wins, exact.x.exact) == (True, 0, True)


def test_the_other_commands(run):
    flags = "--game 4x5x4 --gravity --patterns 5 --episodes 300"
    assert "TD error" in run(f"selfplay train {flags} --trace").out
    assert "sampled" in run(f"selfplay compare {flags} --seeds 2").words
    assert run("selfplay evaluate heuristic --game 2x32x3 --games 20").code == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("export c4.npz --out a.csv", "no table"),
        ("evaluate minimax --game 5x5x4", "too large"),
        ("evaluate c4.npz --game 6x7x4", "gravity"),
        ("train --game 5x5x4 --patterns 0", "too large"),
        ("train --game 5x5x4 --preset textbook", "whole tables"),
        ("train --game 5x5x4 --exploration ucb", "visits"),
        ("train --against search:c4.npz", "too slow"),
        ("train --against c4.npz --patterns 5", "same patterns"),
        ("diagnose c4.npz", "no table"),
    ],
)
def test_what_cannot_work_says_why(run, saved, command, cause):
    done = run(f"selfplay {command}")
    assert done.code == 2
    assert cause in done.err


def test_the_adapters_take_columns(agent):
    pyspiel, gymnasium = pytest.importorskip("pyspiel"), pytest.importorskip("gymnasium")
    from selfplay.interop.openspiel import Bot, player_from_bot
    from selfplay.interop.pettingzoo import choose_action, env

    pytest.importorskip("selfplay.interop.gymnasium")  # Registers the environments.
    peer, careless = pyspiel.load_game("connect_four"), pyspiel.make_uniform_random_bot(1, 0)
    results = [
        pyspiel.evaluate_bots(peer.new_initial_state(), [Bot(agent), careless], 0)[0]
        for _ in range(30)
    ]
    assert results.count(1) >= 27
    with pytest.raises(InputError, match="not OpenSpiel's"):
        Bot(agent).step(pyspiel.load_game("mnk(m=7,n=6,k=4)").new_initial_state())
    theirs = player_from_bot(pyspiel.make_uniform_random_bot(1, 0), game="connect-four")
    theirs.seats = (1,)
    assert selfplay.evaluate(agent, theirs, games=20).x.win > 0.8

    game = gymnasium.make("selfplay/TicTacToe-v0", opponent=agent)
    game.reset(seed=0)
    assert (game.action_space.n, game.step(6)[0][5, 6, 0]) == (7, 1)
    game = env("connect-four")
    game.reset()
    for _ in game.agent_iter():
        observation, _, over, _, _ = game.last()
        game.step(None if over else choose_action(agent, observation))
    assert game.unwrapped.board.finished

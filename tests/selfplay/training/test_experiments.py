"""A league to experiment with, and the right result on other boards."""

from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import InputError


def games_against(agent):
    return {name: sum(record) for name, record in agent.training.opponents.items()}


@pytest.mark.parametrize("game", ["3x4x3", "2x5x3 misere", "1x11x3", "4x4x4 gravity", "2x2x2"])
@pytest.mark.parametrize("algo", ["sarsa", "q-learning", "afterstate-sarsa"])
def test_defaults_leave_no_blunder_and_no_missed_win(game, algo):
    verdict = selfplay.evaluate(selfplay.train(algo, game=game))
    for report in verdict.seats.values():
        assert (report.blunders, report.missed_wins, report.achieves_value) == (0, 0, True)
    assert "final sweep" in verdict.notes[0]


@pytest.mark.parametrize(
    "against", ["random=0.25,self=0.75", ["random=25%", "self"], {"random": 1, "self": 3}]
)
def test_a_mix_of_opponents_gets_its_shares(against):
    found = games_against(selfplay.train(against=against, episodes=40_000))
    assert found == pytest.approx({"random": 10_000, "self": 30_000}, rel=0.02)


@pytest.mark.parametrize("against", ["random=0.7,self=0.6,minimax", "self,self", [], "random=0"])
def test_impossible_mixes_are_refused(against):
    with pytest.raises(InputError, match=r"share|opponent"):
        selfplay.train(against=against)


def test_members_have_their_own_settings_may_enter_twice_and_meet_fixed_players(run, weak):
    selfplay.save(weak, "old.npz")
    members = "--algo sarsa --algo sarsa --algo sarsa,alpha=0.5,lambda=0.3"
    flags = "--against league --against old.npz --episodes 300000 --out l --json"
    result = run(f"selfplay league {members} {flags}").json
    names = ["sarsa", "sarsa #2", "sarsa alpha=0.5 lam=0.3"]
    assert [agent["algo"] for agent in result["agents"]] == names
    assert [agent["settings"]["lam"] for agent in result["agents"]] == [0, 0, 0.3]
    assert all(sum(agent["opponents"]["old"].values()) for agent in result["agents"])
    assert {row["name"] for row in result["standings"]} >= {*names, "old"}
    assert len(list(Path("l").glob("*.npz"))) == 3


def test_matchmaking_can_be_chosen():
    def shares(matchmaking):
        found = games_against(
            selfplay.train(matchmaking=matchmaking, self_play=0, episodes=100_000)
        )
        return {name: games / 100_000 for name, games in found.items()}

    assert shares("latest") == {"self": 1}
    # Five rounds each with 0 to 4 snapshots beside random and itself; rounds grow as 1, 3, 5, 7, 9.
    expected = np.average(1 / np.arange(2, 7), weights=[1, 3, 5, 7, 9])
    assert shares("uniform")["random"] == pytest.approx(expected, abs=0.005)


def test_snapshots_are_agents_that_show_progress(run):
    assert run("selfplay train --episodes 50000 --snapshots --out a.npz").code == 0
    files = sorted(Path("a-snapshots").iterdir())
    episodes = [selfplay.load(file).training.episodes for file in files]
    assert episodes == sorted(episodes)
    assert (len(files), episodes[-1]) == (9, 50_000)
    assert selfplay.tournament(files).standings[-1].name == files[0].stem


def test_training_continues_from_an_agent_without_forgetting(strong, weak):
    selfplay.save(strong, "a.npz")
    more = selfplay.train(start_from="a.npz", episodes=2000)
    assert more.history.measures[0].tolist() == strong.history.measures[-1].tolist()
    assert selfplay.evaluate(more).unbeatable
    assert (more.training.started_from, more.training.settings.afterstates) == ("a", True)

    selfplay.export(weak, "weak.csv")
    from_csv = selfplay.train(start_from="weak.csv", episodes=1)
    assert from_csv.history.measures[0].tolist() == weak.history.measures[-1].tolist()
    with pytest.raises(InputError, match="symmetry"):
        selfplay.train(start_from=weak, symmetry=True)


def test_a_file_with_a_setting_from_the_future_still_opens(weak):
    vars(weak.training.settings)["not_yet_invented"] = 1
    try:
        selfplay.save(weak, "a.npz")
    finally:
        del vars(weak.training.settings)["not_yet_invented"]
    assert selfplay.load("a.npz").training == weak.training

"""What users stored with a release opens whole, and resumes with the settings it began with."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay.patterns.learner import PatternLearner

RELEASED = Path(__file__).parents[1] / "fixtures" / "0.1.0"
SECOND = RELEASED.with_name("0.2.0")
DEFAULTS_THEN = {
    "alpha": "visits:3",
    "epsilon": 0.01,
    "gamma": 1,
    "initial_value": 1,
    "random_openings": 6,
    "o_noise": 0.85,
    "x_noise": 0.3,
}


@pytest.fixture(autouse=True)
def copied(in_scratch_folder):
    shutil.copytree(RELEASED, Path(), dirs_exist_ok=True)
    shutil.copytree(SECOND, "second")


def header_of(path):
    with np.load(path) as arrays:
        return json.loads(arrays["header"].tobytes())


@pytest.mark.parametrize("name", ["default", "textbook-o", "misere", "quick"])
def test_agents_open_whole(name):
    agent, stored = selfplay.load(f"{name}.npz"), header_of(f"{name}.npz")
    assert str(agent.game) == stored["game"]
    assert vars(agent.training.settings).items() >= stored["training"]["settings"].items()
    with np.load(f"{name}.npz") as arrays:
        np.testing.assert_array_equal(agent.table.keys, arrays["keys"])
        np.testing.assert_array_equal(agent.table.values, arrays["values"])
        for seat, report in selfplay.evaluate(agent).seats.items():
            found = report.win, report.draw, report.loss, report.blunders
            assert found == pytest.approx(arrays["history_measures"][-1, seat])


def assert_continued(path):
    before, after = selfplay.load(RELEASED / path), selfplay.load(path)
    assert after.training.settings == before.training.settings
    assert before.training.episodes < after.training.episodes == before.training.settings.episodes
    assert after.training.opponents.keys() == before.training.opponents.keys()
    assert sum(map(sum, after.training.opponents.values())) == after.training.episodes
    assert set(before.table.keys) < set(after.table.keys)
    rounds = len(before.history.episodes)
    np.testing.assert_array_equal(after.history.measures[:rounds], before.history.measures)


@pytest.mark.parametrize("folder", ["train", "against", "exploiter"])
def test_an_interrupted_train_resumes(run, folder):
    assert run(f"selfplay train --resume --out {folder}/agent.npz").code == 0
    assert_continued(f"{folder}/agent.npz")


def test_an_interrupted_league_resumes(run):
    assert run("selfplay league --resume --out league --episodes 6000 --seed 4").code == 0
    for name in ("sarsa", "q-learning", "afterstate-sarsa"):
        assert_continued(f"league/{name}.npz")
        settings = selfplay.load(f"league/{name}.npz").training.settings
        assert vars(settings).items() >= DEFAULTS_THEN.items()


@pytest.mark.parametrize(
    ("command", "folder"),
    [("compare", "sweep"), ("compare", "world-sweep"), ("predict maze", "predict-sweep")],
)
def test_a_sweep_reuses_every_finished_run(run, command, folder):
    journal = Path(folder, "finished-runs.jsonl")
    _, *finished = map(json.loads, journal.read_text().splitlines())
    for _ in range(2):
        result = run(f"selfplay {command} --resume --out {folder} --json").json
        *kept, _ = result["runs"]
        assert [run["curves"] for run in kept] == [outcome["curves"] for _, outcome in finished]
        assert len(journal.read_text().splitlines()) == len(finished) + 2
    if folder == "sweep":
        assert {settings["gamma"] for settings in result["settings"].values()} == {1}


@pytest.mark.parametrize("folder", ["table", "swept", "mid-sweep", "world"])
def test_a_run_of_the_second_release_resumes_to_the_table_that_it_would_have_had(run, folder):
    assert run(f"selfplay train --resume --out second/{folder}/agent.npz").code == 0
    with (
        np.load(f"second/{folder}/agent.npz") as now,
        np.load(SECOND / folder / "whole.npz") as then,
    ):
        learned = {"keys", "values", "visits", "weights", "q"} & set(then)
        assert learned
        for name in learned:
            np.testing.assert_array_equal(now[name], then[name])


def test_patterns_of_the_second_release_go_on_from_their_stored_weights(run, monkeypatch):
    """Games are now played in batches, so the rest of the run is not the one it would have been."""
    began, play = [], PatternLearner.play

    def watched(self, matches, starts, until, *more):
        began.extend([(self.episodes, self.features.weights.copy())] * (until > 0))
        play(self, matches, starts, until, *more)

    monkeypatch.setattr(PatternLearner, "play", watched)
    assert run("selfplay train --resume --out second/patterns/agent.npz").code == 0
    now, then = (selfplay.load(f"second/patterns/{name}.npz") for name in ("agent", "whole"))
    stopped = selfplay.load(SECOND / "patterns" / "agent.npz")
    assert began[0][0] == stopped.training.episodes > 0
    np.testing.assert_array_equal(began[0][1][0], stopped.tables.weights)
    assert now.training.settings == then.training.settings and now.training.finished


@pytest.mark.parametrize("folder", ["table", "swept", "patterns"])
def test_agents_of_the_second_release_open_whole(folder):
    path = SECOND / folder / "whole.npz"
    agent = selfplay.load(path)
    with np.load(path) as arrays:
        if folder == "patterns":
            np.testing.assert_array_equal(agent.tables.weights, arrays["weights"])
        else:
            np.testing.assert_array_equal(agent.table.values, arrays["values"])
    assert str(agent.game) == header_of(path)["game"]


def test_a_worlds_table_of_the_second_release_is_continued():
    path = SECOND / "world" / "whole.npz"
    agent = selfplay.train(world="frozen-lake", start_from=path, episodes=1, alpha=1e-9)
    with np.load(path) as arrays:
        np.testing.assert_allclose(agent.q, arrays["q"], atol=1e-7)


def test_a_league_of_the_second_release_resumes(run):
    result = run("selfplay league --resume --out second/league --json").json
    assert [agent["x"]["blunders"] for agent in result["agents"]] == [0, 0]


@pytest.mark.parametrize("folder", ["small-sweep", "sweep", "default-sweep"])
def test_a_sweep_of_the_second_release_reuses_every_finished_run(run, folder):
    journal = Path("second", folder, "finished-runs.jsonl")
    lines = journal.read_text().splitlines()
    *kept, _ = run(f"selfplay compare --resume --out second/{folder} --json").json["runs"]
    assert len(journal.read_text().splitlines()) == len(lines) + 1
    for found, (_, stored) in zip(kept, map(json.loads, lines[2:]), strict=True):
        wins = found["curves"]["x_win"]
        assert wins == stored["curves"]["x_win"][: len(wins)]
        assert found["x"]["win"] == stored["x"]["win"]


def test_what_the_second_release_computed_is_told_from_what_it_learned():
    path = SECOND / "swept" / "whole.npz"
    agent = selfplay.load(path)
    training, stored = agent.training, header_of(path)["training"]
    assert training.sweep.moves == sum(stored["opponents"]["final sweep"])
    assert training.episodes == agent.history.episodes[-1] == 6000 - training.sweep.moves
    assert training.finished
    assert not selfplay.load(SECOND / "mid-sweep" / "agent.npz").training.finished

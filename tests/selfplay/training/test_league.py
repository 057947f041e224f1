import signal
import statistics
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import InputError
from selfplay.training import listed_arena, run_league
from selfplay.training.league import League
from selfplay.training.planning import plan_league


def tables(agents):
    return [(agent.table.keys.tolist(), agent.table.values.tolist()) for agent in agents]


@pytest.fixture
def interrupt_at(monkeypatch):
    """Press Ctrl-C during the round with this number."""

    def arrange(number):
        play_round = League.play_round

        def interrupted(self, *arguments):
            if self.round == number:
                signal.raise_signal(signal.SIGINT)
            play_round(self, *arguments)

        monkeypatch.setattr(League, "play_round", interrupted)

    return arrange


@pytest.mark.parametrize("seed", range(3))
def test_the_default_league_is_unbeatable_and_sets_the_best_traps(seed):
    result = selfplay.league(seed=seed)
    assert [agent.name for agent in result.agents] == ["sarsa", "q-learning", "afterstate-sarsa"]
    for verdict in result.verdicts:
        assert verdict.unbeatable
        assert verdict.x.blunders == verdict.o.blunders == 0
        assert verdict.x.missed_wins == verdict.o.missed_wins == 0
        assert (verdict.x.win, verdict.o.win) == pytest.approx((191 / 192, 866 / 945))


def test_by_default_sarsa_and_q_learning_differ():
    sarsa, q_learning = (selfplay.train(algo, episodes=20_000) for algo in ("sarsa", "q-learning"))
    assert tables([sarsa]) != tables([q_learning])


def test_the_quick_preset_needs_few_episodes():
    agents = [selfplay.train(preset="quick", seed=seed) for seed in range(20)]
    assert statistics.median(agent.unbeatable_from or np.inf for agent in agents) <= 4500


@pytest.mark.parametrize("seats", ["x", "o"])
def test_one_seat_can_train_in_the_league(seats):
    agent = selfplay.train(seats=seats)
    assert selfplay.evaluate(agent).unbeatable
    assert {board.count(".") % 2 for board in agent.q_table()} == {seats == "x"}


def test_the_exploiter_brings_a_larger_board_to_its_value():
    agent = selfplay.train(
        "afterstate-sarsa",
        game="3x4x3",
        episodes=1_000_000,
        exploiter=True,
        final_sweep=False,
        self_play=0,
    )
    verdict = selfplay.evaluate(agent)
    assert verdict.x.achieves_value
    assert sum(agent.training.opponents["exploiter"]) == pytest.approx(500_000, rel=0.02)
    assert "exploiter" in verdict.notes[0]


@pytest.mark.parametrize("episodes", [3, 10, 1001])
def test_exactly_the_episodes_asked_for_are_played(episodes):
    agents = selfplay.league(episodes=episodes).agents
    assert sum(sum(map(sum, agent.training.opponents.values())) for agent in agents) == episodes


def test_one_seed_gives_one_table(monkeypatch):
    expected = tables(selfplay.league(episodes=30_000, workers=1).agents)
    monkeypatch.setattr(run_league, "CHECKPOINT_SECONDS", 0)
    assert (
        tables(selfplay.league(episodes=30_000, workers=3, progress=True, out="l").agents)
        == expected
    )
    assert tables(selfplay.league(episodes=30_000, seed=1).agents) != expected
    traced, untraced = (selfplay.train(episodes=5000, trace=trace) for trace in (1234, False))
    assert tables([traced]) == tables([untraced])


def test_learning_does_not_read_the_solver_or_the_evaluator(monkeypatch):
    options = {"episodes": 20_000, "final_sweep": True}
    expected = tables([selfplay.train(**options)])
    monkeypatch.setattr(listed_arena, "passes", None)
    monkeypatch.setattr(listed_arena.ListedBoard, "measure", lambda *_: np.zeros((2, 4)))
    assert tables([selfplay.train(**options)]) == expected


def test_frozen_opponents_stay_frozen(weak):
    before = tables([weak])
    selfplay.train(against=weak, episodes=5000)
    assert tables([weak]) == before

    league = League(plan_league(["sarsa"], {"episodes": 100_000}))
    snapshots = []
    while not league.finished:
        league.play_round()
        snapshots.append(league.rows[1:].tobytes())
    changed = [number + 1 for number in range(1, 25) if snapshots[number] != snapshots[number - 1]]
    assert changed == [5, 10, 15, 20, 25]


def test_troublesome_opponents_are_met_more_often(strong):
    opponents = strong.training.opponents
    score = {name: (r.wins + r.draws / 2) / sum(r) for name, r in opponents.items()}
    assert score["random"] > score["self"] + 0.1
    assert 0 < sum(opponents["random"]) < sum(opponents["self"]) / 2


def test_a_trace_follows_one_real_board():
    for seed in range(10):
        trace = selfplay.train(against="self", episodes=50, seed=seed, trace=True).trace
        for update, following in pairwise(trace):
            assert following.board == update.board.play(update.move)
        for update, following in zip(trace, trace[2:], strict=False):
            assert (update.next_board, update.next_move) == (following.board, following.move)
        assert trace[-1].board.play(trace[-1].move).finished


@pytest.mark.parametrize(
    ("more", "round_"),
    [
        ({}, 12),
        ({"exploiter": True}, 12),
        ({"final_sweep": True}, 25),
        ({"algos": ["sarsa", "double-q-learning", "sarsa exploration=ucb"]}, 12),
        ({"matchmaking": "uniform", "against": ["league", "heuristic=0.2"]}, 12),
    ],
    ids=str,
)
def test_an_interrupted_league_saves_and_resumes_to_the_same_files(interrupt_at, more, round_):
    options = {"episodes": 30_000, "seed": 4, **more}
    selfplay.league(out="whole", **options)
    interrupt_at(round_)
    with pytest.raises(selfplay.Interrupted):
        selfplay.league(out="parts", **options)
    partial = selfplay.load("parts/sarsa.npz").training
    assert partial.episodes > 0
    assert not partial.finished

    with pytest.raises(InputError, match="--resume"):
        selfplay.league(out="parts", **options)
    with pytest.raises(InputError, match="seed 4, now 5"):
        selfplay.league(out="parts", resume=True, seed=5)
    with pytest.raises(InputError, match="gamma"):
        selfplay.league(out="parts", resume=True, gamma=0.5)
    selfplay.league(out="parts", resume=True)

    def contents(folder):
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    assert contents("parts") == contents("whole")


def test_resuming_never_runs_code_that_was_not_given_again(interrupt_at):
    Path("mine.py").write_text("def rule(step):\n    return step.reward\n")
    interrupt_at(3)
    with pytest.raises(selfplay.Interrupted):
        selfplay.train("mine.py:rule", episodes=1000, out="a.npz")
    with pytest.raises(InputError, match="algo"):
        selfplay.train(out="a.npz", resume=True)
    assert selfplay.train("mine.py:rule", out="a.npz", resume=True).training.episodes == 1000


@pytest.mark.parametrize("resume", [False, True])
def test_an_existing_file_is_refused_before_training(monkeypatch, resume):
    Path("a.npz").write_text("precious")
    monkeypatch.setattr(run_league, "League", None)
    with pytest.raises(InputError, match=r"a\.npz"):
        selfplay.train(out="a.npz", resume=resume)
    assert Path("a.npz").read_text() == "precious"


def test_a_file_that_appears_during_training_costs_neither_it_nor_the_run(monkeypatch):
    with monkeypatch.context() as patch:
        agents = League.agents
        patch.setattr(
            League, "agents", lambda self: Path("a.npz").write_text("precious") and agents(self)
        )
        with pytest.raises(InputError, match="already exists"):
            selfplay.train(episodes=1000, out="a.npz")
    assert Path("a.npz").read_text() == "precious"
    monkeypatch.setattr(League, "play_round", None)  # Nothing is left to play.
    assert selfplay.train(out="a.npz", resume=True).training.episodes == 1000


def test_an_interrupted_run_in_a_world_resumes_to_the_same_table(interrupt_at):
    options = {"world": "frozen-lake", "slip": 0.5, "episodes": 2000}
    whole = selfplay.train("double-q-learning", **options)
    interrupt_at(12)
    with pytest.raises(selfplay.Interrupted):
        selfplay.train("double-q-learning", out="a.npz", **options)
    parts = selfplay.train(out="a.npz", resume=True)
    assert (parts.q.tolist(), parts.curves) == (whole.q.tolist(), whole.curves)


@pytest.mark.parametrize("command", ["train", "league", "compare", "predict maze"])
@pytest.mark.parametrize("force", ["", "--force"])
def test_resuming_what_is_not_there_is_refused(run, command, force):
    done = run(f"selfplay {command} --resume --out typo.npz {force}")
    assert (done.code, "nothing to resume" in done.err) == (2, True)
    assert not Path("typo.npz").exists()


def test_a_full_disk_leaves_the_checkpoint(monkeypatch):
    save, saved = run_league.save_checkpoint, []

    def save_once(*arguments):
        if saved:
            raise InputError("No space left on device")
        saved.append(save(*arguments))

    with monkeypatch.context() as patch:
        patch.setattr(run_league, "CHECKPOINT_SECONDS", 0)
        patch.setattr(run_league, "save_checkpoint", save_once)
        with pytest.raises(InputError, match="No space"):
            selfplay.train("q-learning", episodes=900, out="a.npz")
    training = selfplay.train(out="a.npz", resume=True).training
    assert (training.algo, training.episodes) == ("q-learning", 900)


@pytest.mark.parametrize("where", [{}, {"world": "maze"}], ids=str)
def test_a_finished_agent_stays_until_the_run_that_replaces_it_has_ended(interrupt_at, where):
    selfplay.train(episodes=500, out="a.npz", **where)
    finished = Path("a.npz").read_bytes()
    for round_, how in [(3, {"force": True, "episodes": 900, **where}), (6, {"resume": True})]:
        interrupt_at(round_)
        with pytest.raises(selfplay.Interrupted):
            selfplay.train(out="a.npz", **how)
        assert Path("a.npz").read_bytes() == finished
    selfplay.train(out="a.npz", resume=True)
    assert Path("a.npz").read_bytes() != finished

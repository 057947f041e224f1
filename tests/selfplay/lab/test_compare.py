import csv
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import selfplay
from selfplay import InputError
from selfplay.lab import studies
from selfplay.lab.statistics import Measure, differences, estimate
from selfplay.training import presets

SMALL = {"seeds": 4, "episodes": 2000}


@pytest.fixture
def own_rule():
    Path("mine.py").write_text(
        "def rule(step):\n    return step.reward + 0.5 * step.discount * max(step.next_values)\n"
    )
    return "mine.py:rule"


def test_a_run_is_what_train_gives():
    run = selfplay.compare("q-learning", seed=7, **SMALL).runs[1]
    agent = selfplay.train("q-learning", seed=8, episodes=2000)
    assert (run.seed, run.x, run.o) == (8, selfplay.evaluate(agent).x, selfplay.evaluate(agent).o)
    assert run.curves["x_win"][0] == pytest.approx(737 / 1260)
    assert (run.episodes[-1], run.curves["x_win"][-1]) == (2000, run.x.win)


def test_settings_multiply_and_n_goes_to_the_method_named_for_it():
    result = selfplay.compare(["sarsa", "n-step-sarsa"], alpha=[0.1, 0.5], n=[2, 4], **SMALL)
    assert list(result.summary)[1:3] == ["sarsa alpha=0.5", "n-step-sarsa alpha=0.1 n=2"]
    assert [settings["n"] for settings in result.settings.values()] == [1, 1, 2, 4, 2, 4]


def test_a_real_difference_is_told_from_none():
    def twin(step):
        return step.reward + step.discount * step.next_values[step.next_action]

    result = selfplay.compare(["sarsa", twin, "afterstate-sarsa"], seeds=12, episodes=3000)
    real = {(d.measure, d.better, d.worse) for d in result.differences if d.exceeds_noise}
    assert ("blunders", "afterstate-sarsa", "sarsa") in real
    assert all(better == "afterstate-sarsa" for _, better, _ in real)

    wins = [run.x.win for run in result.runs_of("sarsa")]
    mean = result.summary["sarsa"]["x_win"]
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(wins, 0).confidence_interval())


def test_the_median_interval_is_that_of_the_tables():
    result = selfplay.compare("sarsa", preset="quick", seeds=21)
    speeds = [run.unbeatable_from or np.inf for run in result.runs]
    median = result.summary["sarsa"]["unbeatable_from"]
    assert median.value == np.median(speeds)
    earliest = sorted(run.unbeatable_earliest for run in result.runs)
    assert (median.low, median.high) == (earliest[5], sorted(speeds)[15])  # 6th, 16th.


def test_an_interrupted_sweep_keeps_its_finished_runs(monkeypatch):
    whole = selfplay.compare(out="whole", **SMALL)
    train, trained = studies._train, []

    def counted(plan, seed):
        trained.append(seed)
        if len(trained) == 6:
            time.sleep(0.5)  # Lets the five before it be recorded.
            raise KeyboardInterrupt
        return train(plan, seed)

    monkeypatch.setattr(studies, "_train", counted)
    with pytest.raises(selfplay.Interrupted, match="5 of 12"):
        selfplay.compare(out="parts", workers=1, **SMALL)
    with Path("parts/finished-runs.jsonl").open("a") as journal:
        journal.write('\n["torn", {"epis')
    with pytest.raises(InputError, match="--resume"):
        selfplay.compare(out="parts", **SMALL)

    before = len(trained)
    assert selfplay.compare(out="parts", resume=True).runs == whole.runs
    assert len(trained) - before == 7
    assert Path("parts/curves.csv").read_text() == Path("whole/curves.csv").read_text()
    rows = list(csv.DictReader(Path("parts/curves.csv").read_text().splitlines()))
    assert float(rows[-1]["o_win"]) == whole.runs[-1].o.win


def test_resuming_does_not_reuse_runs_of_a_rule_since_edited(own_rule):
    before = selfplay.compare(own_rule, out="c", **SMALL).runs
    Path("mine.py").write_text(Path("mine.py").read_text().replace("0.5", "0.9"))
    with pytest.raises(InputError, match="no run in"):
        selfplay.compare(own_rule, out="c", resume=True, **SMALL)
    assert selfplay.compare(own_rule, out="c", resume=True, force=True, **SMALL).runs != before


def test_an_edit_to_a_module_beside_the_rule_counts_too():
    Path("mine.py").write_text(
        "import dial\ndef rule(step):\n    return dial.SCALE * step.reward\n"
    )
    found = []
    for scale in ("1", "-1.0"):
        Path("dial.py").write_text(f"SCALE = {scale}")
        again = {"resume": bool(found), "force": True}
        found.append(selfplay.compare("mine.py:rule", out="c", **again, **SMALL))
    assert found[0].runs != found[1].runs


def test_any_executor_gives_the_same_runs(own_rule):
    options = {"algos": ["sarsa", own_rule], "against": lambda board: board.legal_moves[0], **SMALL}
    expected = selfplay.compare(workers=1, **options).runs
    spawn = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(1, spawn)):
        with executor:
            assert selfplay.compare(executor=executor, **options).runs == expected


def test_a_dask_cluster_gives_the_same_runs_though_a_worker_dies(own_rule):
    distributed = pytest.importorskip("distributed")
    options = {"algos": ["sarsa", own_rule], "seeds": 30, "episodes": 100_000}
    expected = selfplay.compare(**options).runs
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **local) as cluster, ThreadPoolExecutor(1) as pool:
        sweep = pool.submit(
            selfplay.compare, scheduler=cluster.scheduler_address, out="c", **options
        )
        while not (Path("c/finished-runs.jsonl").exists() or sweep.done()):
            time.sleep(0.01)
        victim = cluster.workers[0]
        assert cluster.scheduler.workers[victim.worker_address].processing
        psutil = pytest.importorskip("psutil")
        psutil.Process(victim.pid).kill()
        assert sweep.result(timeout=120).runs == expected


def test_holms_correction_counts_every_test():
    samples = {"a": range(8), "b": range(8, 16), "c": range(4, 12)}
    found = differences([Measure("m", float, True, "")], samples)
    raw = [stats.mannwhitneyu(samples[d.better], samples[d.worse]).pvalue for d in found]
    assert (found[0].better, found[0].worse) == ("b", "a")
    assert [d.p_value for d in found] == pytest.approx([3 * raw[0], 2 * raw[1], 2 * raw[1]])


def test_any_setting_can_be_swept_and_the_opponent_too(run):
    flags = "--against random --against self --symmetry --no-symmetry --rewards 1,0.5,0"
    result = run(
        f"selfplay compare --algo sarsa {flags} --seeds 1 --episodes 50 --out c --json"
    ).json
    assert list(result["summary"]) == [
        f"sarsa symmetry={symmetry} against={against}"
        for symmetry in (True, False)
        for against in ("random", "self")
    ]
    rows = list(csv.DictReader(Path("c/runs.csv").read_text().splitlines()))
    assert [row["against"].strip("'") for row in rows] == ["random", "self"] * 2
    result = selfplay.compare("sarsa", rewards=[(1, 0, -1), (1, 0.5, 0)], **SMALL)
    assert list(result.summary) == ["sarsa rewards=1,0,-1", "sarsa rewards=1,0.5,0"]


def test_a_sweep_resumes_with_the_defaults_that_it_began_with(monkeypatch):
    before = selfplay.compare("sarsa", out="c", **SMALL)
    monkeypatch.setattr(presets, "_TIC_TAC_TOE", presets.TEXTBOOK)
    assert selfplay.compare(out="c", resume=True, seeds=5).runs[:4] == before.runs


def test_an_episode_known_only_between_measurements_is_shown_and_tested_so():
    result = selfplay.compare("afterstate-sarsa", episodes=[100_000, 300_000], seeds=10)
    short, long = (each["unbeatable_from"] for each in result.summary.values())
    assert max(short.low, long.low) <= min(short.high, long.high)
    assert not [d for d in result.differences if d.measure == "unbeatable_from" and d.exceeds_noise]
    assert f"{short.earliest:,.0f}-{short.value:,.0f}" in str(result)
    for run in result.runs:
        before = run.episodes[run.episodes.index(run.unbeatable_from) - 1]
        assert run.unbeatable_earliest == before + 1


def test_the_median_of_an_even_number_of_seeds_lies_between_the_middle_two():
    assert estimate(Measure("m", float, True, "", by_median=True), [1, 2, 4, 9]).value == 3


def test_where_a_seat_must_lose_speed_is_measured_to_the_games_value():
    result = selfplay.compare("q-learning", game="3x3x2", seeds=3, episodes=5000)
    for run in result.runs:
        assert (run.x.achieves_value, run.o.unbeatable) == (True, False)
        at = run.episodes.index(run.unbeatable_from)
        assert run.curves["x_win"][at - 1] < 0.9999 < run.curves["x_win"][at]
    assert "game's value" in str(result)


def test_the_headline_names_the_one_that_is_worse():
    algos = ["sarsa", "q-learning", "expected-sarsa", "sarsa alpha=0.000001 initial_value=0.0"]
    result = selfplay.compare(algos, seeds=10, episodes=30_000)
    assert str(result).startswith(f"Unbeatable later: {algos[-1]}.")


def test_the_details_leave_nothing_out():
    result = selfplay.compare("sarsa", episodes=[30, 100, 300, 1000, 3000], seeds=12)
    real = [difference for difference in result.differences if difference.exceeds_noise]
    assert result.details().count("(p=") == len(real) > 12


def test_a_finished_sweep_stays_until_the_one_that_replaces_it_has_ended(monkeypatch):
    selfplay.compare("sarsa", out="c", **SMALL)
    finished = {path: path.read_bytes() for path in Path("c").iterdir()}

    def interrupted(plan, seed):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(studies, "_train", interrupted)
        with pytest.raises(selfplay.Interrupted):
            selfplay.compare("q-learning", out="c", force=True, **SMALL)
    assert {path: path.read_bytes() for path in finished} == finished
    assert list(selfplay.compare(out="c", resume=True).summary) == ["q-learning"]
    assert set(Path("c").iterdir()) == set(finished)

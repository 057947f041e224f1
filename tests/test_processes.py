"""Whole processes: signals, races, pipes and poor terminals."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import selfplay

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

LONG_RUN = "train --episodes 3000000 --out a.npz"
# As `python -m selfplay`, but saving a checkpoint after every round.
EAGER = (
    "import selfplay.training.run_league as r, selfplay.cli as c; "
    "r.CHECKPOINT_SECONDS = 0; c.main()"
)


def start(command, program=("-m", "selfplay"), **environment):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    words = [sys.executable, *program, *command.split()]
    return subprocess.Popen(words, env=os.environ | environment, text=True, **pipes)


def wait_for(path, process):
    while not Path(path).exists() and process.poll() is None:
        time.sleep(0.002)


@pytest.fixture(scope="module")
def uninterrupted():
    return selfplay.train(episodes=3_000_000).table.values.tolist()


def test_ctrl_c_saves_and_says_how_to_resume(uninterrupted):
    process = start(LONG_RUN)
    wait_for("a.npz.checkpoint", process)
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate()
    assert process.returncode == 130
    assert selfplay.load("a.npz").training.episodes < 3_000_000
    subprocess.run(errors.splitlines()[-1], shell=True, check=True, capture_output=True)
    assert selfplay.load("a.npz").table.values.tolist() == uninterrupted


def test_kills_at_random_moments_lose_nothing(uninterrupted):
    old, chance = selfplay.train(episodes=10, out="a.npz").table.values.tolist(), random.Random(0)
    for flag in ("--force", "--resume", "--resume"):
        process = start(f"{LONG_RUN} {flag}", ("-c", EAGER))
        wait_for("a.npz.checkpoint", process)
        time.sleep(chance.uniform(0, 0.2 if flag == "--force" else 0.8))
        process.kill()
        process.communicate()
        assert selfplay.load("a.npz").table.values.tolist() in (old, uninterrupted)
    if Path("a.npz.checkpoint").exists():
        selfplay.train(out="a.npz", resume=True)
    assert selfplay.load("a.npz").table.values.tolist() == uninterrupted


def test_of_two_leagues_in_one_folder_one_is_refused():
    processes = [start(f"league --out l --seed {seed}") for seed in (0, 1)]
    for process in processes:
        process.communicate()
    codes = [process.returncode for process in processes]
    assert sorted(codes) == [0, 2]
    assert [selfplay.load(path).training.seed for path in Path("l").glob("*.npz")] == [
        codes.index(0)
    ] * 3


@pytest.mark.parametrize(
    ("program", "command"), [("selfplay", "evaluate random"), ("grid", "solve maze --trace")]
)
def test_a_closed_pipe_is_not_an_error_message(program, command):
    with start(command, ("-m", program)) as process:
        process.stdout.close()
        assert process.stderr.read() == ""


@pytest.mark.parametrize(
    ("program", "command"),
    [("selfplay", "play minimax"), ("selfplay", "train --help"), ("grid", "solve maze")],
)
def test_an_ascii_terminal_gets_ascii(program, command):
    process = start(command, ("-m", program), PYTHONIOENCODING="ascii", NO_COLOR="1")
    output, errors = process.communicate("5\né\n")
    assert (process.returncode, errors) == (0, "")
    assert not set(output.replace("(X): ??", "")) & {"?", "\x1b"}  # The é typed is echoed as ??.


def test_ctrl_c_leaves_a_game_cleanly(strong):
    selfplay.save(strong, "a.npz")
    process = start("play a.npz")
    while process.stdout.read(1) not in ("(", "") or process.stdout.read(2) not in ("X)", ""):
        pass
    time.sleep(0.3)  # Python misses a signal that falls between the prompt and the read.
    process.send_signal(signal.SIGINT)
    process.wait(timeout=30)
    output, errors = process.communicate()
    assert (process.returncode, errors, output.split()[-1]) == (0, "", "Bye.")


def test_help_imports_nothing_heavy():
    _, imports = start("--help", ("-X", "importtime", "-m", "selfplay")).communicate()
    assert "click" in imports
    assert not any(name in imports for name in ("numpy", "numba", "matplotlib"))


def test_a_rule_that_loops_for_ever_can_be_stopped():
    Path("mine.py").write_text(
        "def rule(step):\n    while step.epsilon < 2:\n        pass\n    return 0.0\n"
    )
    with start("train --algo mine.py:rule --out a.npz") as process:
        wait_for("a.npz.checkpoint", process)
        for _ in range(3):
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=10) == -signal.SIGINT
        finally:
            process.kill()


def test_a_damaged_or_unwritable_compiler_cache_costs_only_a_recompile():
    def explain():
        process = start("explain minimax XXO.O.... --json", NUMBA_CACHE_DIR="cache")
        return *process.communicate(), process.returncode

    expected = explain()
    files = list(Path("cache").rglob("*.nb?"))
    for path in files:
        path.write_bytes(b"")
    assert explain() == expected
    assert any(path.stat().st_size for path in files)  # It has been mended.
    for path in files:  # Even the superuser cannot write a file over a folder.
        path.unlink()
        path.mkdir()
    assert explain() == expected
    assert expected[1:] == ("", 0)


def test_an_edit_to_a_built_in_rule_changes_the_compiler_caches_stamp(monkeypatch):
    from grid._support.compiler_cache import _digest_of_compiled_code

    shutil.copytree(Path(selfplay.__file__).parent, "copy", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setitem(sys.modules, "copy_", SimpleNamespace(__file__="copy/__init__.py"))
    before = _digest_of_compiled_code.__wrapped__("copy_")
    rules = Path("copy/learning/targets.py")
    rules.write_text(rules.read_text("utf-8").replace("max(", "min("), "utf-8")
    assert _digest_of_compiled_code.__wrapped__("copy_") != before

"""Each `file.py:function` is judged by its own code, and can harm no other."""

import json
import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import Board, InputError
from selfplay.user_code import load_function

FIRST = "def play(board):\n    return board.legal_moves[0]\n"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return f"{path}:play"


def before_moving(statement):
    return f"import io, os, subprocess, sys\ndef play(board):\n    {statement}\n" + FIRST[17:]


def python(script):
    Path("script.py").write_text(script)
    return subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=90)


def write_bot_with_helpers(folder, cell, source_folder="os.path.dirname(__file__) + '/src'"):
    helpers = ["utils/__init__.py", "lib/helper.py", "src/deep.py", "grid.py", "late.py"]
    for helper in helpers:
        write(f"{folder}/{helper}", f"CELL = {cell}\n")
    return write(
        f"{folder}/bot.py",
        "import os, sys, grid, utils\nfrom lib import helper\n"
        f"sys.path.append({source_folder})\nimport deep\n"
        "CELLS = {utils.CELL, helper.CELL, deep.CELL, grid.CELL}\n"
        "def play(board):\n    import late\n    (cell,) = CELLS | {late.CELL}\n    return cell\n",
    )


def test_each_submission_gets_its_own_helper_modules():
    references = [write_bot_with_helpers(name, cell, "'src'") for cell, name in enumerate("ab")]
    players = list(map(selfplay.find_player, references))
    assert [player.move(Board()) for player in players] == [0, 1]


def test_each_rule_file_gets_its_own_helper_modules():
    path, ours = list(sys.path), sys.modules["grid"]
    references = [write_bot_with_helpers(name, cell) for cell, name in enumerate("ab")]
    assert [load_function(each).__globals__["CELLS"] for each in references] == [{0}, {1}]
    assert (sys.path, sys.modules["grid"]) == (path, ours)


def test_an_accident_costs_at_most_its_own_entrant(run):
    fatal = {
        "loops": (before_moving("while board.ply == 3: pass"), "time limit of 1 s"),
        "loads_for_ever": ("while True: pass", "while loading"),
        "asks": (before_moving("input()"), "EOFError"),
        "exits": (before_moving("os._exit(3)"), "exit code 3 on board ........."),
        "fails_in_play": (
            "import random\ndef play(board):\n    assert board.ply < 6\n"
            "    return random.choice(board.legal_moves)\n",
            "AssertionError",
        ),
    }
    harmless = {
        "moves_house": "import os\nos.chdir('..')\n" + FIRST,
        "rewraps": "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n" + FIRST,
        "shallow": "import sys\nsys.setrecursionlimit(60)\n" + FIRST,
        "spawns": "import os\nos.system('echo noise')\nos.write(1, b'noise')\n" + FIRST,
    }
    sources = {name: source for name, (source, _) in fatal.items()} | harmless
    entrants = " ".join(write(f"{name}.py", source) for name, source in sources.items())
    result = run(f"selfplay tournament {entrants} --time-limit 1 --out here --json").json
    assert {row["name"] for row in result["standings"]} == {f"{n}.py:play" for n in harmless}
    assert len(result["broken"]) == len(fatal)
    for name, (_, reason) in fatal.items():
        assert reason in result["broken"][f"{name}.py:play"]
    assert json.loads(Path("here/tournament.json").read_text())["broken"] == result["broken"]


def test_the_time_limit_is_for_each_answer_and_not_for_a_batch():
    slow = write("slow.py", "import time\n" + before_moving("time.sleep(0.1)"))
    player = selfplay.find_player(slow, time_limit=0.5)
    assert player.moves([Board()] * 7, np.random.default_rng(0)) == [0] * 7
    with pytest.raises(InputError, match="time limit"):
        selfplay.find_player(slow, time_limit=-1)


def test_a_file_that_uses_chance_follows_the_seed_and_travels():
    write("dice.py", "import numpy as np\nrng = np.random.default_rng()\n")
    bot = write(
        "bot.py", "def play(b):\n    import dice\n    return dice.rng.choice(b.legal_moves)"
    )
    first, again, other = (selfplay.evaluate(bot, seed=seed, games=30) for seed in (1, 1, 2))
    assert first == again != other
    assert pickle.loads(pickle.dumps(selfplay.find_player(bot))).move(Board()) in range(9)


def test_a_script_needs_no_main_guard_and_the_process_starts_light():
    check = "assert not {'numba', 'matplotlib', 'scipy'} & set(sys.modules)"
    write("bot.py", before_moving(f"print('noise'); {check}"))
    done = python(
        "import selfplay\nprint('once')\n"
        "print(selfplay.find_player('bot.py:play').move(selfplay.Board()))"
    )
    assert done.stdout.split() == ["once", "0"], done.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_no_process_outlives_a_parent_that_is_killed():
    kill_parent = "os.kill(os.getppid(), 9)\n    while True: pass"
    helper = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    write("bot.py", before_moving(f"{helper}; {kill_parent}"))
    started = time.monotonic()
    # They all share stderr, so this returns only once the last of them has ended.
    done = python("import selfplay\nselfplay.find_player('bot.py:play').move(selfplay.Board())")
    assert (done.returncode, time.monotonic() - started < 30) == (-9, True)


def test_a_pattern_enters_the_function_of_each_file(run):
    Path("class").mkdir()
    for name, place in [("first", 0), ("last", -1)]:
        code = f"def move(board):\n    return board.legal_moves[{place}]\n"
        Path(f"class/{name}.py").write_text(code)
    standings = run("selfplay tournament class/*.py:move --json").json["standings"]
    assert sorted(row["name"] for row in standings) == ["first.py:move", "last.py:move"]
    assert "no file" in run("selfplay tournament random nowhere/*.py:move").err


AUTHORS_HABITS = {
    "numba": "import numba\n@numba.njit(cache=True)\ndef pick(cell):\n    return cell\n",
    "pool": (
        "import multiprocessing\ndef same(cell):\n    return cell\n"
        "def pick(cell):\n    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "        return pool.apply(same, [cell])\n"
    ),
    "pickle": (
        "import pickle\nclass Brain:\n    pass\n"
        "for home in (b'bot', b'__main__'):\n"
        "    assert pickle.loads(b'c' + home + b'\\nBrain\\n.') is Brain\npick = int\n"
    ),
    "symbols": "print('\\u2713')\npick = int\n",
}


@pytest.mark.parametrize("habit", AUTHORS_HABITS)
def test_a_function_runs_as_for_its_author_and_leaves_their_folder_as_it_was(habit, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    code = AUTHORS_HABITS[habit] + "def play(board):\n    return pick(board.legal_moves[2])\n"
    bot = write("theirs/bot.py", code)
    for _ in range(2):
        assert selfplay.find_player(bot, time_limit=60).move(Board()) == 2
    assert os.listdir("theirs") == ["bot.py"]  # noqa: PTH208


def test_a_rule_with_a_cached_helper_leaves_its_folder_as_it_was():
    helper = "import numba\n@numba.njit('f8(f8)', cache=True)\ndef half(x):\n    return x / 2\n"
    rule = write("theirs/rule.py", f"{helper}def play(step):\n    return half(step.reward)\n")
    selfplay.train(rule, episodes=10)
    assert [path.name for path in Path("theirs").iterdir()] == ["rule.py"]


def test_a_function_that_is_slow_on_every_board_runs_out_of_time_in_all(monkeypatch):
    monkeypatch.setattr("selfplay.players.function_process._LIMITS_IN_ALL", 2)
    slow = write("slow.py", "import time\n" + before_moving("time.sleep(0.1)"))
    with pytest.raises(InputError, match="its total of 1 s"):
        selfplay.evaluate(slow, time_limit=0.5)


@pytest.mark.parametrize(
    "answer",
    [
        lambda column: column,
        lambda column: np.int64(column),
        lambda column: {column: 1.0},
        lambda column: np.eye(7)[column],
        lambda column: [5.0 - abs(each - column) for each in range(7)],
    ],
)
def test_under_gravity_a_function_may_answer_in_columns(answer):
    player = selfplay.find_player(lambda board: answer(2), game="connect-four")
    board = Board(player.game)
    for _ in range(6):
        assert player.move(board) == board.drop(2)
        board = board.play(board.drop(2))


@pytest.mark.parametrize(
    ("reading", "answer"),
    [
        ("row, column", lambda cell: divmod(cell, 3)),
        ("column, row", lambda cell: np.array(divmod(cell, 3)[::-1])),
        ("score, cell", lambda cell: (1, cell)),
    ],
)
def test_two_numbers_are_read_in_the_one_way_that_is_legal(reading, answer):
    found = selfplay.evaluate(lambda board: answer(board.legal_moves[-1]))
    assert found.x == selfplay.evaluate(lambda board: board.legal_moves[-1]).x
    assert f"read as ({reading})" in found.notes[0]


def test_two_numbers_that_fit_no_reading_get_a_way_to_declare_one():
    def from_one(board):
        return board.legal_moves[0] // 3 + 1, board.legal_moves[0] % 3 + 1

    with pytest.raises(InputError, match="counted from 0"):
        selfplay.evaluate(from_one)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
@pytest.mark.filterwarnings("error:Glyph")
def test_any_file_name_is_ranked_drawn_and_given_feedback(run):
    names = [os.fsdecode(b"Jos\xe9"), "李明"]
    entrants = " ".join(write(f"{name}.py", FIRST) for name in names)
    assert run(f"selfplay tournament {entrants} --out class").code == 0
    assert len(list(Path("class/feedback").iterdir())) == 2
    assert "李明" in Path("class/standings.csv").read_text("utf-8-sig")

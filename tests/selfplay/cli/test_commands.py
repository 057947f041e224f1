import re
from pathlib import Path

import pytest

import selfplay

SEAT_KEYS = {"win", "draw", "loss", "unbeatable", "blunders", "losing_line"}


def test_league_saves_reports_and_says_how_to_play(run):
    done = run("selfplay league")
    (folder,) = Path("runs").iterdir()
    assert {path.suffix for path in folder.iterdir()} == {".npz", ".png"}
    assert done.words.startswith("Each learner is unbeatable as X and as O, proved")
    assert f"play {folder / 'sarsa.npz'}" in done.out
    assert run(f"selfplay league --out {folder}").code == 2
    assert len(run("selfplay league --episodes 300 --json").json["standings"]) == 6
    assert len(list(Path("runs").iterdir())) == 2


def test_train_reports_only_its_seats(run):
    result = run("selfplay train --as o --preset textbook --episodes 500 --out a.npz --json").json
    assert (result["episodes"], result["x"]) == (500, None)
    assert set(result["o"]) >= SEAT_KEYS
    assert 0 < result["seconds"] < 5
    assert result["settings"]["epsilon"] == "1:0.01"
    assert run("selfplay evaluate a.npz --json").json["o"] == result["o"]
    assert "plays only O" in run("selfplay play a.npz --as o").err
    assert "plays only O" in run("selfplay explain a.npz .........").err


def test_the_trace_shows_each_update(run):
    done = run("selfplay train --preset textbook --as x --episodes 1 --trace")
    assert re.search(r"s +a +r +s' +a' +old +target +TD error +alpha +new", done.out)
    assert re.search(r"X  \.{9}  [1-9]", done.out)


def test_cells_count_from_one_outside_python(run):
    line = selfplay.evaluate("heuristic").o.losing_line
    assert run("selfplay evaluate heuristic --json").json["o"]["losing_line"] == [
        c + 1 for c in line
    ]
    assert "??" in run("selfplay evaluate heuristic").out
    moves = run("selfplay explain minimax XXO.O.... --json").json["moves"]
    assert [move["move"] for move in moves if move["probability"]] == [7]


def test_a_function_may_print_without_spoiling_json(run):
    Path("bot.py").write_text(
        "print('hi')\ndef first(board):\n    print(1)\n    return board.legal_moves[0]\n"
    )
    result = run("selfplay tournament bot.py:first random --openings 1 --json").json
    assert set(result["games"][0]) >= {"x", "o", "x_wins", "draws", "o_wins"}
    assert result["standings"][0]["name"] == "bot.py:first"


def test_names_are_not_read_as_markup(run, weak):
    name = "[red]$x^{$"
    selfplay.save(weak, f"{name}.npz")
    assert name in run(f"selfplay tournament {name}.npz random").out


def test_compare_and_predict(run):
    runs = run(
        "selfplay compare --algo sarsa --alpha 0.1 --alpha 0.2 --seeds 2 --episodes 99 --json"
    ).json["runs"]
    assert len(runs) == 4
    assert set(runs[0]) >= {"algo", "seed", "x", "o", "unbeatable_from"}
    assert "optimal return at gamma 1 is -13" in run("selfplay compare --world cliff --seeds 1").out
    assert "RMS error" in run("selfplay predict maze --seeds 2 --episodes 100").out


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train --algo dqn", "unknown algorithm"),
        ("train --game 9x9x5", "limit is 64"),
        ("train --out agent.txt", ".npz"),
        ("train --resume", "--out"),
        ("train --episodes 5 --trace-episode 6", "trace"),
        ("league --algo sarsa,speed=3", "no setting"),
        ("league --workers 0", "workers"),
        ("evaluate missing.npz", "no file"),
        ("evaluate missing.py:f", "no file"),
        ("explain random XXX......", "impossible"),
        ("explain random XXXOO....", "is over"),
        ("export minimax --out a.csv", "no table"),
        ("tournament random", "two entrants"),
        ("tournament random minimax --openings 9", "openings"),
        ("compare --alpha nan", "alpha"),
        ("predict sutton-barto --policy up", "never finish"),
        ("play random --difficulty brutal", "difficulty"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing(run, command, cause):
    done = run(f"selfplay {command}")
    assert (done.code, done.out) == (2, "")
    assert cause in done.err
    assert not [path for path in Path().rglob("*") if path.name != "runs"]

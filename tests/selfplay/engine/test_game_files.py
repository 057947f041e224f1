"""A game file: every command takes it, its mistakes are explained, and its agents stay true."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

import selfplay
from selfplay import Board, InputError
from tests.own_games import DotsAndBoxes, ThreeMarks

MATCHES = """
from typing import NamedTuple
class Pile(NamedTuple):
    left: int
    seat: int
start = Pile(6, 0)
def turn(state): return state.seat
def moves(state): return {"one", "two"} if state.left > 1 else {"one"} if state.left else set()
def play(state, move): return Pile(state.left - 1 - (move == "two"), 1 - state.seat)
def result(state): return 1 if state.seat else -1
"""


@pytest.fixture
def trained(run):
    Path("matches.py").write_text(MATCHES)
    done = run("selfplay train --game matches.py --episodes 3000 --out a.npz")
    assert "always wins as O" in done.out
    assert "play a.npz --game matches.py" in done.out


def test_the_commands(run, trained):
    def of(command):
        done = run(f"selfplay {command} --game matches.py --json")
        assert done.code == 0, done.err
        assert run(f"selfplay {command} --game matches.py").code in (0, 2)
        return done.json

    assert len(of("evaluate a.npz")["x"]["losing_line"]) == 4
    moves = of("explain a.npz 'start; one'")["moves"]
    assert [(each["move"], each["truth"]) for each in moves] == [("one", -1), ("two", 1)]
    assert of("explain search:a.npz '(5,1)'")["moves"][1]["probability"] == 1
    Path("bot.py").write_text(
        "def move(board): return 'two' if board.state.left % 3 == 2 else 'one'"
    )
    assert of("evaluate bot.py:move")["o"]["achieves_value"]
    standings = of("tournament a.npz random bot.py:move sarsa --episodes 500 --seeds 2")[
        "standings"
    ]
    assert standings[-1]["name"] == "random"
    assert len(of("league --episodes 900")["agents"]) == 3
    assert len(of("compare --episodes 300 --seeds 2")["runs"]) == 6
    assert of("train --episodes 50 --trace --preset textbook")["trace"][0]["move"] in ("one", "two")
    assert of("export a.npz --out a.csv --force")["rows"] == 18
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert (rows[0]["board"], rows[0]["move"]) == ("(6, 0)", "one")


def test_a_person_picks_from_the_listed_moves(run, trained):
    typed = "hint\nvalues\n7\nONE\nundo\n2\n1\nno\n"
    out = run("selfplay play a.npz --game matches.py", typed).out
    for expected in (
        "1: one",
        "it is a loss",
        "7 is not one of",
        "a plays two",
        "Pile(left=3, seat=0)",
        "a wins",
    ):
        assert expected in out


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def result", "def score", "has no `result`"),
        ("start = Pile(6, 0)", "def start(): return Pile(6, 0)", "is a function"),
        ("start = Pile(6, 0)", "start = [6, 0]", r"`start` is \[6, 0\], which cannot be hashed"),
        ("return state.seat\n", "return 'XO'[state.seat]\n", r"turn\(\(6, 0\)\) returned 'X'"),
        ("return 1 if state.seat else -1", "return state.seat == 1", "result.* returned True"),
        ("return 1 if state.seat else -1", "return 1 / 0", r"(?s)ZeroDiv.*line 10.*two; two; two"),
        ("else set()", "else None", "returned None; return a list"),
        ('{"one"} if', '["one", "one"] if', "lists 'one' twice"),
        ("move): return Pile", "move): Pile", r"play\(.*\) returned None"),
        ("- 1 - (move", "- 1 - 0 * __import__('random').randrange(9) - (move", "no chance"),
    ],
)
def test_a_mistake_is_explained(old, new, expected):
    assert old in MATCHES
    Path("matches.py").write_text(MATCHES.replace(old, new))
    with pytest.raises(InputError, match=expected):
        selfplay.boards("matches.py")


def test_a_play_that_changes_its_argument():
    class Count:
        left = 3

        def __eq__(self, other):
            return self.left == other.left

        def __hash__(self):
            return self.left

    class Careless(DotsAndBoxes):
        start = Count()

        def turn(self, state):
            return 0

        def moves(self, state):
            return range(state.left)

        def play(self, state, move):
            state.left -= 1
            return state

    with pytest.raises(InputError, match="changed its argument"):
        selfplay.boards(Careless)


def test_too_many_positions(monkeypatch):
    monkeypatch.setattr("selfplay.engine.listing.MOST_POSITIONS", 1000)
    with pytest.raises(InputError, match=r"more than 1,000 positions.*NumPy array"):
        selfplay.boards(ThreeMarks)


def test_an_agent_runs_no_code_and_knows_its_rules(trained):
    Path("matches.py").write_text(MATCHES + "open('ran', 'w')")
    with pytest.raises(InputError, match="--game"):
        selfplay.load("a.npz")
    assert not Path("ran").exists()

    reworded = MATCHES.replace("    left: int\n    seat: int", "    seat: int\n    left: int")
    reworded = reworded.replace("Pile(6, 0)", "Pile(0, 6)").replace(
        "1 - state.seat)", "seat=1 - state.seat)"
    )
    Path("other.py").write_text(reworded.replace("Pile(state.left", "Pile(left=state.left"))
    agent = selfplay.load("a.npz", game="other.py")
    assert agent.move(Board(agent.game).play("one")) == "two"

    Path("matches.py").write_text(
        MATCHES.replace("1 if state.seat else -1", "-1 if state.seat else 1")
    )
    with pytest.raises(InputError, match="other rules"):
        selfplay.load("a.npz", game="matches.py")


def test_an_agent_opens_where_sets_come_in_another_order():
    agent = selfplay.train(game=DotsAndBoxes, episodes=500)
    selfplay.save(agent, "a.npz")
    code = (
        "import selfplay; from tests.own_games import DotsAndBoxes as game; "
        "print(selfplay.load('a.npz', game).values(selfplay.Board(game).play('h00')))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": str(Path(__file__).parents[3])}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert printed.strip() == str(agent.values(Board(agent.game).play("h00")))


def test_a_stopped_run_resumes_to_the_same_table():
    def stop(point):
        if point["round"] == 9:
            os.kill(os.getpid(), 2)

    options = {"game": ThreeMarks, "episodes": 2000, "final_sweep": True}
    with pytest.raises(selfplay.Interrupted):
        selfplay.train(out="a.npz", callback=stop, **options)
    with pytest.raises(InputError, match="'game' again"):
        selfplay.train(out="a.npz", resume=True)
    resumed = selfplay.train(out="a.npz", resume=True, game=ThreeMarks)
    assert resumed.q_table() == selfplay.train(**options).q_table()


@pytest.mark.parametrize("options", ["--misere", "--patterns 4", "--symmetry"])
def test_what_is_for_k_in_a_row_is_refused(run, options):
    assert "k in a row" in run(f"selfplay train --game nim {options}").err


PASSING = """
from enum import Enum
class Take(Enum):
    ONE = 1
    TWO = 2
class Passing:
    start = (5, 0)
    def turn(self, state): return state[1]
    def moves(self, state): return [*Take, None][: state[0]]
    def play(self, state, move): return state[0] - (move.value if move else 0), 1 - state[1]
    def result(self, state): return 1 if state[1] else -1
def two(board): return Take.TWO if Take.TWO in board.legal_moves else Take.ONE
"""


def test_a_bot_that_imports_the_game_gets_its_very_classes(run, monkeypatch):
    Path("passing.py").write_text(PASSING)
    Path("bot.py").write_text("from passing import two")
    assert "give passing.py:Passing" in run("selfplay evaluate random --game passing.py").err
    monkeypatch.syspath_prepend(Path.cwd())
    game, imported = "passing.py:Passing", sys.modules["passing"]
    same = selfplay.evaluate(lambda board: board.legal_moves[-1], game=game).x.win
    for bot in ("bot.py:two", "passing.py:two", imported.two):
        assert selfplay.evaluate(bot, game=game).x.win == same
    Path("passing.py").write_text(PASSING.replace("(5, 0)", "(6, 0)"))
    assert Board(game).state == (6, 0)


def test_none_is_a_move_like_any_other(run):
    Path("passing.py").write_text(PASSING)
    out = run("selfplay play random --game passing.py:Passing", "none\n").out
    assert "random plays" in out
    assert selfplay.explain("minimax", (4, 1), game="passing.py:Passing").board.to_move == "O"


def test_rules_that_look_like_a_slip_are_noted():
    Path("matches.py").write_text(MATCHES.replace("else -1", "else 0"))
    assert "O wins no game" in selfplay.evaluate("random", game="matches.py").notes[0]


@pytest.mark.parametrize(
    "start",
    [
        "def __init__(self): self.start = (5, 0)",
        "start = property(lambda self: (5, 0))",
        "start = __import__('functools').cached_property(lambda self: (5, 0))",
    ],
)
def test_any_edit_takes_effect_at_once(start):
    for size in "57":
        Path("passing.py").write_text(PASSING.replace("start = (5, 0)", start.replace("5", size)))
        assert Board("passing.py:Passing").state == (int(size), 0)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def move_name(move): return NAMES[move]", r"move_name\('one'\) raised NameError"),
        ("def move_name(move): print(move)", "move_name returned None"),
        ("def show(state): return state.right", r"show\(\(6, 0\)\) raised AttributeError"),
    ],
)
def test_a_fault_in_how_a_game_is_shown_is_named(code, cause):
    Path("matches.py").write_text(MATCHES + code)
    with pytest.raises(InputError, match=cause):
        str(selfplay.explain("minimax", "start", game="matches.py"))

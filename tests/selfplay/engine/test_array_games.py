"""Games on NumPy arrays: compiled as written, listed if small, and learned on patterns if not."""

import pickle
import random
import signal
import subprocess
import sys
from functools import reduce
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import Board, InputError
from selfplay.engine.lookup import find_game
from selfplay.engine.shapes import choose_shapes
from selfplay.games import qubic, ultimate
from selfplay.patterns.network import UNIT
from selfplay.patterns.proof import ALWAYS_WINS, UNBEATABLE, prove
from selfplay.patterns.search import analyse
from selfplay.patterns.tables import PatternTables
from selfplay.training.planning import plan_league
from tests import own_games

TIC_TAC_TOE = """
import numpy as np

LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]]
shape = (3, 3)
start = np.zeros(9, np.int8)
symmetries = [[0, 3, 6, 1, 4, 7, 2, 5, 8], [2, 1, 0, 5, 4, 3, 8, 7, 6]]

def has_line(state, mark):
    return any(all(state[cell] == mark for cell in line) for line in LINES)

def turn(state):
    return sum(1 for cell in state if cell) % 2

def moves(state):
    if result(state):
        return []
    return np.flatnonzero(state == 0)[::-1]

def play(state, move):
    after = state.copy()
    after[move] = 1 - 2 * turn(state)
    return after

def result(state):
    return int(has_line(state, 1)) - int(has_line(state, -1))
"""
LARGER = TIC_TAC_TOE.replace("(3, 3)", "(6, 6)").replace("zeros(9", "zeros(36")
LARGER = LARGER.replace("symmetries =", "unused =")


def game_from(text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    Path("mine.py").write_text(text)
    return find_game("mine.py")


def unlisted(source, monkeypatch):
    """A small game that is taken for a large one, so that the truth about it can be known."""
    with monkeypatch.context() as patch:
        patch.setattr("selfplay.engine.listing.MOST_POSITIONS", 1)
        patch.setattr("selfplay.engine.array_sample.Sample.shows_more_than", lambda *_: True)
        game = find_game(source)
        assert not game.enumerable
    return game


def random_boards(game, seed):
    chance, board = random.Random(seed), Board(game)
    while not board.finished:
        yield board
        board = board.play(chance.choice(board.legal_moves))
    yield board


class Boxes:
    """Dots and boxes on one row of three. Whoever closes a box moves again."""

    start = np.zeros(12, int)
    SIDES = ((0, 3, 6, 7), (1, 4, 7, 8), (2, 5, 8, 9))

    def turn(self, state):
        return state[10]

    def moves(self, state):
        return [edge for edge in range(10) if not state[edge]]

    def play(self, state, edge):
        after = state.copy()
        after[edge] = 1
        closed = sum(edge in box and all(after[side] for side in box) for box in self.SIDES)
        after[11] += closed * (1 - 2 * state[10])
        after[10] = state[10] if closed else 1 - state[10]
        return after

    def result(self, state):
        return state[11]


class Chase:
    """Each walks on a ring of seven, and wins by landing on the other. It may never end."""

    start = np.array([0, 3, 0], np.uint8)

    def turn(self, state):
        return state[2]

    def moves(self, state):
        return () if state[0] == state[1] else (1, 6)

    def play(self, state, step):
        after = state.copy()
        after[state[2]], after[2] = (state[state[2]] + step) % 7, 1 - state[2]
        return after

    def result(self, state):
        return 1 if state[2] else -1


class OnTuples:
    def __init__(self, game):
        self.start = tuple(game.start.tolist())
        self.turn = game.turn
        self.moves = lambda state: list(map(int, game.moves(np.array(state))))
        self.result = lambda state: game.result(np.array(state))
        self.play = lambda state, move: tuple(game.play(np.array(state), move).tolist())


@pytest.mark.parametrize(
    "edit", [("", ""), ("    return int(has", "    state.tolist()\n    return int(has")]
)
def test_a_small_one_is_listed_whether_or_not_it_compiles(edit):
    game = game_from(TIC_TAC_TOE, edit)
    found = selfplay.evaluate("random", game=game).x
    assert (game.size, found.distinct_games) == (5478, 255_168)
    assert found.win == pytest.approx(737 / 1260)
    assert bool(game._compile_error) == bool(edit[0])


@pytest.mark.parametrize("source", [Boxes(), Chase()])
def test_it_is_the_same_game_as_on_tuples(source):
    game = find_game(source)
    assert game == find_game(OnTuples(source)) and game._compile_error is None


def test_boards_hold_the_games_own_arrays():
    board = Board(game := game_from(TIC_TAC_TOE)).play(4).play(0)
    board.state[1] = 9
    assert board.state.tolist() == [-1, 0, 0, 0, 1, 0, 0, 0, 0] and board.state.dtype == np.int8
    assert board == Board(game, board.state) == Board.parse(board.text, game)
    assert board == Board.parse("start; 4; 0", game) == pickle.loads(pickle.dumps(board))
    assert str(board).splitlines() == ["  0 | -1  .  .", "  3 |  .  1  .", "  6 |  .  .  ."]


FAULTS = [
    ("after = state.copy()", "after = state", "changed its argument"),
    ("after[move] =", "after[move + 1] =", r"raised IndexError.*mine.py, line 22"),
    ("return after", "return after[1:]", r"shape \(35,\), and not \(36,\)"),
    ("return after", "return after * 0.5", "no NumPy array of whole numbers"),
    ("return after", "return after.astype(np.int64) * 200", "must be from -128 to 127"),
    ("[::-1]", "/ 1", "moves are whole numbers"),
    ("if cell) % 2", "if cell) % 3", "a seat is 0 for X, or 1 for O"),
    ("np.zeros(36, np.int8)", "np.zeros((6, 6), int)", "one row of up to 1,000 whole numbers"),
    ("np.zeros(36, np.int8)", "np.zeros(36)", "an array of float64"),
    ("shape = (6, 6)", "shape = (6, 7)", "has 42 cells, but `start` only 36"),
    ("unused =", "symmetries = [np.arange(36)[::-1]]\n_ =", r"symmetries\[0\] .* is no symmetry"),
    ("unused =", "symmetries = [[0, 0]]\n_ =", "must hold each place of the array once"),
    ("unused =", "patterns = [[0, 36]]\n_ =", r"patterns\[0\] .* run from 0 to 35"),
    ("unused =", "patterns = [range(30)]\n_ =", "split it into smaller ones"),
    (
        "    after = state.copy()",
        "    after = np.array(state.tolist(), np.int8)",
        r"too large to list.* cannot use `.tolist`.*\n  mine.py, line 21: after = np.array",
    ),
]


@pytest.mark.parametrize(("old", "new", "message"), FAULTS)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        selfplay.train(game=game_from(LARGER, (old, new)), episodes=10)


RARELY = "    if move == 35 and np.all(state[9:18] != 0) and np.sum(state != 0) == 9:\n        "


@pytest.mark.parametrize(
    ("rarely", "message"),
    [
        ("after[99] = 1", "raised IndexError"),
        ("after.flat[99] = 1", "raised IndexError"),
        ("after[np.array([99])] = 1", "raised IndexError"),
        ("after[0] = 1 // (move - 35)", "raised ZeroDivisionError"),
        ("after[34] = 5", r"cell_values = range\(-1, 6\)"),
    ],
)
def test_what_no_sampled_game_shows_is_still_an_error_and_never_a_crash(rarely, message):
    game = game_from(LARGER, ("    return after", f"{RARELY}{rarely}\n    return after"))
    agent = selfplay.train(game=game, episodes=10)
    board = reduce(Board.play, range(9, 18), Board(game))
    with pytest.raises(InputError, match=message):
        agent.move(board)


def test_an_edit_to_a_helper_or_a_table_is_not_hidden_by_the_cache():
    assert game_from(TIC_TAC_TOE).size == 5478
    assert game_from(TIC_TAC_TOE, (", [0, 4, 8], [2, 4, 6]", "")).size != 5478
    assert game_from(TIC_TAC_TOE, ("return any(", "return False and any(")).size == 6046


def test_an_overflow_that_compiling_would_hide_is_refused():
    with pytest.raises(InputError, match=r"overflow.*mine.py, line 26"):
        _ = game_from(TIC_TAC_TOE, ("return int(has_line(state, 1))", OVERFLOW)).size


def test_a_list_that_means_something_else_as_an_array_is_refused():
    joined = "after[move] = 1 - 2 * turn(state) + len(A + A) - 4", "A = [0, 0]\nshape ="
    edits = ("after[move] = 1 - 2 * turn(state)", joined[0]), ("shape =", joined[1])
    with pytest.raises(InputError, match="differently once it is compiled"):
        _ = game_from(TIC_TAC_TOE, *edits).size


IDIOMS = """
import enum, functools
import numpy as np

class Mark(enum.IntEnum):
    X = 1
    O = 2

NEXT = {cell: [c for c in (cell - 1, cell + 1) if 0 <= c < 6] for cell in range(6)}
ENDS = [(0, 0), (1, 2)]
FORCED = np.array([4], np.int8)
start = np.zeros(7, np.int8)

def never_cell_five(moves):
    @functools.wraps(moves)
    def fewer(state):
        return [move for move in moves(state) if move != 5 or state[4]]
    return fewer

def reaches(state, cell, last):
    if state[cell] != Mark.X:
        return False
    if cell == last:
        return True
    return any(reaches(state, each, last) for each in NEXT[cell] if each > cell)

def run_from(state, cell):
    run = []
    for each in range(cell, 6):
        if state[each] == 0:
            return []
        run.append((each, state[each]))
    return run

def turn(state):
    return state[6]

@never_cell_five
def moves(state):
    def is_free(cell):
        return state[cell] == 0
    if not any(is_free(cell) for cell in range(6)):
        return []
    if state[3] and is_free(4):
        return [FORCED[0]]
    return np.flatnonzero(state[:6] == 0)

def play(state, cell):
    after = state.copy()
    after[:6].reshape(2, 3).flat[cell] = Mark.O.value if state[6] else Mark.X.value
    after[6] = 1 - state[6] if len(run_from(after, 3)) == 0 else 0
    return after

def result(state):
    cell = 2
    crowd = sum(int(state[cell]) for cell in NEXT[cell])
    return 1 if reaches(state, 0, 1) else crowd - 2 * int(state[:6].reshape(2, 3)[ENDS[1]])
"""


def test_common_idioms_compile_to_the_same_game_in_every_process():
    game = game_from(IDIOMS)
    assert game == find_game(OnTuples(game.source)) and game._compile_error is None
    program = "import selfplay; print(len(selfplay.boards('mine.py')))"
    assert int(subprocess.check_output([sys.executable, "-c", program])) == game.size
    edited = game_from(IDIOMS, ("X = 1\n    O = 2", "X = 2\n    O = 1"))
    assert edited == find_game(OnTuples(edited.source)) != game


def test_edited_patterns_are_noticed_by_a_new_run_and_by_a_resumed_one():
    games = [game_from(LARGER, ("unused =", f"patterns = [[0, {n}]]\n_ =")) for n in (1, 2)]
    assert [choose_shapes(game, 1) for game in games] == [((0, 1),), ((0, 2),)]
    one, other = (plan_league(["sarsa"], {"game": game}).describe() for game in games)
    assert one != other


OVERFLOW = "return int(state[0] * 100 * 2 > 0) * int(has_line(state, 1))"


def test_ultimate_agrees_with_openspiel():
    theirs = pytest.importorskip("pyspiel").load_game("ultimate_tic_tac_toe")
    game, results = find_game("ultimate"), set()
    assert not game.enumerable

    def cell(board, place):
        return 27 * (board // 3) + 9 * (place // 3) + 3 * (board % 3) + place % 3

    for seed in range(100):
        chance, ours, state, board = random.Random(seed), Board(game), theirs.new_initial_state(), 9
        while not state.is_terminal():
            # For a free move, OpenSpiel first has the seat choose a board.
            is_free = state.child(state.legal_actions()[0]).current_player() == ours.seat
            on = {b: state.child(b) for b in state.legal_actions()} if is_free else {board: state}
            legal = {cell(b, p): (b, p) for b in on for p in on[b].legal_actions()}
            assert (ours.legal_moves, ours.seat) == (tuple(sorted(legal)), state.current_player())
            played_on, board = legal[move := chance.choice(ours.legal_moves)]
            ours, state = ours.play(move), on[played_on].child(board)
        assert ours.finished and ours.outcome == state.returns()[0]
        results.add(ours.outcome)
    assert results == {1, 0, -1}


def test_qubic_has_its_76_lines_and_192_symmetries():
    cube = list(product(range(4), repeat=3))
    runs = {
        frozenset(tuple(np.add(first, np.multiply(step, i))) for i in range(4))
        for first, step in product(cube, product((-1, 0, 1), repeat=3))
    }
    lines = {frozenset(map(cube.index, run)) for run in runs if len(run & set(cube)) == 4}
    assert lines == set(map(frozenset, qubic.LINES)) and len(lines) == 76
    assert find_game("qubic").symmetries().shape == (66, 192)


def test_a_few_games_do_not_make_qubics_first_move_a_sure_win():
    agent = selfplay.train(game="qubic", episodes=500)
    assert max(map(abs, agent.values(Board("qubic")).values())) < 0.9


def test_a_long_state_is_traced_by_name_and_moves_by_their_own_names(run):
    game_from(TIC_TAC_TOE + "\ndef move_name(move):\n    return 'abcdefghi'[move]\n")
    out = run("selfplay train --game mine.py --episodes 9 --random-openings 0 --trace").out
    assert " s1 " in out and "0 | " in out and len(out.splitlines()) < 70
    assert Board.parse("start; e", "mine.py") == Board("mine.py").play(4)


@pytest.fixture(scope="module")
def on_ultimate():
    return selfplay.train(game="ultimate", episodes=3000, workers=1)


def test_any_number_of_workers_gives_one_table_and_it_has_learned(on_ultimate):
    shared = selfplay.train(game="ultimate", episodes=3000, workers=3)
    np.testing.assert_array_equal(shared.tables.weights, on_ultimate.tables.weights)
    for seat in range(2):
        wins = shared.history.curve("win", seat)
        assert 0.3 < wins[0] < 0.5 and wins[-1] > 0.75


def test_a_stopped_run_resumes_on_other_cores_to_the_same_table(on_ultimate):
    def stop(point):
        if point["round"] == 17:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(selfplay.Interrupted):
        selfplay.train(game="ultimate", episodes=3000, workers=2, out="a.npz", callback=stop)
    resumed = selfplay.train(out="a.npz", resume=True, workers=4)
    np.testing.assert_array_equal(resumed.tables.weights, on_ultimate.tables.weights)


def test_an_amount_beyond_its_sampled_range_is_read_as_the_nearest_end(monkeypatch):
    game = unlisted(Boxes(), monkeypatch)
    agent = selfplay.train(game=game, episodes=2000)

    def values(lead):
        return agent.values(Board(game, [0] * 11 + [lead]))

    assert values(3) == values(3000) != values(2)
    assert values(-3) == values(-3000) != values(-2)


def test_a_game_that_only_listing_shows_to_be_large_is_large(monkeypatch):
    monkeypatch.setattr("selfplay.engine.listing.MOST_POSITIONS", 5000)
    assert not game_from(TIC_TAC_TOE).enumerable


def test_a_score_is_the_sum_of_one_weight_for_each_view_of_each_pattern(on_ultimate):
    game, tables = on_ultimate.game, on_ultimate.tables
    kinds = [3] * 81 + [4] * 9 + [2] * 9 + [7] * 9

    def plain_sum(state, seat):
        total, first = 0, 0
        for shape in tables.shapes:
            sizes = np.cumprod([1, *(kinds[place] for place in shape)])
            for view in {tuple(image[list(shape)]) for image in game.symmetries().T}:
                total += int(tables.weights[seat, first + state[list(view)] @ sizes[:-1]])
            first += sizes[-1]
        return total / UNIT

    for board in list(random_boards(game, 1))[:-1:6]:
        for move, score in tables.scores_on([board])[0].items():
            if not (after := board.play(move)).finished:
                assert score == plain_sum(after.state, board.seat)


def test_its_file_opens_whole_and_refuses_other_rules(on_ultimate):
    selfplay.save(on_ultimate, "a.npz")
    board = Board("ultimate").play(40)
    assert selfplay.load("a.npz").values(board) == on_ultimate.values(board)
    text = Path(ultimate.__file__).read_text(encoding="utf-8")
    assert selfplay.load("a.npz", game_from(text)).tables.shapes == on_ultimate.tables.shapes
    misere = "1 if mark == X else -1", "-1 if mark == X else 1"
    with pytest.raises(InputError, match="other rules"):
        selfplay.load("a.npz", game_from(text, misere))


@pytest.mark.parametrize("name", ["ultimate", "qubic"])
def test_the_built_in_ones_play_on_one_screen(run, name):
    out = run(f"selfplay play heuristic --game {name} --seed 1", "40\n40\nhint\nquit\n").out
    assert max(map(len, out.splitlines())) <= 80
    assert max(len(screen.splitlines()) for screen in out.split("Your move")) <= 24
    assert "40 is not one of the listed moves" in out and "Try " in out


def test_ultimate_numbers_the_cells_that_may_be_played():
    board = Board("ultimate").play(40).play(30)
    shown = [int(word) for word in str(board).split() if word.isdigit()]
    assert shown == [0, 1, 2, 9, 10, 11, 18, 19, 20] == list(board.legal_moves)


@pytest.mark.parametrize("source", [Boxes(), Chase()])
def test_the_search_and_the_heuristic_hold_with_repeated_turns_and_cycles(source, monkeypatch):
    listed, game = find_game(OnTuples(source)), unlisted(source, monkeypatch)
    truth, proved = selfplay.engine.passes.minimax(listed.graph()), 0
    for board in selfplay.boards(listed)[:: listed.size // 40]:
        if not board.finished:
            ours = Board(game, board.state)
            assert game.obvious_moves(ours.key) == listed.obvious_moves(board.key)
            found = analyse(PatternTables.blank(game), ours, 30_000)
            value = truth[listed.graph().find(board.key)] * (1 - 2 * board.seat)
            assert found.result == value or (found.result is None and value == 0)
            proved += found.result is not None
    assert proved > 5


@pytest.mark.parametrize(("source", "episodes"), [(Boxes(), 1), (Boxes(), 20_000), (Chase(), 500)])
def test_the_proof_agrees_with_the_exact_verdict(source, episodes, monkeypatch):
    listed, game = find_game(OnTuples(source)), unlisted(source, monkeypatch)
    agent = selfplay.train(game=game, episodes=episodes)
    exact = selfplay.evaluate(lambda b: agent.probabilities(Board(game, b.state)), game=listed)
    for seat, report in exact.seats.items():
        assert prove(agent.tables, seat, UNBEATABLE, 10**6).holds == report.unbeatable
        always_wins = report.game_value == 1 and report.achieves_value
        assert prove(agent.tables, seat, ALWAYS_WINS, 10**6).holds == always_wins


def test_games_that_do_not_end_are_cut_off_and_counted(monkeypatch):
    game = unlisted(Chase(), monkeypatch)
    found = selfplay.evaluate("heuristic", "heuristic", game=game, games=10, openings=0)
    assert own_games.minimax(OnTuples(Chase()))[0, 3, 0] == 0
    assert (found.x.draw, found.x.cut_off) == (1, 10)
    assert "20 games that did not end" in str(found)

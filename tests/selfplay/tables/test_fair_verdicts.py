"""A table is judged as its author's code plays it, and says what its verdict hangs on."""

import csv
import gzip
import pickle
from collections import Counter
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import selfplay
from selfplay import InputError
from tests import plain
from tests.learners import chance_of_winning, learn

OPEN = sorted(board for board in plain.boards() if plain.legal(board))
PERFECT = {
    (board, cell): plain.value(plain.after(board, cell), plain.mover(board)) / 2 + 0.125
    for board in OPEN
    for cell in plain.legal(board)
}


def odds(table, **options):
    result = selfplay.evaluate(table, **options)
    return {
        "XO"[seat]: (each.win, each.loss) for seat, each in enumerate((result.x, result.o)) if each
    }


def images(board):
    square = np.array(list(board)).reshape(3, 3)
    turns = [np.rot90(each, times) for each in (square, square.T) for times in range(4)]
    return ["".join(each.flat) for each in turns]


@pytest.mark.parametrize("pick", [min, max])
def test_one_board_of_each_symmetry_class(pick):
    kept = {board for board in OPEN if board == pick(images(board))}
    table = {key: value for key, value in PERFECT.items() if key[0] in kept}
    assert odds(table) == odds(PERFECT)
    assert "stands for its turns and flips" in selfplay.evaluate(table).notes[0]


def test_afterstates_that_leave_finished_boards_to_the_rules():
    whole = chance_of_winning(2000)
    assert (
        odds({board: value for board, value in whole.items() if plain.legal(board)})["X"][0] > 0.9
    )


@pytest.mark.parametrize("written", [int, lambda cell: divmod(cell, 3)])
def test_a_policy_plays_both_its_seats(written):
    best = {board: max(plain.legal(board), key=lambda c: PERFECT[board, c]) for board in OPEN}
    expected = odds({key: float(best[key[0]] == key[1]) for key in PERFECT})
    assert odds({board: written(cell) for board, cell in best.items()}) == expected


def test_a_stray_row_is_no_seat():
    table = learn(episodes=1000)
    assert odds(table | {("X........", 4): 0.5}) == odds(table)
    assert set(odds(table | {("X........", 4): 0.5}, seat="both")) == {"X", "O"}


def test_values_that_are_all_xs_say_what_was_assumed():
    with Path("q.csv").open("w", newline="") as file:
        rows = [(b, c + 1, v if plain.mover(b) == "X" else -v) for (b, c), v in PERFECT.items()]
        csv.writer(file).writerows([("board", "move", "value"), *rows])
    assert odds("q.csv") == odds(PERFECT)
    text = " ".join(str(selfplay.evaluate("q.csv")).split())
    assert text.index("if it takes the highest") < text.index("nbeatable")


def test_missing_rows_lead_the_verdict():
    text = " ".join(str(selfplay.evaluate(learn(episodes=100))).split())
    assert text.index("a board that it has no row for") < text.index("can be beaten")


def test_a_value_that_cannot_be_read_is_no_missing_row():
    some = dict(list(PERFECT.items())[::3])
    Path("q.pkl").write_bytes(pickle.dumps(PERFECT | {k: Fraction(v) for k, v in some.items()}))
    assert odds("q.pkl") == odds(PERFECT)
    Path("q.pkl").write_bytes(pickle.dumps(PERFECT | dict.fromkeys(some, SimpleNamespace())))
    with pytest.raises(InputError, match="SimpleNamespace"):
        odds("q.pkl")


def test_visits_are_not_taken_for_values():
    saved = {"table_visits": dict.fromkeys(PERFECT, 3), "scores": PERFECT}
    assert odds(saved) == odds(PERFECT)
    assert "member scores" in selfplay.evaluate(saved).notes[0]


def rows_of_items(table):
    with Path("q").open("w", newline="") as file:
        csv.writer(file).writerows(table.items())


@pytest.mark.parametrize(
    "save",
    [
        lambda table: Path("q").write_bytes(gzip.compress(pickle.dumps(table))),
        lambda table: Path("q").write_bytes(pickle.dumps(Counter(table))),
        lambda table: Path("q").write_bytes(
            pickle.dumps([{"state": b, "action": c, "q": v} for (b, c), v in table.items()])
        ),
        rows_of_items,
    ],
)
def test_ordinary_containers(save):
    save(PERFECT)
    assert odds("q") == odds(PERFECT)


def test_any_other_form_has_a_way_on():
    one_hot = {(b, tuple(np.eye(9, dtype=int)[c].tolist())): v for (b, c), v in PERFECT.items()}
    Path("q.pkl").write_bytes(pickle.dumps(one_hot))
    with pytest.raises(InputError, match="read_data"):
        odds("q.pkl")
    data = selfplay.read_data("q.pkl")
    assert odds({(b, move.index(1)): v for (b, move), v in data.items()}) == odds(PERFECT)


def test_hashed_boards_are_named_as_the_cause():
    with pytest.raises(InputError, match="hash"):
        odds({(hash(tuple(board.encode())), cell): v for (board, cell), v in PERFECT.items()})


def test_a_file_past_the_limit_is_refused_by_its_size():
    with Path("q.json").open("wb") as file:
        file.write(b'{"' + b"." * 9 + b'": [')
        file.truncate(33 * 2**20)
    with pytest.raises(InputError, match="32"):
        odds("q.json")

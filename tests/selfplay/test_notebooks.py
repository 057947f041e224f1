"""What a student uses beside a loop of their own."""

import json
from pathlib import Path

import pytest

import selfplay
from tests import plain
from tests.learners import learn

NOTEBOOK = Path(__file__).parents[2] / "docs" / "find-the-bug.ipynb"


def test_the_example_notebook_runs_and_finds_its_bug():
    names = {}
    for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert [symptom.name for symptom in names["diagnosis"].symptoms] == ["loss-not-charged"]
    assert names["diagnosis"].rewards == (1, 0, -1)
    assert names["second_opinion"].symptoms == []
    assert selfplay.evaluate(names["mended"]).x.loss < selfplay.evaluate(names["buggy"]).x.loss


def test_all_boards_are_listed():
    assert {board.text for board in selfplay.boards()} == plain.boards()
    assert len(selfplay.boards(symmetry=True)) == 765
    for_o = {board for board in plain.boards() if plain.legal(board) and plain.mover(board) == "O"}
    assert {board.text for board in selfplay.boards(to_move="O")} == for_o


def test_a_curve_is_exact_even_while_the_table_is_too_young_to_read():
    curve, expected, table = selfplay.LearningCurve(every=2), [], {}
    for episodes in (3, 30, 1500, 2000):
        learned = learn(episodes=episodes)
        table.clear()
        table |= {(b.translate(str.maketrans(".XO", "021")), c): v for (b, c), v in learned.items()}
        curve.record(table)
        curve.record(table)
        expected.append(selfplay.evaluate(learned).x)
    rows = curve.rows()
    assert [(row["episode"], row["seat"]) for row in rows] == [(n, "x") for n in (2, 4, 6, 8)]
    assert [row["win"] for row in rows] == pytest.approx([each.win for each in expected])
    assert [row["blunders"] for row in rows] == [each.blunders for each in expected]
    assert f"{expected[-1].win:.2%}" in str(curve)
    assert list(curve.plot().axes[0].lines[0].get_xdata()) == [2, 4, 6, 8]


def test_a_curve_of_something_that_is_no_table_says_so():
    curve = selfplay.LearningCurve(every=1)
    curve.record({"a": 1})
    with pytest.raises(selfplay.InputError, match="table"):
        curve.rows()


def test_play_needs_only_input_as_in_a_notebook(monkeypatch, capsys):
    typed = iter(["5", "2", "8", "quit"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    selfplay.play({"....X....": {0: 1.0}, "OX..X....": {2: 1.0}})
    assert "You win!" in capsys.readouterr().out

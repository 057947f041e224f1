"""Every result prints, shows in a notebook, and gives rows and a picture."""

import pickle
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import selfplay

AWKWARD = "<b>$x$[red]"


def awkward(board):
    return board.legal_moves[0]


awkward.__name__ = AWKWARD

RESULTS = {
    "evaluation": (lambda: selfplay.evaluate(awkward), "win", 2),
    "explanation": (lambda: selfplay.explain(awkward, "XXO.O...."), "truth", 5),
    "tournament": (lambda: selfplay.tournament([awkward, "minimax"]), "score", 2),
    "agent": (lambda: selfplay.train(preset="textbook", episodes=500), "blunders", None),
    "league": (lambda: selfplay.league(["sarsa"], preset="quick", episodes=500), "rank", 4),
    "comparison": (lambda: selfplay.compare(["sarsa"], episodes=200, seeds=2), "low", None),
    "world": (lambda: selfplay.train(world="cliff", episodes=50), "optimal_q", None),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_is_at_home_in_a_notebook(kind, capsys):
    make, column, count = RESULTS[kind]
    result = make()
    assert len(repr(result)) < 150 < len(str(result))
    rows = result.rows()
    assert len(rows) == (count or len(rows)) > 0
    assert all(row.keys() == rows[0].keys() and column in row for row in rows)
    html = result._repr_html_()
    assert "<b>" not in html
    assert ("&lt;b&gt;$x$[red]" in html) == (kind in ("evaluation", "explanation", "tournament"))
    if kind in ("evaluation", "explanation"):
        with pytest.raises(selfplay.InputError, match="no picture"):
            result.plot()
    else:
        assert isinstance(result.plot(), Figure)
    assert capsys.readouterr().out == ""
    assert list(Path().iterdir()) == []


def test_a_result_prints_as_its_command_does(run):
    assert run("selfplay evaluate heuristic").out == f"{selfplay.evaluate('heuristic')}\n"
    result = selfplay.tournament(["random", "minimax"])
    assert run("selfplay tournament random minimax").out.startswith(str(result))
    assert pickle.loads(pickle.dumps(result)) == result

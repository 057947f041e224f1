"""Tables and value functions in the judging commands."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import selfplay
from selfplay import Board, InputError
from tests import plain


def perfect(mark):
    """The value of each move under perfect play, with many ties."""
    return {
        board: {cell: plain.value(plain.after(board, cell), mark) for cell in plain.legal(board)}
        for board in sorted(plain.boards())
        if plain.legal(board) and plain.mover(board) == mark
    }


def test_every_judging_command_takes_a_table_and_its_options(run, learned):
    Path("q").write_bytes(pickle.dumps({key: -value for key, value in learned["o"].items()}))
    for command in ("evaluate q", "explain q X........", "tournament q random", "play q"):
        assert "--values-for x" in run(f"selfplay {command}").err
        done = run(f"selfplay {command} --values-for x --ties first --missing -1 --marks fixed")
        assert done.code == 0, done.err
    assert run("selfplay export q --out q.csv --values-for x").code == 0
    expected = selfplay.evaluate(learned["o"]).o.win
    assert run("selfplay evaluate q.csv --json").json["o"]["win"] == expected


@pytest.mark.parametrize(
    "option", ["--marks own", "--values-for x", "--ties last", "--missing 0", "--symbols 0,1,2"]
)
def test_a_tables_option_is_refused_without_one(run, option):
    for command in ("evaluate random", "tournament random minimax", "play"):
        assert "would do nothing" in run(f"selfplay {command} {option}").err


@pytest.mark.parametrize(("ties", "pick"), [("first", min), ("last", max)])
def test_ties_fall_as_argmax_would_have_them(ties, pick):
    table = perfect("X")

    def choices(board):
        if board not in table:
            return plain.legal(board)
        return [pick(c for c, v in table[board].items() if v == max(table[board].values()))]

    result = selfplay.evaluate(table, ties=ties)
    assert result.x.win == pytest.approx(float(plain.odds(choices)[0]))
    assert result.caveats == []
    assert f"--ties {ties} it would win {result.x.win:.2%}" in selfplay.evaluate(table).caveats[0]


def test_the_verdict_says_when_it_hangs_on_ties_or_missing_rows(strong):
    assert not any("hangs" in note for note in selfplay.evaluate(strong.q_table()).notes)

    table = perfect("O")
    table["X........"] = {4: 0, 8: 0} | dict.fromkeys([1, 2, 3, 5, 6, 7], -1)
    result = selfplay.evaluate(table)
    assert not result.unbeatable
    assert "with --ties first it would be unbeatable" in " ".join(result.notes)

    del table["X........"]
    assert "a board that it has no row for" in " ".join(selfplay.evaluate(table).notes)
    table["X........"] = {4: -0.1}
    assert "has a row for it would be unbeatable" in " ".join(selfplay.evaluate(table).notes)


def test_dicts_enter_a_tournament(learned):
    result = selfplay.tournament([learned["x"], perfect("X")], missing=-1)
    assert [row.name for row in result.standings if row.unbeatable] == ["table #2"]


def test_a_function_may_return_move_values(run):
    Path("bot.py").write_text("def play(board):\n    return [0, -1, 2, 0, 3, 0, 0, 0, 0.5]\n")
    moves = run("selfplay explain bot.py:play ....X.... --json").json["moves"]
    assert [(move["value"], move["probability"]) for move in moves[1:3]] == [(-1, 0), (2, 1)]
    assert "values" in json.dumps(run("selfplay evaluate bot.py:play --json").json["notes"])


def test_values_that_could_be_probabilities_are_declared():
    def network(board):
        return np.arange(9) / 36

    with pytest.raises(InputError, match="legal moves"):
        selfplay.evaluate(network)
    network.returns = "values"
    assert selfplay.find_player(network).move(Board().play(8)) == 7

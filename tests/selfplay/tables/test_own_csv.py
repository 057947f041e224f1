import csv
import random
from pathlib import Path

import pytest

import selfplay
from selfplay import Board, InputError

CLEAN = "board,move,value\n.........,5,0.5\n.........,1,-0.25\nX...O....,9,1e-3\n"


def read(text):
    Path("t.csv").write_bytes(text.encode())
    return selfplay.find_player("t.csv")


def stored(player):
    return dict(zip(player.table.keys.tolist(), player.table.values.tolist(), strict=True))


@pytest.mark.parametrize(("afterstates", "rows"), [(False, 16_167), (True, 5477)])
def test_export_expands_symmetry_and_reads_back_exactly(strong, afterstates, rows):
    assert selfplay.export(strong, "t.csv", afterstates=afterstates) == rows
    player = selfplay.find_player("t.csv")
    assert player.q_table() == strong.q_table()
    assert ["afterstates" in note for note in player.notes] == [True] * afterstates
    first = next(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert first.get("move", "1") == "1"
    assert (
        float(first["value"]) == strong.values(Board())[0] == strong.afterstate_table()["X........"]
    )


def test_missing_rows_count_as_zero_and_are_reported():
    player = read(CLEAN)
    assert player.values(Board()) == {0: -0.25, 4: 0.5} | dict.fromkeys([1, 2, 3, 5, 6, 7, 8], 0)
    assert player.seats == (0,)
    assert "8,628 of 8,631" in selfplay.evaluate(player).notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").lower(),
        CLEAN.replace("-0", "\u22120").replace("X...", "X\u2026"),
        "My table,,\n\n" + CLEAN.upper().replace("\n", "\n,,\n"),
        "Value;note;Move;Board\n0,5;a;5;.........\n-0,25;;1;.........\n1E-03;b;9,0;X...O....\n",
        'board,move,value,note\n.........,5,"0,5","a, b"\n.........,1,-0.25\n"X...O....",9,.001,\n',
        CLEAN.replace(",5,", ",5E+00,").replace(",1,", ",1.00E+00,"),
        CLEAN + ".........,5,0.50\n",
        CLEAN.replace("move", "Moves"),
        CLEAN.replace("value", "value,note").replace("0.5", '0.5,"two\nlines"'),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(text):
    assert stored(read(text)) == stored(read(CLEAN))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("XX.......,3,1", "impossible"),
        ("X.......,3,1", "8 cells"),
        ("X........,1,1000", "cell 1 of board X........ is occupied"),
        (".........,0,1", "count from 1"),
        (".........,10,1", "not a cell"),
        ("XXXOO....,9,1", "is over"),
        (".........,5,0.6", "line 2 has another value"),
        (".........,2,nan", "not a finite number"),
        (".........,2,1_0", "not a finite number"),
        (".........,2,", "not a finite number"),
        (".........,2,0,5", "more fields"),
        ('.........,2,"1,000"', "decimal or thousands"),
    ],
)
def test_a_faulty_row_is_named_by_its_line(row, message):
    with pytest.raises(InputError, match=f"line 6: .*{message}"):
        read(f"{CLEAN}\n{row}\n")


@pytest.mark.parametrize(
    "text", ["", "board,move,value\n", "a,b\n1,2\n", CLEAN.encode("utf-16").decode("latin-1")]
)
def test_a_file_without_a_table_is_refused(text):
    with pytest.raises(InputError, match=r"t\.csv"):
        read(text)


def test_a_mutated_table_is_read_rightly_or_refused():
    chance, accepted = random.Random(0), 0
    for _ in range(1000):
        at = chance.randrange(len("board,move,value\n"), len(CLEAN))
        text = (
            CLEAN[:at]
            + chance.choice([*"XO.,;019-e\n\0é", ""])
            + CLEAN[at + chance.randint(0, 1) :]
        )
        try:
            player = read(text)
        except InputError:
            continue
        accepted += 1
        for board, move, value, *_ in filter(any, csv.reader(text.splitlines()[1:])):
            assert player.values(Board.parse(board))[int(float(move)) - 1] == float(value)
        assert player.seats
    assert accepted > 100

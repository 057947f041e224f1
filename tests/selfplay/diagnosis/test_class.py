"""A folder as a course site exports it, from unzipped to named feedback."""

import csv
import json
import pickle
from pathlib import Path

import pytest

import selfplay
from tests.learners import learn


def hand_in(student, files):
    folder = Path("unzipped", "Homework 3", f"{student}_1234{len(student)}_assignsubmission_file_")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture
def rows_after(run):
    fine = learn(episodes=2000)
    extras = {"report.pdf": b"%PDF-1.4", "curve.png": b"\x89PNG", "main.py": b"raise SystemExit"}
    hand_in("Student One", extras | {"q.pkl": pickle.dumps(fine), "notes.txt": b"It took an hour."})
    rows = [[board, cell, value] for (board, cell), value in fine.items()]
    hand_in("学生 Two", {"src/out/q.json": json.dumps(rows).encode(), ".DS_Store": b"\0"})
    hand_in("Three", {"q.pkl": pickle.dumps(learn(episodes=2000, rewards=(2, 0, -1)))})
    hand_in("Four", {"q.pkl": pickle.dumps(learn(episodes=2000, bug="sign-flipped"))})
    hand_in("Five", extras)

    def rows_after(options):
        done = run(f"selfplay tournament unzipped --out class --force {options}")
        assert done.code == 0, done.err
        with Path("class/standings.csv").open(encoding="utf-8-sig") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    return rows_after


def test_everyone_has_a_row_and_a_page(rows_after):
    rows = rows_after("--gamma 0.9 --rewards 1,0,-1")
    assert {name: (bool(row["rank"]), row["symptoms"]) for name, row in rows.items()} == {
        "Student One": (True, ""),
        "学生 Two": (True, ""),
        "Three": (True, "wrong-reward"),
        "Four": (False, "sign-flipped"),
        "Five": (False, ""),
    }
    assert "reversed" in rows["Four"]["left_out"]
    assert rows["Five"]["left_out"]
    assert rows["Student One"]["score"] == rows["学生 Two"]["score"]
    pages = [page.read_text("utf-8") for page in Path("class/feedback").iterdir()]
    assert sorted(sum(name in page for page in pages) for name in rows) == [1] * 5


def test_one_student_is_read_with_options_of_their_own(rows_after):
    before, after = rows_after(""), rows_after("--reading 'Four: --values-for mover'")
    assert after["Four"]["rank"] == "4"
    assert after["Three"]["x_wins_against_random"] == before["Three"]["x_wins_against_random"]
    with pytest.raises(selfplay.InputError, match="Nobody"):
        selfplay.tournament(["unzipped"], reading={"Nobody": {"ties": "first"}})


def test_the_cross_table_has_a_named_row_for_each_entrant_and_a_scale():
    agents = [selfplay.train(seats=seat, episodes=300, seed=3) for seat in "xo"]
    result = selfplay.tournament(agents)
    panel, scale = result.plot().axes
    names = [f"{each.name} as {each.seat.upper()}" for each in result.standings]
    assert [label.get_text() for label in panel.get_yticklabels()] == names
    scores = panel.images[0].get_array().mean(axis=1).tolist()
    assert scores == pytest.approx([each.score for each in result.standings])
    assert scale.get_ylim() == (0, 1)

import pickle
from pathlib import Path

from tests.learners import learn


def test_each_entrant_gets_a_page_of_its_own(run):
    for name, bug in (("a/q", None), ("A/q", "loss-not-charged")):
        Path(name).parent.mkdir(exist_ok=True)
        Path(f"{name}{bool(bug):d}.pkl").write_bytes(pickle.dumps(learn(bug=bug, episodes=1500)))
    Path("con.csv").write_text("nothing of use")
    done = run("selfplay tournament a/q0.pkl A/q1.pkl con.csv minimax --out class --json")
    assert Path(done.json["files"][-1]) == Path("class/feedback")
    pages = {path.stem: path.read_text("utf-8") for path in Path("class/feedback").iterdir()}
    assert sorted(pages) == ["con_csv", "minimax", "q0", "q1"]
    assert "Symptom: loss-not-charged" in pages["q1"]
    assert "The shortest game that beats it" in pages["q1"]
    assert "No symptom" in pages["q0"]
    assert "q1" not in pages["q0"]
    assert "unbeatable" in pages["minimax"]
    assert "left out" in pages["con_csv"]


def test_feedback_names_a_forgotten_discount_and_explains_a_reversed_table(run):
    for name, bug in [("fine", None), ("flat", "discount-forgotten"), ("back", "sign-flipped")]:
        Path(f"{name}.pkl").write_bytes(pickle.dumps(learn(bug=bug)))
    command = "selfplay tournament fine.pkl flat.pkl back.pkl"
    assert "Left out: back.pkl" in run(f"{command} --gamma 0.9 --out a").out
    pages = {page.stem: page.read_text("utf-8") for page in Path("a/feedback").iterdir()}
    assert "No symptom" in pages["fine"]
    assert "Symptom: discount-forgotten" in pages["flat"]
    assert "Symptom: sign-flipped" in pages["back_pkl"]
    run(f"{command} --out b")
    assert "--gamma" in Path("b/feedback/flat.txt").read_text("utf-8")


def test_a_page_repeats_the_sampled_figures_of_the_standings(run):
    command = "selfplay tournament mcts@3 random --games 30 --seed 4 --out result --json"
    (row,) = (row for row in run(command).json["standings"] if row["name"] == "mcts@3")
    page = Path("result/feedback/mcts_3.txt").read_text()
    assert all(f"{row[f'{seat}_wins_against_random']:.2%}" in page for seat in "xo")

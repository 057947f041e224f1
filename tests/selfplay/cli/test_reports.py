"""Reports lead with their answer, fit one screen, and explain their words."""

import re

import pytest

import selfplay
from grid._support.words import counted, listing

SIX = "sarsa q-learning expected-sarsa monte-carlo n-step-sarsa afterstate-sarsa"
SWEEP = " ".join(f"--alpha 0.{digit}" for digit in range(1, 8))
ANSWERS = {
    "league": "Each learner is unbeatable as X and as O",
    "league --episodes 300": "Each learner can be beaten",
    "league --game 3x4x3": "sarsa, q-learning and afterstate-sarsa had ",
    "train": "sarsa is unbeatable as X and as O",
    "train --preset textbook --episodes 1": "sarsa can be beaten",
    "train --world cliff --algo q-learning": "q-learning plays optimally from the start",
    "train --world cliff --episodes 2": "sarsa earns exactly",
    "evaluate heuristic": "heuristic can be beaten as X and as O",
    "evaluate random --game 3x4x4 --gravity": "random can be beaten",
    "evaluate heuristic --game connect-four --games 40": "heuristic ",
    "explain heuristic XX.O.....": "As O, heuristic plays 3 (100%): a best move, though all lose",
    "explain heuristic 445566 --game connect-four": "As X, heuristic plays column 3 (50%)",
    "league --misere --episodes 30000": "Each learner",
    "diagnose weak.npz": "No symptom",
    "tournament minimax random": "minimax is first",
    f"tournament {SIX} random --episodes 2000 --seeds 3": "",
    "compare --world cliff --seeds 8": "Earns most while it explores: sarsa",
    f"compare {SWEEP} --seeds 2 --episodes 200": "No difference exceeds seed noise",
    "predict sutton-barto --seeds 1 --episodes 1": "No difference exceeds seed noise",
}


@pytest.mark.parametrize("command", ANSWERS)
def test_a_report_leads_with_its_answer_and_fits_one_screen(run, weak, command):
    selfplay.save(weak, "weak.npz")
    done = run(f"selfplay {command}")
    assert done.words.startswith(ANSWERS[command]), done.out
    lines = done.out.splitlines()
    assert len(lines) < 24, done.out
    assert all(len(line) <= 80 for line in lines if not line.startswith("To play"))
    assert not re.search(r"\b1 (episodes|seeds|boards|more groups)|3x3x3", done.out)


def test_the_details_explain_their_words(run):
    league = run("selfplay league --episodes 30000 --self-play 0 --details").out
    verdict = run("selfplay evaluate heuristic --details").out
    for word in ("snapshots", "blunders", "Elo", "score", "exploitability", "missed wins"):
        assert f"\n{word}: " in league + verdict
    assert "Who played whom" in league
    assert verdict == selfplay.evaluate("heuristic").details() + "\n"
    assert run("selfplay evaluate heuristic --details --json").code == 2


def test_unbeatable_with_blunders_is_no_contradiction():
    def corner_then_perfect(board):
        """Plays perfectly, except on boards that its own first move rules out."""
        if board.ply == 0 or board[0] != "X":
            return board.legal_moves[0]
        return perfect.probabilities(board)

    perfect = selfplay.find_player("minimax")
    corner_then_perfect.seats = "x"
    report = " ".join(str(selfplay.evaluate(corner_then_perfect)).split())
    assert "is unbeatable as X" in report
    assert "It never loses, but is not perfect" in report


def test_a_large_class_fits_one_screen_and_the_details_list_everyone():
    agents = [
        selfplay.train(preset="textbook", episodes=100 * (1 + seed), seats="xo"[seed % 2])
        for seed in range(30)
    ]
    result = selfplay.tournament(agents)
    assert len(str(result).splitlines()) < 22
    assert all(standing.name in result.details() for standing in result.standings)


def test_help_is_grouped_by_topic(run):
    sections = dict(re.findall(r"^(\S.*):\n((?: .*\n)+)", run("selfplay train --help").out, re.M))
    assert "--alpha" in sections["Learning"]
    assert "--epsilon" in sections["Exploring"]
    assert "--gravity" in sections["The game"]
    assert "--json" in sections["Reports and files"]


@pytest.mark.parametrize("command", ["selfplay tournament", "selfplay train", "grid solve"])
def test_help_leads_with_a_few_options(run, command):
    out = run(f"{command} --help").out
    title, first = next(
        s for s in re.findall(r"^(\S.*):\n((?: .*\n)+)", out, re.M) if "  --" in s[1]
    )
    assert title == "Most needed" and 3 <= len(re.findall("^  --", first, re.M)) <= 7
    assert ("--alpha" in out) == (command == "selfplay train")


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("selfplay play connect-four", "--game connect-four"),
        ("selfplay train sarsa", "--algo"),
        ("selfplay evaluate .", "is a folder"),
        ("grid solve maze --gamma 0,9", "such as 0.2"),
    ],
)
def test_a_usual_slip_gets_the_likely_fix(run, command, hint):
    assert hint in run(command).err


def test_a_misspelt_keyword_gets_the_nearest_one():
    with pytest.raises(selfplay.InputError, match="did you mean episodes"):
        selfplay.train(episode=10)


def test_numbers_and_lists_read_as_english():
    assert [counted(n, "game") for n in (0, 1, 1200)] == ["0 games", "1 game", "1,200 games"]
    assert [listing("abcdefg"[:n]) for n in (1, 2, 3, 7)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b, c and 4 others",
    ]

from pathlib import Path

import pytest

import selfplay


@pytest.fixture
def play(run):
    """Against a bot that takes the lowest free cell."""
    Path("bot.py").write_text("def low(board):\n    return board.legal_moves[0]\n")

    def play(typed, options=""):
        done = run(f"selfplay play bot.py:low {options}", "\n".join(typed.split()) + "\n")
        assert done.code == 0
        return done.words

    return play


def test_a_win_a_rematch_and_the_score(play):
    screen = play("b2 c1 a3 yes 9 8 6 no")
    assert "You win!" in screen
    assert "You lost the game with 6, on turn 3; 3 or 7 would have won." in screen
    assert screen.endswith("Bye. Score: you 1, bot.py:low 1, drawn 0.")


def test_a_bad_move_asks_again(play):
    screen = play("5 5 0 10 d1 ² what 9")
    assert screen.count("Try again") == 4
    assert screen.count("bot.py:low plays") == 2


def test_hint_and_undo(play):
    screen = play("undo 9 8 hint undo undo hint")
    assert "no move of yours to undo" in screen
    assert "it is a win. Best: 3 or 7." in screen
    assert "it is a draw. Best: 1, 2, 3, 4, 5, 6, 7, 8 or 9." in screen


def test_a_lost_game_can_be_taken_back(play):
    assert play("9 8 6 undo 7 no").endswith("Bye. Score: you 1, bot.py:low 0, drawn 0.")


def test_as_o_the_opponent_opens(play):
    assert "You are O against bot.py:low (hard). bot.py:low plays 1." in play("undo", "--as o")


def test_an_easy_opponent_sometimes_slips(play):
    openings = {
        "plays 1." in play("quit", f"--as o --difficulty easy --seed {s}") for s in range(12)
    }
    assert openings == {True, False}


def test_values_on_request(run, strong):
    selfplay.save(strong, "a.npz")
    assert (
        f"{strong.values(selfplay.Board())[4]:+.2f}" in run("selfplay play a.npz", "values\n").out
    )


def test_without_a_player_one_is_trained(run):
    done = run("selfplay play --seed 0", "1\n")
    assert "sarsa plays 5." in done.out  # The only reply that does not lose.
    assert not list(Path().iterdir())

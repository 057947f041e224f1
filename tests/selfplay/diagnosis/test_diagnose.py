import json
import pickle
from functools import cache
from pathlib import Path

import pytest

import selfplay
from selfplay import InputError
from tests import plain
from tests.learners import BUGS, chance_of_winning, learn, negamax


def names(table, **given):
    return [symptom.name for symptom in selfplay.diagnose(table, **given).symptoms]


def true_table(mark, gamma, rewards):
    """Q* against random, by plain recursion."""
    paid = dict(zip((1, 0, -1), rewards, strict=True))

    @cache
    def q(board, cell):
        board = plain.after(board, cell)
        outcomes = [plain.after(board, reply) for reply in plain.legal(board)] or [board]
        return sum(map(worth, outcomes)) / len(outcomes)

    @cache
    def worth(board):
        values = [gamma * q(board, cell) for cell in plain.legal(board)]
        return max(values, default=paid[plain.payoff(board, mark)])

    own = [board for board in sorted(plain.boards()) if plain.mover(board) == mark]
    return {(board, cell): q(board, cell) for board in own for cell in plain.legal(board)}


@pytest.mark.parametrize("mark", "XO")
def test_the_true_values_match_a_plain_recursion(mark):
    table = true_table(mark, 0.8, (2, 0.5, -3))
    result = selfplay.diagnose(table, gamma=0.8, rewards="2,0.5,-3")
    (report,) = result.seats.values()
    assert report.largest_error < 1e-12
    assert result.symptoms == []
    assert selfplay.diagnose(table).gamma == 0.8


@pytest.mark.parametrize("mark", "XO")
@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_named(bug, mark):
    assert names(learn(mark, bug=bug, episodes=4000), gamma=0.9) == [bug]


@pytest.mark.parametrize(
    "settings",
    [
        {"episodes": 30},
        {"episodes": 600, "alpha": 0.01, "rule": "monte-carlo"},
        {"episodes": 600, "alpha": None, "epsilon": 0.1},
        {"episodes": 600, "initial": 1, "epsilon": 1, "rule": "sarsa"},
        {"episodes": 2000, "rewards": (1, 0.5, 0), "mark": "O"},
        {"episodes": 2000, "rewards": (1, 0, -100), "alpha": 1, "gamma": 1},
    ],
    ids=str,
)
def test_a_correct_learner_has_no_symptom_however_little_it_trained(settings):
    table = learn(**settings)
    meant = {"gamma": settings.get("gamma", 0.9), "rewards": settings.get("rewards", (1, 0, -1))}
    assert names(table) == names(table, **meant) == []


def test_negating_the_learners_own_next_value():
    assert names(learn(gamma=-0.9, epsilon=1, episodes=4000)) == ["sign-flipped"]


def test_a_step_size_that_overshoots():
    assert names(learn(alpha=2.5, episodes=4000)) == ["diverged"]


def test_losses_on_their_way_down_from_an_unseen_start_are_no_flipped_sign():
    table = true_table("X", 0.9, (1, 0.01, -5))
    sure_losses = [key for key, value in table.items() if value == -5]
    assert names(table | dict.fromkeys(sure_losses[::2], 0.4)) == []


def test_a_learner_that_never_explores():
    assert names(learn(epsilon=0)) == ["too-little-exploration"]


def test_self_play_that_does_not_negate_the_opponents_value():
    @cache
    def q(board, cell):
        after = plain.after(board, cell)
        best_reply = max((q(after, reply) for reply in plain.legal(after)), default=0)
        return 1 if plain.winner(after) else 0.9 * best_reply

    table = {
        (board, cell): q(board, cell) for board in plain.boards() for cell in plain.legal(board)
    }
    assert names(table, against="self") == ["sign-flipped"]


@pytest.mark.parametrize("step", [0, -1])
def test_a_setting_is_inferred_only_if_it_is_right(step):
    meant = {"gamma": 0.6, "rewards": (10, 5, -10), "step_reward": step, "initial_value": 0}
    sources = set()
    for episodes, alpha in ((1500, 0.05), (15_000, 1)):
        result = selfplay.diagnose(
            learn(episodes=episodes, alpha=alpha, gamma=0.6, rewards=(10, 5, -10), step=step)
        )
        sources.add(result.gamma_source)
        for name, value in meant.items():
            assert getattr(result, f"{name}_source") == "assumed" or getattr(result, name) == value
    assert "assumed" in sources


@pytest.mark.parametrize("step", [-0.04, 0.1])
def test_a_reward_for_each_step_is_no_bug(step):
    table = learn(step=step, episodes=4000)
    assert names(table) == names(table, gamma=0.9, rewards="1,0,-1") == []
    assert names(table, gamma=0.9, rewards="1,0,-1", step_reward=step, initial_value=0) == []


@pytest.mark.parametrize("episodes", [200, 2000, 8000])
@pytest.mark.parametrize("draw", [0, 0.5])
def test_negamax_is_no_bug(episodes, draw):
    table = negamax(episodes, draw)
    assert names(table) == names(table, gamma=0.9, against="self") == []


@pytest.mark.parametrize("draw", [0, 0.5])
def test_the_textbooks_first_learner_is_no_bug(draw):
    table = chance_of_winning(3000, draw)
    assert names(table) == names(table, gamma=1, rewards=(1, draw, 0)) == []


@pytest.mark.parametrize(
    ("slip", "name"),
    [
        ("assigns", "wrong-update"),
        ("takes the best cell for its value", "wrong-next-value"),
        ("looks at the same board", "no-bootstrap"),
        ("updates nothing", "nothing-learned"),
    ],
)
def test_a_slip_is_named_without_any_setting(slip, name):
    assert name in names(learn(bug=slip, episodes=8000))


def test_proof_and_evidence_are_told_apart():
    (proof,) = selfplay.diagnose(
        learn(episodes=2000, rewards=(2, 0, -1)), rewards="1,0,-1"
    ).symptoms
    (hint,) = selfplay.diagnose(learn(episodes=2000, bug="loss-not-charged")).symptoms
    assert (proof.name, proof.proved, hint.proved) == ("wrong-reward", True, False)
    assert "α is at most 1" in proof.assumes


def test_every_kind_of_move_is_within_its_range_and_no_symptom_is_no_praise():
    result = selfplay.diagnose(learn(episodes=2000), gamma=0.9, rewards="1,0,-1", step_reward=0)
    ranges = {each.kind: each.allowed for each in result.x.kinds}
    assert (ranges["wins"], ranges["losses"], ranges["quiet"]) == ((0, 1), (-1, 0), (-0.9, 0.9))
    assert not any(each.outside for each in result.x.kinds)
    assert "does not show that the loop is right" in " ".join(str(result).split())


def test_the_opponent_that_fits_is_found():
    def perfect(board, cell):
        return plain.value(plain.after(board, cell), "X")

    against_random = true_table("X", 1, (1, 0, -1))
    result = selfplay.diagnose({key: perfect(*key) for key in against_random}, gamma=1)
    assert (result.against, result.x.largest_error) == ("minimax", 0)
    assert selfplay.diagnose(against_random, gamma=1).against == "random"


def test_a_function_is_diagnosed_with_room_for_its_errors():
    table = true_table("X", 0.9, (1, 0, -1))

    def network(sign):
        def values(board):
            blur = 0.2 * (board.text.count(".") % 3 - 1)
            return [sign * table.get((board.text, cell), 0) + blur for cell in range(9)]

        values.returns, values.seats = "values", "x"
        return values

    assert names(network(1), gamma=0.9, rewards="1,0,-1") == []
    assert names(network(-1), gamma=0.9, rewards="1,0,-1") == ["sign-flipped"]


def test_a_list_of_moves_has_no_values_to_diagnose():
    policy = {board: plain.legal(board)[-1] for board in plain.boards() if plain.legal(board)}
    with pytest.raises(InputError, match="no values"):
        selfplay.diagnose(policy)


def test_only_blunders_that_can_arise_are_listed():
    table = true_table("O", 0.9, (1, 0, -1))
    table = {(b, c): plain.value(plain.after(b, c), "O") for b, c in table}
    table["X........", 1] = 2  # Loses, and follows one opening in nine.
    table["XX.O.....", 8] = 2  # O never answers a corner on that edge.
    report = selfplay.diagnose(table).o
    assert [(each.board.text, each.move) for each in report.blunders] == [("X........", 1)]
    assert report.blunders[0].chance == pytest.approx(1 / 9)
    assert report.blunder_boards == 1
    assert abs(report.worst[0].value - report.worst[0].true_value) == report.largest_error


def test_the_command(run):
    table = learn(bug="loss-not-charged", episodes=2000)
    Path("q.pkl").write_bytes(pickle.dumps(table))
    done = run("selfplay diagnose q.pkl --plot q.png --details")
    assert "Symptom: loss-not-charged" in done.out
    assert "if opponent_won" in done.out
    assert done.out.startswith(selfplay.diagnose("q.pkl").details())
    assert Path("q.png").read_bytes().startswith(b"\x89PNG")
    found = run("selfplay diagnose q.pkl --json --rewards 1,0,-1").json
    assert "let the opponent win at once" in found["symptoms"][0]["evidence"]
    worst = found["x"]["worst"][0]
    assert table[worst["board"], worst["move"] - 1] == worst["value"]
    rows = selfplay.diagnose(table).rows()
    assert {(row["board"], row["move"]): row["value"] for row in rows} == {
        key: value for key, value in table.items() if value
    }


def test_values_that_overflowed_are_diagnosed_though_they_cannot_play(run):
    Path("q.json").write_text(json.dumps({".........": [float("inf"), float("nan"), *[1] * 7]}))
    assert "diagnose" in run("selfplay evaluate q.json").err
    assert run("selfplay diagnose q.json --json").json["symptoms"][0]["name"] == "diverged"
    assert run("selfplay diagnose q.json").code == 0


def test_our_own_agents_are_sound(strong, weak):
    assert names(strong) == names(weak) == []
    assert selfplay.diagnose(weak).gamma_source == "recorded"


def test_only_a_table_can_be_diagnosed():
    with pytest.raises(InputError, match="no table"):
        selfplay.diagnose("minimax")

"""`grid evaluate` marks a student's policy and values."""

from pathlib import Path

import numpy as np
import pytest

import grid

VALUES = "0.59 0.66 0.73 0.81\n0.66 0.73 -1 0.9\n0.73 0.81 0.9 1\n0.81 0.9 1 G"


def test_only_the_cells_to_change_are_marked(run):
    Path("p.txt").write_text(">v>v\n>>.v\n>>vv\n^>>G")
    report = run("grid evaluate maze --policy p.txt --json").json
    assert (report["optimal"], report["suboptimal_cells"]) == (False, [[1, 1], [3, 0]])
    words = run("grid evaluate maze --policy p.txt").words
    assert "not optimal in 2 cells" in words
    assert "→ !→ -1 ↓" in words
    assert "(1, 1): right loses 1.729 against down" in words


def test_any_of_the_tied_actions_is_optimal(run):
    Path("p.txt").write_text("vv>v\nvv.v\nvv>v\n>>>G")
    assert "The policy is optimal." in run("grid evaluate maze --policy p.txt").out


@pytest.mark.parametrize(
    "name", ["russell-norvig", "frozen-lake-8x8", "windy", "teleport", "random-walk"]
)
def test_the_solvers_policy_is_optimal_and_the_random_one_is_not(name):
    assert grid.evaluate(name, grid.solve(name).policy).check.optimal
    assert not grid.evaluate(name, "random").check.optimal


def test_at_gamma_one_a_circle_of_tied_actions_is_not_optimal():
    result = grid.evaluate(grid.parse_map("S..G"), [["right", "left", "right", ""]], gamma=1)
    assert result.check.wrong.tolist() == [[True, True, False, False]]


def test_a_policy_with_values_is_evaluated_though_the_optimum_is_infinite(run):
    Path("m.txt").write_text("S.G")
    report = run("grid evaluate m.txt --policy right --gamma 1 --step-reward 1 --json").json
    assert (report["values"][0][0], report["optimal"]) == (3, None)


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (VALUES, []),
        ("My values\n" + VALUES.replace(" ", ";").replace(".", ","), []),
        (
            str(
                np.array(
                    [[0.6, 0.7, 0.7, 0.8], [0.7, 0.7, 0, 0.9], [0.7, 0.8, 0.9, 1], [0.8, 0.9, 1, 0]]
                )
            ),
            [],
        ),
        (
            ",0,1,2,3\n"
            + "\n".join(f"{n},{row.replace(' ', ',')}" for n, row in enumerate(VALUES.split("\n"))),
            [],
        ),
        (VALUES.replace("0.59", "0.53"), [[0, 0]]),
        (VALUES.replace("0.59 0.66", "0.59 0.7"), [[0, 1]]),
    ],
)
def test_values_are_right_to_the_decimals_given(run, text, wrong):
    Path("v.txt").write_text(text)
    report = run("grid evaluate maze --values v.txt --json").json
    assert (report["values_right"], report["wrong_values"]) == (not wrong, wrong)


def test_values_are_checked_against_the_policy_given():
    book = [[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]]
    assert grid.evaluate("sutton-barto", "random", values=book).value_check.right
    assert grid.evaluate("sutton-barto", values=book).value_check.wrong.sum() == 14
    assert not grid.evaluate("maze", values=np.ones((4, 4))).value_check.right


def test_a_faulty_table_of_values_is_refused(run):
    Path("v.txt").write_text(VALUES.replace("0.59", "nan"))
    assert "row 1, column 1: 'nan' is not a value" in run("grid evaluate maze --values v.txt").err


def test_rewards_on_states_are_russell_and_norvigs_utilities():
    world = grid.parse_map("S ~-2 . +1\n. # . -1").with_settings(0.8, 0.2, -0.04)
    utility = np.zeros(world.shape)
    for _ in range(200):
        for cell in map(tuple, np.argwhere(world.kind < 2)):
            ahead = [
                sum(chance * utility[to] for chance, to, _ in world.outcomes(cell, action))
                for action in world.legal_actions(cell)
            ]
            utility[cell] = world.payoff[cell] + (-0.04 + 0.8 * max(ahead) if ahead else 0)
    found = grid.solve(world, rewards_on="states").values
    np.testing.assert_allclose(np.nan_to_num(found), utility, atol=1e-6)


def test_values_that_fit_the_other_convention_are_told_so(run):
    Path("m.txt").write_text("gamma=0.5 step-reward=-0.1\nS . +2")
    Path("v.txt").write_text("0.35 0.90 2")
    command = "grid evaluate m.txt --values v.txt"
    assert run(command).out.startswith("The table of values is right if rewards are on states")
    assert run(f"{command} --rewards-on states --json").json["values_right"]
    Path("v.txt").write_text("0.55 0.90 2")
    assert run(command).out.startswith("The table of values is wrong")

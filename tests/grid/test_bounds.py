"""What is reported is true: bounds, policies, and states without a finite value."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import grid
from grid import MDP, InfiniteValueError, InputError
from tests.planning_trials import check_seed

SOLVERS = [grid.value_iteration, grid.policy_iteration]
SWEEPS = [None, "in-place", "synchronous"]


@pytest.mark.parametrize("first", range(0, 150, 30))
def test_no_value_is_further_from_a_direct_solve_than_its_bound(first):
    checked = [check_seed(seed) for seed in range(first, first + 30)]
    assert sum(bounds for bounds, _ in checked) > 150


@pytest.mark.parametrize(("method", "sweep"), [*product(["value", "policy"], SWEEPS)])
@pytest.mark.parametrize(("cost", "tolerance"), [(1e-8, None), (0.001, 0.01)])
def test_a_tiny_step_cost_still_drives_an_agent_into_the_only_exit(cost, tolerance, method, sweep):
    world = grid.parse_map("S . -1").with_settings(1, 0.2, -cost)
    result = grid.solve(world, f"{method}-iteration", tolerance=tolerance, sweep=sweep)
    assert abs(result.values[0, 0] - (-1 - 2.5 * cost)) <= (result.error_bound or 1e-9)
    assert result.policy[0, :2].tolist() == ["right", "right"]


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("circle", [1, 3])
@pytest.mark.parametrize("actions", [("now", "wait"), ("wait", "now")])
def test_a_long_wait_for_a_better_prize_is_worth_that_prize(solve, circle, actions):
    def move(state, action):
        if action == "now":
            return "end", 0.5
        return [(1e-10, "end", 1), (1 - 1e-10, (state + 1) % circle, 0)]

    solution = solve(MDP.from_function(0, lambda s: actions * (s != "end"), move), 1)
    assert (solution.value(0), solution.action(0)) == (pytest.approx(1, abs=1e-9), "wait")


def with_a_trap(trap):
    moves = {
        "start": {"risk": ("edge", 5), "go": ("end", -1)},
        "edge": {"slip": [(0.5, "end", 0), (0.5, "trap", 0)]},
        "aside": {"go": ("end", 2)},
        "end": {},
    } | trap
    moves["start"]["stroll"] = ("aside", -4)
    return MDP.from_function("start", moves.get, lambda state, action: moves[state][action])


@pytest.mark.parametrize(("solve", "sweep"), [*product(SOLVERS, SWEEPS)])
def test_a_trap_that_can_be_avoided_leaves_the_other_states_their_values(solve, sweep):
    solution = solve(with_a_trap({"trap": {"stay": ("trap", -1)}}), 1, sweep=sweep)
    values = [solution.value(state) for state in ("start", "edge", "trap", "aside")]
    assert values == pytest.approx([-1, -np.inf, -np.inf, 2])
    assert solution.action("start") == "go"
    assert "value of the start -1" in str(solution)


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("way_out", [{}, {"leave": ("end", 0)}])
def test_a_trap_that_pays_on_the_whole_is_not_taken_for_one_to_avoid(solve, way_out):
    trap = {"trap": {"on": ("back", 3)} | way_out, "back": {"on": ("trap", -1)}}
    with pytest.raises(InfiniteValueError, match="'start'"):
        solve(with_a_trap(trap), 1)


def test_a_map_with_a_shut_off_cell_is_solved_drawn_and_marked(run):
    Path("m.txt").write_text("gamma=1 step-reward=-1\nS . T # .\n. . . # #")
    report = run("grid solve m.txt --q --trace --plot m.gif --json").json
    assert (report["values"][0], report["infinite_cells"]) == ([-2, -1, 0, None, None], [[0, 4]])
    assert "no finite value in cell (0, 4)" in run("grid solve m.txt --plot m.png").out
    assert run("grid walk m.txt --json").json["return"] == -2
    Path("p.txt").write_text("> > T # ^\n< ^ ^ # #")
    report = run("grid evaluate m.txt --policy p.txt --json").json
    assert (report["values"][0][0], report["suboptimal_cells"]) == (-2, [[1, 0]])


@pytest.mark.parametrize("command", ["solve teleport", "evaluate teleport --policy random"])
def test_sweeps_that_would_take_millions_come_to_an_end(run, command):
    slow = run(f"grid {command} --gamma 0.999999 --sweep in-place --json").json
    fast = run(f"grid {command} --gamma 0.999999 --json").json
    difference = abs(np.subtract(slow["values"], fast["values"])).max()
    assert difference <= slow["error_bound"] + fast["error_bound"]
    assert slow["iterations"] == 50_000


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize(("gamma", "prize"), [(0.9, 1e40), (0.999999, 1e90), (1 - 1e-12, 1e25)])
def test_the_tolerance_that_an_error_advises_works(method, gamma, prize):
    world = grid.parse_map(f"S . {prize:+g}\n. . .").with_settings(gamma, 0.2)
    with pytest.raises(InputError, match="or more") as refusal:
        grid.solve(world, method, tolerance=1e-6)
    advised = float(re.search(r"use (\S+) or more", str(refusal.value))[1])
    assert grid.solve(world, method, tolerance=advised).error_bound <= advised

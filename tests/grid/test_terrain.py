"""Paying cells, wind and teleports, and the textbook's worlds that use them."""

import os
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.sparse.csgraph import dijkstra

import grid


def test_the_teleport_grid_has_sutton_and_bartos_values():
    best, wandering = grid.solve("teleport"), grid.evaluate("teleport", "random")
    assert best.values[0].round(2).tolist() == [21.98, 24.42, 21.98, 19.42, 17.48]
    assert wandering.values[0].round(1).tolist() == [3.3, 8.8, 4.4, 5.3, 1.5]
    assert wandering.values[4].round(1).tolist() == [-1.9, -1.3, -1.2, -1.4, -2.0]


def test_the_windy_gridworld_moves_as_in_the_book():
    world, wind = grid.load_world("windy"), [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    steps = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
    for row, column, action in product(range(7), range(10), steps):
        if (row, column) != (3, 7):
            down, across = steps[action]
            to = np.clip([row + down - wind[column], column + across], 0, [6, 9])
            assert world.move((row, column), action) == (tuple(to), -1)
    assert len(grid.walk(world).actions) == 15


def test_random_walks_go_left_or_right():
    five, nineteen = (grid.evaluate(name, "random") for name in ("random-walk", "random-walk-19"))
    np.testing.assert_allclose(five.values[0, 1:-1], np.arange(1, 6) / 6, atol=1e-6)
    np.testing.assert_allclose(nineteen.values[0, 1:-1], np.arange(-9, 10) / 10, atol=1e-6)
    assert (five.world.start, nineteen.world.start) == ((0, 3), (0, 10))
    assert five.world.mdp.legal[3].tolist() == [False, True, False, True]
    assert np.isnan(five.q[0, 3, 0])


def test_a_paying_cell_pays_each_arrival_and_is_walked_round_when_that_is_cheaper():
    world = grid.parse_map("gamma=1 step-reward=-1\nS ~-5 T\n. . .")
    assert world.move((0, 0), "right") == ((0, 1), -6)
    assert world.move((0, 1), "up") == ((0, 1), -6)
    assert grid.solve(world).values[0, 0] == pytest.approx(-4)
    assert grid.solve(world, step_reward=-3).values[0, 0] == pytest.approx(-11)


def test_a_map_of_costs_has_dijkstras_distances():
    costs = np.random.default_rng(0).integers(1, 9, (15, 15))
    cells, costs[-1, -1] = np.char.add("~-", costs.astype(str)), 0
    cells[-1, -1] = "T"
    result = grid.solve(grid.parse_map("\n".join(map(" ".join, cells))), gamma=1, step_reward=-1)
    places = np.argwhere(costs >= 0)
    neighbours = abs(places[:, None] - places).sum(axis=2) == 1
    distances = dijkstra((neighbours * (1 + costs.ravel())).T, indices=costs.size - 1)
    np.testing.assert_allclose(result.values.ravel(), -distances)


def test_wind_stops_at_walls_and_blows_over_exits():
    world = grid.parse_map("3> H . # .\n. . . . .")
    assert world.move((0, 0), "right")[0] == (0, 2)
    assert world.move((0, 0), "down")[0] == (1, 3)


@pytest.mark.parametrize(
    ("name", "goal", "pit"),
    [("maze", (3, 3), (1, 2)), ("frozen-lake", (3, 3), (1, 1)), ("cliff", (3, 11), (3, 1))],
)
def test_pictures_tell_goals_from_pits(name, goal, pit):
    image = grid.draw_terrain(Figure().subplots(), grid.load_world(name))
    assert (image[goal].argmax(), image[pit].argmax()) == (1, 0)  # Green, and red.


@pytest.mark.parametrize("backend", ["module://absent_package.backend_inline", "inline"])
def test_a_notebooks_backend_need_not_be_installed(backend):
    command = [sys.executable, "-m", "grid", "solve", "teleport", "--plot", "a.png"]
    subprocess.run(command, env=os.environ | {"MPLBACKEND": backend}, check=True)


def test_the_environment_has_gymnasiums_table():
    gymnasium = pytest.importorskip("gymnasium")
    pytest.importorskip("selfplay.interop.gymnasium")
    mdp = grid.MDP.from_gymnasium(gymnasium.make("selfplay/GridWorld-v0", world="russell-norvig"))
    assert grid.value_iteration(mdp, 1).values @ mdp.start == pytest.approx(0.705308, abs=1e-6)

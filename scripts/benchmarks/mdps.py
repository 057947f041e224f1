"""MDPs that are not maps: random ones as arrays, and three classic problems as functions."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, stats

import grid


def sparse_random(states: int, terminal: int, seed: int = 0) -> grid.MDP:
    """Four actions with five random successors each."""
    random, pairs = np.random.default_rng(seed), 4 * states
    chances = random.dirichlet(np.ones(5), pairs).ravel()
    successors = random.integers(states, size=5 * pairs)
    transitions = sparse.csr_array((chances, successors, 5 * np.arange(pairs + 1)), (pairs, states))
    ends = random.choice(states, terminal, replace=False)
    return grid.MDP.from_arrays(transitions, random.random((states, 4)), ends)


def dense_random(states: int, seed: int = 0) -> tuple[Any, Any]:
    """Transitions and rewards, with four actions."""
    random = np.random.default_rng(seed)
    return random.dirichlet(np.ones(states), (states, 4)), random.random((states, 4))


def gambler() -> grid.MDP:
    def bet(capital: int, stake: int) -> list[tuple[float, int, float]]:
        return [(0.4, capital + stake, capital + stake == 100), (0.6, capital - stake, 0)]

    return grid.MDP.from_function(
        50, lambda capital: range(1, min(capital, 100 - capital) + 1), bet
    )


def car_rental() -> grid.MDP:
    """Sutton and Barto's Example 4.2, with the Poisson tails kept whole."""

    def capped(mean: int, most: int) -> Any:
        return np.append(stats.poisson.pmf(np.arange(most), mean), stats.poisson.sf(most - 1, mean))

    @cache
    def day(cars: int, requests: int, returns: int) -> tuple[list[float], float]:
        """The chance of each number of cars at night, and the expected takings."""
        at_night, rented = np.zeros(21), capped(requests, cars)
        for count, chance in enumerate(rented):
            at_night[cars - count :] += chance * capped(returns, 20 - cars + count)
        return at_night.tolist(), 10 * float(rented @ np.arange(cars + 1))

    def move(cars: tuple[int, int], moved: int) -> list[tuple[float, tuple[int, int], float]]:
        first, first_takings = day(min(cars[0] - moved, 20), 3, 3)
        second, second_takings = day(min(cars[1] + moved, 20), 4, 2)
        reward = first_takings + second_takings - 2 * abs(moved)
        return [(p * q, (i, j), reward) for i, p in enumerate(first) for j, q in enumerate(second)]

    return grid.MDP.from_function(
        (0, 0), lambda cars: range(-min(5, cars[1]), min(5, cars[0]) + 1), move
    )


def eight_puzzle() -> grid.MDP:
    solved = "12345678 "

    def slides(tiles: str) -> list[int]:
        row, column = divmod(tiles.index(" "), 3)
        ways = {-3: row > 0, 3: row < 2, -1: column > 0, 1: column < 2}
        return [way for way, possible in ways.items() if possible]

    def slide(tiles: str, way: int) -> tuple[str, float]:
        tile = tiles[tiles.index(" ") + way]
        return tiles.replace(tile, "_").replace(" ", tile).replace("_", " "), -1

    def actions(tiles: str) -> list[int]:
        return [] if tiles == solved else slides(tiles)

    return grid.MDP.from_function("8672543 1", actions, slide)


class Classic(NamedTuple):
    build: Callable[[], grid.MDP]
    gamma: float
    answer: Callable[[grid.Solution], float]
    published: float


CLASSICS = {
    "the gambler": Classic(gambler, 1, lambda solution: solution.value(50), 0.4),
    "Jack's car rental": Classic(car_rental, 0.9, lambda solution: solution.value((0, 0)), 421.414),
    "the 8-puzzle": Classic(eight_puzzle, 1, lambda solution: -solution.values.min(), 31),
}

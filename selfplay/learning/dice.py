"""Random numbers for compiled code: NumPy's SFC64 generator, number for number.

NumPy's own is reached through a call, which costs the loop more than the number does, and compiled
code cannot seed it anew for each game.
"""

import random
from typing import Any, NamedTuple

import numpy as np

from grid._support.jit import compiled_methods, inlined, kernel

_U = np.uint64


@compiled_methods
class Dice(NamedTuple):
    words: Any
    """The generator's four."""
    keys: Any = None
    """If there are any, each episode begins afresh from these and its number."""

    @staticmethod
    def for_each_episode(seed: list[int]) -> "Dice":
        keys = np.random.SeedSequence(seed).generate_state(2, _U)
        return Dice(np.zeros(4, _U), keys)

    def random(self) -> float:
        """From 0 up to 1."""
        a, b, c, count = self.words[0], self.words[1], self.words[2], self.words[3]
        drawn = a + b + count
        self.words[0], self.words[1] = b ^ b >> _U(11), c + (c << _U(3))
        self.words[2], self.words[3] = (c << _U(24) | c >> _U(40)) + drawn, count + _U(1)
        return float(np.int64(drawn >> _U(11))) * 2.0**-53


@inlined
def shake(dice: Dice, keys: Any, episode: int, seeds_own_code: bool) -> None:
    """`keys` are those of the dice. Passed apart, a None spares the compiler all of this."""
    if keys is not None:
        dice.words[0], dice.words[1], dice.words[2], dice.words[3] = keys[0], keys[1], episode, 1
        for _ in range(12):  # As NumPy does, to stir the seed through all the words.
            dice.random()
        if seeds_own_code:
            seed_generators(int(np.int64(dice.words[0] >> _U(32))))


@kernel
def seed_generators(seed: int) -> None:
    """Those that users' rules draw from. Numba keeps them for each thread."""
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)

"""Seeding the random generators that a user's function can reach, and noticing when it draws.

Asking twice cannot show that a function is free of chance: it may slip once in a million moves.
But to do so it must draw a number each time, and that moves a generator on.
"""

import gc
import os
import pickle
import random
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from selfplay.user_code import is_library

_MOST_SEARCHED = 20_000
_LONGEST_SEARCHED = 2_000
"""A longer list or dict holds data, such as a table of values."""
_GENERATORS = (random.Random, np.random.RandomState, np.random.BitGenerator)
_ONE_AT_A_TIME = threading.RLock()
"""The global generators are shared by all threads."""


@dataclass
class Draws:
    happened: bool = False


def find_generators(roots: list[object]) -> list[Any]:
    """The global generators, and those that `roots` hold through the user's own variables."""
    found: list[Any] = [random.random.__self__, np.random.mtrand._rand]  # type: ignore[attr-defined]
    if torch := sys.modules.get("torch"):
        found.append(torch.default_generator)
    seen, waiting = set(map(id, found + roots)), deque(roots)
    while waiting and len(seen) < _MOST_SEARCHED:
        thing = waiting.popleft()
        kind = type(thing)  # `isinstance` could run the code of a proxy object.
        if issubclass(kind, _GENERATORS):
            found += [] if issubclass(kind, random.SystemRandom) else [thing]
        elif _is_worth_searching(thing):
            held = [each for each in gc.get_referents(thing) if id(each) not in seen]
            seen.update(map(id, held))
            waiting += held
    return found


def _is_worth_searching(thing: Any) -> bool:
    if type(thing) is dict and "__spec__" in thing:  # The variables of a module.
        file = thing.get("__file__")
        return not is_library(file) if file else thing["__spec__"] is None
    if thing is sys.modules:
        return False
    is_container = issubclass(type(thing), dict | list | tuple | set)
    return not is_container or len(thing) <= _LONGEST_SEARCHED


@contextmanager
def seeded(generators: list[Any], seed: int) -> Iterator[Draws]:
    """Within, all draws follow from `seed`. Afterwards the generators are as they were before."""
    draws = Draws()
    with _ONE_AT_A_TIME, _seeded_entropy(seed, draws):
        before = list(map(_state, generators))
        for number, generator in enumerate(generators, 1):
            _reseed(generator, seed + number)
        fresh = list(map(_digest, generators))
        try:
            yield draws
        finally:
            draws.happened |= fresh != list(map(_digest, generators))
            for generator, state in zip(generators, before, strict=True):
                _set_state(generator, state)


@contextmanager
def _seeded_entropy(seed: int, draws: Draws) -> Iterator[None]:
    """A generator made without a seed asks the system for one. On this thread, we answer."""
    stream, thread = random.Random(seed), threading.get_ident()
    system_bytes, seed_python = os.urandom, random.Random.seed

    def entropy(size: int) -> bytes:
        if threading.get_ident() != thread:
            return system_bytes(size)
        draws.happened = True
        return stream.randbytes(size)

    def users_entropy(size: int) -> bytes:
        # A library wants these bytes for a unique name, as Numba does when it compiles.
        caller = sys._getframe(1).f_code.co_filename
        return system_bytes(size) if is_library(caller) else entropy(size)

    def seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_python(self, entropy(16) if a is None else a, version)

    replacements: list[tuple[object, str, Callable[..., Any]]] = [
        (os, "urandom", users_entropy),
        (random, "_urandom", entropy),  # Serves `secrets`, and through that NumPy.
        (random.Random, "seed", seed_generator),
        (random, "seed", seed_generator.__get__(random.random.__self__)),  # type: ignore[attr-defined]
    ]
    with ExitStack() as undo:
        for owner, name, replacement in replacements:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, replacement)
        yield


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.BitGenerator):
        return generator.state
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.get_state()  # PyTorch's.


def _digest(generator: Any) -> object:
    """The state, in a form that `==` compares."""
    state = _state(generator)
    if isinstance(state, dict):
        return pickle.dumps(state)
    return state if isinstance(state, tuple) else state.tolist()


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif isinstance(generator, np.random.BitGenerator):
        generator.state = state
    else:
        generator.set_state(state)


def _reseed(generator: Any, seed: int) -> None:
    if isinstance(generator, random.Random):
        generator.seed(seed)
    elif isinstance(generator, np.random.BitGenerator):
        generator.state = type(generator)(seed).state
    elif isinstance(generator, np.random.RandomState):
        kind = type(generator._bit_generator)
        generator.set_state({**kind(seed).state, "has_gauss": 0, "gauss": 0.0})
    else:
        generator.manual_seed(seed)

"""Algorithms and exploration rules by name. Built in or the user's, they reach the loop alike."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from grid._support.errors import InputError
from grid._support.jit import compile_cached, vectorising
from selfplay.compiling.copies import Compiler, fingerprint, why_not_compiled
from selfplay.learning import exploration, targets
from selfplay.learning.catalogue import ALGORITHMS, EXPLORATIONS, Recipe
from selfplay.learning.exploration import Choice
from selfplay.learning.settings import read_setting
from selfplay.learning.targets import Step
from selfplay.user_code import is_function_reference, load_function

Rule: TypeAlias = Callable[[Step], float]

AFTERSTATE = "afterstate-"
LEAGUE_ALGORITHMS = ("sarsa", "q-learning", "afterstate-sarsa")
_BEFORE_A_SETTING = re.compile(r"[ ,]+(?=[a-z_-]+=)")


@dataclass(frozen=True)
class Code:
    """A function that the loop calls through a pointer, so that it is compiled once for all."""

    argument: type
    function: Callable[..., Any] = field(compare=False)
    """A built-in's plain function, or a user's already compiled."""
    name: str
    fingerprint: str = ""
    """Changes when a user's function does; empty for a built-in."""

    @property
    def compiled(self) -> Any:
        if self.fingerprint:
            return self.function
        return _compile_built_in(self.function, self.argument)


@cache
def signature_for(argument: type) -> Any:
    import numba

    row = np.zeros(1)
    if argument is Choice:
        return numba.void(numba.typeof(Choice(row, row, 0.0, row)))
    part_of_table = np.zeros((2, 3))[:, :2]
    step = Step(0.0, 0.0, 0.0, row, 0, row, 0.0, 0.0, row, part_of_table, 0.0)
    return numba.float64(numba.typeof(step))


@cache
def _compile_built_in(function: Callable[..., Any], argument: type) -> Any:
    with vectorising(False):
        return compile_cached(function, signature_for(argument))


def _own_code(function: Any, argument: Any) -> Code:
    function, word = getattr(function, "py_func", function), argument.__name__.lower()
    if not inspect.isfunction(function) or len(inspect.signature(function).parameters) != 1:
        raise InputError(f"a rule is a plain function of one argument: def my_rule({word}): ...")
    try:
        with vectorising(False):
            compiled = Compiler().copy(function)
            if compiled is not function:  # As it is under NUMBA_DISABLE_JIT.
                compiled.compile(signature_for(argument))
                compiled.disable_compile()
    except Exception as error:  # Numba's errors have no common base class.
        fields = ", ".join(f"{word}.{name}" for name in argument._fields)
        raise InputError(
            f"rule {function.__name__!r} does not compile: {why_not_compiled(error)}\n"
            f"A rule may use {fields}, arithmetic, math and NumPy."
        ) from error
    return Code(argument, compiled, function.__name__.strip("<>"), fingerprint(function))


def find_exploration(rule: str | Callable[[Choice], None]) -> Code:
    """A built-in's name, a function or `file.py:function`."""
    if callable(rule):
        return _own_code(rule, Choice)
    if (name := str(rule).lower()) in EXPLORATIONS:
        return Code(Choice, getattr(exploration, name.replace("-", "_")), name)
    if is_function_reference(str(rule)):
        return _own_code(load_function(rule), Choice)
    raise InputError(
        f"unknown exploration {rule!r}; choose from {', '.join(EXPLORATIONS)} or file.py:function"
    )


@dataclass(frozen=True)
class Algorithm:
    """An update rule, an exploration rule, and what its name says about the settings."""

    name: str
    rule: Code
    recipe: Recipe
    own_tables: int = 0
    own_start: float | None = None
    """What its own tables hold at first; None for the initial value."""
    options: dict[str, Any] = field(default_factory=dict, hash=False)
    """Settings of its own, which override those that a league's members share."""
    exploration: Code = field(default=find_exploration("epsilon-greedy"))

    @property
    def has_own_code(self) -> bool:
        return bool(self.rule.fingerprint or self.exploration.fingerprint)

    @property
    def identity(self) -> str:
        """What a saved run must match before it is resumed."""
        own = [f"{self.own_tables}x{self.own_start}"] * bool(self.own_tables)
        parts = self.name, self.rule.fingerprint, self.exploration.fingerprint, *own
        return " ".join(filter(None, parts))


AlgorithmLike: TypeAlias = str | Rule | Algorithm


def as_list(algos: AlgorithmLike | Sequence[AlgorithmLike] | None) -> list[AlgorithmLike]:
    """One algorithm where a list is expected is a list of one, not of its letters."""
    if isinstance(algos, str | Algorithm) or callable(algos):
        return [algos]
    return list(algos or ())


def is_algorithm_name(text: object) -> bool:
    name = _BEFORE_A_SETTING.split(text)[0] if isinstance(text, str) else ""
    return name.lower().removeprefix(AFTERSTATE) in ALGORITHMS


def split_settings(text: str) -> tuple[str, dict[str, Any]]:
    """The name and the settings in text such as `sarsa alpha=0.1` or `sarsa,alpha=0.1`."""
    name, *written = _BEFORE_A_SETTING.split(text.strip())
    return name, dict(read_setting(*each.split("=", 1)) for each in written)


def find_algorithm(algo: AlgorithmLike, **options: Any) -> Algorithm:
    """A built-in's name, a function or `file.py:function`, with settings of its own if given.

    Text may start with `afterstate-`, and may end in settings, as in `sarsa alpha=0.1`.
    """
    if isinstance(algo, str):
        algo, written = split_settings(algo)
        options = written | options
    found = algo if isinstance(algo, Algorithm) else _find_rule(algo)
    words = [f"{name}={getattr(value, '__name__', value)}" for name, value in options.items()]
    return replace(found, name=" ".join([found.name, *words]), options=found.options | options)


def _find_rule(algo: Any) -> Algorithm:
    name = "" if callable(algo) else str(algo)
    afterstates = name.lower().startswith(AFTERSTATE)
    bare = name[len(AFTERSTATE) :] if afterstates else name
    if bare.lower() in ALGORITHMS:
        recipe = ALGORITHMS[bare.lower()]
        function = getattr(targets, recipe.rule)
        name, rule = name.lower(), Code(Step, function, recipe.rule)
    elif callable(algo) or is_function_reference(bare):
        function = algo if callable(algo) else load_function(bare)
        rule = _own_code(function, Step)
        name, recipe = AFTERSTATE * afterstates + rule.name, Recipe(rule.name)
    else:
        raise InputError(
            f"unknown algorithm {name!r}; choose from {', '.join(ALGORITHMS)}, "
            f"one of these after {AFTERSTATE!r}, or file.py:function"
        )
    declared = vars(getattr(function, "py_func", function))
    tables = declared.get("own_tables", 0), declared.get("own_start")
    return Algorithm(name, rule, recipe._replace(afterstates=afterstates), *tables)

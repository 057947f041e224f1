"""Algorithms by name, and users' own rules. Both reach the loop through `compile_rule`."""

import hashlib
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from grid._support.errors import InputError
from grid._support.jit import compile_cached
from selfplay.learning import rules
from selfplay.learning.rules import Step
from selfplay.user_code import is_function_reference, load_function

Rule: TypeAlias = Callable[[Step], float]

WHOLE_EPISODE = 10**9
AFTERSTATE = "afterstate-"
_BUILT_IN: dict[str, tuple[Rule, int]] = {
    "sarsa": (rules.sarsa, 1),
    "q-learning": (rules.q_learning, 1),
    "expected-sarsa": (rules.expected_sarsa, 1),
    "n-step-sarsa": (rules.sarsa, 3),
    "monte-carlo": (rules.sarsa, WHOLE_EPISODE),
}
LEAGUE_ALGORITHMS = ("sarsa", "q-learning", "afterstate-sarsa")


@dataclass(frozen=True)
class Algorithm:
    """A rule, how many steps it waits for by default, and whether it values afterstates."""

    name: str
    n: int
    afterstates: bool
    fingerprint: str = ""
    """Changes when a user's rule does; empty for a built-in."""
    source: Rule = field(default=rules.sarsa, compare=False)
    """A built-in's plain function, or a user's rule already compiled."""

    @property
    def identity(self) -> str:
        """What a saved run must match before it is resumed."""
        return f"{self.name} {self.fingerprint}".strip()

    @property
    def rule(self) -> Rule:
        return self.source if self.fingerprint else _compile_built_in(self.source)


AlgorithmLike: TypeAlias = str | Rule | Algorithm


def as_list(algos: AlgorithmLike | Sequence[AlgorithmLike] | None) -> list[AlgorithmLike]:
    """One algorithm where a list is expected is a list of one, not of its letters."""
    if isinstance(algos, str | Algorithm) or callable(algos):
        return [algos]
    return list(algos or ())


def is_algorithm_name(name: object) -> bool:
    return isinstance(name, str) and name.lower().removeprefix(AFTERSTATE) in _BUILT_IN


def find_algorithm(algo: AlgorithmLike) -> Algorithm:
    """A built-in's name, a function or `file.py:function`. Text may start with `afterstate-`."""
    if isinstance(algo, Algorithm):
        return algo
    if callable(algo):
        return _own_algorithm(algo, afterstates=False)
    name = str(algo)
    afterstates = name.lower().startswith(AFTERSTATE)
    if is_algorithm_name(name):
        rule, n = _BUILT_IN[name.lower().removeprefix(AFTERSTATE)]
        return Algorithm(name.lower(), n, afterstates, source=rule)
    if is_function_reference(name):
        return _own_algorithm(load_function(name.removeprefix(AFTERSTATE)), afterstates)
    raise InputError(
        f"unknown algorithm {name!r}; choose from {', '.join(_BUILT_IN)}, "
        f"one of these after {AFTERSTATE!r}, or file.py:function"
    )


def _own_algorithm(rule: Rule, afterstates: bool) -> Algorithm:
    rule = getattr(rule, "py_func", rule)
    if not inspect.isfunction(rule) or len(inspect.signature(rule).parameters) != 1:
        raise InputError("a rule is a plain function of one argument: def my_rule(step): ...")
    name = (AFTERSTATE if afterstates else "") + rule.__name__.strip("<>")
    return Algorithm(name, 1, afterstates, fingerprint(rule), compile_rule(rule))


@cache
def rule_signature() -> Any:
    import numba

    return numba.float64(numba.typeof(Step(0.0, 0.0, 0.0, np.zeros(1), 0, 0.0)))


@cache
def _compile_built_in(rule: Rule) -> Rule:
    return compile_cached(rule, rule_signature(), _nrt=True)  # type: ignore[no-any-return]


def compile_rule(rule: Rule) -> Rule:
    """Compile a user's rule afresh, so that an edit always counts, and with its indices checked."""
    import numba

    try:
        return numba.njit(rule_signature(), boundscheck=True)(rule)  # type: ignore[no-any-return]
    except Exception as error:  # Numba's errors have no common base class.
        raise InputError(_explain_compiler_error(rule, error)) from error


def _explain_compiler_error(rule: Rule, error: Exception) -> str:
    lines = [line.strip() for line in re.sub(r"\x1b\[\d*m", "", str(error)).splitlines()]
    reason = next((line for line in lines if line and "pipeline" not in line), repr(error))
    reason = re.sub(r"Step\(float64.*?int64, float64\)", "Step", reason)
    if conversion := re.match(r"No conversion from (.*) to float64", reason):
        reason = f"it must return one number, the target, but returns {conversion[1]}"
    where = next((line.rstrip(":") for line in lines if line.startswith('File "')), "")
    return (
        f"rule {rule.__name__!r} does not compile: {reason[:200]}\n"
        + (f"  {where}\n" if where else "")
        + f"A rule may use step.{', step.'.join(Step._fields)}, arithmetic, math and NumPy. "
        "A helper that it calls needs @numba.njit."
    )


def fingerprint(rule: Callable[..., Any]) -> str:
    """A digest of a function's code and of the outside values that it reads."""
    seen: set[object] = set()

    def describe(thing: Any) -> object:
        thing = getattr(thing, "py_func", thing)
        if inspect.isfunction(thing) and thing not in seen:
            seen.add(thing)
            used = inspect.getclosurevars(thing)
            read = {**used.globals, **used.nonlocals}
            for module in filter(inspect.ismodule, list(read.values())):
                names = set(thing.__code__.co_names) & set(vars(module))
                read |= {f"{module.__name__}.{name}": vars(module)[name] for name in names}
            outside = sorted(read.items())
            return describe(thing.__code__), [(name, describe(value)) for name, value in outside]
        if inspect.iscode(thing):
            return thing.co_code, thing.co_names, [describe(item) for item in thing.co_consts]
        if isinstance(thing, np.ndarray):
            return thing.tobytes()
        return getattr(thing, "__name__", thing)

    return hashlib.sha256(repr(describe(rule)).encode()).hexdigest()[:16]

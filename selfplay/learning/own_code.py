"""Users' own update and exploration rules: compiling them, and noticing when they change."""

import hashlib
import inspect
import re
from collections.abc import Callable
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grid._support.errors import InputError


def compile_afresh(function: Callable[..., Any], signature: Any, fields: tuple[str, ...]) -> Any:
    """Compile a user's function with its indices checked. `fields` are those of its argument."""
    import numba

    try:
        return numba.njit(signature, boundscheck=True)(_with_fresh_helpers(function, {}))
    except Exception as error:  # Numba's errors have no common base class.
        raise InputError(_explain_compiler_error(function, error, fields)) from error


def _with_fresh_helpers(function: Any, fresh: dict[Any, Any]) -> Any:
    """A copy of `function` whose `@numba.njit` helpers are yet to be compiled.

    Numba freezes the globals that a function reads. A helper compiled earlier would go on using
    a value that the notebook has changed since.
    """
    import numba

    def renewed(thing: Any) -> Any:
        if inspect.ismodule(thing):
            used = {name: vars(thing)[name] for name in names if name in vars(thing)}
            if not any(hasattr(value, "py_func") for value in used.values()):
                return thing
            copy = ModuleType(f"{thing.__name__} as it is now")
            vars(copy).update(used)
            vars(copy).update({k: renewed(v) for k, v in used.items() if hasattr(v, "py_func")})
            return copy
        if not hasattr(thing, "py_func"):
            return thing
        if thing not in fresh:
            fresh[thing] = numba.njit(boundscheck=True)(thing.py_func)  # It may call itself.
            fresh[thing].py_func = _with_fresh_helpers(thing.py_func, fresh)
        return fresh[thing]

    names = _names_in(function.__code__)
    outside = function.__globals__
    cells = tuple(CellType(renewed(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(
        function.__code__,
        outside | {name: renewed(outside[name]) for name in names if name in outside},
        function.__name__,
        function.__defaults__,
        cells,
    )


def _names_in(code: Any) -> set[str]:
    """The global names and attributes that `code` uses, in its inner functions too."""
    return set(code.co_names).union(*map(_names_in, filter(inspect.iscode, code.co_consts)))


def _explain_compiler_error(
    rule: Callable[..., Any], error: Exception, fields: tuple[str, ...]
) -> str:
    lines = [line.strip() for line in re.sub(r"\x1b\[\d*m", "", str(error)).splitlines()]
    reason = next((line for line in lines if line and "pipeline" not in line), repr(error))
    reason = re.sub(r"\b(Step|Choice)\(.*\)", r"\1", reason)
    if conversion := re.match(r"No conversion from (.*) to float64", reason):
        reason = f"it must return one number, the target, but returns {conversion[1]}"
    elif re.match(r"No conversion from .* to none", reason):
        reason = "it must fill choice.chances, and return nothing"
    where = next((line.rstrip(":") for line in lines if line.startswith('File "')), "")
    return (
        f"rule {rule.__name__!r} does not compile: {reason[:200]}\n"
        + (f"  {where}\n" if where else "")
        + f"A rule may use {', '.join(fields)}, arithmetic, math and NumPy. "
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

"""Copies of users' functions that Numba can compile, and why it could not.

Numba takes only part of Python, and freezes the globals that a function reads. So it is given fresh
copies, in which helpers are compiled too, tables are arrays, and a few common idioms are reworded.
"""

import ast
import hashlib
import inspect
import linecache
import marshal
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from selfplay.compiling.rewording import reworded
from selfplay.user_code import is_library

_LONGEST_TUPLE = 16
"""A longer one compiles slowly, so it becomes an array."""
_OPTIONS: dict[str, Any] = {"boundscheck": True, "error_model": "python", "forceinline": True}


class Compiler:
    """Makes copies that Numba compiles at their first call, with their indices checked."""

    def __init__(self) -> None:
        self._copies: dict[Any, Any] = {}
        self._read = hashlib.sha256()
        self._packages: set[str] = set()

    def copy(self, function: Any, lists_numbers: bool = False) -> Any:
        """If it `lists_numbers`, its `return`s may give them in different kinds of container."""
        import numba

        config: Any = numba.config
        if config.DISABLE_JIT or function in self._copies:
            return self._copies.get(function, function)
        plain, is_method = _plain(function), inspect.ismethod(function)
        if not hasattr(function, "py_func"):
            self._packages.add(str(plain.__module__).partition(".")[0])
        scope: dict[str, Any] = {"__name__": __name__}
        definition = _definition_of(plain.__code__)
        indexed = _only_indexed(definition) if definition else set()
        lists_numbers |= plain.__code__.co_name == "moves"  # Even behind a decorator.
        copy, *helpers = self._reworded(plain, definition, scope, lists_numbers, is_method)
        copy.__defaults__ = tuple(self._table("", each) for each in plain.__defaults__ or ())
        for key, each in zip([function, *helpers], [copy, *helpers], strict=True):
            self._copies[key] = numba.njit(**_OPTIONS)(each)
        scope |= {helper.__name__: self._copies[helper] for helper in helpers}

        # Only now its globals, since it may be among them.
        known = plain.__globals__ | {name: cell.cell_contents for name, cell in _cells_of(plain)}
        known |= {"self": function.__self__} if is_method else {}
        used = _names_in(plain.__code__) | {"self", *plain.__code__.co_freevars}
        for name in sorted(used & known.keys()):
            scope[name] = self._renewed(name, known[name], used, indexed)
        for name, cell in _cells_of(copy):
            cell.cell_contents = scope[name]
        return self._copies[function]

    def seal(self) -> str:
        """A digest of all that the copies are made from. It also goes into their names, since
        machine code from the disk is linked by name."""
        digest = self._read.hexdigest()[:16]
        for copy in self._copies.values():
            copy.py_func.__qualname__ += digest
        return digest

    def _renewed(self, name: str, value: Any, used: set[str], indexed: set[str]) -> Any:
        if name == "self" or (inspect.ismodule(value) and self._is_users(value)):
            copy = ModuleType(f"{__name__}.copy")
            for each in sorted(used & set(dir(value))):
                setattr(
                    copy, each, self._renewed(each, getattr(value, each), used - {each}, indexed)
                )
            return copy
        is_function = hasattr(plain := _plain(value), "__code__")
        if is_function and (hasattr(value, "py_func") or self._is_users(plain)):
            self._table(name, (plain.__qualname__, plain.__code__.co_firstlineno))
            return self.copy(value)
        if name in indexed and isinstance(value, dict) and value.keys() == set(range(len(value))):
            value = [value[key] for key in range(len(value))]
        return self._table(name, value)

    def _is_users(self, code: Any) -> bool:
        """An installed game is its user's too."""
        name = code.__name__ if inspect.ismodule(code) else code.__module__
        file = vars(code).get("__file__") if inspect.ismodule(code) else code.__code__.co_filename
        return str(name).partition(".")[0] in self._packages or bool(file and not is_library(file))

    def _table(self, name: str, value: Any) -> Any:
        value = _as_table(value)
        self._read.update(repr((name, _described(value))).encode())
        return value

    def _reworded(
        self, plain: Any, definition: Any, scope: Any, lists: bool, is_method: bool
    ) -> list[Any]:
        """The function with `scope` as its globals, and then any helpers that it now needs."""
        code = plain.__code__
        if definition is None:
            self._read.update(marshal.dumps(code, 2))
            return [FunctionType(code, scope, closure=tuple(CellType() for _ in code.co_freevars))]
        del definition.args.args[:is_method]  # `self` is among its globals instead.
        module = reworded(definition, lists)
        self._read.update(ast.dump(module).encode())
        made: dict[str, Any] = {}
        exec(compile(module, code.co_filename, "exec", dont_inherit=True), scope, made)
        return list(made.values())


def _plain(function: Any) -> Any:
    """Without `@numba.njit` or `@cache`."""
    is_cached = hasattr(type(function), "cache_info")
    return function.__wrapped__ if is_cached else getattr(function, "py_func", function)


def _only_indexed(definition: ast.AST) -> set[str]:
    nodes = list(ast.walk(definition))
    indexed = [node.value for node in nodes if isinstance(node, ast.Subscript)]

    def names(nodes: Iterable[ast.AST]) -> set[str]:
        return {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}

    return names(indexed) - names(set(nodes) - set(indexed))


def _cells_of(function: Any) -> Iterator[tuple[str, Any]]:
    return zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)


def _names_in(code: Any) -> set[str]:
    """The global names and attributes that `code` uses, in its inner functions too."""
    return set(code.co_names).union(*map(_names_in, filter(inspect.iscode, code.co_consts)))


def _as_table(value: Any, is_inner: bool = False) -> Any:
    """Numbers in lists or a set as an array; in ragged rows, as several. A few tuples stay so."""
    rows = value
    with suppress(TypeError):
        rows = sorted(value) if isinstance(value, set | frozenset) else rows
    if type(rows) not in (list, tuple, range):
        return value
    with suppress(ValueError):
        table = np.array(rows, None if len(rows) else np.int64)
        if table.dtype.kind in "biuf":
            has_tuples = type(rows) is tuple or (table.ndim > 1 and type(rows[0]) is tuple)
            is_small = not is_inner and max(table.shape) <= _LONGEST_TUPLE
            return (
                tuple(rows) if has_tuples and is_small and "[" not in repr(tuple(rows)) else table
            )
    return tuple(_as_table(row, is_inner=True) for row in rows)


def _described(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, type):  # An enum, or a named tuple.
        return value, dict(getattr(value, "__members__", {})), getattr(value, "_fields", ())
    if isinstance(value, tuple):
        return _described(type(value)), list(map(_described, value))
    return value


def _definition_of(code: CodeType) -> ast.FunctionDef | None:
    """Its `def`, unless the source is lost, or has been edited since it ran."""
    with suppress(SyntaxError, ValueError):
        linecache.checkcache(code.co_filename)
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
        if code in _all_code(compile(tree, code.co_filename, "exec", dont_inherit=True)):
            for node in ast.walk(tree):
                if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                    first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                    if first == code.co_firstlineno:
                        return node
    return None


def _all_code(code: CodeType) -> list[CodeType]:
    return sum(map(_all_code, filter(inspect.iscode, code.co_consts)), [code])


_PLAIN_REASONS = {
    r"Untyped global name '(\w+)'": (
        r"it cannot use `\1`, but only numbers, lists, arrays and plain functions"
    ),
    r"Unknown attribute '(\w+)' of type (Module|\w+)": r"it cannot use `.\1` there",
    r"Use of unsupported opcode|UnsupportedBytecode": "it cannot use this part of Python",
    r"Can't unify return type": "its `return`s give different kinds of value",
    r"Cannot unify .* for '(\w+)": r"`\1` holds different kinds of value at different times",
    r"Cannot infer the type of variable '(\w+)": r"it cannot tell what `\1` is a list of",
    r"setitem\(readonly": "it cannot change a global array",
    r"Use of unsupported NumPy function '([\w.]+)'": r"it cannot use `\1`",
    r"No implementation of function Function\(<(?:built-in )?\w+ '?([\w.]+)": (
        r"it cannot use `\1` on such values"
    ),
    r"No conversion from (.*) to float64": r"it must return one number, but returns \1",
    r"No conversion from .* to none": "it must return nothing",
}


def why_not_compiled(error: Exception) -> str:
    """The user's line, and in few words what Numba has against it."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    lines = [line.strip() for line in text.splitlines()]
    reason = next((line for line in lines if line and "pipeline" not in line), repr(error))[:200]
    for pattern, plainly in _PLAIN_REASONS.items():
        if match := re.search(pattern, text):
            reason = match.expand(plainly)
            break
    for file, number in re.findall(r'File "(.+)", line (\d+)', text):
        if not is_library(path := str(Path(file).resolve())):
            line = linecache.getline(path, int(number)).strip()
            return f"{reason}\n  {Path(file).name}, line {number}" + f": {line}" * bool(line)
    return reason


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

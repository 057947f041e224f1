"""Compiling users' functions as they are written: update rules, and games on arrays.

Numba takes only part of Python, and freezes the globals that a function reads. So it is given fresh
copies, in which helpers are compiled too, tables are arrays, and a few common idioms are reworded.
"""

import ast
import hashlib
import inspect
import linecache
import marshal
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from selfplay.user_code import is_library

_LONGEST_TUPLE = 16
"""A longer one compiles slowly, so it becomes an array."""


class Compiler:
    """Makes copies that Numba compiles at their first call, with their indices checked."""

    def __init__(self) -> None:
        self._copies: dict[Any, Any] = {}
        self._read = hashlib.sha256()

    def copy(self, function: Any, lists_numbers: bool = False) -> Any:
        """If it `lists_numbers`, its `return`s may give them in different kinds of container."""
        import numba

        config: Any = numba.config
        if config.DISABLE_JIT or function in self._copies:
            return self._copies.get(function, function)
        plain = inspect.unwrap(getattr(function, "py_func", function))  # Without any `@cache`.
        scope: dict[str, Any] = {"__name__": __name__}
        copy, *helpers = self._reworded(plain, scope, lists_numbers, inspect.ismethod(function))
        copy.__defaults__ = tuple(map(self._table, plain.__defaults__ or ()))
        for key, each in zip([function, *helpers], [copy, *helpers], strict=True):
            self._copies[key] = numba.njit(boundscheck=True, forceinline=True)(each)
        scope |= {helper.__name__: self._copies[helper] for helper in helpers}

        # Only now its globals, since it may be among them.
        known = plain.__globals__ | {name: cell.cell_contents for name, cell in _cells_of(plain)}
        known |= {"self": function.__self__} if inspect.ismethod(function) else {}
        used = _names_in(plain.__code__) | {"self", *plain.__code__.co_freevars}
        for name in sorted(used & known.keys()):
            scope[name] = self._renewed(known[name], used, is_namespace=name == "self")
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

    def _renewed(self, value: Any, used: set[str], is_namespace: bool = False) -> Any:
        if is_namespace or (inspect.ismodule(value) and _is_users(value)):
            copy = ModuleType(f"{__name__}.copy")
            for name in sorted(used & set(dir(value))):
                setattr(copy, name, self._renewed(getattr(value, name), set()))
            return copy
        plain = inspect.unwrap(value) if inspect.isroutine(value) or _is_cached(value) else None
        if hasattr(value, "py_func") or (hasattr(plain, "__code__") and _is_users(plain)):
            return self.copy(value)
        return self._table(value)

    def _table(self, value: Any) -> Any:
        value = _as_table(value)
        self._read.update(repr(_described(value)).encode())
        return value

    def _reworded(self, plain: Any, scope: Any, lists: bool, is_method: bool) -> list[Any]:
        """The function with `scope` as its globals, and then any helpers that it now needs."""
        code = plain.__code__
        if (definition := _definition_of(code)) is None:
            self._read.update(marshal.dumps(code, 2))
            return [FunctionType(code, scope, closure=tuple(CellType() for _ in code.co_freevars))]
        del definition.args.args[:is_method]  # `self` is among its globals instead.
        rewording = _Rewording(definition, lists)
        module = ast.Module([rewording.visit(definition), *rewording.helpers], [])
        self._read.update(ast.dump(ast.fix_missing_locations(module)).encode())
        made: dict[str, Any] = {}
        exec(compile(module, code.co_filename, "exec", dont_inherit=True), scope, made)
        return list(made.values())


def _is_cached(value: Any) -> bool:
    return hasattr(type(value), "cache_info")


def _is_users(code: Any) -> bool:
    """The built-in games are written as a user's are."""
    file = getattr(code, "__file__", None) if inspect.ismodule(code) else code.__code__.co_filename
    return file is not None and (Path(file).parent.name == "games" or not is_library(file))


def _cells_of(function: Any) -> Iterator[tuple[str, Any]]:
    return zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)


def _names_in(code: Any) -> set[str]:
    """The global names and attributes that `code` uses, in its inner functions too."""
    return set(code.co_names).union(*map(_names_in, filter(inspect.iscode, code.co_consts)))


def _as_table(value: Any) -> Any:
    """Numbers in lists, a set, or a dict by 0, 1, 2…, as an array; in ragged rows, as several."""
    rows = value
    if isinstance(value, dict) and value.keys() == set(range(len(value))):
        rows = [value[key] for key in range(len(value))]
    with suppress(TypeError):
        rows = sorted(value) if isinstance(value, set | frozenset) else rows
    if not isinstance(rows, list | tuple | range):
        return value
    with suppress(ValueError):
        table = np.array(rows, None if len(rows) else np.int64)
        if table.dtype.kind in "biuf":
            is_fine = isinstance(rows, tuple) and len(rows) <= _LONGEST_TUPLE
            return rows if is_fine and "[" not in repr(rows) else table
    return tuple(_as_table(list(row) if isinstance(row, tuple) else row) for row in rows)


def _described(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return list(map(_described, value)) if isinstance(value, tuple) else value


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


class _Rewording(ast.NodeTransformer):
    """Numba lacks generator expressions, `any` and `all`, and cannot tell what `[]` holds."""

    _LOOPS = {  # noqa: RUF012
        "any": ("pass", "if {}: return True", "return False"),
        "all": ("pass", "if not ({}): return False", "return True"),
        "sum": ("_total = 0", "_total += {}", "return _total"),
    }

    def __init__(self, definition: ast.FunctionDef, lists_numbers: bool) -> None:
        definition.decorator_list, definition.args.defaults, definition.returns = [], [], None
        nodes = list(ast.walk(definition))
        self.helpers: list[ast.FunctionDef] = []
        self._locals = _names(definition, ast.Store) | {n.arg for n in nodes if type(n) is ast.arg}
        ways_out = sum(isinstance(node, ast.Return | ast.IfExp) for node in nodes)
        self._lists = lists_numbers and ways_out > 1
        self._definition = definition

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, self._lists = self._lists, self._lists and node is self._definition
        self.generic_visit(node)
        self._lists = outer
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        node.value = node.value and self._returned(node.value)
        return node

    def _returned(self, value: ast.expr) -> ast.expr:
        if isinstance(value, ast.IfExp):
            value.body, value.orelse = self._returned(value.body), self._returned(value.orelse)
        elif isinstance(value, ast.List | ast.Tuple) and not value.elts:
            return _parsed("[0][:0]", value).value  # type: ignore[no-any-return]
        elif self._lists and not isinstance(value, ast.List | ast.ListComp):
            return _parsed(f"[_each + 0 for _each in ({ast.unparse(value)})]", value).value  # type: ignore[no-any-return]
        return value

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        return self.generic_visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`any(…)` and the like become a helper with a loop, which stops as early as they do."""
        self.generic_visit(node)
        name = getattr(node.func, "id", None)
        if name not in self._LOOPS or len(node.args) != 1 or node.keywords:
            return node
        items = node.args[0]
        if not isinstance(items, ast.ListComp):
            items = _parsed(f"[_each for _each in ({ast.unparse(items)})]", node).value
        first, each, last = self._LOOPS[name]
        heads = []
        for loop in items.generators:
            heads.append(f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:")
            heads += [f"if {ast.unparse(test)}:" for test in loop.ifs]
        body = [" " * depth + line for depth, line in enumerate([*heads, each])]
        body[-1] = body[-1].format(ast.unparse(items.elt))
        given = _names(items, ast.Load) & self._locals - _names(items, ast.Store)
        call = f"_{name}_{node.lineno}_{len(self.helpers)}({', '.join(sorted(given))})"
        self.helpers.append(_parsed("\n ".join([f"def {call}:", first, *body, last]), node))
        return _parsed(call, node).value  # type: ignore[no-any-return]


def _names(tree: ast.AST, use: type) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _parsed(statement: str, place: ast.AST) -> Any:
    """As if all of it stood at `place`, so that an error names the user's own line."""
    parsed = ast.parse(statement).body[0]
    for node in ast.walk(parsed):
        ast.copy_location(node, place)
    return parsed


_PLAIN_REASONS = {
    r"Untyped global name '(\w+)'": r"it cannot use `\1`",
    r"Unknown attribute '(\w+)' of type (Module|\w+)": r"it cannot use `.\1` there",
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

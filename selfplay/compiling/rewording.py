"""Saying in Numba's part of Python what users commonly say in the rest of it.

Numba has no generator expressions, `any` or `all`. It cannot tell what `[]` is a list of, and does
not check an index into `.flat`. Every new node keeps the user's own line, for errors to name.
"""

import ast
from typing import Any

_LOOPS = {
    "any": ("pass", "if ({}): return True", "return False"),
    "all": ("pass", "if not ({}): return False", "return True"),
    "sum": ("_total = 0", "_total += ({})", "return _total"),
}


def reworded(definition: ast.FunctionDef, lists_numbers: bool) -> ast.Module:
    """The function, without decorators, defaults or annotations; then the helpers that it needs."""
    definition.decorator_list, definition.args.defaults, definition.returns = [], [], None
    rewording = _Rewording(definition, lists_numbers)
    body = [rewording.visit(definition), *rewording.helpers]
    return ast.fix_missing_locations(ast.Module(body, []))


class _Rewording(ast.NodeTransformer):
    def __init__(self, definition: ast.FunctionDef, lists_numbers: bool) -> None:
        nodes = list(ast.walk(definition))
        self.helpers: list[ast.FunctionDef] = []
        self._definition = definition
        self._locals = _names(definition, ast.Store) | {n.arg for n in nodes if type(n) is ast.arg}
        self._inner_functions = {node.name for node in nodes[1:] if type(node) is ast.FunctionDef}
        self._returned = {
            name for node in nodes if type(node) is ast.Return for name in _names(node, ast.Load)
        }
        ways_out = sum(isinstance(node, ast.Return | ast.IfExp) for node in nodes)
        self._unifies_numbers = lists_numbers and ways_out > 1

    def visit_arg(self, node: ast.arg) -> ast.arg:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer = self._unifies_numbers
        self._unifies_numbers = outer and node is self._definition
        self.generic_visit(node)
        self._unifies_numbers = outer
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.value, ast.Attribute) and node.value.attr == "flat":
            flattened = "ravel()" if isinstance(node.ctx, ast.Load) else "reshape(-1)"
            node.value = _parsed(f"({ast.unparse(node.value.value)}).{flattened}", node).value
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        node.value = node.value and self._of_one_type(node.value)
        return node

    def _of_one_type(self, value: Any) -> Any:
        """Adding 0 widens any whole number to 64 bits."""
        if isinstance(value, ast.IfExp):
            value.body, value.orelse = map(self._of_one_type, (value.body, value.orelse))
        elif isinstance(value, ast.List | ast.Tuple) and not value.elts:
            return _parsed(f"{self._a_list_before(value.lineno)}[:0]", value).value
        elif self._unifies_numbers and isinstance(value, ast.ListComp):
            value.elt = _parsed(f"({ast.unparse(value.elt)}) + 0", value).value
        elif self._unifies_numbers:
            return _parsed(f"[_each + 0 for _each in ({ast.unparse(value)})]", value).value
        return value

    def _a_list_before(self, line: int) -> str:
        """One that is sure to exist by then, and that may be returned; else one of numbers."""
        for statement in () if self._unifies_numbers else self._definition.body:
            match statement:
                case ast.Assign([ast.Name(name)], ast.List()) if name in self._returned:
                    return name if statement.lineno < line else "[0]"
        return "[0]"

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        return self.generic_visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_Call(self, node: ast.Call) -> Any:
        """`any(…)` and the like become a helper with a loop, which stops as early as they do."""
        self.generic_visit(node)
        name = getattr(node.func, "id", "")
        if name not in _LOOPS or name in self._locals or len(node.args) != 1 or node.keywords:
            return node
        items: Any = node.args[0]
        if self._can_move(items):
            given = sorted(_names(items, ast.Load) & self._locals - _names(items, ast.Store))
            parameters = arguments = ", ".join(given)
        else:
            parameters, arguments = "_items", ast.unparse(items)
            items = _parsed("[_each for _each in _items]", node).value
        first, each, last = _LOOPS[name]
        loop = []
        for part in items.generators:
            loop.append(f"for {ast.unparse(part.target)} in ({ast.unparse(part.iter)}):")
            loop += [f"if ({ast.unparse(test)}):" for test in part.ifs]
        loop.append(each.format(ast.unparse(items.elt)))
        helper = f"_{name}_{len(self.helpers)}"
        lines = [first, *(" " * depth + line for depth, line in enumerate(loop)), last]
        self.helpers.append(_parsed("\n ".join([f"def {helper}({parameters}):", *lines]), node))
        return _parsed(f"{helper}({arguments})", node).value

    def _can_move(self, items: ast.AST) -> bool:
        """Whether a comprehension would mean the same in another function."""
        return (
            isinstance(items, ast.ListComp)
            and not any(isinstance(node, ast.NamedExpr) for node in ast.walk(items))
            and not _names(items, ast.Load) & self._inner_functions
            and not _names(items.generators[0].iter, ast.Load) & _names(items, ast.Store)
        )


def _names(tree: ast.AST, use: type) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _parsed(statement: str, place: ast.AST) -> Any:
    parsed = ast.parse(statement).body[0]
    for node in ast.walk(parsed):
        ast.copy_location(node, place)
    return parsed

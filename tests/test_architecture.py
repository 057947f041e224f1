"""Imports point down the layers of docs/architecture.md."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path
from pkgutil import resolve_name

from grid._support.shown import View

ROOT = Path(__file__).parents[1]
LAYERS = [
    ["grid._support"],
    ["grid.mdp"],
    ["grid.worlds"],
    ["grid.show"],
    ["grid"],
    ["selfplay.errors", "selfplay.user_code", "selfplay.parallel", "selfplay.games"],
    ["selfplay.compiling"],
    ["selfplay.engine", "selfplay.learning"],
    ["selfplay.patterns", "selfplay.storage"],
    ["selfplay.tables"],
    ["selfplay.players"],
    ["selfplay.training", "selfplay.judging"],
    ["selfplay.lab", "selfplay.diagnosis", "selfplay.interop"],
    ["selfplay.show"],
    ["selfplay.api"],
    ["selfplay.cli"],
    ["selfplay"],
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("grid", "selfplay")
    for path in (ROOT / package).rglob("*.py")
}


def imports_of(module):
    names = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            names |= {name if name in MODULES else node.module for name in inner}
    return names & set(MODULES)


def part_of(module):
    return max((part for part in LEVEL if f"{module}.".startswith(f"{part}.")), key=len)


def test_every_import_points_down():
    upward = [
        f"{module} imports {imported}"
        for module in MODULES
        for imported in imports_of(module)
        if part_of(imported) != part_of(module)
        and LEVEL[part_of(imported)] >= LEVEL[part_of(module)]
    ]
    assert upward == []


def test_no_modules_import_each_other():
    order = TopologicalSorter({module: imports_of(module) for module in MODULES}).static_order()
    assert len(list(order)) == len(MODULES) > 50


def test_every_result_names_a_view_that_exists_in_show():
    """A result names its view as text, which the tests above cannot see."""
    texts = "".join(path.read_text(encoding="utf-8") for path in MODULES.values())
    views = re.findall(r'view="([\w.]+:\w+)"', texts)
    assert len(views) > 10
    assert all(".show." in view and issubclass(resolve_name(view), View) for view in views)

"""The examples in the docs run, and print what the docs say."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|pycon|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_examples(page, run):
    if page.name == "ecosystem.md":
        for library in ("gymnasium", "pettingzoo", "pyspiel"):
            pytest.importorskip(library)
    names = {}
    for kind, code in EXAMPLE.findall(page.read_text("utf-8")):
        if kind == "sh":
            for command in re.findall(r"^(?:selfplay|grid) [^#\n]*", code, re.MULTILINE):
                done = run(command)
                assert done.code == 0, f"{command}: {done.err}"
        elif kind == "pycon":
            example = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            runner = doctest.DocTestRunner(
                optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            )
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs
        elif file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code, "utf-8")
        else:
            exec(code, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, section in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if section:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]

"""A folder as a course site exports it: who is in it, and which of their files are hand-ins."""

import ast
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from grid._support.errors import InputError, require_names
from selfplay.tables.options import TABLE_OPTIONS, TableOptions

_NEVER_TABLES = re.compile(
    r"\.(pdf|docx?|odt|rtf|md|tex|html?|pptx?|ipynb|png|jpe?g|gif|svg|webp|mp4|mov|pyc?|toml|ya?ml)"
    r"|(readme|requirements|license).*",
    re.IGNORECASE,
)
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|venv|Thumbs\.db|desktop\.ini")
_MOODLE_SUFFIX = re.compile(r"_\d+_assignsubmission_\w*$")


class Student(NamedTuple):
    name: str
    folder: Path
    files: list[str]
    """Each may be a PLAYER."""


def list_students(folder: Path, function: str | None) -> list[Student]:
    """Each folder or file in `folder` is a student's. Their code counts only if a `function` is
    named, since only then has the teacher chosen to run it."""
    entries = _entries(folder)
    while len(entries) == 1 and entries[0].is_dir():  # Unzipping often adds a folder.
        entries = _entries(entries[0])
    names = [_MOODLE_SUFFIX.sub("", each.name) if each.is_dir() else each.stem for each in entries]
    students = [
        Student(name, entry, sorted(_hand_ins(entry, function)))
        for entry, name in zip(entries, names, strict=True)
    ]
    students = [each for each in students if each.files or each.folder.is_dir()]
    uses = Counter(each.name for each in students)
    return [
        each._replace(name=each.folder.name) if uses[each.name] > 1 else each for each in students
    ]


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not _CLUTTER.fullmatch(entry.name))


def _hand_ins(path: Path, function: str | None) -> Iterator[str]:
    if path.is_dir():
        for entry in [] if path.is_symlink() else _entries(path):
            yield from _hand_ins(entry, function)
    elif function and path.suffix == ".py" and _may_define(path, function):
        yield f"{path}:{function}"
    elif path.is_file() and not any(map(_NEVER_TABLES.fullmatch, (path.suffix, path.name))):
        yield str(path)


def _may_define(path: Path, function: str) -> bool:
    """A file that does not parse is entered, so that its author learns why it failed."""
    with suppress(SyntaxError, ValueError, OSError, RecursionError):
        return any(
            getattr(node, "name", None) == function for node in ast.parse(path.read_bytes()).body
        )
    return True


def read_own_options(given: Any) -> dict[str, dict[str, Any]]:
    """From `{name: {option: value}}`, or from texts such as "Ada: --ties first --seat x"."""
    own: dict[str, dict[str, Any]] = dict(given) if isinstance(given, Mapping) else {}
    for text in (
        [] if isinstance(given, Mapping) else [given] if isinstance(given, str) else given or []
    ):
        name, _, options = text.rpartition(":")
        words = [part for word in shlex.split(options) for part in word.split("=", 1)]
        if not name or not words or len(words) % 2:
            raise InputError(f'--reading is written "NAME: --ties first", not {text!r}')
        for flag, value in zip(words[::2], words[1::2], strict=True):
            option = flag.removeprefix("--").replace("-", "_")
            with suppress(KeyError, ValueError):  # The checks below then name the fault.
                value = TABLE_OPTIONS[option].read(value)
            own.setdefault(name.strip(), {})[option] = value
    for options in own.values():
        require_names("reading option", options, TABLE_OPTIONS)
        TableOptions(**options)
    return own

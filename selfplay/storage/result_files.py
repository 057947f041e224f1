"""Results as files: where they go by default, and CSV that is safe in a spreadsheet."""

import csv
import io
import re
import time
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from grid._support.errors import InputError
from grid._support.files import atomic_write
from grid._support.terminal import to_json

RUNS = Path("runs")
_NOT_TEXT = re.compile(
    r"true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ ]?\d+", re.IGNORECASE
)


def fresh_folder(command: str) -> Path:
    """Make a folder under `runs/` that no other run has."""
    stem = f"{command}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in count(1):
        folder = RUNS / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            if folder.exists():
                continue
            raise InputError(f"cannot create {folder}: {error.strerror}; choose --out") from error
        break
    return folder


def write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Iterable[object]], force: bool
) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(rows)
    with atomic_write(path, force) as file:
        # Without a byte order mark, Excel garbles José. Plain ASCII is better off without one.
        content = text.getvalue()
        file.write(content.encode("ascii" if content.isascii() else "utf-8-sig", "replace"))


def as_text(name: str) -> str:
    """Guard a name that a spreadsheet would take for a formula, number, date or boolean."""
    return name if name[:1].isalpha() and not _NOT_TEXT.fullmatch(name) else f"'{name}"


def write_json(path: Path, result: object, force: bool) -> None:
    with atomic_write(path, force) as file:
        file.write(to_json(result).encode())

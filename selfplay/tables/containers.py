"""Opening a file by what is in it, whatever its name. Each container is read by a library."""

import ast
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from grid._support.errors import InputError
from grid._support.sheets import read_lines
from selfplay.game.rules import Game
from selfplay.tables import limits
from selfplay.tables.inert_pickle import load_inert, read_npy
from selfplay.tables.nested import NETWORK_ADVICE, nested_records
from selfplay.tables.records import Records
from selfplay.tables.sheet_rows import split_rows
from selfplay.tables.sheets import sheet_records
from selfplay.tables.symbols import WRAPPERS

# Protocols 2 and up announce themselves. The older two open with a dict, a list or a class.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\(+[dl]p\d+\r?\n|\(*[}\]]q|c[\w.]+\n\w+\n[pq(]")
_NETWORK_SUFFIXES = (".h5", ".hdf5", ".keras", ".onnx", ".safetensors", ".tflite")
_OPENS_A_LITERAL = re.compile(r"\s*(?:\w+\s*=\s*)?((?:\w+\((?:<.{0,200}>, )?)?\{|\[)")


def read_records(path: Path, game: Game) -> Records:
    with path.open("rb") as file:
        start = file.read(200)
    if path.suffix.lower() in _NETWORK_SUFFIXES:
        raise InputError(NETWORK_ADVICE)
    if start.startswith(b"\xac\xed"):
        raise InputError("it is a serialized Java object; write the table as CSV or JSON")
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or locked workbook; save it as .xlsx or CSV")
    if start.startswith(b"PK\x03\x04"):
        with _reading("archive"):
            return _archive_records(path, game)
    if start.startswith(b"\x93NUMPY"):
        with _reading(".npy file"):
            return nested_records(read_npy(_whole(path)), game)
    if _PICKLE.match(start):
        with _reading("pickle"):
            return nested_records(load_inert(_whole(path)), game)
    return _text_records(path, game)


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except RecursionError:
        raise limits.past_limit("levels of nesting", limits.MOST_DEPTH) from None
    except Exception as error:  # pickle, zipfile, NumPy and openpyxl each have many of their own.
        reason = str(error)[:200] or "it ends too soon"
        raise InputError(f"it is not a readable {kind}: {reason}") from error


def _whole(path: Path) -> bytes:
    _require_small(path.stat().st_size)
    return path.read_bytes()


def _require_small(size: int) -> None:
    if size > limits.MOST_BYTES:
        raise limits.past_limit("bytes", limits.MOST_BYTES)


def _archive_records(path: Path, game: Game) -> Records:
    """A workbook, a `torch.save` file or an `.npz`."""
    archive = zipfile.ZipFile(io.BytesIO(_whole(path)))
    members = archive.infolist()
    _require_small(sum(member.file_size for member in members))
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise InputError("it is compressed by a method whose output cannot be limited")

    @cache
    def read(name: str) -> bytes:
        with archive.open(name) as member:  # No more is unpacked than was declared.
            return member.read(archive.getinfo(name).file_size)

    names = archive.namelist()
    if "xl/workbook.xml" in names:
        for name in names:
            read(name)  # A member that is larger than it claims fails its checksum here.
        return sheet_records(*split_rows(read_lines(path, limits.MOST_BYTES)), game)
    if pickled := next((name for name in names if name.endswith("/data.pkl")), None):
        folder = pickled.removesuffix(".pkl")
        return nested_records(load_inert(read(pickled), lambda key: read(f"{folder}/{key}")), game)
    if all(name.endswith(".npy") for name in names):
        return nested_records({name[:-4]: read_npy(read(name)) for name in names}, game)
    if "policy.pth" in names:
        raise InputError(NETWORK_ADVICE)
    raise InputError("it is an archive of other files; unpack it, and give the table itself")


def _text_records(path: Path, game: Game) -> Records:
    lines = read_lines(path, limits.MOST_SHEET_BYTES)
    opening = _OPENS_A_LITERAL.match("\n".join(line[:500] for line in lines[:20]))
    last_line = next((line.strip() for line in reversed(lines) if line.strip()), "")
    # A sheet's first board may open with a bracket too, but then so do its other lines.
    is_sheet = opening and opening[1] == "[" and last_line.startswith("[") and len(lines) > 2
    if not opening or is_sheet or not last_line.endswith(("}", "]", ")")):
        if opening and "{" in opening[1]:
            raise InputError("it opens a dict that is never closed; was it cut short?")
        return sheet_records(*split_rows(lines), game)
    _require_small(path.stat().st_size)
    with _reading("JSON file or printed dict"):
        return nested_records(_parse_literal("\n".join(lines)[opening.start(1) :]), game)


def _parse_literal(text: str) -> Any:
    """JSON, a record of JSON on each line, or a dict as Python prints it."""
    items = sum(map(text.count, ",[{"))
    if items > 4 * limits.MOST_PRINTED_ITEMS:
        raise limits.past_limit("items", 4 * limits.MOST_PRINTED_ITEMS)
    with suppress(json.JSONDecodeError):
        return json.loads(text)
    with suppress(json.JSONDecodeError):
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    text = WRAPPERS.sub("", text)
    text = re.sub(r"\binf\b", "1e999", re.sub(r"\bnan\b", "None", text))
    if sum(map(text.count, ",[{(+*")) + text.count(" ") // 8 > limits.MOST_PRINTED_ITEMS:
        raise limits.past_limit("items", limits.MOST_PRINTED_ITEMS)
    try:
        return ast.literal_eval(text.strip())
    except ValueError:
        raise InputError("it holds something other than plain numbers, text and lists") from None

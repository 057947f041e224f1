"""Opening a file by what is in it, whatever its name. Each container is read by a library."""

import ast
import bz2
import gzip
import io
import json
import lzma
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from grid._support.errors import InputError
from grid._support.files import PathLike
from grid._support.sheets import read_lines, stream_lines
from selfplay.tables.inert_pickle import MOST_DEPTH, load_inert, past_limit, read_npy
from selfplay.tables.sheets import Sheet
from selfplay.tables.symbols import WRAPPERS

MOST_SHEET_BYTES, MOST_BYTES = 1_000_000_000, 32_000_000
"""For rows of text, which are read a few at a time; and for anything else, once unpacked."""
_MOST_PRINTED_ITEMS = 500_000
"""Python's parser takes about a kilobyte for each item."""

NETWORK_ADVICE = """it holds a network's weights, not a table. Wrap the network as a function:

    # bot.py
    def play(board):
        inputs = [{"X": 1, "O": -1, ".": 0}[mark] for mark in board.text]
        return network(inputs)  # A value for each cell.
    play.returns = "values"

and give bot.py:play as the player"""

# Protocols 2 and up announce themselves. The older two open with a dict, a list or a class.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\(+[dl]p\d+\r?\n|\(*[}\]]q|c[\w.]+\n\w+\n[pq(]")
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}
_REFUSED = {
    b"\x89HDF": NETWORK_ADVICE,
    b"\xac\xed": "it is a serialized Java object; write the table as CSV or JSON",
    b"\xd0\xcf\x11\xe0": "it is an old or locked workbook; save it as .xlsx or CSV",
}
_NETWORK_SUFFIXES = (".h5", ".hdf5", ".keras", ".onnx", ".safetensors", ".tflite")
_OPENS_A_LITERAL = re.compile(r"\s*(?:\w+\s*=\s*)?((?:\w+\((?:<.{0,200}>, )?)?\{|\[)")


def read_data(path: PathLike) -> Any:
    """A file's content as plain data: dicts, lists, tuples, numbers, text and arrays. No code runs.

    A pickled object becomes a dict of its attributes, and a sheet a list of rows of text.
    """
    with naming_the_file(path):
        data = open_data(Path(path))
        return [row for _, row in data.rows] if isinstance(data, Sheet) else data


@contextmanager
def naming_the_file(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as problem:
        if not str(problem).startswith(str(path)):
            joint = ", " if str(problem).startswith("line ") else ": "
            problem.args = (f"{path}{joint}{problem}",)
        raise


def open_data(path: Path) -> Any:
    """Plain data, or a `Sheet` whose rows are yet to be read."""
    with path.open("rb") as file:
        start = file.read(200)
    if path.suffix.lower() in _NETWORK_SUFFIXES:
        raise InputError(NETWORK_ADVICE)
    for opening, problem in _REFUSED.items():
        if start.startswith(opening):
            raise InputError(problem)
    if start.startswith(b"PK\x03\x04"):
        with _reading("archive"):
            return _unzipped(path)
    packer = next((each for magic, each in _COMPRESSED.items() if start.startswith(magic)), None)
    if not packer and not _is_binary(start):
        # Even the first line of a large dict would be too long to look at.
        is_literal = _OPENS_A_LITERAL.match(start.decode(json.detect_encoding(start), "ignore"))
        _require_small(path.stat().st_size, MOST_BYTES if is_literal else MOST_SHEET_BYTES)
        return _from_text(stream_lines(path))
    with _reading("compressed file"), packer.open(path) if packer else path.open("rb") as file:
        _require_small(path.stat().st_size)
        content = file.read(MOST_BYTES + 1)
    _require_small(len(content))
    if not _is_binary(content[:200]):
        return _from_text(iter(content.decode(errors="replace").splitlines()))
    with _reading("pickle or .npy file"):
        return load_inert(content) if _PICKLE.match(content) else read_npy(content)


def _is_binary(start: bytes) -> bool:
    return bool(start.startswith(b"\x93NUMPY") or _PICKLE.match(start))


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except RecursionError:
        raise past_limit("levels of nesting", MOST_DEPTH) from None
    except Exception as error:  # pickle, zipfile, NumPy and openpyxl each have many of their own.
        reason = str(error)[:200] or "it ends too soon"
        raise InputError(f"it is not a readable {kind}: {reason}") from error


def _require_small(size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise past_limit("MB", most // 1_000_000)


def _unzipped(path: Path) -> Any:
    """A workbook, a `torch.save` file or an `.npz`."""
    _require_small(path.stat().st_size)
    archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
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
        return Sheet(iter(read_lines(path, MOST_BYTES)))
    if pickled := next((name for name in names if name.endswith("/data.pkl")), None):
        return load_inert(read(pickled), lambda key: read(f"{pickled[:-4]}/{key}"))
    if all(name.endswith(".npy") for name in names):
        return {name[:-4]: read_npy(read(name)) for name in names}
    if "policy.pth" in names:
        raise InputError(NETWORK_ADVICE)
    raise InputError("it is an archive of other files; unpack it, and give the table itself")


def _from_text(lines: Iterator[str]) -> Any:
    head = list(islice(lines, 20))
    opening = _OPENS_A_LITERAL.match("\n".join(line[:500] for line in head))
    if not opening:
        return Sheet(chain(head, lines))
    text = "\n".join([*head, *lines]).strip()
    with _reading("JSON file or printed dict"):
        try:
            return parse_literal(text[len(opening[0].lstrip()) - len(opening[1]) :])
        except (SyntaxError, InputError):
            if opening[1] == "[" and text.count("\n[") > 1:  # It has a board on each line.
                return Sheet(iter(text.split("\n")))
            if not text.endswith(("}", "]", ")")):
                raise InputError(
                    "it opens a dict or list that is never closed; was it cut short?"
                ) from None
            raise


def parse_literal(text: str) -> Any:
    """JSON, a record of JSON on each line, or a dict as Python prints it."""
    items = sum(map(text.count, ",[{"))
    if items > 4 * _MOST_PRINTED_ITEMS:
        raise past_limit("items", 4 * _MOST_PRINTED_ITEMS)
    with suppress(json.JSONDecodeError):
        return json.loads(text)
    with suppress(json.JSONDecodeError):
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    text = WRAPPERS.sub("", text)
    text = re.sub(r"\binf\b", "1e999", re.sub(r"\bnan\b", "None", text))
    if sum(map(text.count, ",[{(+*")) + text.count(" ") // 8 > _MOST_PRINTED_ITEMS:
        raise past_limit("items", _MOST_PRINTED_ITEMS)
    try:
        return ast.literal_eval(text.strip())
    except ValueError:
        raise InputError("it holds something other than plain numbers, text and lists") from None

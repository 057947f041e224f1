"""Files in general: archives of plain arrays, results, and the options that a run began with.
Reading a file never runs code, and never trusts what it claims."""

import csv
import io
import json
import math
import re
import time
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from grid._support.errors import InputError
from grid._support.files import atomic_write
from grid._support.terminal import to_json
from selfplay.learning.settings import plain

_MOST_HEADER_BYTES = 1_000_000


def write_archive(
    path: Path,
    kind: str,
    version: int,
    header: dict[str, Any],
    arrays: Iterable[tuple[str, Any]],
    force: bool,
    compress: bool = False,
) -> None:
    """`arrays` are pairs of a name and an array. Each is needed only while it is being written."""
    text = to_json({"format": f"selfplay {kind}", "version": version} | header)
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with atomic_write(path, force) as file, zipfile.ZipFile(file, "w", method) as zipped:
        for name, array in chain([("header", np.frombuffer(text.encode(), np.uint8))], arrays):
            with zipped.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)


class Refused(InputError):
    """An archive cannot be used, though it may well be sound."""


class Archive:
    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self._zipped = zipped
        self.header: dict[str, Any] = json.loads(
            self.array("header", np.uint8, _MOST_HEADER_BYTES).tobytes()
        )

    def has(self, name: str) -> bool:
        return f"{name}.npy" in self._zipped.namelist()

    def array(self, name: str, dtype: DTypeLike, most: int) -> NDArray[Any]:
        """Read an array, having first checked that it claims no more than `most` items."""
        with self._zipped.open(f"{name}.npy") as file:
            np.lib.format.read_magic(file)
            shape, by_column, claimed = np.lib.format.read_array_header_1_0(file)
            if claimed != dtype or by_column or not 0 <= math.prod(shape) <= most:
                raise ValueError(f"{name!r} claims to be {claimed} with shape {shape}")
            # One byte more reaches the end of the entry, where its checksum is tested.
            data = file.read(math.prod(shape) * claimed.itemsize + 1)
        return np.frombuffer(data, claimed).reshape(shape).copy()


@contextmanager
def read_archive(path: Path, kind: str, version: int) -> Iterator[Archive]:
    """Whatever goes wrong while the caller picks the archive apart is reported as damage."""
    foreign = Refused(f"{path} is not a selfplay {kind} file")
    try:
        with path.open("rb") as file:
            if not b"PK".startswith(file.read(2)):
                raise foreign
            with zipfile.ZipFile(file) as zipped:
                if "header.npy" not in zipped.namelist():
                    raise foreign
                archive = Archive(zipped)
                if archive.header.get("format") != f"selfplay {kind}":
                    raise foreign
                if archive.header["version"] > version:
                    raise Refused(
                        f"{path} has format version {archive.header['version']}, from a newer "
                        f"selfplay; this one reads up to version {version}, so please upgrade"
                    )
                yield archive
    except Refused:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # zipfile, zlib, NumPy and json each have errors of their own.
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is truncated or damaged: {reason}") from error


RUNS = Path("runs")
_CODE = re.compile(r"\.py(:|$)", re.IGNORECASE)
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


def csv_field(value: object) -> str:
    """Quoted, and guarded only if a spreadsheet would run it as a formula."""
    text = str(value)
    if isinstance(value, int | float):
        return text
    guard = "'" * (text[:1] in tuple("=+-@") and not text[1:].isdigit())
    return '"' + guard + text.replace('"', '""') + '"'


def write_json(path: Path, result: object, force: bool) -> None:
    with atomic_write(path, force) as file:
        file.write(to_json(result).encode())


def storable(options: dict[str, Any]) -> dict[str, Any]:
    """The options given, with None for any that is not plain data. Code is never named in a
    saved file, nor run from one."""

    def is_data(value: object) -> bool:
        if isinstance(value, dict):
            return is_data(list(value.items()))
        if isinstance(value, list | tuple):
            return all(map(is_data, value))
        return isinstance(value, int | float | str) and not _CODE.search(str(value))

    given = {name: plain(value) for name, value in options.items() if value is not None}
    return {name: value if is_data(value) else None for name, value in given.items()}


def recall(saved: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with those not given taken from `saved`."""
    merged = dict.fromkeys(saved) | storable(saved)
    merged |= {name: value for name, value in options.items() if value is not None}
    if missing := [name for name, value in merged.items() if value is None]:
        flag = {"algos": "algo", "start_from": "from"}.get(missing[0], missing[0])
        raise InputError(
            f"to resume, give {missing[0]!r} again (--{flag}): code and objects are not saved"
        )
    return merged


def require_out_to_resume(out: object, resume: bool, force: bool = False) -> None:
    if force and not out:
        raise InputError("--force would do nothing without --out: no file is there to replace")
    if resume and not out:
        raise InputError("--resume needs --out, to say which run to continue")

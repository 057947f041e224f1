"""An `.npz` of plain arrays and one JSON header, read without trusting it."""

import json
import math
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from grid._support.errors import InputError
from grid._support.files import atomic_write
from grid._support.terminal import to_json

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
    foreign = InputError(f"{path} is not a selfplay {kind} file")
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
                    raise _Newer
                yield archive
    except _Newer:
        raise InputError(
            f"{path} has format version {archive.header['version']}, from a newer selfplay; "
            f"this one reads up to version {version}, so please upgrade"
        ) from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except Exception as error:  # zipfile, zlib, NumPy and json each have errors of their own.
        if error is foreign:
            raise
        reason = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is truncated or damaged: {reason}") from error


class _Newer(Exception):
    pass

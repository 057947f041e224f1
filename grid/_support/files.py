"""Writing files so that none is ever half-written or replaced by accident."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from grid._support.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def check_output(path: PathLike, force: bool, *suffixes: str) -> Path:
    """Refuse now what writing `path` would refuse after the work is done."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a file name")
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"the name {path} must end in {' or '.join(suffixes)}")
    if path.exists() and not force:
        raise _already_there(path)
    with _naming_failures(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # Not `tempfile`: on Windows it retries for hours in a folder that it may not write to.
        draft = _draft_for(path)
        draft.open("xb").close()
        draft.unlink()
    return path


@contextmanager
def atomic_write(path: PathLike, force: bool) -> Iterator[BinaryIO]:
    """Yield a file that appears at `path` whole, or not at all."""
    path = Path(path)
    draft = _draft_for(path)
    with _naming_failures(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if force:
                draft.replace(path)
            else:
                _publish_new(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _draft_for(path: Path) -> Path:
    return path.with_name(f".{os.urandom(6).hex()}.part")


def _publish_new(draft: Path, path: Path) -> None:
    try:
        # Unlike a rename, a link fails if another process got there first.
        path.hardlink_to(draft)
    except OSError:
        if path.exists():
            raise _already_there(path) from None
        draft.replace(path)  # FAT drives have no links.


def _already_there(path: Path) -> InputError:
    return InputError(f"{path} already exists; choose another name, or replace it with --force")


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "its folder is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write {path}: {reason or error}") from error

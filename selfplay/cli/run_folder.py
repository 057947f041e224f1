"""Where a command saves, and what it says when it is stopped part of the way."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grid._support.terminal import command_line


@contextmanager
def output_folder(
    command: str, out: Path | None, resume: bool = False, force: bool = False
) -> Iterator[Path]:
    """`out`, or a fresh folder that is removed again if nothing comes to be saved in it."""
    from selfplay.storage.result_files import fresh_folder
    from selfplay.storage.saved_options import require_out_to_resume

    require_out_to_resume(out, resume, force)
    folder = out or fresh_folder(command)
    try:
        yield folder
    finally:
        if not out and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def resume_advice(out: Path) -> Iterator[None]:
    from selfplay.errors import Interrupted

    try:
        yield
    except Interrupted as stopped:
        words = [word for word in sys.argv[1:] if word not in ("--resume", "--force")]
        if not any(word.partition("=")[0] == "--out" for word in words):
            words += ["--out", str(out)]
        print(f"\n{stopped}\nThe work so far is saved. To continue:", file=sys.stderr)
        print(f"  {command_line(*words, '--resume')}", file=sys.stderr)
        raise

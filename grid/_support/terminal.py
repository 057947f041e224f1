"""What both commands need from a terminal: progress, JSON, and clean exits."""

import dataclasses
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grid._support.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console
    from tqdm import tqdm

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def progress_bar(
    total: int | None, unit: str, shown: bool = True, initial: int = 0, delay: float = 0
) -> "tqdm[Any]":
    """A bar on stderr. It is drawn only on a terminal, so logs stay clean."""
    from tqdm import tqdm

    return tqdm(
        total=total,
        initial=initial,
        unit=f" {unit}s",
        unit_scale=(total or 0) > 9999,
        disable=None if shown else True,
        delay=delay,
        leave=False,
    )


def to_json(result: object) -> str:
    def fields(thing: Any) -> object:
        has_own_text = "__str__" in vars(type(thing))
        if dataclasses.is_dataclass(thing) and not has_own_text:
            return vars(thing)
        return thing.tolist() if hasattr(thing, "tolist") else str(thing)

    return json.dumps(result, default=fields, allow_nan=False)


def can_print(text: str) -> bool:
    """Whether stdout's encoding has every character of `text`."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "replace").decode(encoding) == text


def command_line(*words: object) -> str:
    """A command that the user can paste, even if the program is not on their PATH."""
    import shlex
    import shutil
    import subprocess

    script = Path(sys.argv[0])
    if script.name == "__main__.py":
        program = [sys.executable, "-m", script.parent.name]
    else:
        on_path = shutil.which(script.name)
        program = [
            script.name if on_path and script.resolve() == Path(on_path).resolve() else sys.argv[0]
        ]
    words = (*program, *words)
    quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return quoted(list(map(str, words)))


def new_console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


@contextmanager
def without_collecting_garbage() -> Iterator[None]:
    """For work that makes millions of objects that stay, which it would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _interrupt_once(number: int, _: object) -> None:
    """If cleaning up hangs, as it does on a rule with an endless loop, the next Ctrl-C kills."""
    signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


def run_command(app: Callable[[], object]) -> None:
    """Run a command line, and turn what users can cause into a message and an exit code."""
    # Numba and Matplotlib make many objects as they load, and almost no garbage. Searching them
    # for it, then and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(200_000)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    previous = signal.signal(signal.SIGINT, _interrupt_once)
    try:
        try:
            app()
        finally:
            signal.signal(signal.SIGINT, previous)
            gc.freeze()
            sys.stdout.flush()
    except BrokenPipeError:
        os._exit(BROKEN_PIPE)  # A normal exit would flush the closed pipe again.
    except (InputError, OSError, MemoryError) as error:
        reason = "not enough memory" if isinstance(error, MemoryError) else error
        print(f"error: {reason}", file=sys.stderr)
        sys.exit(BAD_INPUT)

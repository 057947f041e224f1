"""The program that runs one `file.py:function` in a process of its own.

It reads pickled requests, and writes one line of JSON for each. `function_process.py` is the other
end. It starts once for each submission, so it imports as little as it can.
"""

import faulthandler
import io
import json
import mmap
import os
import pickle
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO, NamedTuple

from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.game import Rules
from selfplay.players.answers import LocalFunction
from selfplay.players.chance import find_generators, seeded
from selfplay.user_code import is_library, own_imports, run_file

PROGRESS_BYTES = 8
_GRACE_SECONDS = 5


class Job(NamedTuple):
    file: Path
    function: str
    shown_file: str
    name: str
    time_limit: float
    seed: int
    game: Rules
    """Unpickling it runs its file, before the function's file can import that."""


def main(progress_file: str) -> None:
    requests, replies = _take_over_pipes()
    with Path(progress_file).open("r+b") as file:
        progress = mmap.mmap(file.fileno(), PROGRESS_BYTES)
    inbox: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=[requests, inbox], daemon=True).start()
    recursion_limit = sys.getrecursionlimit()

    def reply(**message: object) -> None:
        faulthandler.cancel_dump_traceback_later()
        sys.setrecursionlimit(max(recursion_limit, sys.getrecursionlimit()))
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):  # The function may have closed or replaced it.
                stream.flush()
        replies.write(json.dumps(message).encode() + b"\n")
        replies.flush()

    job: Job = inbox.get()
    reply(started=True)
    os.chdir(job.file.parent)
    with own_imports(job.file.parent):
        try:
            _end_if_stuck(job.time_limit)
            with seeded(find_generators([]), job.seed):
                loaded = run_file(job.file, job.function, job.shown_file, as_main=True)
            function = LocalFunction(loaded, job.name, job.game, _own_modules)
            reply(seats=function.seats)
            while True:
                boards, seed = inbox.get()
                replied = function.ask(_counting(boards, progress, job.time_limit), seed)
                reply(**replied._asdict())
        except InputError as error:
            reply(error=str(error))


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes out of the function's way: it reads nothing, and prints to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows a pipe's encoding lacks most symbols.
        sys.stdout.reconfigure(errors="backslashreplace")
    return requests, replies


def _receive(requests: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    """Pass requests on. The pipe closes when the parent ends, however it ends; then so do we."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)  # Our own group: whatever the function started.
        os._exit(0)


def _counting(boards: list[Board], progress: mmap.mmap, time_limit: float) -> Iterator[Board]:
    """Show the parent which board is being answered, so that it can time each one."""
    renew_at = 0.0
    for index, board in enumerate(boards):
        progress[:] = index.to_bytes(PROGRESS_BYTES)
        if time.monotonic() > renew_at:
            _end_if_stuck(time_limit)
            renew_at = time.monotonic() + 1
        yield board


def _end_if_stuck(time_limit: float) -> None:
    """For when the parent is gone, and compiled code keeps `_receive` from noticing."""
    faulthandler.dump_traceback_later(time_limit + _GRACE_SECONDS, exit=True, file=2)


def _own_modules() -> list[object]:
    files = [(module, getattr(module, "__file__", None)) for module in list(sys.modules.values())]
    return [module for module, file in files if isinstance(file, str) and not is_library(file)]

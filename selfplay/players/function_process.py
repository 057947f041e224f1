"""A `file.py:function` in a process of its own, under a time limit.

This guards against accidents, such as an endless loop or two submissions that both have a `utils`.
It is no sandbox. The process is a plain subprocess, since `multiprocessing` would run the caller's
main script again in it.
"""

import json
import math
import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import RLock, Thread
from typing import IO, Any

from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.game import Rules
from selfplay.parallel import stop_if_abandoned
from selfplay.players.answers import Replies
from selfplay.players.function_host import PROGRESS_BYTES, Job
from selfplay.user_code import split_reference

DEFAULT_TIME_LIMIT = 5.0
_LIMITS_IN_ALL, _SECONDS_FOR_EACH_ANSWER = 60, 0.01
"""While it is being judged, a function gets that many time limits in all, and a little more for
each answer, so that a large game is no disadvantage."""
_START_SECONDS = 120.0
"""For Python and our own imports, which the user's time limit does not cover."""
_POLL_SECONDS = 0.02
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # The order of a set is a kind of chance.
    "PYTHONDONTWRITEBYTECODE": "1",  # For the processes that it starts itself.
    "OPENBLAS_THREAD_TIMEOUT": "4",  # Or NumPy's idle threads spin, which doubles the start's cost.
}
_PROGRAM = (
    "import sys; progress = sys.argv[1]; sys.path[:] = sys.argv[2:]; del sys.argv[1:]; "
    "from selfplay.players.function_host import main; main(progress)"
)


class ProcessFunction:
    """Answers as a `LocalFunction` does. Once closed, it starts again when next asked."""

    def __init__(self, reference: str, time_limit: float, seed: int, game: Rules) -> None:
        path, function = split_reference(reference)
        self.name = f"{path.name}:{function}"
        self._job = Job(path.resolve(), function, str(path), self.name, time_limit, seed, game)
        self._lock = RLock()
        self._child: _Child | None = None
        self._seconds_left = _LIMITS_IN_ALL * time_limit
        self._start()

    def ask(self, boards: Sequence[Board], seed: int) -> Replies:
        with self._lock:
            child = self._child or self._start()
            try:
                child.send((boards, seed))
                if len(boards) == 1:  # A move in a game, which may go on for as long as it likes.
                    return Replies(**child.receive(self._job.time_limit))
                deadline = time.monotonic() + self._seconds_left
                replies = Replies(**child.receive(self._job.time_limit, deadline))
                earned = _SECONDS_FOR_EACH_ANSWER * len(boards)
                self._seconds_left = deadline + earned - time.monotonic()
                return replies
            except BaseException as error:
                board = boards[child.progress]
                self.close()
                if isinstance(error, _NoReply):
                    raise InputError(f"{self.name} {error} on board {board.text}") from None
                raise

    def close(self) -> None:
        with self._lock:
            if self._child:
                self._child.stop()
            self._child = None

    def _start(self) -> "_Child":
        child = _Child()
        try:
            child.send(self._job)
            child.receive(_START_SECONDS)
            self.seats: str = child.receive(self._job.time_limit)["seats"]
        except BaseException as error:
            child.stop()
            if isinstance(error, _NoReply):
                raise InputError(f"{self._job.shown_file} {error} while loading") from None
            raise
        self._child = child
        return child

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_child": None, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=RLock())


class _NoReply(Exception):
    """Says what the process did instead."""


class _Child:
    """One running process. It is stopped when this object is dropped, and when Python exits."""

    def __init__(self) -> None:
        cleanup = ExitStack()
        self.stop = weakref.finalize(self, cleanup.close)
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        progress_file = Path(folder, "progress")
        progress_file.write_bytes(bytes(PROGRESS_BYTES))
        with progress_file.open("r+b") as file:
            self._progress = cleanup.enter_context(mmap.mmap(file.fileno(), PROGRESS_BYTES))
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, str(progress_file), *_search_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT | {"NUMBA_CACHE_DIR": folder},  # Not in its own folder.
            # Each keeps Ctrl-C from reaching it: the first on POSIX, and the second on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        cleanup.callback(_end, self._process)
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        # A thread, since Windows cannot wait on a pipe with a timeout.
        Thread(target=_forward, args=[self._process.stdout, self._lines], daemon=True).start()

    @property
    def progress(self) -> int:
        """Which of the request's boards it is working on."""
        return int.from_bytes(self._progress[:])

    def send(self, request: object) -> None:
        assert self._process.stdin
        self._progress[:] = bytes(PROGRESS_BYTES)
        try:
            message = pickle.dumps(request)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InputError(
                f"this game cannot be sent to a function's own process ({error}); give the game "
                "as a file, or pass the function itself"
            ) from error
        with suppress(OSError):  # If it has ended, `receive` says so.
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def receive(self, time_limit: float, deadline: float = math.inf) -> dict[str, Any]:
        """Wait for the reply, as long as no one board takes more than `time_limit`."""
        working_on, since = self.progress, time.monotonic()
        while True:
            exit_code = self._process.poll()
            try:
                # A process that has ended may have left a last line on its way to us.
                line = self._lines.get(timeout=_POLL_SECONDS if exit_code is None else 0.25)
                break
            except Empty:
                stop_if_abandoned()
            if exit_code is not None:
                raise _NoReply(f"ended its process with exit code {exit_code}")
            if time.monotonic() > deadline + _SECONDS_FOR_EACH_ANSWER * self.progress:
                raise _NoReply(
                    f"ran past its total of {_LIMITS_IN_ALL * time_limit:g} s "
                    f"({_LIMITS_IN_ALL} times --time-limit)"
                )
            if self.progress != working_on:
                working_on, since = self.progress, time.monotonic()
            elif time.monotonic() - since > time_limit:
                raise _NoReply(f"ran past the time limit of {time_limit:g} s (--time-limit)")
        try:
            reply: dict[str, Any] = json.loads(line)
        except ValueError:
            raise _NoReply("garbled its reply") from None
        if "error" in reply:
            raise InputError(reply["error"])
        return reply


def _search_path() -> list[str]:
    """Where we import from, but not the current folder: its modules are not the submission's."""
    folders = [Path(entry).resolve() for entry in sys.path]
    ours = Path(__file__).resolve().parents[2]
    kept = [folder for folder in folders if folder != Path.cwd() or folder == ours]
    return [str(folder) for folder in dict.fromkeys([*kept, ours])]


def _forward(pipe: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)  # With whatever it has started.
    process.kill()
    process.wait()
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()

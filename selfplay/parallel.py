"""Sharing work among cores, and stopping it at a safe moment."""

import os
import signal
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from grid._support.errors import require_whole


def count_workers(workers: int | None) -> int:
    """`workers`, or every core that this process may use."""
    if workers is None:
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        return len(cores) if cores else os.cpu_count() or 1
    require_whole("workers", workers, 1, 4096)
    return workers


_worker = threading.local()
PATIENCE = 0.2
"""On Windows, Ctrl-C cannot end a wait for another thread. So none lasts longer than this."""
Result = TypeVar("Result")


def result_of(future: Future[Result]) -> Result:
    while not future.done():
        wait([future], PATIENCE)
    return future.result()


def as_finished(futures: Collection[Future[Result]]) -> Iterator[Future[Result]]:
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    for _ in range(len(futures)):
        done = None
        while done is None:
            with suppress(Empty):
                done = finished.get(timeout=PATIENCE)
        yield done


class Pool(ThreadPoolExecutor):
    def results(self, function: Callable[[Any], Result], items: Iterable[Any]) -> Iterator[Result]:
        """As `map` gives them."""
        return map(result_of, [self.submit(function, item) for item in items])


@contextmanager
def thread_pool(workers: int | None = None) -> Iterator[Pool]:
    """Compiled code releases the GIL, so threads use every core. Leaving abandons their work."""
    closed = threading.Event()
    pool = Pool(count_workers(workers), "selfplay", setattr, (_worker, "closed", closed))
    try:
        yield pool
    finally:
        closed.set()
        pool.shutdown(cancel_futures=True)


def stop_if_abandoned() -> None:
    """Long jobs call this between rounds, so that Ctrl-C need not wait for them."""
    if hasattr(_worker, "closed") and _worker.closed.is_set():
        raise CancelledError


@contextmanager
def deferred_interrupt(announce: bool) -> Iterator[threading.Event]:
    """Turn the first Ctrl-C, or polite kill, into an event that the caller checks when it can."""
    interrupt = threading.Event()
    on_main_thread = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()

    def defer(number: int, _: object) -> None:
        interrupt.set()
        signal.signal(number, previous[number])
        if announce:
            os.write(2, b"\nFinishing this round, to save it. Ctrl-C again abandons it.\n")

    previous: dict[int, Any] = {number: signal.signal(number, defer) for number in signals}
    try:
        yield interrupt
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

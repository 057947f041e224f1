"""Running every variant with every seed, on any executor, and keeping what has finished."""

import json
from collections.abc import Iterator
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from grid._support.errors import InputError
from grid._support.files import atomic_write
from grid._support.terminal import progress_bar, to_json
from selfplay.errors import Interrupted
from selfplay.lab.runs import Outcome, Run, Variant
from selfplay.parallel import thread_pool

_SCHEDULER_TIMEOUT = 10


class Journal:
    """Finished runs, a line each. A line is keyed by all that decided it, so none goes stale."""

    def __init__(self, path: Path, force: bool, resume: bool) -> None:
        self.path = path
        self.options: dict[str, Any] = {}
        """What the sweep was asked to do, as it stands on the first line."""
        self.finished: dict[str, Outcome] = {}
        if path.exists() and not (force or resume):
            raise InputError(
                f"{path} holds the runs of an earlier sweep; continue it with --resume, "
                "replace it with --force, or choose another --out"
            )
        if resume and path.exists():
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError, KeyError):  # A kill may tear a line.
                    key, fields = json.loads(line)
                    if key == "options":
                        self.options = dict(fields)
                    else:
                        self.finished[key] = Outcome.from_json(fields)
        self._replace, self._begun = force or resume, bool(self.finished)

    def add(self, key: str, outcome: Outcome) -> None:
        line = b"\n" + to_json([key, outcome]).encode()
        if self._begun:
            with self.path.open("ab") as file:
                file.write(line)
        else:
            with atomic_write(self.path, self._replace) as draft:
                draft.write(to_json(["options", self.options]).encode() + line)
            self._begun = True


@contextmanager
def open_executor(
    executor: Executor | None, scheduler: str | None, workers: int | None
) -> Iterator[Executor]:
    if executor and scheduler:
        raise InputError("give an executor or a scheduler, not both")
    with ExitStack() as stack:
        if scheduler:
            try:
                from distributed import Client

                client = Client(scheduler, timeout=_SCHEDULER_TIMEOUT, set_as_default=False)
            except ImportError:
                raise InputError(
                    '--scheduler needs the dask extra: pip install ".[dask]"'
                ) from None
            except (OSError, ValueError) as error:
                raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from error
            executor = stack.enter_context(client).get_executor(pure=False)
        yield executor or stack.enter_context(thread_pool(workers))


def run_sweep(
    variants: list[Variant],
    seeds: range,
    executor: Executor,
    journal: Journal | None,
    progress: bool,
) -> list[Run]:
    """The runs by variant and then by seed, whatever the order in which they finished."""
    jobs = {variant.key(seed): (variant, seed) for variant in variants for seed in seeds}
    outcomes = (
        {key: found for key, found in journal.finished.items() if key in jobs} if journal else {}
    )
    pending = {}
    try:
        for key, (variant, seed) in jobs.items():
            if key not in outcomes:
                pending[executor.submit(variant.train, seed)] = key
        with progress_bar(len(jobs), "run", progress, len(outcomes)) as bar:
            for future in as_completed(pending):
                outcome = future.result()
                if journal:
                    journal.add(pending[future], outcome)
                outcomes[pending[future]] = outcome
                bar.update()
    except KeyboardInterrupt:
        raise Interrupted(f"Stopped after {len(outcomes):,} of {len(jobs):,} runs.") from None
    finally:
        for future in pending:
            future.cancel()
    return [
        Run(**vars(outcomes[key]), variant=variant.name, algo=variant.algo, seed=seed)
        for key, (variant, seed) in jobs.items()
    ]

"""Running every variant with every seed, on any executor, and keeping what has finished."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager

from grid._support.errors import InputError
from grid._support.terminal import progress_bar
from selfplay.errors import Interrupted
from selfplay.lab.comparison import Study
from selfplay.lab.journal import Journal
from selfplay.lab.runs import Run
from selfplay.lab.variants import Variant
from selfplay.parallel import as_finished, thread_pool

_SCHEDULER_TIMEOUT = 10


@contextmanager
def open_executor(
    executor: Executor | None, scheduler: str | None, workers: int | None
) -> Iterator[Executor]:
    if sum(each is not None for each in (executor, scheduler, workers)) > 1:
        raise InputError("give only one of --workers, --scheduler and an executor")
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
    study: Study,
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
    if journal and journal.version == 1:
        outcomes = {key: study.migrate(jobs[key][0].plan, old) for key, old in outcomes.items()}
    pending = {}
    try:
        for key, (variant, seed) in jobs.items():
            if key not in outcomes:
                pending[executor.submit(study.train, variant.plan, seed)] = key
        with progress_bar(len(jobs), "run", progress, len(outcomes)) as bar:
            for future in as_finished(pending):
                outcome = future.result()
                if journal:
                    journal.add(pending[future], outcome)
                outcomes[pending[future]] = outcome
                bar.update()
    except KeyboardInterrupt:
        if journal:
            journal.begin()
        raise Interrupted(f"Stopped after {len(outcomes):,} of {len(jobs):,} runs.") from None
    finally:
        for future in pending:
            future.cancel()
    return [
        Run(**vars(outcomes[key]), variant=variant.name, algo=variant.algo, seed=seed)
        for key, (variant, seed) in jobs.items()
    ]

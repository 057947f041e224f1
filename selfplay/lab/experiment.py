"""From variants to a finished comparison: every seed, on any executor."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TypedDict

from grid._support.errors import InputError, require_seed, require_whole
from grid._support.files import PathLike, check_output
from grid._support.terminal import progress_bar
from selfplay.errors import Interrupted
from selfplay.lab.comparison import Comparison, Study
from selfplay.lab.journal import Journal
from selfplay.lab.statistics import Run, differences, estimate
from selfplay.lab.variants import Variant
from selfplay.parallel import as_finished, thread_pool

DEFAULT_SEEDS = 20
MOST_RUNS = 100_000
_HARDLY_MOVED = 0.001
FILES = ("curves.png", "curves.csv", "runs.csv", "comparison.json")


class ExperimentOptions(TypedDict, total=False):
    seeds: int | None
    seed: int | None
    """The first of the seeds."""
    out: PathLike | None
    force: bool
    resume: bool
    workers: int | None
    executor: Executor | None
    scheduler: str | None
    progress: bool


def run_experiment(
    study: Study,
    variants: list[Variant],
    swept: list[str],
    options: ExperimentOptions,
    journal: Journal | None,
    save: Callable[[Comparison, bool], None],
) -> Comparison:
    first_seed, count = options.get("seed") or 0, options.get("seeds")
    count = DEFAULT_SEEDS if count is None else count
    require_seed(first_seed)
    require_whole("seeds", count, 1, MOST_RUNS // len(variants))
    seeds = range(first_seed, first_seed + count)

    force, files = options.get("force", False), []
    if journal:
        # Resuming replaces the results of this sweep, but not those of an unrelated one.
        force |= journal.is_replacing
        force |= any(each.key(seed) in journal.finished for each in variants for seed in seeds)
        if journal.finished and not force:
            raise InputError(
                f"no run in {journal.path} has these settings and rules; "
                "choose another --out, or add --force"
            )
        files = [check_output(journal.path.with_name(name), force) for name in FILES]

    where = options.get("executor"), options.get("scheduler"), options.get("workers")
    with open_executor(*where) as executor:
        runs = run_every_seed(
            study, variants, seeds, executor, journal, options.get("progress", False)
        )

    grouped = {v.name: runs[i * count : (i + 1) * count] for i, v in enumerate(variants)}
    diverged = [name for name, own in grouped.items() if any(run.diverged for run in own)]
    notes = [f"{name} diverged: its values grew far beyond any return." for name in diverged]
    notes += [
        f"{name} learned next to nothing: its values went under {_HARDLY_MOVED:.1%} of the way "
        "from a loss to a win. Its play rests on the order of these tiny changes."
        for name, own in grouped.items()
        if all(run.moved is not None and run.moved < _HARDLY_MOVED for run in own)
    ]
    result = Comparison(
        replace(study, notes=notes + study.notes),
        {variant.name: variant.settings for variant in variants},
        runs,
        {name: {m.name: estimate(m, own) for m in study.measures} for name, own in grouped.items()},
        differences(study.measures, grouped),
        files,
        swept,
    )
    if journal:
        save(result, force)
        journal.finish()
    return result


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


def run_every_seed(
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

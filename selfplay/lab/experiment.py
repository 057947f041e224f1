"""From variants to a finished comparison, with its files."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from grid._support.errors import InputError, require_seed, require_whole
from grid._support.files import PathLike, check_output
from selfplay.lab.comparison import Comparison, Study
from selfplay.lab.executing import open_executor, run_sweep
from selfplay.lab.journal import Journal
from selfplay.lab.statistics import differences, estimate
from selfplay.lab.variants import Variant
from selfplay.storage.saved_options import recall, require_out_to_resume, storable

DEFAULT_SEEDS = 20
_HOW_TO_RUN = ("out", "force", "resume", "workers", "executor", "scheduler", "progress")
MOST_RUNS = 100_000
_HARDLY_MOVED = 0.001
FILES = ("curves.png", "curves.csv", "runs.csv", "comparison.json")


class SweepOptions(TypedDict, total=False):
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


def open_journal(options: dict[str, Any]) -> tuple[Journal | None, dict[str, Any]]:
    """The journal in `out`, and `options` completed by those of the sweep that is resumed."""
    out, resume = options.get("out"), bool(options.get("resume"))
    require_out_to_resume(out, resume, bool(options.get("force")))
    if not out:
        return None, options
    journal = Journal(Path(out, "finished-runs.jsonl"), bool(options.get("force")), resume)
    options = recall(journal.options, options)
    journal.options = storable({k: v for k, v in options.items() if k not in _HOW_TO_RUN})
    return journal, options


def run_experiment(
    study: Study,
    variants: list[Variant],
    swept: list[str],
    options: SweepOptions,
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
        runs = run_sweep(study, variants, seeds, executor, journal, options.get("progress", False))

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

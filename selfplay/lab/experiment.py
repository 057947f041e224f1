"""From variants to a finished comparison, with its files."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from grid._support.errors import InputError, require_seed, require_whole
from grid._support.files import PathLike, check_output
from selfplay.lab.results import Comparison, Study
from selfplay.lab.runs import Variant
from selfplay.lab.statistics import differences, estimate
from selfplay.lab.sweep import Journal, open_executor, run_sweep
from selfplay.learning.algorithms import WHOLE_EPISODE
from selfplay.storage.saved_options import recall, require_out_to_resume, storable

SWEPT = ("alpha", "epsilon", "gamma", "n")
DEFAULT_SEEDS = 20
_HOW_TO_RUN = ("out", "force", "resume", "workers", "executor", "scheduler", "progress")
MOST_RUNS = 100_000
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


def combinations_of(options: dict[str, Any]) -> list[dict[str, Any]]:
    """`options` once for each combination of the values listed for α, ε, γ and n."""
    listed = {name: list(options[name]) for name in SWEPT if np.ndim(options.get(name, 0)) == 1}
    if not all(listed.values()):
        raise InputError("a list of settings must not be empty")
    return [
        options | dict(zip(listed, values, strict=True)) for values in product(*listed.values())
    ]


def named_apart(variants: list[Variant]) -> list[Variant]:
    """Drop repeats, and add to each name the settings that tell it from its namesakes."""
    variants = list({variant.key(0): variant for variant in variants}.values())
    named: dict[str, Variant] = {}
    for variant in variants:
        namesakes = [other.settings for other in variants if other.algo == variant.algo]
        varied = [key for key in SWEPT if len({str(each[key]) for each in namesakes}) > 1]
        waits = 1 < variant.settings["n"] < WHOLE_EPISODE
        if waits and "n" not in varied and "n-step" not in variant.algo:
            varied.append("n")
        name = " ".join([variant.algo, *(f"{key}={variant.settings[key]}" for key in varied)])
        if name in named:
            name += f" #{len(named) + 1}"
        named[name] = replace(variant, name=name)
    return list(named.values())


def open_journal(options: dict[str, Any]) -> tuple[Journal | None, dict[str, Any]]:
    """The journal in `out`, and `options` completed by those of the sweep that is resumed."""
    out, resume = options.get("out"), bool(options.get("resume"))
    require_out_to_resume(out, resume)
    if not out:
        return None, options
    journal = Journal(Path(out, "finished-runs.jsonl"), bool(options.get("force")), resume)
    options = recall(journal.options, options)
    journal.options = storable({k: v for k, v in options.items() if k not in _HOW_TO_RUN})
    return journal, options


def run_experiment(
    study: Study,
    variants: list[Variant],
    options: SweepOptions,
    journal: Journal | None,
    save: Callable[[Comparison, bool], None],
) -> Comparison:
    variants = named_apart(variants)
    first_seed, count = options.get("seed") or 0, options.get("seeds")
    count = DEFAULT_SEEDS if count is None else count
    require_seed(first_seed)
    require_whole("seeds", count, 1, MOST_RUNS // len(variants))
    seeds = range(first_seed, first_seed + count)

    force, files = options.get("force", False), []
    if journal:
        # Resuming replaces the results of this sweep, but not those of an unrelated one.
        force |= any(each.key(seed) in journal.finished for each in variants for seed in seeds)
        if journal.finished and not force:
            raise InputError(
                f"no run in {journal.path} has these settings and rules; "
                "choose another --out, or add --force"
            )
        files = [check_output(journal.path.with_name(name), force) for name in FILES]

    where = options.get("executor"), options.get("scheduler"), options.get("workers")
    with open_executor(*where) as executor:
        runs = run_sweep(variants, seeds, executor, journal, options.get("progress", False))

    grouped = {v.name: runs[i * count : (i + 1) * count] for i, v in enumerate(variants)}
    result = Comparison(
        study,
        {variant.name: variant.settings for variant in variants},
        runs,
        {name: {m.name: estimate(m, own) for m in study.measures} for name, own in grouped.items()},
        differences(study.measures, grouped),
        files,
    )
    if files:
        save(result, force)
    return result

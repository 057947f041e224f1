"""The finished runs of a sweep, on disk, and the defaults that earlier releases ran theirs with."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from grid._support.errors import InputError
from grid._support.files import atomic_write
from grid._support.terminal import to_json
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import TIC_TAC_TOE, Game
from selfplay.lab.statistics import Outcome
from selfplay.learning.settings import Settings
from selfplay.storage import recall, require_out_to_resume, storable
from selfplay.training.presets import Presets
from selfplay.training.rounds import sweep_length
from selfplay.training.world import World

VERSION = 2
_HOW_TO_RUN = ("out", "force", "resume", "workers", "executor", "scheduler", "progress")


class Journal:
    """Finished runs, a line each. A line is keyed by all that decided it, so none goes stale.

    A sweep that replaces another keeps its own beside the old one, until it has finished.
    """

    def __init__(self, path: Path, force: bool, resume: bool) -> None:
        self.path, beside = path, path.with_suffix(".new.jsonl")
        if resume and not path.exists():
            raise InputError(
                f"there is nothing to resume: {path} does not exist. "
                "Check --out, or leave out --resume to start a new sweep"
            )
        if path.exists() and not (force or resume):
            raise InputError(
                f"{path} holds the runs of an earlier sweep; continue it with --resume, "
                "replace it with --force, or choose another --out"
            )
        self.is_replacing = beside.exists() if resume else path.exists()
        self._file, self._begun = beside if self.is_replacing else path, resume
        self.options: dict[str, Any] = {}
        """What the sweep was asked to do."""
        self.presets, self.version = Presets(), VERSION
        self.finished: dict[str, Outcome] = {}
        if resume:
            self._read()

    def _read(self) -> None:
        header: dict[str, Any] = {}
        for line in self._file.read_bytes().splitlines():
            with suppress(ValueError, TypeError, KeyError):  # A kill may tear a line.
                key, fields = json.loads(line)
                if key in ("options", "defaults", "version"):
                    header[key] = fields
                else:
                    self.finished[key] = Outcome.from_json(fields)
        self.options, self.version = dict(header.get("options", {})), header.get("version", 1)
        if "defaults" not in header:
            self.presets = FirstReleasePresets()
        else:
            kind = SecondReleasePresets if self.version == 1 else Presets
            self.presets = kind(dict(header["defaults"]))

    def begin(self) -> None:
        """From now on the sweep can be resumed."""
        if not self._begun:
            header = {"options": self.options, "defaults": self.presets.used, "version": VERSION}
            with atomic_write(self._file, self.is_replacing) as draft:
                draft.write("\n".join(map(to_json, header.items())).encode())
            self._begun = True

    def add(self, key: str, outcome: Outcome) -> None:
        self.begin()
        with self._file.open("ab") as file:
            file.write(b"\n" + to_json([key, outcome]).encode())

    def finish(self) -> None:
        self._file.replace(self.path)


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


# Release 0.1.0 did not store its defaults, so they are kept here.
_SMALL = Settings(1_000_000, "visits:3", 0.01, 1.0, 1, False, True, 6, 1.0, 0.2, 0.2)
_NAMED = {
    "textbook": Settings(100_000, 0.1, "1:0.01", 0.9),
    "quick": replace(_SMALL, episodes=10_000, alpha=0.7, epsilon=0.0, afterstates=True),
}
_MEDIUM = replace(_SMALL, episodes=5_000_000, random_openings=9)
_LARGE = Settings(4_000_000, "0.6:0.05", "0.01:0@500000", 1.0, 1, False, True, 0, -0.4, 0.2, 0.2)


class FirstReleasePresets(Presets):
    recorded_though_idle = ("o_noise", "x_noise")

    def settings(self, preset: str, task: Rules | World, patterns: bool) -> Settings:
        if isinstance(task, World):
            if task.followed is None:
                return Settings(10_000, "0.2:0.02:exp", 0.1, task.gamma)
            return Settings(10_000, "0.05:0.001:exp", 0.0, task.gamma)
        if patterns or preset == "strong" or not isinstance(task, Game):
            return super().settings(preset, task, patterns)
        by_size = _SMALL if task.cells <= 9 else _MEDIUM if task.cells <= 12 else _LARGE
        if task == TIC_TAC_TOE:
            by_size = replace(_SMALL, o_noise=0.85, x_noise=0.3)
        return replace(_NAMED.get(preset, by_size), exploiter=task.cells > 9)


class SecondReleasePresets(Presets):
    def decide_on_sweep(
        self, settings: Settings, task: Rules | World, given: dict[str, Any], compared: bool
    ) -> Settings:
        """Release 0.2.0 swept wherever the budget had room, and took the sweep out of it."""
        if not settings.final_sweep or not isinstance(task, Game):
            return settings
        moves, total = task.graph(settings.symmetry).moves, settings.episodes
        if "episodes" not in given:
            total += moves
        elif "final_sweep" not in given and total <= moves:
            return replace(settings, final_sweep=False)
        return replace(settings, episodes=total - sweep_length(task, settings))

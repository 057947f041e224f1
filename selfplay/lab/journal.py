"""A sweep's `finished-runs.jsonl`: its options, its defaults, and each run as it finishes."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from grid._support.errors import InputError
from grid._support.files import atomic_write
from grid._support.terminal import to_json
from selfplay.lab.runs import Outcome
from selfplay.training.presets import Presets
from selfplay.training.released_presets import FirstReleasePresets, SecondReleasePresets

VERSION = 2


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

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
from selfplay.training.released_presets import ReleasedPresets


class Journal:
    """Finished runs, a line each. A line is keyed by all that decided it, so none goes stale."""

    def __init__(self, path: Path, force: bool, resume: bool) -> None:
        self.path = path
        self.options: dict[str, Any] = {}
        """What the sweep was asked to do, as it stands on the first line."""
        self.presets = Presets()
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
                        self.options, self.presets = dict(fields), ReleasedPresets()
                    elif key == "defaults":  # Release 0.1.0 did not write this line.
                        self.presets = Presets(dict(fields))
                    else:
                        self.finished[key] = Outcome.from_json(fields)
        if not self.finished:
            self.presets = Presets()
        self._replace, self._begun = force or resume, bool(self.finished)

    def add(self, key: str, outcome: Outcome) -> None:
        line = b"\n" + to_json([key, outcome]).encode()
        if self._begun:
            with self.path.open("ab") as file:
                file.write(line)
        else:
            with atomic_write(self.path, self._replace) as draft:
                header = ["options", self.options], ["defaults", self.presets.used]
                draft.write("\n".join(map(to_json, header)).encode() + line)
            self._begun = True

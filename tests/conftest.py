import io
import json
import shlex
import sys
from typing import NamedTuple

import pytest

import grid.cli
import selfplay
import selfplay.cli


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def words(self):
        """The output with line wrapping undone."""
        return " ".join(self.out.split())


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a command line in this process."""

    def run(command, typed=""):
        monkeypatch.setattr(sys, "argv", shlex.split(command))
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stopped:
            (grid.cli if command.startswith("grid") else selfplay.cli).main()
        return Finished(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def strong():
    return selfplay.train("afterstate-sarsa")


@pytest.fixture(scope="session")
def weak():
    return selfplay.train(preset="textbook", episodes=3000)

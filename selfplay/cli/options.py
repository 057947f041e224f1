"""What several commands share: their options, and the folder in which they save."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grid._support.options import FORCE, JSON, Option, Topic, switch
from grid._support.terminal import command_line
from selfplay.learning import catalogue
from selfplay.learning.settings import DECLARED
from selfplay.tables.options import TABLE_OPTIONS
from selfplay.training.run_options import RUN_OPTIONS

ALGORITHMS = (
    f"{', '.join(catalogue.ALGORITHMS)} or file.py:function; put afterstate- before any of them, "
    "and settings of its own after it, as in sarsa,alpha=0.1"
)
PLAYERS = (
    "random, heuristic, minimax, mcts, mcts@N, an agent file, a table, file.py:function or "
    "search:PLAYER"
)


TRAINING = RUN_OPTIONS | DECLARED
PLAYER = {
    name: TRAINING[name] for name in ("game", "misere", "gravity", "time_limit")
} | TABLE_OPTIONS
REPORT = {"details": switch("Print the whole report, not one screen."), "json": JSON}
_WHERE = "Where to save. Default: a fresh folder under runs/."
SAVING = {"out": Option(Topic.OUTPUT, Path, "DIR", _WHERE), "force": FORCE}
LONG_RUN = SAVING | {
    "resume": switch("Continue the interrupted run at --out."),
    "workers": Option(Topic.OTHER, int, "N", "How many cores to use. Default: all."),
}


def without(options: dict[str, Option], unwanted: str) -> dict[str, Option]:
    return {name: option for name, option in options.items() if name != unwanted}


@contextmanager
def output_folder(
    command: str, out: Path | None, resume: bool = False, force: bool = False
) -> Iterator[Path]:
    """`out`, or a fresh folder that is removed again if nothing comes to be saved in it."""
    from selfplay.storage import fresh_folder, require_out_to_resume

    require_out_to_resume(out, resume, force)
    folder = out or fresh_folder(command)
    try:
        yield folder
    finally:
        if not out and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def resume_advice(out: Path) -> Iterator[None]:
    from selfplay.errors import Interrupted

    try:
        yield
    except Interrupted as stopped:
        words = [word for word in sys.argv[1:] if word not in ("--resume", "--force")]
        if not any(word.partition("=")[0] == "--out" for word in words):
            words += ["--out", str(out)]
        print(f"\n{stopped}\nThe work so far is saved. To continue:", file=sys.stderr)
        print(f"  {command_line(*words, '--resume')}", file=sys.stderr)
        raise

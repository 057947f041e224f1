"""What several commands share: their options, and the folder in which they save."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any, TypeAlias

from typer import Argument, BadParameter

from grid._support.errors import InputError
from grid._support.options import (
    MAPS,
    Goal,
    Legend,
    Slip,
    Start,
    StepReward,
    option,
    output_option,
    world_option,
)
from grid._support.terminal import command_line
from selfplay.learning import catalogue
from selfplay.learning.settings import DECLARED, Declaration
from selfplay.tables.options import TABLE_OPTIONS
from selfplay.training.run_options import RUN_OPTIONS, SWEEPABLE, flag_text

Command: TypeAlias = Callable[..., None]
Options: TypeAlias = dict[str, Any]
"""For each name, the annotation from which Typer makes that option."""

ALGORITHMS = (
    f"{', '.join(catalogue.ALGORITHMS)} or file.py:function; put afterstate- before any of them, "
    "and settings of its own after it, as in sarsa,alpha=0.1"
)
PLAYERS = (
    "random, heuristic, minimax, mcts, mcts@N, an agent file, a table, file.py:function or "
    "search:PLAYER"
)


PlayerArgument = Annotated[str, Argument(help=PLAYERS, metavar="PLAYER", show_default=False)]
WorldOption = Annotated[str | None, world_option(f"Learn on a grid: {MAPS}.", metavar="MAP")]
Details = Annotated[bool, output_option("Print the whole report, not one screen.", "--details")]
Snapshots = Annotated[
    bool, output_option("Also save the learners as they stand along the way.", "--snapshots")
]
Resume = Annotated[bool, output_option("Continue the interrupted run at --out.", "--resume")]
Folder = Annotated[
    Path | None, output_option("Where to save. Default: a fresh folder under runs/.", metavar="DIR")
]
StepMeant = Annotated[
    float | None, option("What a move that does not end the game was meant to pay.", metavar="R")
]
Workers = Annotated[int | None, option("How many cores to use. Default: all.", metavar="N")]


def with_options(options: Options) -> Callable[[Command], Command]:
    """Give a command these options too. Those that the user sets arrive in its `**options`."""

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=each)
            for name, each in options.items()
        ]

        @functools.wraps(command)
        def with_those_set(**arguments: Any) -> None:
            for name in options:
                value = arguments.pop(name)
                if value not in (None, []):
                    only_once = isinstance(value, list) and len(value) == 1
                    arguments[name] = value[0] if only_once else value
            command(**arguments)

        with_those_set.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        with_those_set.__annotations__ = {each.name: each.annotation for each in own + shared}
        return with_those_set

    return decorate


def declared_options(*names: str, sweeping: bool = False, hidden: bool = False) -> Options:
    """The training options with these names, or all of them. A sweep may repeat a setting."""
    repeatable = SWEEPABLE if sweeping else ("against",)
    return {
        name: _annotation(name, declared, name in repeatable, hidden)
        for name, declared in (RUN_OPTIONS | DECLARED).items()
        if name in names or not names
    }


def _annotation(name: str, declared: Declaration, repeatable: bool, hidden: bool = False) -> Any:
    flag, kind, more = flag_text(name), declared.read, dict[str, Any](hidden=hidden)
    if kind is bool:
        flag += f"/--no-{flag[2:]}" if name in DECLARED else ""
    elif kind not in (int, float, str):
        kind, more = str, more | {"parser": _as_parser(declared.read)}
    info = option(
        declared.help, flag, metavar=declared.metavar or None, topic=declared.topic, **more
    )
    return Annotated[(GenericAlias(list, kind) if repeatable else kind) | None, info]


def _as_parser(read: Callable[[str], Any]) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return read(text)
        except InputError as error:
            raise BadParameter(str(error)) from None

    return parse


WORLD: Options = {
    "slip": Slip,
    "step_reward": StepReward,
    "legend": Legend,
    "start": Start,
    "goal": Goal,
    "max_steps": Annotated[
        int | None, world_option("Cut episodes off here. Default: 1000.", metavar="N")
    ],
}
PLAYER: Options = declared_options("game", "misere", "gravity", "time_limit") | {
    name: _annotation(name, declared, False) for name, declared in TABLE_OPTIONS.items()
}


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

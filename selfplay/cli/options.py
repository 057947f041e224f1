"""Options that several commands share."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from typer import Argument, BadParameter

from grid._support.errors import InputError
from grid._support.options import MAPS, Goal, Legend, Slip, Start, StepReward, option
from grid._support.terminal import command_line
from selfplay.learning import catalogue
from selfplay.learning.settings import DECLARED, Declaration
from selfplay.training.run_options import RUN_OPTIONS, SWEEPABLE, flag_text

ALGORITHMS = (
    f"{', '.join(catalogue.ALGORITHMS)} or file.py:function; put afterstate- before any of them, "
    "and settings of its own after it, as in sarsa,alpha=0.1"
)
PLAYERS = "random, heuristic, minimax, an agent file, a table, file.py:function or search:PLAYER"


PlayerArgument = Annotated[str, Argument(help=PLAYERS, metavar="PLAYER", show_default=False)]
GameOption = Annotated[
    str | None, option(RUN_OPTIONS["game"].help, "--game", metavar=RUN_OPTIONS["game"].metavar)
]
Misere = Annotated[bool, option(RUN_OPTIONS["misere"].help, "--misere")]
WorldOption = Annotated[str | None, option(f"Learn on a grid: {MAPS}.", metavar="MAP")]
Snapshots = Annotated[
    bool, option("Also save the learners as they stand along the way.", "--snapshots")
]
_WORLD_OPTIONS: dict[str, Any] = {
    "slip": Slip,
    "step_reward": StepReward,
    "legend": Legend,
    "start": Start,
    "goal": Goal,
    "max_steps": Annotated[
        int | None, option("In a world, cut episodes off here. Default: 1000.", metavar="N")
    ],
}
Resume = Annotated[bool, option("Continue the interrupted run at --out.", "--resume")]
Folder = Annotated[
    Path | None, option("Where to save. Default: a fresh folder under runs/.", metavar="DIR")
]
Workers = Annotated[int | None, option("How many cores to use. Default: all.", metavar="N")]


def _command_line_option(name: str, declared: Declaration, repeatable: bool) -> Any:
    flag, kind, more = flag_text(name), declared.read, {}
    if kind is bool:
        flag += f"/--no-{flag[2:]}" if name in DECLARED else ""
    elif kind not in (int, float, str):
        kind, more = str, {"parser": _as_parser(declared.read)}
    info = option(declared.help, flag, metavar=declared.metavar or None, **more)
    return Annotated[(GenericAlias(list, kind) if repeatable else kind) | None, info]


def _as_parser(read: Callable[[str], Any]) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return read(text)
        except InputError as error:
            raise BadParameter(str(error)) from None

    return parse


def with_training_options(
    sweeping: bool = False, worlds: bool = False, only: tuple[str, ...] | None = None
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the declared options. Those that the user set arrive in `**options`."""
    repeatable = SWEEPABLE if sweeping else ("against",)
    annotations = (_WORLD_OPTIONS if worlds else {}) | {
        name: _command_line_option(name, declared, name in repeatable)
        for name, declared in (RUN_OPTIONS | DECLARED).items()
        if only is None or name in only
    }

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        shared = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=each)
            for name, each in annotations.items()
            if name not in [parameter.name for parameter in own]
        ]

        @functools.wraps(command)
        def with_options(**arguments: Any) -> None:
            for name in (parameter.name for parameter in shared):
                value = arguments.pop(name)
                if value not in (None, []):
                    arguments[name] = (
                        value[0] if isinstance(value, list) and len(value) == 1 else value
                    )
            command(**arguments)

        with_options.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in own + shared}
        return with_options

    return decorate


@contextmanager
def output_folder(
    command: str, out: Path | None, resume: bool = False, force: bool = False
) -> Iterator[Path]:
    """`out`, or a fresh folder that is removed again if nothing comes to be saved in it."""
    from selfplay.storage.result_files import fresh_folder
    from selfplay.storage.saved_options import require_out_to_resume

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

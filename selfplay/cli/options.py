"""Options that several commands share."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from typer import Argument, BadParameter

from grid._support.options import option
from grid._support.terminal import command_line

ALGORITHMS = (
    "sarsa, q-learning, expected-sarsa, n-step-sarsa, monte-carlo or file.py:function; "
    "put afterstate- before any of them"
)
PLAYERS = "random, heuristic, minimax, an agent file, a CSV table or file.py:function"


PlayerArgument = Annotated[str, Argument(help=PLAYERS, metavar="PLAYER", show_default=False)]
GameOption = Annotated[
    str | None,
    option("The board, of up to 16 cells. Default: 3x3x3.", "--game", metavar="ROWSxCOLSxK"),
]
Misere = Annotated[bool, option("A line loses.", "--misere")]
Resume = Annotated[bool, option("Continue the interrupted run at --out.", "--resume")]
Folder = Annotated[
    Path | None, option("Where to save. Default: a fresh folder under runs/.", metavar="DIR")
]
Workers = Annotated[int | None, option("How many cores to use. Default: all.", metavar="N")]


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"-?\d{1,30}(e\d{1,2})?|\d{1,3}([,_]\d{3})+", text):
        raise BadParameter(f"{text!r} is not a whole number")
    return int(float(text.replace(",", "")))


_SCHEDULES = "0.1, falling (1:0.01, 1:0.01:exp, 1:0.01@EPISODES)"
TRAINING: dict[str, tuple[Any, Any]] = {
    "episodes": (
        int,
        option(
            "How many games to train for, such as 50000, 50,000 or 5e4.",
            metavar="N",
            parser=_whole_number,
        ),
    ),
    "seed": (int, option("Default: 0.", metavar="S")),
    "seats": (str, option("Default: both.", "--as", metavar="x|o|both")),
    "against": (str, option("Default: league.", metavar="league|self|PLAYER")),
    "preset": (
        str,
        option(
            "Gives the defaults of the options below; see docs/training.md. textbook: the plain "
            "algorithm, against random. quick: few episodes, against itself.",
            metavar="default|textbook|quick",
        ),
    ),
    "game": (str, GameOption.__metadata__[0]),  # type: ignore[attr-defined]
    "misere": (bool, Misere.__metadata__[0]),  # type: ignore[attr-defined]
    "exploiter": (
        bool,
        option(
            "Add each learner's exact best response to the league. Default: above 9 cells.",
            "--exploiter/--no-exploiter",
        ),
    ),
    "alpha": (str, option(f"Step size: {_SCHEDULES} or visits:3.", metavar="SCHEDULE")),
    "epsilon": (str, option(f"Chance of a random move: {_SCHEDULES}.", metavar="SCHEDULE")),
    "gamma": (float, option("Discount, from 0 to 1.", metavar="G")),
    "n": (int, option("Rewards gathered before bootstrapping.", "--n", metavar="N")),
    "afterstates": (bool, option("One value per resulting board.", "--afterstates")),
    "symmetry": (bool, option("Share values among turned boards.", "--symmetry/--no-symmetry")),
    "random_openings": (
        int,
        option("Start training games with up to K random plies.", metavar="K"),
    ),
    "initial_value": (float, option("What untried moves are worth.", metavar="V")),
    "o_noise": (float, option("How often league rivals move at random as O.", metavar="P")),
    "x_noise": (float, option("The same, as X.", metavar="P")),
}


def with_training_options(
    repeatable: tuple[str, ...] = (), only: tuple[str, ...] = tuple(TRAINING)
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command every training option. Those that the user set arrive in `**options`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        shared = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[
                    (GenericAlias(list, kind) if name in repeatable else kind) | None, info
                ],
            )
            for name, (kind, info) in TRAINING.items()
            if name in only
        ]

        @functools.wraps(command)
        def with_options(**arguments: Any) -> None:
            unset = [name for name in only if arguments[name] is None]
            command(**{name: value for name, value in arguments.items() if name not in unset})

        with_options.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in own + shared}
        return with_options

    return decorate


@contextmanager
def output_folder(command: str, out: Path | None, resume: bool = False) -> Iterator[Path]:
    """`out`, or a fresh folder that is removed again if nothing comes to be saved in it."""
    from selfplay.storage.result_files import fresh_folder
    from selfplay.storage.saved_options import require_out_to_resume

    require_out_to_resume(out, resume)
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

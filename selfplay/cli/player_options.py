"""The options of every command that takes a PLAYER."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from grid._support.options import option
from selfplay.training.run_options import RUN_OPTIONS

TABLE: dict[str, tuple[type, Any]] = {
    "gravity": (bool, option(RUN_OPTIONS["gravity"].help, "--gravity")),
    "marks": (
        str,
        option("In a table, one symbol is always X, or always the agent.", metavar="fixed|own"),
    ),
    "symbols": (str, option("A table's symbols, such as 0,1,2.", metavar="FREE,X,O")),
    "moves_from": (int, option("The number of a table's first cell.", metavar="0|1")),
    "values_for": (str, option("Whom a table's high values favour.", metavar="mover|x|o")),
    "missing": (float, option("What a table's missing moves are worth. Default: 0.", metavar="V")),
}
PLAYER = {
    "time_limit": (float, option(RUN_OPTIONS["time_limit"].help, metavar="SECONDS")),
    **TABLE,
    "ties": (
        str,
        option("Which equal move a table plays. Default: even.", metavar="even|first|last"),
    ),
}

Command = Callable[..., None]


def with_options(options: dict[str, tuple[type, Any]]) -> Callable[[Command], Command]:
    """Give a command these options too. They arrive in its `**options`, as None if unset."""

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters.values()
        parameters = [
            each for each in own if each.kind != each.VAR_KEYWORD and each.name not in options
        ] + [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, info],
            )
            for name, (kind, info) in options.items()
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate

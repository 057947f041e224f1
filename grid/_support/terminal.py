"""What both commands need from a terminal: progress, JSON, and clean exits."""

import dataclasses
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_type_hints

from grid._support.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console
    from tqdm import tqdm
    from typer import Typer

BAD_INPUT, BROKEN_PIPE = 2, 141


def progress_bar(
    total: int, unit: str, shown: bool = True, initial: int = 0, delay: float = 0
) -> "tqdm[Any]":
    """A bar on stderr. It is drawn only on a terminal, so logs stay clean."""
    from tqdm import tqdm

    return tqdm(
        total=total,
        initial=initial,
        unit=f" {unit}s",
        unit_scale=total > 9999,
        disable=None if shown else True,
        delay=delay,
        leave=False,
    )


def to_json(result: object) -> str:
    def fields(thing: Any) -> object:
        has_own_text = "__str__" in vars(type(thing))
        if dataclasses.is_dataclass(thing) and not has_own_text:
            return vars(thing)
        return thing.tolist() if hasattr(thing, "tolist") else str(thing)

    return json.dumps(result, default=fields, allow_nan=False)


def can_print(text: str) -> bool:
    """Whether stdout's encoding has every character of `text`."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "replace").decode(encoding) == text


def command_line(*words: object) -> str:
    """A command that the user can paste, even if the program is not on their PATH."""
    import shlex
    import shutil
    import subprocess

    script = Path(sys.argv[0])
    if script.name == "__main__.py":
        program = [sys.executable, "-m", script.parent.name]
    else:
        on_path = shutil.which(script.name)
        program = [
            script.name if on_path and script.resolve() == Path(on_path).resolve() else sys.argv[0]
        ]
    words = (*program, *words)
    quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return quoted(list(map(str, words)))


def new_console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def new_app(description: str, *commands: Callable[..., None]) -> "Typer":
    from typer import Exit, Option, Typer
    from typer.core import TyperCommand, TyperGroup

    class Command(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            """Of an option given twice only the last would count, so that is refused."""
            given: list[Any] = self.make_parser(ctx).parse_args(list(args))[2]
            for option in given:
                if given.count(option) > 1 and not (option.multiple or option.is_flag):
                    raise InputError(
                        f"{option.opts[0]} is given more than once, but takes one value"
                    )
            _skip_needless_checks(self, ctx)
            return super().parse_args(ctx, args)

    class Group(TyperGroup):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            _skip_needless_checks(self, ctx)
            return super().parse_args(ctx, args)

    # Plain help: Rich's would take longer to import than everything else together.
    app = Typer(
        cls=Group,
        help=description,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    def show_version(asked: bool) -> None:
        if asked:
            from importlib.metadata import version

            print(version("selfplay-tictactoe"))
            raise Exit

    @app.callback()
    def _(
        version: Annotated[
            bool, Option("--version", help="Show the version and exit.", callback=show_version)
        ] = False,
    ) -> None: ...

    for command in commands:
        app.command(cls=Command)(command)
    return app


def _skip_needless_checks(command: Any, context: Any) -> None:
    """Plain text needs no checking, nor does an option that was left out. Newer Typers would load
    Pydantic for them, which takes a third of a quick run."""
    hints = get_type_hints(command.callback, include_extras=True)

    def process(parameter: Any, check: Callable[..., Any], context: Any, value: Any) -> Any:
        kind, *details = get_args(hints.get(parameter.name)) or [None]
        is_text = kind in (str, str | None) and not any(getattr(d, "parser", None) for d in details)
        if parameter.name == "help":
            plain = value is None or value is False
        elif parameter.callback or parameter.multiple or parameter.nargs != 1:
            plain = False
        else:
            plain = (is_text and isinstance(value, str)) or (
                value is None and not parameter.required
            )
        return value if plain else check(context, value)

    for parameter in command.get_params(context):
        parameter.process_value = partial(process, parameter, parameter.process_value)


def _interrupt_once(number: int, _: object) -> None:
    """If cleaning up hangs, as it does on a rule with an endless loop, the next Ctrl-C kills."""
    signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


def run_command(app: Callable[[], object]) -> None:
    """Run a command line, and turn what users can cause into a message and an exit code."""
    # Numba and Matplotlib make many objects as they load, and almost no garbage. Searching them
    # for it, then and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(200_000)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    previous = signal.signal(signal.SIGINT, _interrupt_once)
    try:
        try:
            app()
        finally:
            signal.signal(signal.SIGINT, previous)
            gc.freeze()
            sys.stdout.flush()
    except BrokenPipeError:
        os._exit(BROKEN_PIPE)  # A normal exit would flush the closed pipe again.
    except (InputError, OSError, MemoryError) as error:
        reason = "not enough memory" if isinstance(error, MemoryError) else error
        print(f"error: {reason}", file=sys.stderr)
        sys.exit(BAD_INPUT)

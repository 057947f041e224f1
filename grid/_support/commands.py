"""From declared options to a command line, with help by topic and no option dropped in silence."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from grid._support.errors import InputError
from grid._support.options import Option, Topic
from grid._support.terminal import INTERRUPTED, run_command

Sections = dict[str, list[tuple[str, str]]]


class Command(click.Command):
    """Calls its function with the options that were given, so that all defaults are Python's."""

    def __init__(self, run: Callable[..., None], main: Sequence[str], options: dict[str, Option]):
        parameters = [_parameter(name, option) for name, option in options.items()]
        super().__init__(run.__name__, params=parameters, help=run.__doc__)
        self.allow_extra_args = "algo" in options  # So that `invoke` can say what was meant.
        self.run, self.options = run, options
        self._main = main

    def invoke(self, context: click.Context) -> None:
        if context.args:
            raise InputError(
                f"unexpected {context.args[0]!r}; an algorithm is given as --algo NAME"
            )
        given = {
            name: _value(name, self.options[name], typed)
            for name, typed in context.params.items()
            if typed not in (None, ())
        }
        if {"json", "details"} <= given.keys():
            raise InputError("--details would do nothing: --json has all the details")
        try:
            self.run(**given)
        except KeyboardInterrupt:
            context.exit(INTERRUPTED)

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        sections: Sections = {topic: [] for topic in Topic}
        for name in dict.fromkeys([*self._main, *self.options]):
            option = self.options[name]
            if topic := Topic.MAIN if name in self._main else option.topic:
                flags = [] if topic is Topic.ARGUMENT else [" / ".join(_flags(name, option))]
                sections[topic].append((" ".join([*flags, option.metavar]).strip(), option.help))
        _write_sections(formatter, sections)


def command(*main: str, **options: Option) -> Callable[[Callable[..., None]], Command]:
    """Make a command of a function. Its help leads with the `main` options."""
    return lambda run: Command(run, main, options)


def _flags(name: str, option: Option) -> list[str]:
    flag = option.flag_for(name)
    return [flag, f"--no-{flag[2:]}"] if option.has_opposite else [flag]


def _parameter(name: str, option: Option) -> click.Parameter:
    if option.topic is Topic.ARGUMENT:
        shown = f"{option.metavar}..." if option.repeats else option.metavar
        shown = shown if option.required else f"[{shown}]"
        count = -1 if option.repeats else 1
        return click.Argument([name], required=option.required, nargs=count, metavar=shown)
    # Each may repeat as far as Click knows, or it would keep the last value and drop the others.
    names = [name, "/".join(_flags(name, option))]
    more: dict[str, Any] = {"is_flag": True} if option.read is bool else {}
    return click.Option(names, multiple=True, required=option.required, **more)


def _value(name: str, option: Option, typed: Any) -> Any:
    if option.topic is Topic.ARGUMENT:
        return list(typed) if option.repeats else typed
    flag, values = option.flag_for(name), []
    for text in dict.fromkeys(typed) if option.read is bool else typed:
        try:
            values.append(option.read(text))
        except InputError as error:
            raise InputError(f"in {flag}, {error}") from None
        except ValueError:
            kind = "a whole number" if option.read is int else "a number"
            raise InputError(f"{flag} takes {kind}, not {text!r}") from None
    if len(values) > 1 and not option.repeats:
        raise InputError(f"{flag} is given more than once, but takes one value")
    return values if len(values) > 1 else values[0]


class _Program(click.Group):
    topics: dict[str, list[Command]]

    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {
            topic: [(str(each.name), each.get_short_help_str(formatter.width)) for each in commands]
            for topic, commands in self.topics.items()
        }
        _write_sections(formatter, sections)


def _write_sections(formatter: click.HelpFormatter, sections: Sections) -> None:
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows, col_max=22)


def run_program(name: str, description: str, topics: dict[str, list[Command]]) -> None:
    """`topics` has the commands under the titles that they get in the help."""
    commands = [each for listed in topics.values() for each in listed]
    settings = {"help_option_names": ["-h", "--help"]}
    program = _Program(name, commands, help=description, context_settings=settings)
    program.topics = topics
    click.version_option(package_name="selfplay-tictactoe", message="%(version)s")(program)
    run_command(lambda: program(prog_name=name))

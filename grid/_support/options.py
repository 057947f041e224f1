"""What both command lines share: options, help by topic, and no option dropped in silence."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, get_args, get_type_hints

from typer import BadParameter, Exit, Option, Typer
from typer.core import TyperCommand, TyperGroup

from grid._support.errors import InputError
from grid._support.jit import Function
from grid._support.words import Topic

MAPS = (
    "a file, or maze, sutton-barto, russell-norvig, frozen-lake, frozen-lake-8x8, cliff, "
    "teleport, windy, random-walk or random-walk-19"
)


def option(
    help: str, *names: str, metavar: str | None = None, topic: Topic | None = None, **more: Any
) -> Any:
    return Option(
        *names, help=help, metavar=metavar, show_default=False, rich_help_panel=topic, **more
    )


output_option = partial(option, topic=Topic.OUTPUT)
world_option = partial(option, topic=Topic.WORLD)


def leading_with(*names: str) -> Callable[[Function], Function]:
    """Put these options first in a command's help."""

    def mark(command: Function) -> Function:
        vars(command)["main_options"] = names
        return command

    return mark


def _number_or_fraction(text: str) -> float:
    try:
        return float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        raise BadParameter(f"{text!r} is not a number such as 0.2 or 2/3") from None


Json = Annotated[bool, output_option("Print one JSON object and nothing else.", "--json")]
Force = Annotated[bool, output_option("Replace files that exist.", "--force")]
Gamma = Annotated[
    float | None,
    world_option(
        "Discount. Default: the map's own, or 0.9.", metavar="G", parser=_number_or_fraction
    ),
]
Slip = Annotated[
    float | None,
    world_option(
        "Chance of moving sideways. Default: the map's own, or 0.",
        metavar="P",
        parser=_number_or_fraction,
    ),
]
StepReward = Annotated[
    float | None, world_option("Paid on every move. Default: the map's own, or 0.", metavar="R")
]
Legend = Annotated[
    str | None,
    world_option("What the map's symbols mean, as in 0=.,1=#,2=S,3=G.", metavar="OLD=NEW,..."),
]
Start = Annotated[str | None, world_option("Counted from 0. Default: S.", metavar="ROW,COL")]
Goal = Annotated[str | None, world_option("Move the exit that pays +1 here.", metavar="ROW,COL")]


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parser: Any = self.make_parser(ctx)
        _, left_over, given = parser.parse_args(list(args))
        if left_over and "algo" in [parameter.name for parameter in self.params]:
            raise InputError(f"unexpected {left_over[0]!r}; an algorithm is given as --algo NAME")
        for option in given:
            # Only the last would count.
            if given.count(option) > 1 and not (option.multiple or option.is_flag):
                raise InputError(f"{option.opts[0]} is given more than once, but takes one value")
        if {"json", "details"} <= {option.name for option in given}:
            raise InputError("--details would do nothing: --json has all the details")
        _skip_needless_checks(self, ctx)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        main = getattr(self.callback, "main_options", ())
        titles = "Arguments", "Most needed", "More options", *Topic
        sections: dict[str, list[Any]] = {title: [] for title in titles}
        ranks = {name: rank for rank, name in enumerate(main)}
        for parameter in sorted(self.get_params(ctx), key=lambda p: ranks.get(p.name, len(main))):
            title = getattr(parameter, "rich_help_panel", None) or "More options"
            if parameter.param_type_name == "argument" or parameter.name in main:
                title = "Most needed" if parameter.name in main else "Arguments"
            sections[title] += filter(None, [parameter.get_help_record(ctx)])
        _write_sections(formatter, sections)


class _Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _skip_needless_checks(self, ctx)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {}
        for name, command in self.commands.items():
            summary = command.get_short_help_str(formatter.width)
            sections.setdefault(vars(command)["rich_help_panel"], []).append((name, summary))
        options = [parameter.get_help_record(ctx) for parameter in self.get_params(ctx)]
        _write_sections(formatter, sections | {"Options": options})


def _write_sections(formatter: Any, sections: dict[str, list[Any]]) -> None:
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows, col_max=22)


def new_app(description: str, commands: dict[str, Sequence[Callable[..., None]]]) -> Typer:
    """`commands` are listed under their topics."""
    # Plain help: Rich's would take longer to import than everything else together.
    app = Typer(
        cls=_Group,
        help=description,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def _(
        version: Annotated[
            bool, Option("--version", help="Show the version and exit.", callback=_show_version)
        ] = False,
    ) -> None: ...

    for topic, functions in commands.items():
        for function in functions:
            app.command(cls=_Command, rich_help_panel=topic)(function)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("selfplay-tictactoe"))
        raise Exit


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

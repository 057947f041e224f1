"""Command-line options that both commands have."""

from fractions import Fraction
from functools import partial
from typing import Annotated, Any

from typer import BadParameter, Option

from grid._support.topics import Topic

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

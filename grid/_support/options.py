"""How every option is declared, and those that both command lines share."""

from collections.abc import Callable
from enum import StrEnum
from fractions import Fraction
from typing import Any, NamedTuple

from grid._support.errors import InputError


class Topic(StrEnum):
    """The sections of a command's help, in order."""

    ARGUMENT = "Arguments"
    MAIN = "Most needed"
    OTHER = "More options"
    GAME = "The game"
    LEARNING = "Learning"
    EXPLORING = "Exploring"
    OPPONENTS = "Opponents and first positions"
    VALUES = "How values are kept"
    WORLD = "The grid world"
    SWEEPS = "Sweeps"
    SAMPLING = "Sampled games"
    PLAYERS = "Your own tables and functions"
    OUTPUT = "Reports and files"


class Option(NamedTuple):
    topic: Topic | None
    """None keeps it out of the help. An ARGUMENT is given by its place, with no flag."""
    read: Callable[[str], Any]
    """Turns the text on a command line into a value. `bool` makes a switch."""
    metavar: str
    help: str
    check: Callable[[str, Any], object] = lambda name, value: None
    needs: tuple[str, ...] = ()
    """For a learner's setting: what must be true of a run for it to act."""
    flag: str = ""
    """Only where it is not the option's name."""
    repeats: bool = False
    """Whether it may be given several times, and is then a list."""
    required: bool = False
    has_opposite: bool = False
    """Whether --no-FLAG turns a switch off."""

    def flag_for(self, name: str) -> str:
        return f"--{self.flag or name.replace('_', '-')}"


def argument(metavar: str, help: str, required: bool = True, repeats: bool = False) -> Option:
    return Option(Topic.ARGUMENT, str, metavar, help, required=required, repeats=repeats)


def switch(help: str, topic: Topic = Topic.OUTPUT) -> Option:
    return Option(topic, bool, "", help)


def number_or_fraction(text: str) -> float:
    try:
        return float(Fraction(text) if "/" in text else text)
    except (ValueError, ArithmeticError):
        raise InputError(f"{text!r} is not a number such as 0.2 or 2/3") from None


JSON = switch("Print one JSON object and nothing else.")
FORCE = switch("Replace files that exist.")
MAPS = (
    "a file, or maze, sutton-barto, russell-norvig, frozen-lake, frozen-lake-8x8, cliff, "
    "teleport, windy, random-walk or random-walk-19"
)
# fmt: off
MAP_OPTIONS = {
    "slip": Option(
        Topic.WORLD, number_or_fraction, "P",
        "Chance of moving sideways. Default: the map's own, or 0."),
    "step_reward": Option(
        Topic.WORLD, float, "R", "Paid on every move. Default: the map's own, or 0."),
    "legend": Option(
        Topic.WORLD, str, "OLD=NEW,...", "What the map's symbols mean, as in 0=.,1=#,2=S,3=G."),
    "start": Option(Topic.WORLD, str, "ROW,COL", "Counted from 0. Default: S."),
    "goal": Option(Topic.WORLD, str, "ROW,COL", "Move the exit that pays +1 here."),
}
# fmt: on

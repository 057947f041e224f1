"""The options of a whole run, and not of one learner. Like settings, each is declared once."""

from collections.abc import Sequence
from typing import Any, Generic, Never, TypedDict, TypeVar

from grid._support.jit import Function
from grid._support.options import MAP_OPTIONS, Option, Topic, switch
from selfplay.learning.settings import DECLARED

# fmt: off
RUN_OPTIONS = {
    "seed": Option(Topic.LEARNING, int, "S", "The same seed gives the same result. Default: 0."),
    "seats": Option(Topic.GAME, str, "x|o|both", "The seats to learn. Default: both.", flag="as"),
    "against": Option(
        Topic.OPPONENTS, str, "OPPONENT",
        "league, self or a PLAYER. Several make a mix, with shares as in random=0.3,self=0.7.",
        repeats=True),
    "preset": Option(
        Topic.LEARNING, str, "NAME",
        "Gives the defaults of the settings; see docs/training.md. textbook: the plain algorithm, "
        "against random. quick: few episodes. strong: in large games, five times as long."),
    "game": Option(
        Topic.GAME, str, "GAME",
        "ROWSxCOLSxK for K in a row, on up to 64 cells; connect-four, nim, vanishing, ultimate, "
        "qubic, openspiel:NAME or your own FILE.py. Default: 3x3x3, tic-tac-toe."),
    "misere": switch("A line loses.", Topic.GAME),
    "gravity": switch("A mark falls to the lowest free cell of its column.", Topic.GAME),
    "start_from": Option(
        Topic.LEARNING, str, "AGENT", "Start from this agent's values.", flag="from"),
    "time_limit": Option(
        Topic.PLAYERS, float, "SECONDS",
        "For a file.py:function player to load, and for each answer. Default: 5."),
}
# fmt: on
WORLD_OPTIONS = MAP_OPTIONS | {
    "max_steps": Option(Topic.WORLD, int, "N", "Cut episodes off here. Default: 1000.")
}
SWEEPABLE = (*DECLARED, "against", "start_from")
BOARD_OPTIONS = ("seats", "against", "preset", "game", "misere", "gravity", "time_limit")


def flag_text(name: str) -> str:
    """How an option is written on the command line."""
    return (DECLARED | RUN_OPTIONS | WORLD_OPTIONS)[name].flag_for(name)


Several = TypeVar("Several")
"""What may stand in for one value: nothing, or in a sweep a list."""


class _Options(TypedDict, Generic[Several], total=False):
    """The settings and the options of a run, for editors. None leaves one to its default."""

    episodes: int | Several | None
    alpha: float | str | Several | None
    epsilon: float | str | Several | None
    gamma: float | Several | None
    n: int | Several | None
    lam: float | Several | None
    rewards: str | Sequence[float] | Several | None
    initial_value: float | Several | None
    exploration: Any
    temperature: float | str | Several | None
    confidence: float | str | Several | None
    afterstates: bool | Several | None
    symmetry: bool | Several | None
    patterns: int | Several | None
    random_openings: int | Several | None
    opening_share: float | Several | None
    o_noise: float | Several | None
    x_noise: float | Several | None
    self_play: float | str | Several | None
    matchmaking: str | Several | None
    exploiter: bool | Several | None
    final_sweep: bool | Several | None
    seed: int | None
    seats: str | None
    against: Any
    preset: str | None
    game: Any
    misere: bool | None
    gravity: bool | None
    start_from: Any
    time_limit: float | None


class _InAWorld(TypedDict, total=False):
    legend: str | None
    start: Any
    goal: Any
    slip: float | None
    step_reward: float | None
    max_steps: int | None


class TrainingOptions(_Options[Never], total=False):
    pass


class TrainingInAWorld(TrainingOptions, _InAWorld, total=False):
    pass


class SweptOptions(_Options[Sequence[Any]], _InAWorld, total=False):
    pass


def listing_options(function: Function) -> Function:
    """Add every declared option to what `help` shows for `function`."""
    lines = [f"    {name}: {each.help}" for name, each in (RUN_OPTIONS | DECLARED).items()]
    function.__doc__ = "\n".join([function.__doc__ or "", "    Options:", *lines])
    return function

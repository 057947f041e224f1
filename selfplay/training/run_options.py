"""The options of a whole run, and not of one learner. Like settings, each is declared once."""

from collections.abc import Sequence
from typing import Any, TypedDict

from grid._support.jit import Function
from grid._support.words import Topic
from selfplay.learning.settings import DECLARED, Declaration

RUN_OPTIONS = {
    "seed": Declaration(
        Topic.LEARNING, int, "S", "The same seed gives the same result. Default: 0."
    ),
    "seats": Declaration(
        Topic.GAME, str, "x|o|both", "The seats to learn. Default: both.", flag="as"
    ),
    "against": Declaration(
        Topic.OPPONENTS,
        str,
        "OPPONENT",
        "league, self or a PLAYER. Several make a mix, with shares as in random=0.3,self=0.7.",
    ),
    "preset": Declaration(
        Topic.LEARNING,
        str,
        "NAME",
        "Gives the defaults of the settings; see docs/training.md. textbook: the plain algorithm, "
        "against random. quick: few episodes. strong: on large boards, seven times as long.",
    ),
    "game": Declaration(
        Topic.GAME,
        str,
        "GAME",
        "ROWSxCOLSxK for K in a row, on up to 64 cells; connect-four, nim, vanishing, "
        "openspiel:NAME or your own FILE.py. Default: 3x3x3, tic-tac-toe.",
    ),
    "misere": Declaration(Topic.GAME, bool, "", "A line loses."),
    "gravity": Declaration(
        Topic.GAME, bool, "", "A mark falls to the lowest free cell of its column."
    ),
    "start_from": Declaration(
        Topic.LEARNING, str, "AGENT", "Start from this agent's values.", flag="from"
    ),
    "time_limit": Declaration(
        Topic.PLAYERS,
        float,
        "SECONDS",
        "For a file.py:function player to load, and for each answer. Default: 5.",
    ),
}
SWEEPABLE = (*DECLARED, "against", "start_from")
BOARD_OPTIONS = ("seats", "against", "preset", "game", "misere", "gravity", "time_limit")


def flag_text(name: str) -> str:
    """How an option is written on the command line."""
    declared = (DECLARED | RUN_OPTIONS).get(name)
    return f"--{(declared and declared.flag) or name.replace('_', '-')}"


class TrainingOptions(TypedDict, total=False):
    """The settings and the options of a run, for editors. None leaves one to its default."""

    episodes: int | None
    alpha: float | str | None
    epsilon: float | str | None
    gamma: float | None
    n: int | None
    lam: float | None
    rewards: str | Sequence[float] | None
    initial_value: float | None
    exploration: Any
    temperature: float | str | None
    confidence: float | str | None
    afterstates: bool | None
    symmetry: bool | None
    patterns: int | None
    random_openings: int | None
    opening_share: float | None
    o_noise: float | None
    x_noise: float | None
    self_play: float | str | None
    matchmaking: str | None
    exploiter: bool | None
    final_sweep: bool | None
    seed: int | None
    seats: str | None
    against: Any
    preset: str | None
    game: Any
    misere: bool | None
    gravity: bool | None
    start_from: Any
    time_limit: float | None


class TrainingInAWorld(TrainingOptions, total=False):
    legend: str | None
    start: Any
    goal: Any
    slip: float | None
    step_reward: float | None
    max_steps: int | None


def listing_options(function: Function) -> Function:
    """Add every declared option to what `help` shows for `function`."""
    lines = [f"    {name}: {each.help}" for name, each in (RUN_OPTIONS | DECLARED).items()]
    function.__doc__ = "\n".join([function.__doc__ or "", "    Options:", *lines])
    return function

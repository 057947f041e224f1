"""The options of a whole run, and not of one learner. Like settings, each is declared once."""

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
        "ROWSxCOLSxK",
        "K in a row, on up to 64 cells; or connect-four. Default: 3x3x3, tic-tac-toe.",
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

"""Every setting of a learner, each declared once. Its flag, its help, its check, its place in
sweeps and its place in saved files all come from that declaration.

A field's default is the value that the setting had before it existed, and that is what a stored run
which lacks it gets. The defaults that users meet are in `training/presets.py`.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

from grid._support.errors import InputError, require_choice, require_number, require_whole
from grid._support.options import Option, Topic
from selfplay.learning.catalogue import EXPLORATIONS, WHOLE_EPISODE
from selfplay.learning.schedules import parse_schedule

MAX_EPISODES = 2_000_000_000
MOST_PATTERNS, MOST_OPENINGS = 1000, 10_000
MOST_REWARD = 1e6
MATCHMAKING = ("prioritised", "uniform", "latest")


def setting(default: Any, *declaration: Any, **more: Any) -> Any:
    """A field that is an `Option`. `training/choose_settings.py` says what its `needs` mean."""
    option = Option(*declaration, **more)
    return field(
        default=default, metadata={"declared": option._replace(has_opposite=option.read is bool)}
    )


def whole_number(text: str) -> int:
    """Read 50000, 50,000 or 5e4."""
    if not re.fullmatch(r"-?\d{1,30}(e\d{1,2})?|\d{1,3}([,_]\d{3})+", text):
        raise InputError(f"{text!r} is not a whole number")
    return int(float(text.replace(",", "")))


def parse_rewards(rewards: str | Sequence[float]) -> tuple[float, float, float]:
    """What a win, a draw and a loss pay, from three numbers or from text such as `1,1/2,0`."""
    try:
        parts = rewards.split(",") if isinstance(rewards, str) else rewards
        win, draw, loss = (float(Fraction(str(part).strip())) for part in parts)
    except (TypeError, ValueError, ArithmeticError):
        raise InputError(
            f"rewards are three numbers, WIN,DRAW,LOSS, such as 1,0.5,0, not {rewards!r}"
        ) from None
    if not -MOST_REWARD <= loss < win <= MOST_REWARD or not loss <= draw <= win:
        raise InputError(
            f"rewards are WIN,DRAW,LOSS, each within ±{MOST_REWARD:,.0f}: a win must pay more "
            f"than a loss, with a draw between them, unlike {rewards!r}"
        )
    return win, draw, loss


def _whole(low: int, high: int) -> Callable[[str, Any], None]:
    return lambda name, value: require_whole(name, value, low, high)


def _number(low: float, high: float) -> Callable[[str, Any], None]:
    return lambda name, value: require_number(name, value, low, high)


def _schedule(most: float = 1) -> Callable[[str, Any], object]:
    return lambda name, value: parse_schedule(name, value, 1, most)


def _check_alpha(name: str, value: Any) -> None:
    alpha = parse_schedule(name, value, 1)
    if alpha.start == alpha.end == 0:
        raise InputError("alpha must be above 0, or nothing is learned")


_FALLING = "0.1, or falling: 1:0.01, 1:0.01:exp, 1:0.01@EPISODES"


# fmt: off
@dataclass(frozen=True)
class Settings:
    episodes: int = setting(
        1, Topic.LEARNING,
        whole_number, "N", "How many episodes to train for, such as 50000, 50,000 or 5e4.",
        _whole(1, MAX_EPISODES))
    alpha: float | str = setting(
        0.1, Topic.LEARNING,
        str, "SCHEDULE", f"Step size: {_FALLING}; or visits:3.",
        _check_alpha)
    epsilon: float | str = setting(
        0.0, Topic.EXPLORING,
        str, "SCHEDULE", f"Chance of a random move: {_FALLING}.",
        _schedule(), ("epsilon",))
    gamma: float = setting(
        1.0, Topic.LEARNING,
        float, "G", "Discount, from 0 to 1.",
        _number(0, 1))
    n: int = setting(
        1, Topic.LEARNING,
        int, "N", "Rewards gathered before bootstrapping.",
        _whole(1, WHOLE_EPISODE), ("waiting",))
    afterstates: bool = setting(
        False, Topic.VALUES,
        bool, "", "One value per resulting board.",
        needs=("board", "either layout"))
    symmetry: bool = setting(
        False, Topic.VALUES,
        bool, "", "Share values among turned and flipped boards.",
        needs=("board", "cells"))
    random_openings: int = setting(
        0, Topic.OPPONENTS,
        int, "K", "Start training games with up to K random moves.",
        _whole(0, MOST_OPENINGS), ("board",))
    initial_value: float = setting(
        0.0, Topic.EXPLORING,
        float, "V", "What untried moves are worth.",
        _number(-1e6, 1e6), ("table",))
    o_noise: float = setting(
        0.0, Topic.OPPONENTS,
        float, "P", "How often the league's learners and snapshots move at random as O.",
        _number(0, 1), ("board", "league"))
    x_noise: float = setting(
        0.0, Topic.OPPONENTS,
        float, "P", "The same, as X.",
        _number(0, 1), ("board", "league"))
    exploiter: bool = setting(
        False, Topic.OPPONENTS,
        bool, "", "Also train against the lines that beat the learner, found by search.",
        needs=("board", "exploitable"))
    lam: float = setting(
        0.0, Topic.LEARNING,
        float, "L", "How slowly eligibility traces fade, from 0 to 1.",
        _number(0, 1), ("traces",), flag="lambda")
    exploration: str = setting(
        "epsilon-greedy", Topic.EXPLORING,
        str, "RULE", f"{', '.join(EXPLORATIONS)} or file.py:function.",
        needs=("choosing",))
    temperature: float | str = setting(
        0.1, Topic.EXPLORING,
        str, "SCHEDULE", "For softmax: the higher, the more even the chances. Default: 0.1.",
        _schedule(1e6), ("temperature",))
    confidence: float | str = setting(
        0.5, Topic.EXPLORING,
        str, "SCHEDULE", "For ucb: the weight of the bonus for few visits. Default: 0.5.",
        _schedule(1e6), ("confidence",))
    rewards: tuple[float, float, float] = setting(
        (1.0, 0.0, -1.0), Topic.LEARNING,
        parse_rewards, "WIN,DRAW,LOSS", "What a game pays. Default: 1,0,-1.",
        needs=("board",))
    self_play: float | str = setting(
        0.0, Topic.OPPONENTS,
        str, "SCHEDULE", "The share of league games in which a learner takes both seats.",
        _schedule(), ("board", "league"))
    matchmaking: str = setting(
        "prioritised", Topic.OPPONENTS,
        str, "|".join(MATCHMAKING), "How the league chooses opponents.",
        lambda name, value: require_choice(name, value, MATCHMAKING), ("board", "league"))
    final_sweep: bool = setting(
        False, Topic.OPPONENTS,
        bool, "", "After the episodes, compute what was not learned, by backward induction.",
        needs=("board", "table", "both seats"))
    patterns: int = setting(
        0, Topic.VALUES,
        int, "N", "Learn N pattern tables, not one whole table. Default: in large games.",
        _whole(0, MOST_PATTERNS), ("board", "cells"))
    opening_share: float = setting(
        1.0, Topic.OPPONENTS,
        float, "P", "The share of games that get random openings; the rest start empty.",
        _number(0, 1), ("board", "openings"))
    # fmt: on

    def __post_init__(self) -> None:
        object.__setattr__(self, "rewards", parse_rewards(self.rewards))
        for name, value in vars(self).items():
            DECLARED[name].check(flag_of(name), value)

    @staticmethod
    def from_stored(stored: dict[str, Any]) -> "Settings":
        """Settings from any version's file: those that it lacks did not yet exist."""
        return Settings(**{name: value for name, value in stored.items() if name in DECLARED})

    @property
    def exploring(self) -> str:
        """The name of the setting that says how much to explore. Users' rules are given ε."""
        return EXPLORATIONS.get(self.exploration, "epsilon")


DECLARED: dict[str, Option] = {
    each.name: each.metadata["declared"] for each in fields(Settings)
}


def flag_of(name: str) -> str:
    return DECLARED[name].flag or name.replace("_", "-")


def read_setting(word: str, text: str) -> tuple[str, Any]:
    """A field's name and value, from text such as `lambda=0.5`."""
    name = next((each for each in DECLARED if word in (each, flag_of(each))), None)
    if name is None:
        raise InputError(f"there is no setting {word!r}; docs/training.md lists them")
    switches = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
    try:
        read = DECLARED[name].read
        return name, switches[text.lower()] if read is bool else read(text)
    except (KeyError, ValueError) as error:
        expected = DECLARED[name].metavar or "on or off"
        raise InputError(f"write {word}={expected}, not {word}={text}") from error


def plain(value: Any) -> Any:
    """NumPy's numbers as Python's, which JSON can hold."""
    return value.tolist() if hasattr(value, "tolist") else value

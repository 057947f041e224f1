"""The defaults that users meet. docs/training.md gives the reasons for them."""

from dataclasses import replace
from typing import Any

import numpy as np

from grid._support.errors import InputError
from selfplay.engine.array_game import ArrayGame
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import TIC_TAC_TOE, Game
from selfplay.engine.shapes import choose_shapes, own_patterns, usual_count
from selfplay.learning.algorithms import LEAGUE_ALGORITHMS
from selfplay.learning.settings import MOST_OPENINGS, MOST_PATTERNS, Settings
from selfplay.patterns.tables import PatternTables
from selfplay.training.plan import LEAGUE, SELF
from selfplay.training.world import World

PRESETS = ("default", "textbook", "quick", "strong")

TEXTBOOK = Settings(episodes=100_000, alpha=0.1, epsilon="1:0.01", gamma=0.9)
# Optimistic values and random openings try every move early, so ε can stay small. A γ below 1
# makes a win now better than a win later. Self-play finds the safe moves soonest; after that only
# careless opponents show which of them sets the best trap. X can afford very careless ones, but
# an O that meets them learns to gamble.
_TIC_TAC_TOE = Settings(
    episodes=1_000_000,
    alpha="visits:3",
    epsilon="0.01:0@100000",
    gamma=0.999,
    symmetry=True,
    random_openings=6,
    initial_value=1.0,
    o_noise=0.8,
    x_noise=0.3,
    self_play="1:0@40000",
)
_QUICK = replace(_TIC_TAC_TOE, episodes=10_000, alpha=0.7, epsilon=0.0, afterstates=True)
# Other boards may have far more moves than a league can try, so a final sweep tries each once.
_ANY_TABLE = replace(
    _TIC_TAC_TOE, gamma=0.99, initial_value=0.0, o_noise=0.5, x_noise=0.5, final_sweep=True
)

CONTROL = Settings(episodes=10_000, alpha="0.2:0.02:exp", epsilon=0.1)
PREDICTION = Settings(episodes=10_000, alpha="0.05:0.001:exp")
_EPISODES_PER_PAIR = 50

_PATTERNS = Settings(
    alpha="1:0.05", epsilon="0.15:0", lam=0.5, afterstates=True, symmetry=True, opening_share=0.5
)
_PLIES = 10_000_000
"""In a game of one's own, if every episode were as long as can be."""
_LOOKUPS_A_MINUTE = 36e9
_MINUTES_ON_AN_ARRAY = 3
"""On one core."""
_FEWEST_GAMES, _MOST_GAMES, _GAMES_ON_SMALL_BOARDS = 500_000, 1_500_000, 300_000
_MOST_CELLS_TO_REFUTE = 36
"""On larger boards there are too many refutations for fixing them one by one to pay."""


class Presets:
    """Today's defaults, unless `used` holds those with which a stored sweep began."""

    recorded_though_idle: tuple[str, ...] = ()

    def __init__(self, used: dict[str, dict[str, Any]] | None = None) -> None:
        self.used = used or {}

    def settings(self, preset: str, task: Rules | World, patterns: bool) -> Settings:
        name = task.fingerprint if isinstance(task, World) else task.identity
        key = f"{preset} {name}" + " patterns" * patterns
        if key not in self.used:
            self.used[key] = vars(_defaults(preset, task, patterns))
        return Settings.from_stored(self.used[key])

    def decide_on_sweep(
        self, settings: Settings, task: Rules | World, given: dict[str, Any], compared: bool
    ) -> Settings:
        """Unasked, a final sweep is for those who want a good agent. Whoever sets a budget, or
        compares learners, wants to see what is learned."""
        if "final_sweep" not in given and (compared or "episodes" in given):
            return replace(settings, final_sweep=False)
        return settings


def usual_algorithms(task: Rules | World, patterns: bool) -> tuple[str, ...]:
    """Those of a league; `train` takes the first. Patterns always value afterstates, so there
    afterstate SARSA would only be SARSA again."""
    if not patterns:
        return LEAGUE_ALGORITHMS
    if isinstance(task, ArrayGame):
        return "expected-sarsa", "sarsa", "q-learning"
    return "q-learning", "sarsa", "expected-sarsa"


def default_opponent(preset: str, patterns: bool) -> str:
    return SELF if patterns else {"textbook": "random", "quick": SELF}.get(preset, LEAGUE)


def _defaults(preset: str, task: Rules | World, patterns: bool) -> Settings:
    if isinstance(task, World):
        base = CONTROL if task.followed is None else PREDICTION
        episodes = min(max(base.episodes, _EPISODES_PER_PAIR * len(task.pairs)), 1_000_000)
        return replace(base, episodes=episodes, gamma=task.gamma)
    if patterns and isinstance(task, CompiledGame):
        return _for_patterns(preset, task)
    if preset == "strong":
        raise InputError("--preset strong is for patterns; with a whole table, use the default")
    if preset != "default":
        return TEXTBOOK if preset == "textbook" else _QUICK
    if not isinstance(task, Game):
        return _for_own_game(task)
    return _TIC_TAC_TOE if task == TIC_TAC_TOE else _ANY_TABLE


def _for_own_game(game: Rules) -> Settings:
    """Long games get fewer episodes, openings that reach further, and a γ that leaves a far win
    worth something. Nothing is known of the game's traps, so most games are self-play."""
    return replace(
        _ANY_TABLE,
        episodes=min(_ANY_TABLE.episodes, max(int(round(_PLIES / game.longest, -4)), 10_000)),
        gamma=round(min(max(1 - 1 / game.longest, _ANY_TABLE.gamma), 0.997), 3),
        random_openings=min(game.longest - 1, MOST_OPENINGS),
        initial_value=1.0,
        alpha="0.3:0.02:exp",
        self_play=0.7,
    )


def _for_patterns(preset: str, game: CompiledGame) -> Settings:
    if preset == "textbook":
        raise InputError("--preset textbook is for whole tables, of games that can be listed")
    usual = _for_array(game) if isinstance(game, ArrayGame) else _for_k_in_a_row(game)
    if preset == "quick":
        return replace(usual, episodes=usual.episodes // 4, exploiter=False)
    return replace(usual, episodes=5 * usual.episodes) if preset == "strong" else usual


def _games_a_minute(game: CompiledGame, patterns: int) -> float:
    tables = PatternTables(game, choose_shapes(game, patterns), True, np.empty(0, np.int32))
    return _LOOKUPS_A_MINUTE / (tables.lookups_per_position * game.effort.plies)


def _for_k_in_a_row(game: Any) -> Settings:
    # Under gravity there are few moves to choose from, and games are long.
    patterns, openings = (70, game.cells // 4) if game.gravity else (40, 4)
    episodes = _GAMES_ON_SMALL_BOARDS
    if not game.enumerable:
        affordable = int(round(_games_a_minute(game, patterns), -5))
        episodes = min(max(affordable, _FEWEST_GAMES), _MOST_GAMES)
    return replace(
        _PATTERNS,
        episodes=episodes,
        patterns=patterns,
        random_openings=openings,
        exploiter=not game.enumerable and game.cells <= _MOST_CELLS_TO_REFUTE,
    )


def _for_array(game: ArrayGame) -> Settings:
    """With a large ε, and an algorithm that counts on it, a safe win is worth more than a narrow
    one. But the more moves there are, the worse a random one is. Where play can be endless, a γ
    below 1 gives a reason to finish."""
    wanted = MOST_PATTERNS if own_patterns(game) else usual_count(game)
    patterns = len(choose_shapes(game, wanted))
    affordable = float(f"{_MINUTES_ON_AN_ARRAY * _games_a_minute(game, patterns):.2g}")
    return replace(
        _PATTERNS,
        episodes=min(max(int(affordable), 1000), _MOST_GAMES),
        alpha="0.3:0.01",
        epsilon=round(min(4 / game.effort.moves, 0.4), 2),
        patterns=patterns,
        random_openings=min(max(game.effort.plies // 6, 2), 20),
        gamma=0.99 if game.may_be_endless else 1.0,
    )

"""What a training run is to do. The plan and nothing else decides the resulting tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from grid._support.errors import InputError, require_choice, require_seed, require_whole
from selfplay.game.rules import TIC_TAC_TOE, Game, parse_seats
from selfplay.learning.algorithms import Algorithm, AlgorithmLike, find_algorithm
from selfplay.learning.settings import MAX_EPISODES, Options, Settings
from selfplay.players.lookup import PlayerLike, find_players
from selfplay.players.player import Player

LEAGUE, SELF = "league", "self"
PRESETS = ("default", "textbook", "quick")

_TEXTBOOK = Settings(episodes=100_000, alpha=0.1, epsilon="1:0.01", gamma=0.9)
# Optimistic values and random openings try every move early, so ε can stay small.
_SMALL_BOARD = Settings(
    episodes=1_000_000,
    alpha="visits:3",
    epsilon=0.01,
    gamma=1.0,
    symmetry=True,
    random_openings=6,
    initial_value=1.0,
    o_noise=0.2,
    x_noise=0.2,
)
# Only careless opponents show which safe move sets the best trap. X can afford very careless
# ones; an O that meets them learns to gamble.
_TIC_TAC_TOE = replace(_SMALL_BOARD, o_noise=0.85, x_noise=0.3)
_QUICK = replace(_SMALL_BOARD, episodes=10_000, alpha=0.7, epsilon=0.0, afterstates=True)
_MEDIUM_BOARD = replace(_SMALL_BOARD, episodes=5_000_000, random_openings=9)
# Above 12 cells there are too many moves to try, so pessimism keeps to lines that have worked.
_LARGE_BOARD = replace(
    _SMALL_BOARD,
    episodes=4_000_000,
    alpha="0.6:0.05",
    epsilon="0.01:0@500000",
    random_openings=0,
    initial_value=-0.4,
)


@dataclass(frozen=True)
class Plan:
    game: Game
    learners: tuple[tuple[Algorithm, Settings], ...]
    seats: tuple[int, ...]
    against: str | Player
    """LEAGUE, SELF or one fixed player."""
    exploiter: bool
    seed: int

    @property
    def against_name(self) -> str:
        return self.against if isinstance(self.against, str) else self.against.name

    @property
    def episodes(self) -> int:
        return sum(settings.episodes for _, settings in self.learners)

    def describe(self) -> dict[str, Any]:
        """Everything that decides the result, as plain data."""
        facts: dict[str, Any] = {
            "game": str(self.game),
            "algo": [each.identity for each, _ in self.learners],
            "seats": list(self.seats),
            "against": self.against if isinstance(self.against, str) else self.against.fingerprint,
            "exploiter": self.exploiter,
            "seed": self.seed,
        }
        for name in vars(self.learners[0][1]):
            facts[name] = [getattr(settings, name) for _, settings in self.learners]
        return facts


class PlanOptions(Options, total=False):
    """The keyword arguments of every function that trains. None means the default."""

    seats: str | None
    against: PlayerLike | None
    preset: str | None
    game: str | Game | None
    misere: bool | None
    exploiter: bool | None
    seed: int | None


def make_plan(algos: Sequence[AlgorithmLike], **options: Unpack[PlanOptions]) -> Plan:
    """One league, in which `algos` share the `episodes`."""
    plans = make_plans(algos, **options)
    names = [plan.learners[0][0].name for plan in plans]
    if not names or len(set(names)) < len(names):
        raise InputError(f"name each algorithm once, not: {', '.join(names) or 'none'}")
    learners = [plan.learners[0] for plan in plans]
    if (episodes := options.get("episodes")) is not None:
        require_whole("episodes, which the learners share,", episodes, len(plans), MAX_EPISODES)
        learners = [
            (algorithm, replace(settings, episodes=len(range(index, episodes, len(plans)))))
            for index, (algorithm, settings) in enumerate(learners)
        ]
    return replace(plans[0], learners=tuple(learners))


def make_plans(algos: Sequence[AlgorithmLike], **options: Unpack[PlanOptions]) -> list[Plan]:
    """A run for each of `algos`. The options are checked, and the preset fills in the rest."""
    seats = parse_seats(options.pop("seats", None) or "both")
    seed = options.pop("seed", None) or 0
    require_seed(seed)
    preset = options.pop("preset", None) or "default"
    require_choice("the preset", preset, PRESETS)
    game, against = _game_and_opponent(options, preset, seats)

    exploiter = options.pop("exploiter", None)
    if exploiter and against != LEAGUE:
        raise InputError("the exploiter is a member of the league, so it needs --against league")
    if exploiter is None:
        exploiter = against == LEAGUE and game.cells > TIC_TAC_TOE.cells

    algorithms = [find_algorithm(algo) for algo in algos]
    base = _preset_settings(preset, game)
    learners = [(each, base.adjusted(each, options, algorithms)) for each in algorithms]
    return [Plan(game, (one,), seats, against, bool(exploiter), int(seed)) for one in learners]


def _game_and_opponent(
    options: PlanOptions, preset: str, seats: tuple[int, ...]
) -> tuple[Game, str | Player]:
    game, misere = options.pop("game", None), bool(options.pop("misere", None))
    against = options.pop("against", None)
    if against is None:
        against = {"textbook": "random", "quick": SELF}.get(preset, LEAGUE)
    if isinstance(against, str) and against.lower() in (LEAGUE, SELF):
        return Game.parse(game or TIC_TAC_TOE, misere), against.lower()
    (opponent,) = find_players([against], game, misere)
    for seat in seats:
        opponent.require_seat(1 - seat)
    return opponent.game, opponent


def _preset_settings(preset: str, game: Game) -> Settings:
    if preset != "default":
        return _TEXTBOOK if preset == "textbook" else _QUICK
    if game == TIC_TAC_TOE:
        return _TIC_TAC_TOE
    return _SMALL_BOARD if game.cells <= 9 else _MEDIUM_BOARD if game.cells <= 12 else _LARGE_BOARD

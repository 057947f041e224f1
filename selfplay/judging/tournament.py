"""An exact round robin in both seats."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, permutations, product
from statistics import fmean, median_high
from typing import Unpack

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from selfplay.exact import passes
from selfplay.game.rules import Game, O, X
from selfplay.judging.entrants import Entrant, EntrantLike, gather_entrants
from selfplay.judging.ratings import fit_ratings
from selfplay.judging.verdicts import evaluate
from selfplay.players.agent import Agent
from selfplay.players.built_in import BUILT_IN, BuiltInPlayer
from selfplay.players.player import graph_for
from selfplay.training.plan import PlanOptions

DEFAULT_SEEDS = 3
_LEVEL_DIGITS = 9
"""Scores that agree to this many decimals differ only by rounding."""


@dataclass(frozen=True)
class Pairing:
    x: str
    o: str
    x_wins: float
    draws: float
    o_wins: float
    distinct_games: int | None
    """None where the odds are a mean over several seeds."""


@dataclass(frozen=True)
class Standing:
    """`score` is the mean over its games of 1 for a win and ½ for a draw. For an algorithm the
    figures cover its seeds: the mean wins, the most blunders and the median speed."""

    rank: int
    name: str
    score: float
    rating: float
    x_wins_against_random: float | None
    o_wins_against_random: float | None
    unbeatable: bool
    achieves_value: bool
    blunders: int
    unbeatable_from: int | None


@dataclass(frozen=True)
class Tournament:
    game: Game
    openings: int
    games: list[Pairing]
    standings: list[Standing]
    broken: dict[str, str]
    """The files left out, and why."""
    notes: list[str]

    def cross_table(self) -> tuple[list[str], list[str], Floats]:
        """Who played X, who played O, both by rank; and X's scores, with NaN where unplayed."""
        rank = {standing.name: at for at, standing in enumerate(self.standings)}
        x_names, o_names = (
            sorted(dict.fromkeys(names), key=lambda name: rank.get(name, len(rank)))
            for names in ([game.x for game in self.games], [game.o for game in self.games])
        )
        return x_names, o_names, _x_scores(x_names, o_names, self.games)


def tournament(
    entrants: Sequence[EntrantLike],
    *,
    openings: int = 0,
    seeds: int = DEFAULT_SEEDS,
    progress: bool = False,
    **options: Unpack[PlanOptions],
) -> Tournament:
    """Let every entrant meet every other, as X and as O.

    An entrant is a player or an algorithm, which is first trained `seeds` times with `options`.
    `openings` averages each game over all openings of that length.
    """
    if isinstance(entrants, str) or len(entrants) < 2:
        raise InputError("a tournament needs at least two entrants")
    field, broken = gather_entrants(entrants, openings, seeds, options, progress)
    if len(field) < 2:
        raise InputError(
            "\n".join(["a tournament needs two entrants that work:", *broken.values()])
        )
    game = field[0].players[0].game

    notes = [note for entrant in field for note in entrant.players[0].notes]
    seats = {entrant.seats for entrant in field}
    yardsticks = []
    if seats in ({(X,)}, {(O,)}):
        notes.insert(0, "All entrants play one seat, so the built-in players take the other.")
        other_seat = (1 - field[0].seats[0],)
        yardsticks = [
            Entrant(f"{name} as {'XO'[other_seat[0]]}", [BuiltInPlayer(name, game)], other_seat)
            for name in BUILT_IN
        ]
    elif len(seats) > 1:
        notes.insert(0, "Some entrants play one seat only, so scores reflect the seat as well.")

    games = _play_all(field + yardsticks, openings)
    standings = _rank(field, yardsticks, games)
    notes = _remarks(standings, games) + notes
    return Tournament(game, openings, games, standings, broken, notes)


def _play_all(field: list[Entrant], openings: int) -> list[Pairing]:
    graph = graph_for(*(player for entrant in field for player in entrant.players))
    policies = {each.name: [player.policy(graph) for player in each.players] for each in field}
    games = []
    for x, o in permutations(field, 2):
        if X in x.seats and O in o.seats:
            pairs = list(product(policies[x.name], policies[o.name]))
            odds = [passes.odds(graph, *pair, openings) for pair in pairs]
            x_wins, draws, o_wins = map(fmean, zip(*odds, strict=True))
            count = None
            if len(pairs) == 1:
                count = int(sum(passes.count_games(graph, *pairs[0], openings)))
            games.append(Pairing(x.name, o.name, x_wins, draws, o_wins, count))
    return games


def _x_scores(x_names: list[str], o_names: list[str], games: list[Pairing]) -> Floats:
    row, column = ({name: at for at, name in enumerate(names)} for names in (x_names, o_names))
    scores = np.full((len(row), len(column)), np.nan)
    for game in games:
        scores[row[game.x], column[game.o]] = game.x_wins + game.draws / 2
    return scores


def _rank(field: list[Entrant], yardsticks: list[Entrant], games: list[Pairing]) -> list[Standing]:
    names = [entrant.name for entrant in field + yardsticks]
    x_scores = _x_scores(names, names, games)
    scores = np.nanmean(np.hstack([x_scores, 1 - x_scores.T]), axis=1)[: len(field)]
    ratings = fit_ratings(x_scores)[: len(field)]
    level = scores.round(_LEVEL_DIGITS)
    standings = [
        _standing(entrant, 1 + int(np.sum(level > own)), float(score), float(rating))
        for entrant, own, score, rating in zip(field, level, scores, ratings, strict=True)
    ]

    def order(standing: Standing) -> tuple[int, float]:
        wins = (standing.x_wins_against_random or 0) + (standing.o_wins_against_random or 0)
        return standing.rank, -round(wins, _LEVEL_DIGITS)

    return sorted(standings, key=order)


def _standing(entrant: Entrant, rank: int, score: float, rating: float) -> Standing:
    verdicts = [evaluate(player).seats for player in entrant.players]
    x_wins, o_wins = (
        fmean(verdict[seat].win for verdict in verdicts) if seat in verdicts[0] else None
        for seat in (X, O)
    )
    reports = [report for verdict in verdicts for report in verdict.values()]
    speeds = [p.unbeatable_from if isinstance(p, Agent) else None for p in entrant.players]
    speed = median_high(np.inf if episodes is None else episodes for episodes in speeds)
    return Standing(
        rank,
        entrant.name,
        score,
        rating,
        x_wins,
        o_wins,
        all(report.unbeatable for report in reports),
        all(report.achieves_value for report in reports),
        max(sum(report.blunders or 0 for report in verdict.values()) for verdict in verdicts),
        None if speed == np.inf else int(speed),
    )


def _remarks(standings: list[Standing], games: list[Pairing]) -> list[str]:
    ranks = [[each.name for each in group] for _, group in groupby(standings, lambda s: s.rank)]
    level = [names for names in ranks if len(names) > 1]
    remarks = [f"{_listing(names)} are level on score." for names in level[:3]]
    if len(level) > 3:
        remarks.append(f"So are {len(level) - 3} more groups: equals share a rank.")
    unbeatable = [standing.name for standing in standings if standing.unbeatable]
    among = [game for game in games if {game.x, game.o} <= set(unbeatable)]
    if len(among) == len(unbeatable) * (len(unbeatable) - 1) > 0 and all(
        game.x_wins == game.o_wins == 0 for game in among
    ):
        remarks.append(
            f"{_listing(unbeatable)} are level head to head: they always draw. "
            "They can differ only in how they punish weak play and how fast they learned."
        )
    if fixed := sum(game.distinct_games == 1 for game in games):
        remarks.append(
            f"In {fixed:,} of {len(games):,} pairings there is one distinct game, so the result "
            "is not a rate. --openings 2 varies the play."
        )
    return remarks


def _listing(names: list[str]) -> str:
    if len(names) > 5:
        names = [*names[:3], f"{len(names) - 3} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}"

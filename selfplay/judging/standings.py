"""A tournament's standings: each entrant's place, rating and verdict, and who is level."""

import math
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean, median

import numpy as np

from grid._support.arrays import Floats
from grid._support.words import counted, listing
from selfplay.engine.game import SEAT_NAMES, O, X
from selfplay.judging.entrants import Entrant
from selfplay.judging.pairings import Meeting, Pairing, Referee
from selfplay.judging.sampling import margin, usual_openings
from selfplay.judging.verdicts import SeatReport, all_hold, judge_seat
from selfplay.players.agent import Agent
from selfplay.players.built_in import BuiltInPlayer
from selfplay.players.player import Player
from selfplay.players.saved_table import SavedTable


@dataclass(frozen=True)
class Place:
    """`score` is the mean over its games of 1 for a win and ½ for a draw."""

    rank: int
    """Within its `seat`. Entrants that are within noise of each other share one."""
    name: str
    score: float
    seat: str | None
    """Is "x" or "o" where each seat has a ranking of its own."""
    interval: tuple[float, float] | None
    """The score's 95% interval. None if no seed affects it, or if one seed is all there is."""
    exact: bool
    """False if some of its games were sampled."""


@dataclass(frozen=True)
class Standing(Place):
    """For an algorithm the figures cover its seeds: the mean wins, the most blunders and missed
    wins, and the median speed. A claim must hold for every seed. None means unknown."""

    rating: float
    x_wins_against_random: float | None
    o_wins_against_random: float | None
    unbeatable: bool | None
    achieves_value: bool | None
    blunders: int | None
    missed_wins: int | None
    unbeatable_from: int | None
    unbeatable_earliest: int | None
    """The truth lies between this and `unbeatable_from`, which are two measurements."""
    caveats: str
    """What the figures rest on, if that is a guess or was not learned."""
    guessed: bool
    """Whether another fair reading of its table would change them."""


def rank_entrants(meetings: dict[str, list[Meeting]], seat: int | None) -> list[Place]:
    """The place of each name, from the meetings in which it took part."""
    scores = np.array(
        [
            np.mean([m.x_scores if m.pairing.x == name else 1 - m.x_scores for m in own], axis=0)
            for name, own in meetings.items()
        ]
    )
    means, margins = scores.mean(axis=1).tolist(), margin(scores).tolist()
    places = []
    for (name, own), rank, score, half in zip(
        meetings.items(), shared_ranks(scores), means, margins, strict=True
    ):
        has_interval = scores.shape[1] > 1 and any(meeting.noisy for meeting in own)
        interval = (max(0.0, score - half), min(1.0, score + half)) if has_interval else None
        exact = all(meeting.pairing.exact for meeting in own)
        places.append(
            Place(rank, name, score, None if seat is None else SEAT_NAMES[seat], interval, exact)
        )
    return places


def standing_of(
    entrant: Entrant, place: Place, rating: float, played: list[Meeting], referee: Referee
) -> Standing:
    """Add the verdict on `entrant`, in the seats that `place` is for."""
    seats = entrant.seats if place.seat is None else (SEAT_NAMES.index(place.seat),)
    random = BuiltInPlayer("random", entrant.players[0].game)
    # After a random opening, a loss may be no fault of the player's.
    evidence = [] if referee.openings else [meeting.pairing for meeting in played]
    sampling = referee.games, referee.seed, usual_openings(random.game)

    def verdict_on(player: Player, seat: int) -> SeatReport:
        report = judge_seat(player, seat, random, *sampling, referee.policy_of)
        return _refute(report, _worst_result(entrant.name, seat, evidence))

    by_seed = [{seat: verdict_on(player, seat) for seat in seats} for player in entrant.players]
    x_wins, o_wins = (
        fmean(verdict[seat].win for verdict in by_seed) if seat in seats else None
        for seat in (X, O)
    )
    reports = [report for verdict in by_seed for report in verdict.values()]
    agents = [player for player in entrant.players if isinstance(player, Agent)]
    speeds = [agent.unbeatable_between(seats) for agent in agents] or [(0, None)]
    earliest = median(least for least, _ in speeds)
    latest = median(math.inf if most is None else most for _, most in speeds)
    return Standing(
        **vars(place),
        rating=rating,
        caveats=" ".join(entrant.caveats(seats)),
        guessed=isinstance(entrant.players[0], SavedTable) and bool(entrant.caveats(seats)),
        x_wins_against_random=x_wins,
        o_wins_against_random=o_wins,
        unbeatable=all_hold([report.unbeatable for report in reports]),
        achieves_value=all_hold([report.achieves_value for report in reports]),
        blunders=_most([[report.blunders for report in each.values()] for each in by_seed]),
        missed_wins=_most([[report.missed_wins for report in each.values()] for each in by_seed]),
        unbeatable_from=math.ceil(latest) if latest < math.inf else None,
        unbeatable_earliest=math.floor(earliest) if latest < math.inf else None,
    )


def _most(counts: list[list[int | None]]) -> int | None:
    """The largest total over the seats (columns) that any seed (row) has."""
    if any(None in by_seat for by_seat in counts):
        return None
    return max(sum(count or 0 for count in by_seat) for by_seat in counts)


def _worst_result(name: str, seat: int, pairings: list[Pairing]) -> int:
    own = [pairing for pairing in pairings if (pairing.x, pairing.o)[seat] == name]
    if any((pairing.o_wins, pairing.x_wins)[seat] for pairing in own):
        return -1
    return 0 if any(pairing.draws for pairing in own) else 1


def _refute(report: SeatReport, worst_result: int) -> SeatReport:
    """The tournament's own games may settle what the games against random left open."""
    if report.unbeatable is None and worst_result < 0:
        report = replace(report, unbeatable=False)
    fell_short = report.game_value is not None and worst_result < report.game_value
    if report.achieves_value is None and fell_short:
        report = replace(report, achieves_value=False)
    return report


LEVEL_DIGITS = 9
"""Scores that agree to this many decimals differ only by rounding."""


def shared_ranks(scores: Floats) -> list[int]:
    """The rank of each entrant (row), given its score in each repeat (column).

    A new rank begins only where everyone above is clearly ahead of everyone below, by a paired
    t test. So two entrants that are within noise of each other always share a rank.
    """
    order = np.argsort(-scores.mean(axis=1), kind="stable")
    scores = scores[order]
    varies = np.ptp(scores, axis=1) > 0
    noisy_places = np.flatnonzero(varies)
    ranks, rank, last_level = [0] * len(order), 1, -1
    for place, entrant in enumerate(order):
        if place > last_level:
            rank = place + 1
        ranks[entrant] = rank
        # Among exact scores, to compare neighbours is enough, and keeps a large class quick.
        rivals = np.arange(place + 1, len(order) if varies[place] else min(place + 2, len(order)))
        rivals = np.union1d(rivals, noisy_places[noisy_places > place])
        leads = scores[place] - scores[rivals]
        is_level = leads.mean(axis=1) <= margin(leads) + 10.0**-LEVEL_DIGITS
        last_level = int(rivals[is_level].max(initial=last_level))
    return ranks


MEAN_RATING = 1500.0
_PRIOR = 0.01
"""Each game's score is pulled this far towards a draw, which keeps a winless rating finite."""


def rate_against_a_panel(scores: Floats) -> Floats:
    """Bradley-Terry ratings of entrants who all met the same opponents, taken together as one."""
    softened = _softened(scores)
    return _on_elo_scale(np.log(softened / (1 - softened)))


def fit_ratings(x_scores: Floats) -> Floats:
    """Bradley-Terry ratings. `x_scores[i, j]` is i's score as X against j, or NaN if unplayed."""
    played = ~np.isnan(x_scores)
    games = played.astype(float) + played.T
    softened = _softened(x_scores)
    points = np.nansum(softened, axis=1) + np.nansum(1 - softened, axis=0)

    strength = np.zeros(len(points))
    while True:  # Newton's method, on a concave likelihood.
        expected = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        surplus = points - (games * expected).sum(axis=1)
        if np.abs(surplus).max() < 1e-11 * games.sum():
            return _on_elo_scale(strength)
        slopes = games * expected * (1 - expected)
        # Only differences of strength matter; the added 1 pins their mean.
        step = np.linalg.solve(np.diag(slopes.sum(axis=1)) - slopes + 1, surplus)
        strength += step / max(1.0, np.abs(step).max())


def _softened(scores: Floats) -> Floats:
    return (1 - _PRIOR) * scores + _PRIOR / 2


def _on_elo_scale(strength: Floats) -> Floats:
    return np.asarray(MEAN_RATING + (strength - strength.mean()) * 400 / np.log(10))


_MOST_GROUPS_NAMED = 3


def remarks_on(standings: list[Standing], games: list[Pairing]) -> list[str]:
    """Who is level, and why."""
    remarks = _level_groups(standings)
    unbeatable = list(dict.fromkeys(each.name for each in standings if each.unbeatable))
    names = set(unbeatable)
    among = [game for game in games if game.x in names and game.o in names]
    if len(among) == len(unbeatable) * (len(unbeatable) - 1) > 0 and all(
        game.x_wins == game.o_wins == 0 for game in among
    ):
        remarks.append(
            f"{listing(unbeatable)} are level head to head: they always draw. "
            "They can differ only in how they punish weak play and how fast they learned."
        )
    if fixed := sum(game.distinct_games == 1 for game in games):
        remarks.append(
            f"In {fixed:,} of {len(games):,} pairings there is one distinct game, so the result "
            "is not a rate. --openings 2 varies the play."
        )
    return remarks


def sampling_note(games: list[Pairing]) -> list[str]:
    sampled = [game for game in games if not game.exact]
    if not sampled:
        return []
    fewest = min(game.different_games or 0 for game in sampled)
    repeats = f", of which as few as {fewest:,} differ" * (2 * fewest < (sampled[0].games or 0))
    return [
        f"Sampled: {len(sampled):,} of {len(games):,} pairings, from {sampled[0].games:,} seeded "
        f"games each{repeats}. Sampling cannot prove a player unbeatable."
    ]


def _level_groups(standings: list[Standing]) -> list[str]:
    ranks = [list(group) for _, group in groupby(standings, lambda each: (each.seat, each.rank))]
    level = [group for group in ranks if len(group) > 1]
    remarks = []
    for group in level[:_MOST_GROUPS_NAMED]:
        seat = f" as {group[0].seat.upper()}" if group[0].seat else ""
        how = "within seed noise" if any(each.interval for each in group) else "on score"
        remarks.append(f"{listing([each.name for each in group])} are level {how}{seat}.")
    if len(level) > _MOST_GROUPS_NAMED:
        more = counted(len(level) - _MOST_GROUPS_NAMED, "more group shares", "more groups share")
        remarks.append(f"{more} a rank.")
    return remarks

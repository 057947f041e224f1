"""The rows of a tournament's standings: each entrant's place, and the verdict on it."""

import math
from dataclasses import dataclass, replace
from statistics import fmean, median

import numpy as np

from selfplay.game.rules import SEAT_NAMES, O, X
from selfplay.judging.entrants import Entrant
from selfplay.judging.pairings import Meeting, Pairing, Referee
from selfplay.judging.ranking import margin, shared_ranks
from selfplay.judging.sampling import usual_openings
from selfplay.judging.verdicts import SeatReport, all_hold, judge_seat
from selfplay.players.agent import Agent
from selfplay.players.built_in import BuiltInPlayer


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
    by_seed = [
        {
            seat: _refute(
                judge_seat(
                    player, seat, random, referee.games, referee.seed, usual_openings(player.game)
                ),
                _worst_result(entrant.name, seat, evidence),
            )
            for seat in seats
        }
        for player in entrant.players
    ]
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

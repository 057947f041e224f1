"""What a reader must know before trusting a tournament's standings."""

from itertools import groupby

from grid._support.words import counted, listing
from selfplay.judging.pairings import Pairing
from selfplay.judging.standings import Standing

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

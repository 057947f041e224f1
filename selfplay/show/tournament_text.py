"""The printed report of a tournament."""

from itertools import groupby
from string import ascii_uppercase

import numpy as np

from selfplay.judging.standings import Place, Standing
from selfplay.judging.tournament import Tournament
from selfplay.show import screen
from selfplay.show.screen import count, heading, percent, say, table

_MOST_CROSSED = 9
_MOST_LISTED = 30


def show_tournament(result: Tournament) -> None:
    _cross_table(result)
    for seat, group in groupby(result.standings, lambda standing: standing.seat):
        standings = list(group)
        as_seat = f" as {seat.upper()}" if seat else ""
        seeds = f", over {result.seeds} seeds" if (result.seeds or 0) > 1 else ""
        heading(f"Standings{as_seat}{seeds}")
        _standings(standings)
        if result.stages:
            heading(f"Rank and score{as_seat} earlier in training")
            _stages(result, standings)
    if any(standing.interval for standing in result.standings):
        say(
            "+- gives the 95% interval. Entrants within noise of each other share a rank.", "italic"
        )
    screen.notes(result.notes)
    if result.broken:
        heading(f"Left out: {len(result.broken)}")
        for file, reason in result.broken.items():
            screen.say_verbatim(reason if file in reason else f"{file}: {reason}")


def _cross_table(result: Tournament) -> None:
    x_names, o_names, scores = result.cross_table()
    if max(len(x_names), len(o_names)) > _MOST_CROSSED:
        return
    which = "all" if result.exact else "random"
    openings = f", over {which} {result.openings}-ply openings" if result.openings else ""
    kind = "exact score" if result.exact else "score (~ is sampled)"
    heading(f"Cross table: X's {kind} against each O{openings}")
    sampled = {(game.x, game.o) for game in result.games if not game.exact}
    # Where everyone is in both lists, letters stand for the names and keep the table narrow.
    letters = list(ascii_uppercase[: len(o_names)]) if x_names == o_names else None
    rows = [
        [
            f"{letters[i]}  {x}" if letters else x,
            *(
                "-" if np.isnan(score) else f"{'~' * ((x, o) in sampled)}{score:.3f}"
                for o, score in zip(o_names, scores[i], strict=True)
            ),
        ]
        for i, x in enumerate(x_names)
    ]
    table(["X \\ O", *(letters or o_names)], rows)


def _standings(standings: list[Standing]) -> None:
    figures = list(map(_figures, standings))
    titles = [title for title in figures[0] if any(row[title] != "-" for row in figures)]
    table(titles, _shortened([[row[title] for title in titles] for row in figures]), left=(1,))
    if len(standings) > _MOST_LISTED:
        unbeatable = sum(bool(standing.unbeatable) for standing in standings)
        say(f"{unbeatable} of {len(standings)} entrants are unbeatable. standings.csv lists all.")


def _figures(standing: Standing) -> dict[str, str]:
    unbeatable = {True: "yes", False: "no", None: "unproved"}[standing.unbeatable]
    if standing.unbeatable and standing.unbeatable_from:
        unbeatable = f"{standing.unbeatable_from:,}"
    return {
        "": str(standing.rank),
        "name": standing.name,
        "score": _score(standing, "\n"),
        "Elo": f"{standing.rating:.0f}",
        "X wins\nrandom": percent(standing.x_wins_against_random),
        "O wins\nrandom": percent(standing.o_wins_against_random),
        "blun-\nders": count(standing.blunders),
        "missed\nwins": count(standing.missed_wins),
        "unbeatable\n(episode)": unbeatable,
    }


def _stages(result: Tournament, standings: list[Standing]) -> None:
    by_stage = [
        {place.name: place for place in stage.standings if place.seat == standings[0].seat}
        for stage in result.stages
    ]
    rows = [
        [name, *(f"{places[name].rank}  {_score(places[name], ' ')}" for places in by_stage)]
        for name in by_stage[0]
    ]
    titles = [f"{stage.name}: {stage.episodes:,} episodes" for stage in result.stages]
    table(["name", *titles], _shortened(rows))


def _score(place: Place, separator: str) -> str:
    if place.interval is None or place.interval[1] - place.interval[0] < 1e-9:
        return f"{place.score:.4f}" if place.exact else f"~{place.score:.4f}"
    low, high = place.interval
    return f"{place.score:.4f}{separator}+-{max(high - place.score, place.score - low):.3f}"


def _shortened(rows: list[list[str]]) -> list[list[str]]:
    if len(rows) <= _MOST_LISTED:
        return rows
    return [*rows[:20], ["", f"... {len(rows) - 25} more"], *rows[-5:]]

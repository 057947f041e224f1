"""The printed report of a tournament."""

from string import ascii_uppercase

import numpy as np

from selfplay.judging.tournament import Standing, Tournament
from selfplay.show import screen
from selfplay.show.screen import count, heading, percent, say, table

_MOST_CROSSED = 9
_MOST_LISTED = 30


def show_tournament(result: Tournament) -> None:
    standings = result.standings
    x_names, o_names, scores = result.cross_table()
    if max(len(x_names), len(o_names)) <= _MOST_CROSSED:
        openings = f", over all {result.openings}-ply openings" if result.openings else ""
        heading(f"Cross table: X's exact score against each O{openings}")
        # Where everyone is in both lists, letters stand for the names and keep the table narrow.
        letters = list(ascii_uppercase[: len(o_names)]) if x_names == o_names else None
        rows = [
            [f"{letters[i]}  {name}" if letters else name, *(_score(score) for score in scores[i])]
            for i, name in enumerate(x_names)
        ]
        table(["X \\ O", *(letters or o_names)], rows)

    heading("Standings")
    rows = [_standing(standing) for standing in standings]
    if len(rows) > _MOST_LISTED:
        rows[20:-5] = [["", f"... {len(rows) - 25} more"]]
    header = ["", "name", "score", "rating", "X wins v\nrandom", "O wins v\nrandom"]
    table([*header, "blunders", "unbeatable\n(episode)"], rows, left=(1,))
    if len(standings) > _MOST_LISTED:
        unbeatable = sum(standing.unbeatable for standing in standings)
        say(f"{unbeatable} of {len(standings)} entrants are unbeatable. standings.csv lists all.")
    screen.notes(result.notes)
    if result.broken:
        heading(f"Left out: {len(result.broken)}")
        for file, reason in result.broken.items():
            screen.say_verbatim(reason if file in reason else f"{file}: {reason}")


def _score(score: float) -> str:
    return "-" if np.isnan(score) else f"{score:.3f}"


def _standing(standing: Standing) -> list[str]:
    proved = "yes" if standing.unbeatable else "no"
    return [
        str(standing.rank),
        standing.name,
        f"{standing.score:.4f}",
        f"{standing.rating:.0f}",
        percent(standing.x_wins_against_random),
        percent(standing.o_wins_against_random),
        count(standing.blunders),
        f"from {standing.unbeatable_from:,}"
        if standing.unbeatable and standing.unbeatable_from
        else proved,
    ]

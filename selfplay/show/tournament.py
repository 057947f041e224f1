"""A tournament: its report, its rows and its cross table."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING

import numpy as np

from grid._support.arrays import Floats
from grid._support.figures import literal, new_figure, save_figure
from grid._support.shown import Row
from grid._support.words import counted, listing
from selfplay.judging.standings import Place, Standing, remarks_on
from selfplay.judging.tournament import Tournament
from selfplay.players.built_in import built_in_names
from selfplay.players.saved_table import SavedTable
from selfplay.show import screen
from selfplay.show.screen import (
    Report,
    ReportView,
    count,
    define,
    heading,
    percent,
    say,
    table,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_CROSSED = 9
_ROWS_ON_ONE_SCREEN, _ROWS_BY_SEAT = 8, 4
_CAVEATS_ON_ONE_SCREEN, _NOTES_ON_ONE_SCREEN, _MOST_LEFT_OUT = 2, 3, 10
_IN_SHORT = ("score", "X beats\nrandom", "O beats\nrandom", "blunders", "unbeatable")
_RESULTS = ("score", "Elo", "X beats\nrandom", "O beats\nrandom")
_VERDICTS = ("unbeatable", "learned from\nepisode", "blunders", "missed wins")


def show_tournament(result: Tournament, details: bool, files: Sequence[Path] = ()) -> None:
    report = Report(details)
    tables = [each for each in result.entrants if isinstance(each.players[0], SavedTable)]
    if guessed := [entrant.name for entrant in tables if entrant.caveats()]:
        lead = f"The figures for {listing(guessed)} hang on a guess, and are marked ?"
        report.add(say, f"{lead}. {'The notes say' if details else 'standings.csv says'} on which.")
    caveats = [
        each for entrant in result.entrants if entrant not in tables for each in entrant.caveats()
    ]
    report.add_notes(_once_for_all(caveats, result, details), _CAVEATS_ON_ONE_SCREEN)
    for standings in _divisions(result):
        report.add(say, _winners(standings), "bold")
    add_standings(report, result)
    report.show(files)


def add_standings(report: Report, result: Tournament) -> None:
    """All that follows the answer."""
    divisions = _divisions(result)
    tables = [each for each in result.entrants if isinstance(each.players[0], SavedTable)]
    said = {caveat for entrant in result.entrants for caveat in entrant.caveats()}
    notes = [note for note in result.notes if note not in said]
    readings = [note for entrant in tables for note in entrant.notes]
    notes += [caveat for entrant in tables for caveat in entrant.caveats()] * report.details
    if report.details:
        for standings in divisions:
            report.add(_show_in_full, result, standings)
        report.add(_show_cross_table, result)
        report.add_gap()
        report.add_notes(_once_for_all(notes, result, details=True))
    else:
        report.add_gap()
        report.add(_show_leaders, divisions)
        report.add_if_room(define, "score", "blunders" if result.game.enumerable else "")
        if any(standing.interval for standing in result.standings):
            report.add_if_room(
                say, "Scores have 95% intervals. Those within noise share a rank.", "dim"
            )
        for stage in result.stages if len(divisions) == 1 else ():
            when = f"{stage.name.capitalize()} ({counted(stage.episodes, 'episode')})"
            report.add(say, f"{when}: {_ranks_in_words(stage.standings)}.")
        asides = {*remarks_on(result.standings, result.games), *readings}
        notes = [note for note in notes if note not in asides]
        report.add_notes(_once_for_all(notes, result), _NOTES_ON_ONE_SCREEN)
    if left_out := result.left_out:
        report.add(say, f"Left out: {listing(list(left_out), _MOST_LEFT_OUT)}", "bold")
    for file, reason in left_out.items():
        report.add_if_room(screen.say_verbatim, reason if file in reason else f"{file}: {reason}")
    if not report.details and readings:
        report.add_if_room(screen.notes, _once_for_all(readings, result), _NOTES_ON_ONE_SCREEN)


def _divisions(result: Tournament) -> list[list[Standing]]:
    return [list(group) for _, group in groupby(result.standings, lambda standing: standing.seat)]


def _as_seat(place: Place) -> str:
    return f" as {place.seat.upper()}" if place.seat else ""


def _winners(standings: list[Standing]) -> str:
    first = [standing for standing in standings if standing.rank == 1]
    names, seat = listing([standing.name for standing in first]), _as_seat(first[0])
    winners = f"{names} {'is first' if len(first) == 1 else 'share first place'}{seat}"
    intervals = [standing.interval for standing in first if standing.interval]
    if len(first) == 1 or not intervals:
        winners += "."
    elif max(low for low, _ in intervals) <= min(high for _, high in intervals):
        winners += ": they are level within seed noise."
    else:
        winners += ": noise leaves no clear gap among them. More --seeds may find one."
    proved = sum(bool(standing.unbeatable) for standing in standings)
    return f"{winners} Proved unbeatable: {proved:,} of {len(standings):,}."


def _ranks_in_words(places: list[Place]) -> str:
    names_by_rank = defaultdict(list)
    for place in sorted(places, key=lambda place: place.rank):
        names_by_rank[place.rank].append(place.name)
    return "; ".join(f"{rank}. {listing(names)}" for rank, names in names_by_rank.items())


def _once_for_all(notes: list[str], result: Tournament, details: bool = False) -> list[str]:
    """What is noted of several entrants in the same words is said once."""
    most = len(result.standings) + 2 if details else 5
    owners = {note: each.name for each in result.entrants for note in each.notes + each.caveats()}
    subjects_by_remark: dict[str, list[str]] = defaultdict(list)
    for note in dict.fromkeys(notes):
        remark = note.removeprefix(f"{owners[note]} ") if note in owners else note
        subjects_by_remark[remark] += [owners[note]] if remark != note else []
    return [
        f"{'Each of ' * (len(subjects) > 1)}{listing(subjects, most)} {remark}"
        if subjects
        else remark
        for remark, subjects in subjects_by_remark.items()
    ]


def _show_leaders(divisions: list[list[Standing]]) -> None:
    most = _ROWS_ON_ONE_SCREEN if len(divisions) == 1 else _ROWS_BY_SEAT
    rows = [row for standings in divisions for row in _rows(standings, most, _IN_SHORT)]
    screen.table_of_known(rows, left=(1,))


def _show_in_full(result: Tournament, standings: list[Standing]) -> None:
    seeds = f", over {result.seeds} seeds" if (result.seeds or 0) > 1 else ""
    heading(f"Standings{_as_seat(standings[0])} on {result.game.title}{seeds}")
    define(*screen.table_of_known(_rows(standings, len(standings), _RESULTS), left=(1,)))
    say()
    define(*screen.table_of_known(_rows(standings, len(standings), _VERDICTS), left=(1,)))
    if result.stages:
        heading(f"Rank and score{_as_seat(standings[0])} earlier in training")
        _show_stages(result, standings[0].seat)
    if any(standing.interval for standing in standings):
        say("Scores have 95% intervals. Entrants within noise of each other share a rank.", "dim")


def _rows(standings: list[Standing], most: int, columns: Sequence[str]) -> list[dict[str, str]]:
    listed = standings if len(standings) <= most + 1 else standings[:most]
    rows = [{title: row[title] for title in ("", "name", *columns)} for row in map(_cells, listed)]
    if unlisted := len(standings) - len(listed):
        rows.append({"name": f"... {unlisted:,} more"})
    return rows


def _cells(standing: Standing) -> dict[str, str]:
    return {
        "": f"{standing.seat.upper()} {standing.rank}" if standing.seat else str(standing.rank),
        "name": standing.name + " ?" * standing.guessed,
        "score": _score(standing),
        "Elo": f"{standing.rating:.0f}",
        "X beats\nrandom": percent(standing.x_wins_against_random),
        "O beats\nrandom": percent(standing.o_wins_against_random),
        "blunders": count(standing.blunders),
        "missed wins": count(standing.missed_wins),
        "unbeatable": {True: "yes", False: "no", None: "unproved"}[standing.unbeatable],
        "learned from\nepisode": _speed(standing),
    }


def _speed(standing: Standing) -> str:
    if standing.unbeatable_earliest is None or standing.unbeatable_from is None:
        return screen.UNKNOWN
    return screen.between(standing.unbeatable_earliest, standing.unbeatable_from)


def _show_stages(result: Tournament, seat: str | None) -> None:
    by_stage = [
        {place.name: place for place in stage.standings if place.seat == seat}
        for stage in result.stages
    ]
    rows = [
        [name, *(f"{places[name].rank}  {_score(places[name])}" for places in by_stage)]
        for name in by_stage[0]
    ]
    titles = [f"{stage.name}: {counted(stage.episodes, 'episode')}" for stage in result.stages]
    table(["name", *titles], rows)


def _score(place: Place) -> str:
    if place.interval is None or place.interval[1] - place.interval[0] < 1e-9:
        return f"{place.score:.4f}" if place.exact else f"~{place.score:.4f}"
    low, high = place.interval
    if low == 0 or high == 1:  # Cut short at the end of the scale, so not the same on both sides.
        return f"{place.score:.3f} ({low:.2f}-{high:.2f})"
    return f"{place.score:.3f} +-{max(high - place.score, place.score - low):.3f}"


def _show_cross_table(result: Tournament) -> None:
    x_names, o_names, scores = result.cross_table()
    if max(len(x_names), len(o_names)) > _MOST_CROSSED:
        return
    which = "all" if result.exact else "random"
    openings = (
        f", over {which} openings of {counted(result.openings, 'move')}" if result.openings else ""
    )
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


_MOST_NUMBERED = 12
_MOST_NAMED, _INCHES_A_NAME = 200, 0.2


def plot_cross_table(tournament: Tournament, path: Path, force: bool) -> None:
    save_figure(cross_table_figure(tournament), path, force)


def cross_table_figure(tournament: Tournament) -> "Figure":
    """It grows with the field, so that each name has a line of its own."""
    *labels, scores = _scores_to_draw(tournament)
    rows, columns = (
        [literal(name if len(name) <= 40 else f"{name[:19]}…{name[-20:]}") for name in names]
        for names in labels
    )
    named = max(scores.shape) <= _MOST_NAMED
    height, width = (
        max(3.0, min(0.65 * count, 8.0), _INCHES_A_NAME * count * named) for count in scores.shape
    )
    left = 0.7 + 0.09 * max(map(len, rows)) * named
    below = 0.7 + 0.06 * max(map(len, columns)) * named
    wide, tall = left + width + 1.3, below + height + 0.6
    figure = new_figure(wide, tall, left=left, right=1.3, bottom=below, top=0.6)
    panel = figure.subplots()
    image = panel.imshow(scores, "RdBu", vmin=0, vmax=1, interpolation="nearest", aspect="auto")
    panel.set_facecolor("0.7")  # Shows through where a pair did not play.
    scale = figure.add_axes((1 - 1.1 / wide, 1 - 3.6 / tall, 0.15 / wide, 3 / tall))
    figure.colorbar(image, scale).set_ticks([0, 0.5, 1], labels=["0: loses", "0.5", "1: wins"])
    by_seat = tournament.standings[0].seat is not None
    kind = "exact score" if tournament.exact else "score, with sampled games"
    panel.set_title(f"{'Each entrant' if by_seat else 'X'}'s {kind}", y=1.0, fontsize=11)
    panel.set(xlabel="against" if by_seat else "O, by rank", ylabel="X, by rank" * (not by_seat))
    if named:
        panel.set_xticks(range(len(columns)), columns, rotation=45, ha="right")
        panel.set_yticks(range(len(rows)), rows)
    if named and len(columns) <= _MOST_NUMBERED:
        for row, column in np.argwhere(~np.isnan(scores)):
            score = scores[row, column]
            colour = "white" if abs(score - 0.5) > 0.3 else "black"
            panel.text(column, row, f"{score:.3f}", ha="center", va="center", color=colour, size=9)
    return figure


def _scores_to_draw(tournament: Tournament) -> tuple[list[str], list[str], Floats]:
    """Entrants that are ranked by seat meet only the built-in players. They get a row each."""
    if tournament.standings[0].seat is None:
        return tournament.cross_table()
    x_names, o_names, x_scores = tournament.cross_table()
    panel = built_in_names(tournament.game)
    as_o = [o_names.index(f"{name} as O") for name in panel if f"{name} as O" in o_names]
    as_x = [x_names.index(f"{name} as X") for name in panel if f"{name} as X" in x_names]
    scores = [
        x_scores[x_names.index(each.name), as_o]
        if each.seat == "x"
        else 1 - x_scores[as_x, o_names.index(each.name)]
        for each in tournament.standings
    ]
    return [each.name + _as_seat(each) for each in tournament.standings], panel, np.array(scores)


class TournamentView(ReportView[Tournament]):
    def brief(self) -> str:
        entrants = len({standing.name for standing in self.result.standings})
        return f"{counted(entrants, 'entrant')} on {self.result.game.title}"

    def show(self, details: bool) -> None:
        show_tournament(self.result, details)

    def rows(self) -> list[Row]:
        """The standings."""
        return [dict(vars(standing)) for standing in self.result.standings]

    def figure(self) -> "Figure":
        return cross_table_figure(self.result)

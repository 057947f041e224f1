"""A round robin in both seats, or a ranking for each seat against fixed opponents."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from pathlib import Path
from typing import TypeAlias

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid._support.shown import Shown
from grid._support.words import listing
from selfplay.engine.game import O, Rules, X
from selfplay.judging.class_folder import Student
from selfplay.judging.entrants import (
    Entrant,
    Entrants,
)
from selfplay.judging.pairings import Meeting, Pairing, Referee
from selfplay.judging.sampling import cut_off_note, usual_games, usual_openings
from selfplay.judging.standings import (
    LEVEL_DIGITS,
    Place,
    Standing,
    fit_ratings,
    rank_entrants,
    rate_against_a_panel,
    remarks_on,
    sampling_note,
    standing_of,
)
from selfplay.judging.verdicts import Evaluation
from selfplay.players.agent import Agent
from selfplay.players.built_in import BuiltInPlayer, built_in_names
from selfplay.players.player import PlayerFault

_REPEATS_WITHOUT_SEEDS = 10
_GAMES_PER_ENTRANT = 6000
_FEWEST_GAMES = 100
"""In a large field each score sums many pairings, so each pairing needs fewer games."""

Division: TypeAlias = dict[str, list[Meeting]]
"""Those who are ranked together, by name, with the meetings that count for each."""


@dataclass(frozen=True)
class Stage:
    """The standings part of the way through training."""

    name: str
    episodes: int
    standings: list[Place]


@dataclass(frozen=True)
class Tournament(Shown, view="selfplay.show.tournament:TournamentView"):
    game: Rules
    openings: int
    games: list[Pairing]
    standings: list[Standing]
    broken: dict[str, str]
    """The files left out, and why."""
    notes: list[str]
    seeds: int | None = None
    """How often each algorithm was trained. None if no entrant is one."""
    stages: list[Stage] = field(default_factory=list)
    entrants: Entrants = field(default_factory=Entrants, compare=False)

    @property
    def left_out(self) -> dict[str, str]:
        """By the name of a student, or of a file that is nobody's: why they are not ranked."""
        ranked = {entrant.student for entrant in self.entrants}
        owned = {file for student in self.entrants.students for file in student.files}
        missing = {
            student.name: self.unread(student)
            or "no file in their folder can be a table or an agent"
            for student in self.entrants.students
            if student.name not in ranked
        }
        return missing | {file: why for file, why in self.broken.items() if file not in owned}

    def unread(self, student: Student) -> str:
        """Why some of a student's files were not read, without anyone else's folder."""
        reasons = [self.broken[file] for file in student.files if file in self.broken]
        return "\n".join(reasons).replace(f"{student.folder.parent}{os.sep}", "")

    @property
    def exact(self) -> bool:
        return all(game.exact for game in self.games)

    def cross_table(self) -> tuple[list[str], list[str], Floats]:
        """Who played X, who played O, both by rank; and X's scores, with NaN where unplayed."""

        def by_rank(names: list[str], seat: str) -> list[str]:
            ranked = [each.name for each in self.standings if each.seat in (seat, None)]
            return list(dict.fromkeys(ranked + names))

        x_names = by_rank([game.x for game in self.games], "x")
        o_names = by_rank([game.o for game in self.games], "o")
        return x_names, o_names, _x_scores(x_names, o_names, self.games)


@dataclass(frozen=True)
class LeagueResult(Shown, view="selfplay.show.training:LeagueView"):
    agents: list[Agent]
    verdicts: list[Evaluation]
    tournament: Tournament
    """Among the agents and the built-in players."""
    files: list[Path]
    seconds: float
    """Spent on learning alone, summed over the learners."""


def hold_tournament(
    present: list[Entrant],
    *,
    students: Sequence[Student],
    broken: dict[str, str],
    notes: list[str],
    openings: int | None,
    games: int | None,
    seed: int,
) -> Tournament:
    """An entrant from a file that fails during play joins the `broken`."""
    _require_two(present, broken)
    game = present[0].players[0].game
    panel = {
        seat: [
            Entrant(f"{name} as {'XO'[seat]}", [BuiltInPlayer(name, game)])
            for name in built_in_names(game)
        ]
        for seat in (X, O)
    }
    pairings_each = len(panel[X]) if _is_by_seat(present) else 2 * (len(present) - 1)
    players = [entrant.players[0] for entrant in present + panel[X]]
    referee = Referee(
        players,
        _count_seeds(present) or _REPEATS_WITHOUT_SEEDS,
        games
        or min(usual_games(*players), max(_FEWEST_GAMES, _GAMES_PER_ENTRANT // pairings_each)),
        usual_openings(game) if openings is None else openings,
        seed,
        _is_by_seat(present),
    )
    while True:
        try:
            result = _hold(present, panel, referee, broken, notes)
            return replace(
                result, entrants=Entrants(present, students, games=referee.games, seed=seed)
            )
        except PlayerFault as fault:
            # Start again without it. The referee remembers the others' games.
            culprit = next(each for each in present if fault.player in each.players)
            if culprit.file is None:
                raise
            broken[culprit.file] = str(fault)
            present.remove(culprit)
            _require_two(present, broken)


def _require_two(present: list[Entrant], broken: dict[str, str]) -> None:
    if len(present) < 2:
        lines = ["a tournament needs two entrants that work:", *broken.values()]
        raise InputError("\n".join(lines))


def _is_by_seat(present: list[Entrant]) -> bool:
    return any(len(entrant.seats) == 1 for entrant in present)


def _count_seeds(present: list[Entrant]) -> int | None:
    return next((len(entrant.players) for entrant in present if entrant.trained), None)


def _hold(
    present: list[Entrant],
    panel: dict[int, list[Entrant]],
    referee: Referee,
    broken: dict[str, str],
    training_notes: list[str],
) -> Tournament:
    by_name = {entrant.name: entrant for entrant in present}
    meetings, divisions = _play_all(present, panel, referee)
    games = [meeting.pairing for meeting in meetings]
    standings = []
    for seat, division in divisions.items():
        places = rank_entrants(division, seat)
        if seat is None:
            ratings = fit_ratings(_x_scores(list(division), list(division), games))
        else:
            ratings = rate_against_a_panel(np.array([place.score for place in places]))
        rows = [
            standing_of(by_name[place.name], place, rating, division[place.name], referee)
            for place, rating in zip(places, ratings.tolist(), strict=True)
        ]
        standings += sorted(rows, key=_listing_order)

    game = present[0].players[0].game
    seeds, notes = _count_seeds(present), remarks_on(standings, games) + sampling_note(games)
    notes += cut_off_note(game) if sampling_note(games) else []
    if seeds == 1:
        notes.insert(0, "With one seed, these ranks may be noise. --seeds 10 would tell.")
    if None not in divisions:
        notes.insert(
            0,
            f"Each seat is ranked by itself, against {listing(built_in_names(game))}.",
        )
    notes += dict.fromkeys(training_notes + [note for each in present for note in each.notes])
    stages = _stages(present, panel, referee)
    return Tournament(game, referee.openings, games, standings, broken, notes, seeds, stages)


def _play_all(
    present: list[Entrant], panel: dict[int, list[Entrant]], referee: Referee
) -> tuple[list[Meeting], dict[int | None, Division]]:
    """All meetings, and a division for each seat, or under None a single one for both."""
    if not _is_by_seat(present):
        meetings = [referee.meet(x, o) for x, o in permutations(present, 2)]
        everyone: Division = {entrant.name: [] for entrant in present}
        for meeting in meetings:
            everyone[meeting.pairing.x].append(meeting)
            everyone[meeting.pairing.o].append(meeting)
        return meetings, {None: everyone}

    meetings = []
    divisions: dict[int | None, Division] = defaultdict(dict)
    for seat in (X, O):
        for entrant in present:
            if seat in entrant.seats:
                pairs = [(entrant, it) if seat == X else (it, entrant) for it in panel[1 - seat]]
                divisions[seat][entrant.name] = own = [referee.meet(*pair) for pair in pairs]
                meetings += own
    return meetings, divisions


def _stages(
    present: list[Entrant], panel: dict[int, list[Entrant]], referee: Referee
) -> list[Stage]:
    """Good algorithms end level, so the same tournament is also held while they still differ."""
    algorithm = next((entrant for entrant in present if entrant.trained), None)
    stages = []
    for name, (episodes, _) in algorithm.earlier.items() if algorithm else ():
        then = [entrant.earlier[name][1] if entrant.trained else entrant for entrant in present]
        places = [
            place
            for seat, division in _play_all(then, panel, referee)[1].items()
            for place in sorted(rank_entrants(division, seat), key=lambda place: -place.score)
        ]
        stages.append(Stage(name, episodes, places))
    return stages


def _listing_order(standing: Standing) -> tuple[int, float, float]:
    wins = (standing.x_wins_against_random or 0) + (standing.o_wins_against_random or 0)
    return standing.rank, -round(standing.score, LEVEL_DIGITS), -round(wins, LEVEL_DIGITS)


def _x_scores(x_names: list[str], o_names: list[str], games: list[Pairing]) -> Floats:
    row, column = ({name: at for at, name in enumerate(names)} for names in (x_names, o_names))
    scores = np.full((len(row), len(column)), np.nan)
    for game in games:
        scores[row[game.x], column[game.o]] = game.x_wins + game.draws / 2
    return scores

"""Tables and tournaments, written out for other programs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from grid._support.errors import InputError
from grid._support.files import PathLike, atomic_write, check_output
from grid._support.shown import Row
from selfplay.api.feedback import save_feedback, symptoms_by_name
from selfplay.diagnosis.diagnose import read_meant
from selfplay.diagnosis.symptoms import Symptom
from selfplay.engine.k_in_a_row import Game
from selfplay.engine.lookup import GameLike
from selfplay.judging.tournament import Tournament
from selfplay.players.greedy import TablePlayer, as_table_player
from selfplay.players.lookup import PlayerLike, opened_players
from selfplay.show.tournament import plot_cross_table
from selfplay.storage import as_text, csv_field, write_csv, write_json
from selfplay.tables.options import PlayerKeywords, PlayerOptions

TOURNAMENT_FILES = ("standings.csv", "games.csv", "tournament.json", "cross-table.png")
_ROWS_AT_ONCE = 100_000


def export(
    agent: PlayerLike,
    out: PathLike,
    *,
    afterstates: bool = False,
    force: bool = False,
    game: GameLike | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> int:
    """Write an agent's table as `board,move,value`, or `board,value`. Returns the row count."""
    if options.get("ties"):
        raise InputError("--ties would do nothing: a file of values does not say how ties fall")
    check_output(out, force, ".csv")
    with opened_players([agent], game, misere, PlayerOptions(**options)) as (player,):
        return _write_table(as_table_player(player, "export"), out, afterstates, force)


def _write_table(player: TablePlayer, path: PathLike, afterstates: bool, force: bool) -> int:
    """Write every legal move of the player's seats, or every afterstate. Returns the row count."""
    path = check_output(path, force, ".csv")
    graph, moves, values = player.entries(afterstates)
    positions = graph.successor if afterstates else graph.per_move(np.arange(graph.positions))
    with atomic_write(path, force) as file:
        file.write(b"board,value\n" if afterstates else b"board,move,value\n")
        for start in range(0, len(moves), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            boards, played = graph.texts(positions[moves[part]]), graph.own_moves(moves[part])
            played = list(map(graph.game.move_as_data, played))
            if not isinstance(graph.game, Game):  # Marks and cells never need quoting.
                boards, played = list(map(csv_field, boards)), list(map(csv_field, played))
            row = "{0},{2!r}\n" if afterstates else "{0},{1},{2!r}\n"
            lines = map(row.format, boards, played, values[part].tolist())
            file.write("".join(lines).encode())
    return len(moves)


def tournament_paths(folder: PathLike, force: bool) -> list[Path]:
    return [check_output(Path(folder, name), force) for name in TOURNAMENT_FILES]


def save_tournament(
    result: Tournament,
    folder: PathLike,
    force: bool = False,
    feedback: bool = True,
    gamma: float | None = None,
    *,
    rewards: str | Sequence[float] | None = None,
    step_reward: float | None = None,
    initial_value: float | None = None,
) -> list[Path]:
    """Write the standings and the games as CSV, all of it as JSON, and the heat map. With
    `feedback`, a page for each entrant goes into a folder of that name. The other options are the
    settings that their tables were meant to have, as in `diagnose`."""
    meant = read_meant(gamma, rewards, step_reward, initial_value)
    standings, games, everything, picture = paths = tournament_paths(folder, force)
    symptoms = symptoms_by_name(result, meant)
    _write_rows(standings, _standing_records(result, symptoms), force)
    _write_rows(games, list(map(_as_record, result.games)), force)
    write_json(everything, result, force)
    plot_cross_table(result, picture, force)
    if feedback:
        paths.append(Path(folder, "feedback"))
        save_feedback(result, paths[-1], force, symptoms, meant)
    return paths


def _standing_records(result: Tournament, symptoms: dict[str, list[Symptom]]) -> list[Row]:
    """Those who were left out come last, with the reason."""
    students = {entrant.name: entrant.student for entrant in result.entrants}
    students |= {student.name: student.name for student in result.entrants.students}
    records = list(map(_as_record, result.standings))
    records += [{"name": name, "left_out": reason} for name, reason in result.left_out.items()]
    for record in records:
        found = dict.fromkeys(symptom.name for symptom in symptoms.get(record["name"], []))
        record |= {"student": students.get(record["name"]), "symptoms": " ".join(found) or None}
        record.setdefault("left_out", None)
    return records


def _write_rows(path: Path, records: list[Row], force: bool) -> None:
    def cell(value: object) -> object:
        return as_text(value) if value and isinstance(value, str) else value

    header = list(records[0])
    write_csv(path, header, ([cell(row.get(name)) for name in header] for row in records), force)


def _as_record(row: Any) -> Row:
    """One value to a cell: an interval becomes two."""
    low, high = row.interval or (None, None)
    record = {name: value for name, value in vars(row).items() if name != "interval"}
    return record | {"interval_low": low, "interval_high": high}

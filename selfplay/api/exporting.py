"""Tables and tournaments, written out for other programs."""

from pathlib import Path
from typing import Any

from grid._support.errors import InputError
from grid._support.files import PathLike, check_output
from selfplay.game.rules import Game
from selfplay.judging.tournament import Tournament
from selfplay.players.csv_table import write_table
from selfplay.players.lookup import PlayerLike, find_player, is_function_file
from selfplay.players.table_player import TablePlayer
from selfplay.show.tournament_figure import plot_cross_table
from selfplay.storage.result_files import as_text, write_csv, write_json

TOURNAMENT_FILES = ("standings.csv", "games.csv", "tournament.json", "cross-table.png")


def export(
    agent: PlayerLike,
    out: PathLike,
    *,
    afterstates: bool = False,
    force: bool = False,
    game: str | Game | None = None,
    misere: bool = False,
) -> int:
    """Write an agent's table as `board,move,value`, or `board,value`. Returns the row count."""
    if is_function_file(agent):  # Refused before any of its code is run.
        raise InputError(f"{agent} keeps no table of values, so there is nothing to export")
    player = find_player(agent, game, misere)
    if not isinstance(player, TablePlayer):
        raise InputError(f"{player.name} keeps no table of values, so there is nothing to export")
    return write_table(player, out, afterstates, force)


def tournament_paths(folder: PathLike, force: bool) -> list[Path]:
    return [check_output(Path(folder, name), force) for name in TOURNAMENT_FILES]


def save_tournament(result: Tournament, folder: PathLike, force: bool = False) -> list[Path]:
    """Write the standings and the games as CSV, all of it as JSON, and the heat map."""
    standings, games, everything, picture = paths = tournament_paths(folder, force)
    _write_rows(standings, result.standings, force)
    _write_rows(games, result.games, force)
    write_json(everything, result, force)
    plot_cross_table(result, picture, force)
    return paths


def _write_rows(path: Path, rows: list[Any], force: bool) -> None:
    records = list(map(_as_record, rows))
    write_csv(path, list(records[0]), (record.values() for record in records), force)


def _as_record(row: Any) -> dict[str, object]:
    """One value to a cell: an interval becomes two."""
    record = {key: as_text(v) if isinstance(v, str) else v for key, v in vars(row).items()}
    low, high = row.interval or (None, None)
    del record["interval"]
    return record | {"interval_low": low, "interval_high": high}

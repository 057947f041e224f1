"""Tables and tournaments, written out for other programs."""

from pathlib import Path
from typing import Any, Unpack

import numpy as np

from grid._support.errors import InputError
from grid._support.files import PathLike, atomic_write, check_output
from selfplay.game.rules import Game
from selfplay.judging.tournament import Tournament
from selfplay.players.lookup import PlayerLike, find_player, is_function_file
from selfplay.players.options import PlayerKeywords
from selfplay.players.table_player import TablePlayer
from selfplay.show.feedback_pages import save_feedback
from selfplay.show.tournament_figure import plot_cross_table
from selfplay.storage.result_files import as_text, write_csv, write_json

TOURNAMENT_FILES = ("standings.csv", "games.csv", "tournament.json", "cross-table.png")
_ROWS_AT_ONCE = 100_000


def export(
    agent: PlayerLike,
    out: PathLike,
    *,
    afterstates: bool = False,
    force: bool = False,
    game: str | Game | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> int:
    """Write an agent's table as `board,move,value`, or `board,value`. Returns the row count."""
    if is_function_file(agent):  # Refused before any of its code is run.
        raise InputError(f"{agent} keeps no table of values, so there is nothing to export")
    if options.get("ties"):
        raise InputError("--ties would do nothing: a file of values does not say how ties fall")
    player = find_player(agent, game, misere, **options)
    if not isinstance(player, TablePlayer):
        raise InputError(f"{player.name} keeps no table of values, so there is nothing to export")
    return _write_table(player, out, afterstates, force)


def _write_table(player: TablePlayer, path: PathLike, afterstates: bool, force: bool) -> int:
    """Write every legal move of the player's seats, or every afterstate. Returns the row count."""
    path = check_output(path, force, ".csv")
    graph, moves, values = player.entries(afterstates)
    positions = graph.successor if afterstates else graph.per_move(np.arange(graph.positions))
    with atomic_write(path, force) as file:
        file.write(b"board,value\n" if afterstates else b"board,move,value\n")
        for start in range(0, len(moves), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            boards, cells = graph.texts(positions[moves[part]]), graph.cell[moves[part]] + 1
            row = "{0},{2!r}\n" if afterstates else "{0},{1},{2!r}\n"
            lines = map(row.format, boards, cells.tolist(), values[part].tolist())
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
) -> list[Path]:
    """Write the standings and the games as CSV, all of it as JSON, and the heat map. With
    `feedback`, a page for each entrant goes into a folder of that name; `gamma` is the discount
    that their tables were meant to have."""
    standings, games, everything, picture = paths = tournament_paths(folder, force)
    _write_rows(standings, result.standings, force)
    _write_rows(games, result.games, force)
    write_json(everything, result, force)
    plot_cross_table(result, picture, force)
    if feedback:
        paths.append(Path(folder, "feedback"))
        save_feedback(result, paths[-1], force, gamma)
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

"""Tables as CSV: `board,move,value`, or `board,value` for afterstates. Moves count from 1."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.files import PathLike, atomic_write, check_output
from grid._support.sheets import ambiguous_number, parse_number, read_lines, split_line
from selfplay.exact.graph import enumerate_game
from selfplay.game.board import Board
from selfplay.game.rules import MAX_CELLS, Game
from selfplay.players.table_player import TablePlayer
from selfplay.tables.layouts import Layout
from selfplay.tables.table import Table

MOST_BYTES = 2_500_000_000
_COLUMNS = ("board", "move", "value")
_LIKE_MOVE = re.compile(r"(move|action|cell|square)(s|[ _].*)?$|a$")
_MOST_TITLE_LINES = 20
_ROWS_AT_ONCE = 100_000


def write_table(player: TablePlayer, path: PathLike, afterstates: bool, force: bool) -> int:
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


def read_table(path: PathLike, game: Game) -> TablePlayer:
    """A player for the seats that the table has rows for. Missing rows count as 0."""
    sheet = _read_sheet(Path(path))
    afterstates = "move" not in sheet.columns
    layout = Layout(afterstates, symmetric=False)
    codes, free, seat = sheet.parse("board", _board_parser(game), np.int32).T
    if afterstates:
        keys, seat = codes, 1 - seat
    else:
        keys = MAX_CELLS * codes + _legal_cells(sheet, free, game)
    values = _parse_values(sheet)

    order = np.argsort(keys, kind="stable")
    order = order[keys[order] > 0] if afterstates else order  # No move makes the empty board.
    _refuse_conflicts(sheet, order, keys[order], values[order])
    order = order[np.diff(keys[order], prepend=-1) > 0]
    if len(order) == 0:
        raise InputError(f"{path} has no row for any move")

    seats = tuple(np.flatnonzero(np.bincount(seat[order])).tolist())
    expected = sum(_entries(game, afterstates)[each] for each in seats)
    name, missing = sheet.path.stem, expected - len(order)
    notes = [f"{name} lacks {missing:,} of {expected:,} rows; they count as 0."] if missing else []
    if afterstates:
        notes.append(f"{name} has no move column, so its boards were read as afterstates.")
    table = Table(game, layout, keys[order].astype(np.int32), values[order])
    return TablePlayer(name, table, seats, notes)


@dataclass
class _Sheet:
    """The columns that matter, as text, and the line that each row came from."""

    path: Path
    lines: list[int]
    columns: dict[str, list[str]]

    def error(self, row: int, problem: object) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {problem}")

    def parse(self, column: str, parse: Callable[[str], object], dtype: type) -> Any:
        """Parse each different text of a column once."""
        texts = self.columns[column]
        index = dict.fromkeys(texts, 0)
        parsed: list[object] = []
        for text in index:
            index[text] = len(parsed)
            try:
                parsed.append(parse(text))
            except InputError as problem:
                raise self.error(texts.index(text), problem) from None
        return np.array(parsed, dtype)[np.fromiter(map(index.get, texts), np.intp, len(texts))]


def _read_sheet(path: Path) -> _Sheet:
    lines = read_lines(path, MOST_BYTES)
    header_at, separator, names = _find_header(path, lines)
    reader = csv.reader(lines[header_at:], delimiter=separator, skipinitialspace=True, strict=True)
    sheet, rows, width = _Sheet(path, [], {}), [], len(names)
    try:
        for cells in islice(reader, 1, None):
            if not "".join(cells).strip():
                continue
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    raise csv.Error(
                        "more fields than the header has; decimal commas need semicolons or quotes"
                    )
                cells += [""] * width
            rows.append(cells)
            sheet.lines.append(header_at + reader.line_num)
    except csv.Error as error:
        raise InputError(f"{path}, line {header_at + reader.line_num}: {error}") from None
    if not rows:
        raise InputError(f"{path} has a header, but no rows")
    for name in set(_COLUMNS) & set(names):
        sheet.columns[name] = list(map(itemgetter(names.index(name)), rows))
    return sheet


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in ",;\t|":
            fields = split_line(line.rstrip(f"{separator} "), separator)
            names = [name.strip().lower() for name in fields]
            if "board" not in names or "value" not in names:
                continue
            # Taking such a column for an extra one would turn the table into afterstates.
            if "move" not in names and (alike := list(filter(_LIKE_MOVE.match, names))):
                names[names.index(alike[0])] = "move"
            if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                raise InputError(f"{path}, line {number + 1}: two columns are {twice[0]!r}")
            return number, separator, names
    raise InputError(f"{path} needs a header line: board,move,value or board,value")


@lru_cache(maxsize=1)
def _board_parser(game: Game) -> Callable[[str], tuple[int, int, int]]:
    """It remembers its answers, since the tables of a class all list the same boards."""

    @lru_cache(maxsize=50_000)
    def parse(text: str) -> tuple[int, int, int]:
        """A board's code, the set of its legal moves, and whose turn it is."""
        board = Board.parse(text.strip().removeprefix("'"), game)
        return board.code, sum(1 << cell for cell in board.legal_moves), board.seat

    return parse


def _legal_cells(sheet: _Sheet, free: Ints, game: Game) -> Ints:
    def parse_move(text: str) -> int:
        number = parse_number(text)
        if number == 0:
            raise InputError(f"move 0: moves count from 1 to {game.cells}, so add 1 to each")
        if number not in range(1, game.cells + 1):
            raise InputError(f"move {text!r} is not a cell from 1 to {game.cells}")
        return int(number) - 1

    cells: Ints = sheet.parse("move", parse_move, np.int32)
    if (illegal := free >> cells & 1 == 0).any():
        row = int(illegal.argmax())
        board = sheet.columns["board"][row].strip()
        if free[row] == 0:
            raise sheet.error(row, f"the game on board {board} is over, so it has no move")
        hint = "; do the moves count from 0?" if np.all(free >> (cells + 1) & 1) else ""
        raise sheet.error(row, f"cell {cells[row] + 1} of board {board} is occupied{hint}")
    return cells


def _parse_values(sheet: _Sheet) -> Floats:
    texts = list(map(str.strip, sheet.columns["value"]))
    if "," in "".join(texts) and (doubtful := ambiguous_number(texts)):
        problem = f"{doubtful} could be a decimal or thousands; write it plainly"
        raise sheet.error(texts.index(doubtful), problem)
    values = np.fromiter(map(parse_number, texts), np.float64, len(texts))
    if not np.isfinite(values).all():
        row = int(np.isfinite(values).argmin())
        raise sheet.error(row, f"value {texts[row]!r} is not a finite number")
    return values


def _refuse_conflicts(sheet: _Sheet, rows: Ints, keys: Ints, values: Floats) -> None:
    if (conflict := (keys[1:] == keys[:-1]) & (values[1:] != values[:-1])).any():
        at = conflict.argmax()
        what = "board and move" if "move" in sheet.columns else "board (no column is 'move')"
        raise sheet.error(
            rows[at + 1], f"line {sheet.lines[rows[at]]} has another value for the same {what}"
        )


@lru_cache(maxsize=4)
def _entries(game: Game, afterstates: bool) -> tuple[int, int]:
    """How many rows a full table has for X, and for O."""
    graph = enumerate_game(game, True)
    if afterstates:
        counts = np.bincount(1 - graph.seat[1:], graph.class_size[1:], minlength=2)
    else:
        counts = np.bincount(graph.seat, graph.class_size * graph.move_count, minlength=2)
    return int(counts[0]), int(counts[1])

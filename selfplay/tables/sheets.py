"""Records from rows and columns: which columns spell the board and the move, and which are values.

A sheet has either a value on each row, or a column for each move.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from grid._support.sheets import ambiguous_number, is_number, parse_number
from selfplay.game.rules import Game
from selfplay.tables.records import Records
from selfplay.tables.sheet_rows import MOST_TITLE_LINES
from selfplay.tables.symbols import FREE, symbols_of

MOVE_NAME = re.compile(r"a|(.*[ _]|best|next)?(move|action|cell|square)(s|[ _].*)?")
_BOARD_NAME = re.compile(r"s|(.*[ _])?(board|state|afterstate)(s|[ _].*)?")
_VALUE_NAME = re.compile(r"[qv]|(.*[ _-]|q)?val(ue)?s?|q\(.*\)|score")
_BEST = re.compile(r"best|greedy|optimal|chosen|policy")
_NOT_FINITE = re.compile(r"(?i)[+-]?(nan|inf(inity)?)")

Rows = list[list[str]]


def sheet_records(rows: Rows, lines: Sequence[int], game: Game) -> Records:
    for at, row in enumerate(rows[:MOST_TITLE_LINES]):
        names = [name.strip().lower() for name in row]
        if _column("board", _BOARD_NAME, names) and _column("value", _VALUE_NAME, names):
            if twice := [name for name in ("board", "move", "value") if names.count(name) > 1]:
                raise InputError(f"line {lines[at]}: two columns are {twice[0]!r}")
            if at + 1 == len(rows):
                raise InputError("it has a header, but no rows")
            if sum(map(bool, map(_VALUE_NAME.fullmatch, names))) < game.cells:
                return _by_names(names, rows[at + 1 :], lines[at + 1 :], game)
    return _by_content(rows, lines, game)


def _column(name: str, alike: re.Pattern[str], names: list[str]) -> str | None:
    return name if name in names else next(filter(alike.fullmatch, names), None)


def _by_names(names: list[str], rows: Rows, lines: Sequence[int], game: Game) -> Records:
    while not names[-1]:
        names.pop()
    _make_even(rows, lines, len(names))

    def column(name: str | None) -> list[str]:
        return list(map(itemgetter(names.index(name or "")), rows))

    board, value = _column("board", _BOARD_NAME, names), _column("value", _VALUE_NAME, names)
    boards = column(board)
    others = [name for name in names if name not in (board, value)]
    across = next((name for name in others if name in ("col", "column")), None)
    if "move" not in names and "row" in names and across:
        moves = ["row", across]
    else:
        # Taking the moves for an extra column would turn the table into afterstates.
        by_content = (name for name in others if _holds_moves(column(name), boards, game))
        move = _column("move", MOVE_NAME, others) or next(by_content, None)
        moves = [] if move is None else [move]
    best_only = any(map(_BEST.search, moves))
    return Records(
        [boards, *(_plain_moves(column(name)) for name in moves)],
        _numbers(column(value), lines, blanks_allowed=False),
        lines,
        documented=(board, value) == ("board", "value") and len(moves) < 2,
        best_only=best_only,
    )


def _plain_moves(texts: list[str]) -> list[str]:
    """A spreadsheet may write move 9 as `9,0`. But beside `1,2`, that is a row and a column."""
    distinct = set(texts)
    if any("," in text for text in distinct) and all(
        parse_number(text).is_integer() for text in distinct
    ):
        return [text.partition(",")[0] for text in texts]
    return texts


def _holds_moves(texts: list[str], boards: list[str], game: Game) -> bool:
    """Whether nearly every number is a free cell of its board, counted from 0 or from 1."""
    fits: Counter[int] = Counter()
    sample = list(zip(texts[:1000], boards[:1000], strict=True))
    for text, board in sample:
        cells = symbols_of(board, game.cells)
        free = FREE if FREE in cells else "0"
        free_cells = [cell for cell, symbol in enumerate(cells) if symbol == free]
        for first in (0, 1):
            fits[first] += parse_number(text) - first in free_cells
    return len(set(texts)) > 2 and max(fits.values()) >= 0.9 * len(sample)


def _by_content(rows: Rows, lines: Sequence[int], game: Game) -> Records:
    cells = game.cells
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    if cells <= len(rows) <= cells + 1 and width > 2 * cells + 3:  # A column for each board.
        _make_even(rows, lines, width)
        turned = [list(column) for column in zip(*rows, strict=True)]
        return replace(_by_content(turned, range(1, width + 1), game), lines=None)

    if (len(rows), width) == (3**cells, cells):  # As from `np.savetxt`: a row for each board.
        return _by_content([[str(code), *row] for code, row in enumerate(rows)], lines, game)

    first = next((at for at, row in enumerate(rows[:MOST_TITLE_LINES]) if _is_data(row, game)), -1)
    if first < 0 or width < 2:
        raise InputError(
            f"it has no rows with a board of {cells} cells and values; "
            "the plainest form has the header board,move,value"
        )
    header = rows[first - 1][:] if first and len(rows[first - 1]) == width else [""] * width
    rows, lines = rows[first:], lines[first:]
    _make_even(rows, lines, width)
    columns = [list(column) for column in zip(*rows, strict=True)]
    while not header[-1].strip() and not "".join(columns[-1]).strip():
        del header[-1], columns[-1]
    counts_rows = len(rows) > 3 and columns[0] == [str(number) for number in range(len(rows))]
    if counts_rows and len(rows) != 3**cells:  # Unless every board has one, pandas wrote them.
        del header[0], columns[0]

    names = [name.strip().lower() for name in header]
    for_moves = [at for at, name in enumerate(names) if re.search(r"\d", name)]
    if len(for_moves) == cells and (board := _column("board", _BOARD_NAME, names)):
        wanted = [names.index(board), *for_moves]  # Wherever they stand, and nothing else.
        header, columns = [header[at] for at in wanted], [columns[at] for at in wanted]

    # A board takes one column, or one for each cell.
    spread = len(columns) > cells and all(len(set(column)) <= 3 for column in columns[:cells])
    if len(columns) - cells < (cells if spread else 1):
        values = _numbers(columns[-1], lines, blanks_allowed=False)
        return Records(list(columns[:-1]), values, lines)

    by_move = np.stack([_numbers(column, lines, True) for column in columns[-cells:]], axis=1)
    keys: list[Sequence[Hashable]] = [
        [text for text in column for _ in range(cells)] for column in columns[:-cells]
    ]
    moves = _move_labels(header[-cells:]) * len(rows)
    return Records([*keys, moves], by_move.ravel(), np.repeat(lines, cells).tolist())


def _is_data(row: list[str], game: Game) -> bool:
    """Whether it has a board and a number, unlike a title or a header."""
    if len(row) < 2 or not any(map(is_number, row[1:])):
        return False
    spread = symbols_of(tuple(row[: game.cells + 1]), game.cells)
    in_one_field = any(
        len(symbols_of(field, game.cells)) >= game.cells and len(set(field.upper())) <= 20
        for field in (*row[:3], row[-1])
        if not is_number(field) or field.strip().isdigit()
    )
    counts_columns = row == [str(number) for number in range(len(row))]
    is_numbered = row[0].strip().isdigit() and not counts_columns
    return in_one_field or is_numbered or (len(spread) > game.cells and len(set(spread)) <= 4)


def _move_labels(header: list[str]) -> list[Hashable]:
    """The moves that head the columns, which need not be in order; else the columns' places."""
    labels: list[Hashable] = [tuple(re.findall(r"\d+", name)) for name in header]
    numbered = len(set(labels)) == len(header) and all(labels)
    return labels if numbered else list(range(len(header)))


def _make_even(rows: Rows, lines: Sequence[int], width: int) -> None:
    for row, line in zip(rows, lines, strict=True):
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise InputError(
                    f"line {line}: more fields than the other lines have; "
                    "decimal commas need semicolons or quotes"
                )
            row[:] = (row + [""] * width)[:width]


def _numbers(texts: list[str], lines: Sequence[int], blanks_allowed: bool) -> Floats:
    if "_" not in "".join(texts):  # Python alone would read 1_0 as 10.
        with suppress(ValueError):  # Most columns are plain numbers, and need no more.
            return np.fromiter(map(float, texts), np.float64, len(texts))
    texts = list(map(str.strip, texts))
    if "," in "".join(texts) and (doubtful := ambiguous_number(texts)):
        line = lines[texts.index(doubtful)]
        raise InputError(
            f"line {line}: {doubtful} could be a decimal or thousands; write it plainly"
        )
    values = np.fromiter(map(parse_number, texts), np.float64, len(texts))
    for row in np.flatnonzero(np.isnan(values)).tolist():
        is_blank = blanks_allowed and texts[row].lower() in ("", "-", "none", "null", "na")
        if not is_blank and not _NOT_FINITE.fullmatch(texts[row]):
            raise InputError(f"line {lines[row]}: value {texts[row]!r} is not a finite number")
    return values

"""Records from rows and columns: which columns spell the board and the move, and which are values.

A sheet has either a value on each row, or a column for each move. Its first rows decide which, and
the rest are read a batch at a time, so that a large file never lies in memory as text.
"""

import csv
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.sheets import ambiguous_number, is_number, parse_number, split_line
from selfplay.engine.k_in_a_row import Game
from selfplay.tables.symbols import FREE, MOST_STRAY, Records, Unreadable, spell, symbols_of

MOVE_NAME = re.compile(r"a|(.*[ _]|best|next)?(move|action|cell|square)(s|[ _].*)?")
_BOARD_NAME = re.compile(r"s|(.*[ _])?(board|state|afterstate)(s|[ _].*)?")
_VALUE_NAME = re.compile(r"[qv]|(.*[ _-]|q)?val(ue)?s?|q\(.*\)|score")
_BEST = re.compile(r"best|greedy|optimal|chosen|policy")
_NOT_FINITE = re.compile(r"(?i)[+-]?(nan|inf(inity)?)")

_FORMATTED_MOVE = re.compile(r"\s*(\d+,\d*|\d([.,]\d+)?[Ee]\+0?[01])\s*")
_MOST_TITLE_LINES, _ROWS_AT_ONCE, _LONGEST_PRINTED_LINE = 20, 30_000, 2000
_SEPARATORS = "\t;,|"

Rows = list[list[str]]


class Sheet:
    """`rows` yields each row that is not blank, after the number of its line."""

    def __init__(self, lines: Iterator[str]) -> None:
        head = list(islice(lines, 200))
        sample, lines = [line for line in head if line.strip()], chain(head, lines)
        self.rows: Iterator[tuple[int, list[str]]]
        if sample and re.match(r"\s*[(\[]|[^,;\t\"]*: *[-\d\[({]", sample[-1]):
            self.rows = (
                (n, _split_printed(line)) for n, line in enumerate(lines, 1) if line.strip()
            )
        else:
            self.rows = _split_fields(lines, sample)


def _split_fields(lines: Iterator[str], sample: list[str]) -> Iterator[tuple[int, list[str]]]:
    separator = _find_separator(sample)
    # Spaces may be free cells, so they are kept unless they stand in the way of a quote.
    skip_spaces = separator == " " or any(f'{separator} "' in line for line in sample)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces, strict=True)
    try:
        yield from ((reader.line_num, row) for row in reader if "".join(row).strip())
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None


def _find_separator(sample: list[str]) -> str:
    for line in sample[:_MOST_TITLE_LINES]:
        for separator in _SEPARATORS:
            if {"board", "value"} <= {name.strip().lower() for name in split_line(line, separator)}:
                return separator
    # A comma may be a decimal mark, and a bar may part a board's rows, so those are tried last.
    for separator in _SEPARATORS:
        splits = Counter(len(split_line(line, separator)) > 1 for line in sample)
        if splits[True] > splits[False]:
            return separator
    return " "


def _split_printed(line: str) -> list[str]:
    """A board, and then a dict, or numbers with any punctuation."""
    depth = 0
    for at, letter in enumerate(line if len(line) <= _LONGEST_PRINTED_LINE else ""):
        depth += (letter in "([") - (letter in ")]")
        if depth == 0 and letter in ")]:":
            board, rest = line[: at + (letter != ":")], line[at + 1 :]
            return [board, *re.findall(r"\{.*\}|[^\s,;:=>()\[\]]+(?<!-)", rest)]
    return [line]


class _Columns(NamedTuple):
    """What the columns hold, by their places."""

    first_row: int
    width: int
    keys: list[int]
    values: list[int]
    moves: Sequence[Hashable] = ()
    """The move of each column of values, if there are several."""
    documented: bool = False
    best_only: bool = False


def sheet_records(numbered_rows: Iterator[tuple[int, list[str]]], game: Game) -> Records:
    batch = list(islice(numbered_rows, _ROWS_AT_ONCE))
    rows = [row for _, row in batch]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    if game.cells <= len(rows) <= game.cells + 1 and width > 2 * game.cells + 3:
        _make_even(batch, width)  # It has a column for each board.
        turned = enumerate(map(list, zip(*rows, strict=True)), 1)
        return replace(sheet_records(turned, game), lines=None)
    if (len(rows), width) == (3**game.cells, game.cells):  # As from `np.savetxt`: no boards.
        for code, row in enumerate(rows):
            row.insert(0, str(code))
        width += 1
    columns = _by_names(batch, game) or _by_content(rows, width, game)
    parts: list[Records] = []
    del batch[: columns.first_row], rows
    while batch:
        parts.append(_read_batch(batch, columns, game, parts[-1].names if parts else []))
        if parts[-1].symbols.shape[1] != parts[0].symbols.shape[1]:
            raise parts[-1].error(0, "from about here on, boards are written in another way")
        batch = list(islice(numbered_rows, _ROWS_AT_ONCE))
    return replace(
        parts[0],
        names=parts[-1].names,
        symbols=np.concatenate([part.symbols for part in parts]),
        values=np.concatenate([part.values for part in parts]),
        lines=np.concatenate([np.asarray(part.lines) for part in parts]),
        documented=columns.documented,
        best_only=columns.best_only,
    )


def _read_batch(
    batch: list[tuple[int, list[str]]], columns: _Columns, game: Game, known: list[str]
) -> Records:
    _make_even(batch, columns.width)
    lines = np.array([line for line, _ in batch], np.int32)
    texts = {place: [row[place] for _, row in batch] for place in columns.keys + columns.values}
    values = np.stack([_numbers(texts[at], lines, bool(columns.moves)) for at in columns.values], 1)
    keys: list[Sequence[Hashable]] = [_plain_moves(texts[place]) for place in columns.keys]
    if columns.moves:
        keys = [[text for text in column for _ in columns.moves] for column in keys]
        keys.append(list(columns.moves) * len(batch))
    return spell(keys, values.ravel(), game, lines.repeat(len(columns.values)), known)


def _column(name: str, alike: re.Pattern[str], names: list[str]) -> int | None:
    found = name if name in names else next(filter(alike.fullmatch, names), None)
    return None if found is None else names.index(found)


def _by_names(batch: list[tuple[int, list[str]]], game: Game) -> _Columns | None:
    for at, (line, row) in enumerate(batch[:_MOST_TITLE_LINES]):  # noqa: B007
        names = [name.strip().lower() for name in row]
        board, value = _column("board", _BOARD_NAME, names), _column("value", _VALUE_NAME, names)
        if board is not None and value is not None:
            break
    else:
        return None
    if twice := [name for name in ("board", "move", "value") if names.count(name) > 1]:
        raise InputError(f"line {line}: two columns are {twice[0]!r}")
    if at + 1 == len(batch):
        raise InputError("it has a header, but no rows")
    if sum(map(bool, map(_VALUE_NAME.fullmatch, names))) >= game.cells:
        return None
    while not names[-1]:
        names.pop()
    sample = batch[at + 1 : at + 1000]
    _make_even(sample, len(names))
    others = [name if place not in (board, value) else "" for place, name in enumerate(names)]
    across = next((name for name in others if name in ("col", "column")), None)
    if "move" not in names and "row" in names and across:
        moves = [names.index("row"), names.index(across)]
    elif (move := _column("move", MOVE_NAME, others)) is not None:
        moves = [move]
    else:  # Taking the moves for an extra column would turn the table into afterstates.
        places = [place for place, name in enumerate(others) if name]
        moves = [p for p in places if _holds_moves([(r[board], r[p]) for _, r in sample], game)][:1]
    documented = (names[board], names[value]) == ("board", "value") and len(moves) < 2
    best_only = any(_BEST.search(names[place]) for place in moves)
    return _Columns(at + 1, len(names), [board, *moves], [value], (), documented, best_only)


def _plain_moves(texts: list[str]) -> list[str]:
    """A spreadsheet may write move 9 as `9,0` or `9E+00`. But beside `1,2`, the first is a row and
    a column."""
    distinct = set(texts)
    if any(map(_FORMATTED_MOVE.fullmatch, distinct)) and all(
        parse_number(text).is_integer() for text in distinct
    ):
        return [str(int(parse_number(text))) for text in texts]
    return texts


def _holds_moves(boards_and_texts: list[tuple[str, str]], game: Game) -> bool:
    """Whether nearly every number is a free cell of its board, counted from 0 or from 1."""
    fits: Counter[int] = Counter()
    for board, text in boards_and_texts:
        cells = symbols_of(board, game.cells)
        free = FREE if FREE in cells else "0"
        free_cells = [cell for cell, symbol in enumerate(cells) if symbol == free]
        fits.update(first for first in (0, 1) if parse_number(text) - first in free_cells)
    varied = len({text for _, text in boards_and_texts}) > 2
    return varied and max(fits.values(), default=0) >= (1 - MOST_STRAY) * len(boards_and_texts)


def _by_content(rows: Rows, width: int, game: Game) -> _Columns:
    cells = game.cells
    first = next((at for at, row in enumerate(rows[:_MOST_TITLE_LINES]) if _is_data(row, game)), -1)
    if first < 0 or width < 2:
        raise Unreadable(
            f"it has no rows with a board of {cells} cells and values; "
            "the plainest form has the header board,move,value"
        )
    header = rows[first - 1] if first and len(rows[first - 1]) == width else [""] * width
    columns = list(zip(*((row + [""] * width)[:width] for row in rows[first:]), strict=True))
    places = list(range(width))
    while not header[places[-1]].strip() and not "".join(columns[places[-1]]).strip():
        places.pop()
    counts_rows = columns[0] == tuple(map(str, range(max(len(columns[0]), 4))))
    if counts_rows and len(columns[0]) != 3**cells:  # Not codes of boards, but pandas' index.
        del places[0]
    names = [name.strip().lower() for name in header]
    for_moves = [place for place in places if re.search(r"\d", names[place])]
    if len(for_moves) == cells and (board := _column("board", _BOARD_NAME, names)) is not None:
        places = [board, *for_moves]  # Wherever they stand, and nothing else.
    # A board takes one column, or one for each cell.
    spread = len(places) > cells and all(len(set(columns[at])) <= 3 for at in places[:cells])
    if len(places) - cells < (cells if spread else 1):
        return _Columns(first, width, places[:-1], places[-1:])
    moves = _move_labels([header[place] for place in places[-cells:]])
    return _Columns(first, width, places[:-cells], places[-cells:], moves)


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


def _make_even(batch: list[tuple[int, list[str]]], width: int) -> None:
    for line, row in batch:
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise InputError(
                    f"line {line}: more fields than the other lines have; "
                    "decimal commas need semicolons or quotes"
                )
            row[:] = (row + [""] * width)[:width]


def _numbers(texts: list[str], lines: Ints, blanks_allowed: bool) -> Floats:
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

"""From records to (board, move, value) entries, whose symbols have no meaning yet.

A record's symbols are the cells of a board, side by side. Before or after them may stand the
move, and whose turn it is. Where they can be split in several ways, each is offered.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.errors import InputError
from selfplay.engine.k_in_a_row import Game
from selfplay.tables.symbols import FREE, Records, Unreadable


@dataclass(frozen=True, eq=False)
class Entries:
    records: Records
    """With a row for each entry."""
    symbols: tuple[str, ...]
    """The three that boards are written in. One that never occurs is the empty string."""
    cells_with: Ints
    """By symbol and entry, the bit set of the cells that hold the symbol."""
    moves: Ints
    """By entry: a cell, or a row and a column, or nothing if the board is an afterstate."""
    remark: str = ""

    @property
    def afterstates(self) -> bool:
        return self.moves.size == 0

    @cached_property
    def learned(self) -> Bools:
        """Tables are often padded with 0 or a starting value. Such entries prove nothing."""
        learned: Bools = np.isfinite(self.records.values) & (self.records.values != 0)
        values, counts = np.unique(self.records.values, return_counts=True)
        if counts.max() >= max(20, len(self.records.values) / 4):
            learned &= self.records.values != values[counts.argmax()]
        return learned if learned.any() else np.ones_like(learned)

    @cached_property
    def boards(self) -> int:
        return len(np.unique(self.cells_with[0].astype(np.int64) << 32 | self.cells_with[1]))


def find_entries(records: Records, game: Game) -> list[Entries]:
    """Each way to split the records into boards and moves."""
    table, start = records.symbols, records.numbered
    starts = range(table.shape[1] - game.cells + 1) if table.shape[1] < 2 * game.cells else ()
    found = [entries for start in starts for entries in _split(records, start, game)]
    if not found:
        raise _why_not_boards(records, game)
    if start is not None:  # Nothing says whether the first cell is the first digit or the last.
        places = np.arange(table.shape[1])
        places[start : start + game.cells] = places[start : start + game.cells][::-1]
        backwards = _split(replace(records, symbols=table[:, places]), start, game)
        remark = "the last digit is the first cell"
        found += [replace(each, remark=remark) for each in backwards if not each.afterstates]
    return found


def _split(records: Records, start: int, game: Game) -> Iterator[Entries]:
    """The entries, if the board can begin at place `start`."""
    table, names, end = records.symbols, records.names, start + game.cells
    used = sorted({index for place in table.T[start:end] for index in _distinct(place)})
    if len(used) > 3:
        return
    used.sort(key=names.__getitem__)
    symbols = (*(names[index] for index in used), *[""] * (3 - len(used)))
    cells_with = np.zeros((3, len(table)), np.uint16)
    for (slot, index), cell in product(enumerate(used), range(game.cells)):
        cells_with[slot] |= (table[:, start + cell] == index).astype(np.uint16) << cell

    numbers = np.array([_whole_number(name) for name in names], np.int16)
    rest = [*table.T[:start], *table.T[end:]]
    # Whose turn it is has two values at most, and follows from the board. A move has more.
    moves = [place for place in rest if len(_distinct(place)) > 2]
    numeric = [place for place in rest if (numbers[place] >= 0).all()]
    if records.documented:
        moves = rest
    elif len(moves) < len(numeric) <= 2 and (len(table) < 30 or min(game.rows, game.columns) < 3):
        moves = numeric
    if len(moves) > 2 or not (records.documented or all((numbers[m] >= 0).all() for m in moves)):
        return
    move = np.array([numbers[place] for place in moves]).reshape(len(moves), len(table)).T
    if len(moves) == 1 and game.cells <= 9 and move.max() > 10 and not records.documented:
        move = np.hstack(np.divmod(move, 10))  # As in 00, 01, 02, 10.
    # A class of thousands keeps its entries, and the symbols are now in `cells_with`.
    entries = Entries(replace(records, symbols=table[:0].copy()), symbols, cells_with, move)
    if not records.documented:
        yield from _as_policy(entries, game)
    yield entries


def _as_policy(entries: Entries, game: Game) -> Iterator[Entries]:
    """The same, if its numbers could be the move to play on each board, and not values."""
    records, rows = entries.records, np.flatnonzero(entries.records.values >= 0)
    numbers = records.values[rows]
    is_whole = np.isin(records.values, range(-1, game.cells + 1)) | np.isnan(records.values)
    if not is_whole.all() or len(set(numbers.tolist())) < 3:
        return
    move = np.column_stack([entries.moves[rows], numbers]).astype(np.int16)
    boards = len(np.unique(entries.cells_with[:, rows], axis=1).T)
    if len(rows) == 2 * boards and np.all(
        entries.cells_with[:, rows[::2]] == entries.cells_with[:, rows[1::2]]
    ):
        rows, move = rows[::2], move[:, -1].reshape(-1, 2)  # A row and a column.
    if len(rows) == boards and move.shape[1] <= 2:
        lines = None if records.lines is None else records.lines[rows]
        chosen = replace(records, values=np.ones(len(rows)), lines=lines, best_only=True)
        yield Entries(chosen, entries.symbols, entries.cells_with[:, rows], move)


def _distinct(place: Ints) -> list[int]:
    return list(np.flatnonzero(np.bincount(place)).tolist())


def _whole_number(symbol: str) -> int:
    return int(symbol) if symbol.isascii() and symbol.isdigit() and len(symbol) < 5 else -1


def _why_not_boards(records: Records, game: Game) -> InputError:
    names, table, cells = records.names, records.symbols, game.cells
    # The symbols of a board are the first places that hold only three symbols among them.
    run = sum(len(np.unique(table[:1000, : place + 1])) <= 3 for place in range(table.shape[1]))
    if records.documented and cells <= table.shape[1] <= cells + 1:
        odd = ~np.isin(names, [FREE, "X", "O"])[table[:, :cells]]
        for row, cell in np.argwhere(odd)[:1]:
            symbol = names[table[row, cell]]
            return records.error(row, f"the board holds {symbol!r}; a cell is X, O or a dot")
    if (width := table.shape[1]) >= 2 * cells:
        cause = f"each has {width} symbols, as if the move or each mark had a board of its own"
    elif 4 <= run != cells:
        cause = f"its boards seem to have {run} cells; for another board than {game}, give --game"
    elif table.shape[1] <= 3 and re.fullmatch(r"[('\"]*-?\d{3,}.*", records.example):
        cause = "the board is one number, but not in base 3; it may hold more, or be a hash()"
    else:
        cause = f"they do not spell a board of {cells} cells in three symbols, and perhaps a move"
    return Unreadable(f"its keys, such as {records.example}, cannot be made out: {cause}")

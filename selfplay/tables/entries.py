"""From records to (board, move, value) entries, whose symbols have no meaning yet.

A record's symbols are the cells of a board, side by side. Before or after them may stand the
move, and whose turn it is. Where they can be split in several ways, each is offered.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from selfplay.game.rules import Game
from selfplay.tables.limits import MOST_KEY_PARTS, past_limit
from selfplay.tables.records import Records
from selfplay.tables.symbols import FREE, symbols_of

MOST_STRAY = 0.1
"""A larger share of entries that break the rules means that the reading is wrong."""


@dataclass(frozen=True, eq=False)
class Entries:
    records: Records
    rows: Ints
    """The record of each entry."""
    symbols: tuple[str, ...]
    """The three that boards are written in. One that never occurs is the empty string."""
    cells_with: Ints
    """By symbol and entry, the bit set of the cells that hold the symbol."""
    moves: Ints
    """By entry: a cell, or a row and a column, or nothing if the board is an afterstate."""
    values: Floats
    best_only: bool
    remark: str = ""

    @property
    def afterstates(self) -> bool:
        return self.moves.size == 0

    @cached_property
    def learned(self) -> Bools:
        """Tables are often padded with 0 or a starting value. Such entries prove nothing."""
        learned: Bools = np.isfinite(self.values) & (self.values != 0)
        values, counts = np.unique(self.values, return_counts=True)
        if counts.max() >= max(20, len(self.values) / 4):
            learned &= self.values != values[counts.argmax()]
        return learned if learned.any() else np.ones_like(learned)

    @cached_property
    def boards(self) -> int:
        return len(np.unique(self.cells_with[0].astype(np.int64) << 32 | self.cells_with[1]))


def find_entries(records: Records, game: Game) -> list[Entries]:
    """Each way to split the records into boards and moves."""
    names, table, rows, numbered = _symbol_table(records, game)
    found = [
        entries
        for start in range(table.shape[1] - game.cells + 1)
        for entries in _split(records, rows, names, table, start, game)
    ]
    if not found:
        _refuse(records, rows, names, table, game)
    if numbered:  # Nothing says whether the first cell is the first digit or the last.
        start = numbered[0]
        table[:, start : start + game.cells] = table[:, start : start + game.cells][:, ::-1]
        backwards = _split(records, rows, names, table, start, game)
        remark = "the last digit is the first cell"
        found += [replace(each, remark=remark) for each in backwards if not each.afterstates]
    return found


def _symbol_table(records: Records, game: Game) -> tuple[list[str], Ints, Ints, list[int]]:
    """The symbols; their indices by record and place; which records those are; and the places
    at which a board that was written as one number begins."""
    names: dict[str, int] = {}
    blocks: list[Ints] = []
    numbered = []
    regular = np.ones(len(records.values), bool)
    for column in records.keys:
        index = {key: number for number, key in enumerate(dict.fromkeys(column))}
        key_of = np.fromiter(map(index.__getitem__, column), np.int32, len(column))
        if spelled := _numbered_boards(list(index), game):
            numbered.append(sum(block.shape[1] for block in blocks))
        else:
            spelled = _without_cell_numbers([symbols_of(key, game.cells) for key in index], game)
        widths = np.array(list(map(len, spelled)))
        is_boards = records.documented and not blocks and game.cells in widths
        width = game.cells if is_boards else int(np.bincount(widths[key_of]).argmax())
        if width + sum(block.shape[1] for block in blocks) > MOST_KEY_PARTS:
            raise past_limit("symbols for one value", MOST_KEY_PARTS)
        regular &= widths[key_of] == width
        if records.lines is not None and not regular.all():
            row = int(regular.argmin())
            found = len(spelled[key_of[row]])
            raise records.error(
                row, f"{column[row]!r} has {found} cells or parts, but the others have {width}"
            )
        flat = [name for each in spelled for name in (each if len(each) == width else "?" * width)]
        for name in dict.fromkeys(flat):
            names.setdefault(name, len(names))
        block = np.fromiter(map(names.__getitem__, flat), np.min_scalar_type(len(names)))
        blocks.append(block.reshape(len(spelled), width)[key_of])
    rows = np.flatnonzero(regular)
    if len(rows) < (1 - MOST_STRAY) * (len(regular) + records.left_out):
        raise InputError("its keys differ in length or depth, so they are not boards and moves")
    return list(names), np.hstack(blocks)[rows], rows, numbered


def _without_cell_numbers(spelled: list[tuple[str, ...]], game: Game) -> list[tuple[str, ...]]:
    """A free cell may show its own number, as in `12X4O6789`."""
    boards = [symbols for symbols in spelled[:50] if len(symbols) == game.cells]
    found = set().union(*boards)
    if not {"X", "O"} <= found or len(list(filter(str.isdigit, found))) < game.cells / 2:
        return spelled
    return [tuple(FREE if symbol.isdigit() else symbol for symbol in each) for each in spelled]


def _numbered_boards(keys: Sequence[Hashable], game: Game) -> list[tuple[str, ...]] | None:
    """Boards written as one number: in base 3, or as digits whose leading zeros were lost."""
    if len(keys) <= 2 * game.cells or not all(isinstance(key, int | str) for key in keys):
        return None
    if any(isinstance(key, int) and abs(key) > 1e18 for key in keys):
        return None
    texts = [str(key).strip() for key in keys]
    if not all(text.isascii() and text.isdigit() and len(text) <= game.cells for text in texts):
        return None
    if len(set("".join(texts))) > 3:
        if max(map(int, texts)) >= 3**game.cells:
            return None
        texts = [np.base_repr(int(text), 3) for text in texts]
    elif all(isinstance(key, str) and len(key) == game.cells for key in keys):
        return None
    return [tuple(text.zfill(game.cells)) for text in texts]


def _split(
    records: Records, rows: Ints, names: list[str], table: Ints, start: int, game: Game
) -> Iterator[Entries]:
    """The entries, if the board can begin at place `start`."""
    end = start + game.cells
    board = table[:, start:end]
    used = np.flatnonzero(np.bincount(board.ravel()))
    if len(used) > 3:
        return
    numbers = np.array([_whole_number(name) for name in names])
    rest = [table[:, place] for place in range(table.shape[1]) if not start <= place < end]
    # Whose turn it is has two values at most, and follows from the board. A move has more.
    moves = [place for place in rest if np.count_nonzero(np.bincount(place)) > 2]
    numeric = [place for place in rest if (numbers[place] >= 0).all()]
    if records.documented:
        moves = rest
    elif len(moves) < len(numeric) <= 2 and (len(rows) < 30 or min(game.rows, game.columns) < 3):
        moves = numeric
    if len(moves) > 2 or not (records.documented or all((numbers[m] >= 0).all() for m in moves)):
        return
    move = np.array([numbers[place] for place in moves]).reshape(len(moves), len(rows)).T
    values, best_only = records.values[rows], records.best_only
    if len(moves) == 1 and game.cells <= 9 and move.max() > 10 and not records.documented:
        move = np.hstack(np.divmod(move, 10))  # As in 00, 01, 02, 10.
    if not moves and not records.documented and _are_cells(values, game):
        move, values, best_only = values.astype(int)[:, None], np.ones(len(rows)), True

    used = np.array(sorted(used, key=names.__getitem__))
    symbols = [names[index] for index in used] + [""] * (3 - len(used))
    bits = 1 << np.arange(game.cells, dtype=np.int32)
    cells_with = np.zeros((3, len(rows)), np.int32)
    for slot, index in enumerate(used):
        cells_with[slot] = (board == index) @ bits
    yield Entries(records, rows, tuple(symbols), cells_with, move, values, best_only)


def _whole_number(symbol: str) -> int:
    return int(symbol) if symbol.isascii() and symbol.isdigit() and len(symbol) < 9 else -1


def _are_cells(values: Floats, game: Game) -> bool:
    """Whether `{board: number}` gives the move to play, and not a value."""
    found = set(np.unique(values).tolist())
    return found <= set(range(game.cells + 1)) and len(found) > max(3, game.cells / 2)


def _refuse(records: Records, rows: Ints, names: list[str], table: Ints, game: Game) -> None:
    width = table.shape[1]
    if records.documented and width > game.cells - 1:
        board = table[:, : game.cells]
        counts = Counter(dict(zip(names, np.bincount(board.ravel()).tolist(), strict=False)))
        usual = {FREE, "X", "O"} if counts["X"] else {name for name, _ in counts.most_common(3)}
        odd = np.array([name not in usual for name in names])[board]
        if odd.any():
            row, cell = np.argwhere(odd)[0]
            symbol = names[board[row, cell]]
            raise records.error(rows[row], f"the board holds {symbol!r}; a cell is X, O or a dot")
    example = " ".join(repr(column[rows[0]])[:80] for column in records.keys)
    raise InputError(
        f"keys such as {example} do not spell a board of {game.cells} cells in three symbols, "
        f"with or without a move; for another board than {game}, give --game"
    )

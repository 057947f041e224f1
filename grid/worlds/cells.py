"""A table of cells in a text file, however it was typed or saved. Maps and policies are such."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, takewhile

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.errors import InputError
from grid._support.sheets import is_number
from grid.worlds.layout import (
    MOST_CELLS,
    NOTHING,
    SPACES,
    IsSymbol,
    drawn_rows,
    find_separator,
    has_words,
    is_drawn_with_spaces,
    is_title,
    split_row,
)
from grid.worlds.terrain import Legend

_LONG_NUMBER = re.compile(r"[+-]\d+|[1-9]0+|\d\.\d")


@dataclass(frozen=True)
class Cells:
    """The cell at `(row, column)` holds the text `symbols[codes[row, column]]`."""

    source: str
    symbols: list[str]
    codes: Ints
    line_numbers: list[int]
    titles: list[tuple[int, str]]
    """The lines above the table, with their numbers."""
    separator: str
    spaces_are_cells: bool

    @property
    def empty(self) -> Bools:
        return np.array([not symbol for symbol in self.symbols])[self.codes]

    def without(self, rows: int, columns: int) -> "Cells":
        """Drop that many rows from the top, and columns from the left."""
        codes = self.codes[rows:, columns:]
        used, renumbered = np.unique(codes, return_inverse=True)
        return replace(
            self,
            symbols=[self.symbols[code] for code in used],
            codes=renumbered.reshape(codes.shape),
            line_numbers=self.line_numbers[rows:],
        )

    def without_empty_lines(self) -> "Cells":
        """Drop the rows and columns in which every cell is empty."""
        rows, columns = (np.flatnonzero(~self.empty.all(axis=axis)) for axis in (1, 0))
        numbers = [self.line_numbers[row] for row in rows]
        return replace(self, codes=self.codes[rows][:, columns], line_numbers=numbers)

    def error(self, row: int, column: int, problem: str) -> InputError:
        return _error(self.source, self.line_numbers, row, column, problem)

    def error_at_symbol(self, code: int, problem: str) -> InputError:
        row, column = np.argwhere(self.codes == code)[0]
        return self.error(row, column, problem)


def read_cells(
    source: str, lines: list[str], is_symbol: IsSymbol, legend: Legend | None = None
) -> Cells:
    """Cells are separated by tabs, semicolons, commas or spaces, or are one character each.

    Maps come with a `legend`, which may be empty. Only in them can a space be a cell.
    """
    filled = [line for line in lines if line.strip()]
    if not filled:
        raise InputError(f"{source} is empty")
    wordy = list(takewhile(lambda line: has_words(line, is_symbol), filled[:-1]))
    body = filled[len(wordy) :]
    separator = find_separator(body[:20], is_symbol)
    spaces_are_cells = (
        legend is not None
        and separator in (SPACES, NOTHING)
        and ("" in legend or is_drawn_with_spaces(source, body, is_symbol, legend))
    )
    separator = NOTHING if spaces_are_cells else separator
    width = len(split_row(body[0], separator))
    titles = list(takewhile(lambda line: is_title(line, separator, width, is_symbol), wordy))
    filled_numbers = (number for number, line in enumerate(lines, 1) if line.strip())
    numbered_titles = list(zip(filled_numbers, titles, strict=False))
    first = numbered_titles[-1][0] if titles else 0

    if spaces_are_cells:
        rows = drawn_rows(lines, first, exactly=legend is not None and "" in legend)
    else:
        blank = " " if separator == "\t" else None  # A line of tabs is then a row of empty cells.
        rows = {n + 1: lines[n] for n in range(first, len(lines)) if lines[n].strip(blank)}
    split = list if spaces_are_cells else partial(split_row, separator=separator)
    symbols, codes = _encode(
        source,
        rows,
        split,
        check_numbers=not any(map(is_number, legend.meanings if legend else ())),
    )
    return Cells(source, symbols, codes, list(rows), numbered_titles, separator, spaces_are_cells)


def _encode(
    source: str, rows: dict[int, str], split: Callable[[str], Sequence[str]], check_numbers: bool
) -> tuple[list[str], Ints]:
    numbers = list(rows)
    width = len(split(rows[numbers[0]]))
    if width * len(rows) > MOST_CELLS:
        raise InputError(
            f"{source} has {len(rows):,} x {width:,} cells; the limit is {MOST_CELLS:,}"
        )
    codes = np.empty((len(rows), width), np.int32)
    index: dict[str, int] = defaultdict(count().__next__)
    for row, line in enumerate(rows.values()):
        cells = split(line)
        packed = check_numbers and isinstance(cells, str)
        if packed and (long := _LONG_NUMBER.search(str(cells))) and set("._Ff") & set(cells):
            problem = f"{long[0]} looks like one number; put spaces between the cells"
            raise _error(source, numbers, row, long.start(), problem)
        if len(cells) != width:
            problem = f"this row has {len(cells)} cells, but the first has {width}"
            both = rows[numbers[0]].strip() + line.strip()
            if " " in both and re.search(r"(\D)\1", both.replace(" ", "0")):  # It has a wall.
                problem += "; if a space is a free cell, add --legend space=."
            raise _error(source, numbers, row, min(len(cells), width), problem)
        codes[row] = np.fromiter(map(index.__getitem__, cells), np.int32, width)
    return [symbol.strip() for symbol in index], codes


def _error(source: str, numbers: list[int], row: int, column: int, problem: str) -> InputError:
    line = "" if numbers[row] == row + 1 else f" (line {numbers[row]})"
    return InputError(f"{source}, row {row + 1}{line}, column {column + 1}: {problem}")

"""A table of cells in a text file, however it was typed or saved. Maps and policies are such."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.errors import InputError
from grid._support.sheets import split_line

MOST_CELLS = 4096 * 4096
MOST_BYTES = 12 * MOST_CELLS

_SPACES, _NOTHING = " ", ""
_LONG_NUMBER = re.compile(r"[+-]\d+|[1-9]0+")
_MEANT_AS_CELL = re.compile(r"start|goal|wall|hole|pit|free|nan|[+-]?inf(inity)?", re.IGNORECASE)

IsSymbol = Callable[[str], bool]


@dataclass(frozen=True)
class Cells:
    """The cell at `(row, column)` holds the text `symbols[codes[row, column]]`."""

    source: str
    symbols: list[str]
    codes: Ints
    line_numbers: list[int]
    titled: bool

    @property
    def empty(self) -> Bools:
        return np.array([not symbol for symbol in self.symbols])[self.codes]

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


def read_cells(source: str, lines: list[str], is_symbol: IsSymbol) -> Cells:
    """Cells are separated by tabs, semicolons, commas or spaces, or are one character each."""
    filled = [line for line in lines if line.strip()]
    if not filled:
        raise InputError(f"{source} is empty")
    wordy = list(takewhile(lambda line: _has_words(line, is_symbol), filled[:-1]))
    body = filled[len(wordy) :]
    separator = _find_separator(body[:20], is_symbol)
    width = len(_split(body[0], separator))
    titles = list(takewhile(lambda line: _is_title(line, separator, width, is_symbol), wordy))

    # A line of tabs is a row of empty cells, if tabs separate cells.
    blank = " \r" if separator == "\t" else None
    start = max((lines.index(title) + 1 for title in titles), default=0)
    numbers = [n + 1 for n in range(start, len(lines)) if lines[n].strip(blank)]
    if width * len(numbers) > MOST_CELLS:
        raise InputError(
            f"{source} has {len(numbers):,} x {width:,} cells; the limit is {MOST_CELLS:,}"
        )

    width = len(_split(lines[numbers[0] - 1], separator))
    codes = np.empty((len(numbers), width), np.int32)
    index: dict[str, int] = defaultdict(count().__next__)
    for row, number in enumerate(numbers):
        cells = _split(lines[number - 1], separator)
        if (
            isinstance(cells, str)
            and (long := _LONG_NUMBER.search(cells))
            and set("._Ff") & set(cells)
        ):
            problem = f"{long[0]} looks like one number; for that, put spaces between the cells"
            raise _error(source, numbers, row, long.start(), problem)
        if len(cells) != width:
            problem = f"this row has {len(cells)} cells, but the first has {width}"
            if separator == _SPACES and "##" in body[0]:
                problem += "; a space separates cells, so write . for a free one"
            raise _error(source, numbers, row, min(len(cells), width), problem)
        codes[row] = np.fromiter(map(index.__getitem__, cells), np.int32, width)
    return Cells(source, [symbol.strip() for symbol in index], codes, numbers, bool(titles))


def _error(source: str, numbers: list[int], row: int, column: int, problem: str) -> InputError:
    line = "" if numbers[row] == row + 1 else f" (line {numbers[row]})"
    return InputError(f"{source}, row {row + 1}{line}, column {column + 1}: {problem}")


def _split(line: str, separator: str) -> Sequence[str]:
    if separator == _NOTHING:
        return line.strip().strip('"') or '"'
    return line.split() if separator == _SPACES else split_line(line, separator)


def _find_separator(lines: list[str], is_symbol: IsSymbol) -> str:
    text = "\n".join(lines)
    if ";" in text:
        return ";"
    tabs_count = len({line.count("\t") for line in lines}) == 1 or re.search(r"\t\t\S", text)
    if "\t" in text and tabs_count and not re.search(r"\S +\S", text):
        only_trailing = not re.search(r"\t\S", text)
        if not only_trailing or all(is_symbol(line.strip()) for line in lines):
            return "\t"
    # With spaces between cells, a comma is a decimal comma.
    if "," in text and not re.search(r'[^\s,"][ \t]+[^\s,"]', text):
        return ","
    if re.search(r"\S[ \t]+\S", text):
        return _SPACES
    rows = [line.strip() for line in lines]
    reads_by_character = len(set(map(len, rows))) == 1 and all(map(is_symbol, set("".join(rows))))
    return _SPACES if all(map(is_symbol, rows)) and not reads_by_character else _NOTHING


def _has_words(line: str, is_symbol: IsSymbol) -> bool:
    """Whether the line has a word that is neither a cell nor a row of cells with a typo."""
    return any(
        not is_symbol(word)
        and not _MEANT_AS_CELL.fullmatch(word)
        and sum(map(is_symbol, word)) < 0.7 * len(word)
        for word in re.findall(r'[^\s,;"]{3,}', line[:500])
        if re.search(r"[^\W\d_]{3}", word) and len(set(word)) > 1
    )


def _is_title(line: str, separator: str, width: int, is_symbol: IsSymbol) -> bool:
    """A wordy line that could be a row is kept as one, so that its fault gets a message."""
    cells = [cell.strip() for cell in _split(line, separator)]
    if len(cells) == width:
        return not any(is_symbol(cell) for cell in cells if cell)
    words = line.removeprefix("#").split() if separator in (_NOTHING, _SPACES) else cells
    symbols = [word for word in words if word and is_symbol(word)]
    return len(symbols) <= 2 and all(map(str.isdigit, symbols))  # As in "Week 3 maze".

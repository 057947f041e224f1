"""How a table was typed: what separates its cells, and which lines above it are titles."""

import re
import textwrap
from collections.abc import Callable, Sequence

from grid._support.errors import InputError
from grid._support.sheets import is_number, split_line
from grid.worlds.legend import Legend
from grid.worlds.map_header import is_settings_line

MOST_CELLS = 4096 * 4096

SPACES, NOTHING = " ", ""
_FREE_SYMBOLS = re.compile(r"[._Ff0]")
_MEANT_AS_CELL = re.compile(r"start|goal|wall|hole|pit|free|nan|[+-]?inf(inity)?", re.IGNORECASE)
_UNDECODED = "\ufffd"
"""What the letters of an encoding other than Unicode's become."""
_LETTERS = re.compile(rf"[^\W\d_]{{3}}|[^\W\x00-\x7f]{{2}}|{_UNDECODED}.?{_UNDECODED}")
_VOWEL = re.compile(r"[aeiouAEIOU]|[^\x00-\x7f]")

IsSymbol = Callable[[str], bool]


def is_drawn_with_spaces(
    source: str, lines: list[str], is_symbol: IsSymbol, legend: Legend
) -> bool:
    """Whether spaces are the free cells, as they must be where nothing else stands for one."""
    if len(lines) < 2 or any(map(_FREE_SYMBOLS.search, lines)):
        return False
    text = textwrap.dedent("\n".join(line.rstrip() for line in lines))
    marks = set(text) - {" ", "\n"}
    if " " not in text or not all(is_symbol(mark) for mark in marks):
        return False
    if any(is_number(mark) or _FREE_SYMBOLS.fullmatch(legend.rename(mark)) for mark in marks):
        return False
    if re.search(r"\S\S", text) and len(set(map(len, text.split("\n")))) == 1:
        return True
    if legend or not re.search(r"\S\S|  |^ ", text, re.MULTILINE):
        return False
    raise InputError(
        f"{source} has no free cell, unless its spaces are; if each space is one, "
        "add --legend space=. and otherwise write . for a free cell"
    )


def drawn_rows(lines: list[str], first: int, exactly: bool) -> dict[int, str]:
    """The rows of a map in which a space is a cell, by line number.

    Unless they are to be taken `exactly`, the margins round the drawing are no part of it.
    """
    drawn = [n for n in range(first, len(lines)) if (lines[n] if exactly else lines[n].strip())]
    places = range(drawn[0], drawn[-1] + 1) if exactly else drawn
    rows = [lines[n] for n in places]
    if not exactly:
        rows = textwrap.dedent("\n".join(row.rstrip() for row in rows)).split("\n")
    if len(set(map(len, rows))) > 1:  # Editors strip the spaces at the end of a line.
        width = max(len(row.rstrip()) for row in rows)
        if width * len(rows) > MOST_CELLS:
            raise InputError(f"a map is limited to {MOST_CELLS:,} cells")
        rows = [row.rstrip().ljust(width) for row in rows]
    return {n + 1: row for n, row in zip(places, rows, strict=True)}


def split_row(line: str, separator: str) -> Sequence[str]:
    if separator == NOTHING:
        return line.strip().strip('"') or '"'
    return line.split() if separator == SPACES else split_line(line, separator)


def find_separator(lines: list[str], is_symbol: IsSymbol) -> str:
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
        return SPACES
    rows = [line.strip() for line in lines]
    reads_by_character = len(set(map(len, rows))) == 1 and all(map(is_symbol, set("".join(rows))))
    return SPACES if all(map(is_symbol, rows)) and not reads_by_character else NOTHING


def has_words(line: str, is_symbol: IsSymbol) -> bool:
    """Whether the line has a word that is neither a cell nor a row of cells with a typo."""
    return is_settings_line(line) or any(
        not is_symbol(word)
        and not _MEANT_AS_CELL.fullmatch(word)
        and sum(map(is_symbol, word)) < 0.7 * len(word)
        for word in re.findall(r'[^\s,;"]{2,}', line[:500])
        if _LETTERS.search(word) and (len(set(word)) > 1 or _UNDECODED in word)
    )


def is_title(line: str, separator: str, width: int, is_symbol: IsSymbol) -> bool:
    """A wordy line that could be a row is kept as one, so that its fault gets a message."""
    if is_settings_line(line):
        return True
    cells = [cell.strip() for cell in split_row(line, separator)]
    if len(cells) == width and not (separator == NOTHING and "" in cells):
        filled = [cell for cell in cells if cell and _UNDECODED not in cell]
        if separator == NOTHING:  # A row repeats its symbols, where a word has vowels.
            return len(set(filled)) >= 0.7 * len(filled) and bool(_VOWEL.search(line))
        return len(set(filled)) == len(filled) and not any(map(is_symbol, filled))
    words = line.removeprefix("#").split() if separator in (NOTHING, SPACES) else cells
    symbols = [word for word in words if word and is_symbol(word)]
    return len(symbols) <= 2 and all(map(str.isdigit, symbols))  # As in "Week 3 maze".

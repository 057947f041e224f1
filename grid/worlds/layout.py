"""How a table was typed: the lines above it, where it lies, and what separates its cells."""

import re
import textwrap
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from grid._support.errors import InputError
from grid._support.sheets import Rows, is_number, parse_number, read_lines, split_line
from grid.worlds.terrain import Legend

MOVING_AI_LEGEND = dict.fromkeys("@OTW", "#") | dict.fromkeys("GS", ".")
"""Out of bounds, trees and water block. Its G is ground, and its S is swamp."""

_SETTING_NAMES = {
    "gamma": r"gamma|γ|discount(?:[-_ ]factor)?",
    "slip": r"slip|noise",
    "step_reward": r"(?:step|living)[-_ ]?reward",
    "bump_reward": r"bump[-_ ]?reward",
}
_VALUE = r"[+-]?(?:\d+/\d+|(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[+-]?\d+)?)(?![\w%/]|[.,]\d)"
_SETTING = re.compile(
    rf'\b(?P<name>{"|".join(_SETTING_NAMES.values())})[\s=:,;"]+(?P<value>{_VALUE})'
    r"|\bactions=(?P<actions>[a-z+]+)",
    re.IGNORECASE,
)
_UNREAD_SETTING = re.compile(
    rf"\b(?:{'|'.join(_SETTING_NAMES.values())})\s*=\s*\S*|\b[^\W\d][\w-]+\s*=\s*[+-]?\.?\d\S*",
    re.IGNORECASE,
)


def is_settings_line(line: str) -> bool:
    return bool(_SETTING.search(line[:500]) or _UNREAD_SETTING.search(line[:500]))


def read_settings(source: str, number: int, line: str) -> dict[str, Any]:
    """The settings on line `number`. One that is not understood is never passed over."""
    if unread := _UNREAD_SETTING.search(_SETTING.sub(" ", line[:500])):
        raise InputError(
            f"{source}, line {number}: {unread[0][:40]!r} is not understood; a map may set "
            "gamma, slip, step-reward and bump-reward, as in gamma=0.99 slip=0.2"
        )
    settings: dict[str, Any] = {}
    for match in _SETTING.finditer(line[:500]):
        if match["actions"]:
            settings["actions"] = tuple(match["actions"].lower().split("+"))
            continue
        name = next(
            name
            for name, spellings in _SETTING_NAMES.items()
            if re.fullmatch(spellings, match["name"], re.IGNORECASE)
        )
        settings[name] = _number(match["value"])
    return settings


def _number(text: str) -> float:
    try:
        return float(Fraction(text)) if "/" in text else parse_number(text)
    except ArithmeticError:
        return float("nan")  # The world refuses it, by the setting's name.


def moving_ai_header(lines: list[str]) -> tuple[int, tuple[int, int]] | None:
    """How many lines the header takes, and the rows and columns that it promises."""
    header: dict[str, str] = {}
    for number, line in enumerate(lines[:20], 1):
        word, _, rest = " ".join(line[:100].lower().split()).partition(" ")
        header[word] = rest
        if (word, rest) == ("map", "") and all(
            header.get(side, "").isdecimal() for side in ("height", "width")
        ):
            return number, (int(header["height"]), int(header["width"]))
    return None


MOST_CELLS = 4096 * 4096

_MOST_BYTES = 12 * MOST_CELLS
SPACES, NOTHING = " ", ""
_FREE_SYMBOLS = re.compile(r"[._Ff0]")
_MEANT_AS_CELL = re.compile(r"start|goal|wall|hole|pit|free|nan|[+-]?inf(inity)?", re.IGNORECASE)
_UNDECODED = "\ufffd"
"""What the letters of an encoding other than Unicode's become."""
_LETTERS = re.compile(rf"[^\W\d_]{{3}}|[^\W\x00-\x7f]{{2}}|{_UNDECODED}.?{_UNDECODED}")

IsSymbol = Callable[[str], bool]


def read_file(path: Path, is_symbol: IsSymbol) -> list[str]:
    return read_lines(path, _MOST_BYTES, partial(_as_it_looks, path, is_symbol))


def _as_it_looks(path: Path, is_symbol: IsSymbol, sheet: Any) -> Rows:
    """A worksheet's cells. What shows in a spreadsheet and is not a value is never passed over."""
    cells = np.array(list(sheet.iter_rows()), object)
    values = np.array([[cell.value for cell in row] for row in cells], object)
    for merged in sheet.merged_cells.ranges:
        block = values[merged.min_row - 1 : merged.max_row, merged.min_col - 1 : merged.max_col]
        if block[0, 0] is not None and is_symbol(str(block[0, 0]).strip()):  # And not a title.
            block[:] = block[0, 0]

    def refuse(found: Any, problem: str) -> None:
        if len(found):
            raise InputError(f"{path}, cell {found[0].coordinate}: {problem}")

    empty = np.equal(values, np.array(None))
    rows, columns = (np.flatnonzero(~empty.all(axis=axis)) for axis in (1, 0))
    box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
    refuse(
        [cell for cell in (*cells[box][0], *cells[box][:, 0]) if _is_hidden(sheet, cell)],
        "its row or column is hidden; show it, or delete it",
    )
    is_cell = np.vectorize(
        lambda value: value is not None and is_symbol(str(value).strip()), [bool]
    )
    below_titles = np.maximum.accumulate(is_cell(values[box]).any(axis=1))
    blanks = cells[box][empty[box] & below_titles[:, None]]
    coloured = [cell for cell in blanks if cell.fill.fill_type]
    has_dots = any(_FREE_SYMBOLS.fullmatch(str(value)) for value in values[box].flat)
    all_alike = len({cell.fill.fgColor for cell in blanks}) == 1
    refuse(  # One colour for all of them may be that of the floor, if no symbol stands for it.
        [] if all_alike and not has_dots else coloured,
        "it is coloured but empty, and colours are not read; type what it is, such as # or .",
    )
    # Where free cells are left empty, only the formatting could show where the map ends.
    if len(blanks):
        beyond = np.ones(cells.shape, bool)
        beyond[box] = False
        refuse(
            [cell for cell in cells[beyond] if _is_drawn(cell)],
            "it has a border or a colour, so it may be a free cell of the map. Type . in every "
            "free cell, or clear its formatting",
        )
    return list(values[box].tolist())


def _is_hidden(sheet: Any, cell: Any) -> bool:
    spans = [(each.min, each.max) for each in sheet.column_dimensions.values() if each.hidden]
    in_span = any(first <= cell.column <= last for first, last in spans)
    return in_span or sheet.row_dimensions[cell.row].hidden


def _is_drawn(cell: Any) -> bool:
    sides = (getattr(cell.border, side) for side in ("left", "right", "top", "bottom"))
    return bool(cell.fill.fill_type) or any(side and side.style for side in sides)


def is_drawn_with_spaces(
    source: str, lines: list[str], is_symbol: IsSymbol, legend: Legend
) -> bool:
    """Whether spaces are the free cells, as they must be where nothing else stands for one."""
    if len(lines) < 2 or any(map(_FREE_SYMBOLS.search, lines)):
        return False
    text = textwrap.dedent("\n".join(line.rstrip() for line in lines))
    marks = set(text) - {" ", "\n"}
    if " " not in text or (legend and not all(map(is_symbol, marks))):
        return False
    if any(is_number(mark) or _FREE_SYMBOLS.fullmatch(legend.rename(mark)) for mark in marks):
        return False
    if re.search(r"\S\S", text) and len(set(map(len, text.split("\n")))) == 1:
        return True
    if legend or not all(map(is_symbol, marks)) or not re.search(r"\S\S|  |^ ", text, re.MULTILINE):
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
    """Whether a line with words could not be a row. One that could gets a message as a row."""
    if is_settings_line(line):
        return True
    cells = [cell.strip() for cell in split_row(line, separator)]
    filled = [cell for cell in cells if cell]
    if len(cells) != width or (separator == NOTHING and "" in cells):
        words = line.removeprefix("#").split() if separator in (NOTHING, SPACES) else filled
        symbols = [word for word in words if is_symbol(word)]
        return len(symbols) <= 2 and all(map(str.isdigit, symbols))  # As in "Week 3 maze".
    if separator not in (NOTHING, SPACES) and len(filled) > 1:
        return False  # A spreadsheet has its title in one cell.
    text = " ".join(filled)
    if separator != NOTHING and len(filled) == 1 and " " in text:
        return True
    # It has a row's length, so it must be written as no row is: as a sentence, with no cell in it.
    is_sentence = text == text.capitalize() != text.upper() or _has_no_case(text)
    return is_sentence and not any(map(is_symbol, filled)) and not _MEANT_AS_CELL.match(text)


def _has_no_case(text: str) -> bool:
    """As Chinese and Hebrew have none."""
    return text.upper() == text.lower() or _UNDECODED in text

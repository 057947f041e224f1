"""From a key, however it is written, to its symbols: one for each cell, and any for the move.

Nothing is interpreted yet. `"[ 0.  1. -1.]"`, `(0, 1, -1)` and `"01-1"` all give 0, 1 and -1.
"""

import re
from collections.abc import Hashable
from functools import lru_cache
from itertools import chain

import numpy as np

from grid._support.sheets import is_number

FREE = "."
"""Stands for every symbol that can only mean a free cell."""

WRAPPERS = re.compile(
    r"(?<=\()<[^<>]{0,200}(?:<\w+>[^<>]{0,200}){0,4}>, "  # A defaultdict's factory.
    r"|\b(?:np\.\w{1,12}|array|tensor|defaultdict|OrderedDict|Counter)(?=\()"
    r"|,\s{0,80}dtype=[\w.<>']{1,20}"
)
"""What Python prints around plain data."""

_BLANKS = set(".-_*·")
_CELL_LETTERS = set("XO0123456789 ") | _BLANKS
_PRINTED_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,()\[\]]+)""")
_LONGEST_TEXT = 1000


@lru_cache(maxsize=60_000)  # The tables of a class all list the same boards.
def symbols_of(key: Hashable, cells: int) -> tuple[str, ...]:
    if isinstance(key, tuple):
        return tuple(chain.from_iterable(symbols_of(part, cells) for part in key))
    if isinstance(key, bytes):
        return _of_bytes(key, cells)
    if isinstance(key, str):
        return _of_text(key.upper(), cells) if len(key) <= _LONGEST_TEXT else ("?",)
    if isinstance(key, int | float) and abs(key) < 1e18:
        return (str(int(key)) if key == int(key) else str(key),)
    return (FREE,) if key is None or key != key else ("?",)


def _of_bytes(key: bytes, cells: int) -> tuple[str, ...]:
    """As from `board.tobytes()`."""
    width, rest = divmod(len(key), cells)
    if rest or width not in (1, 2, 4, 8):
        return symbols_of(key.decode("latin1"), cells)
    numbers = np.frombuffer(key, f"<i{width}")
    if width > 1 and np.abs(numbers).max() > 255:
        return symbols_of(tuple(np.frombuffer(key, f"<f{width}").tolist()), cells)
    return symbols_of(tuple(chr(n) if n >= 32 else n for n in numbers.tolist()), cells)


def _of_text(text: str, cells: int) -> tuple[str, ...]:
    if len(text) == cells and not text.strip("XO."):  # The usual form, of which there are millions.
        return tuple(text)
    if "(" in text or "[" in text:
        plain = re.sub(r"NP\.\w+|ARRAY|TENSOR|DTYPE=[\w.<>']+", "", text)
        words = ("".join(groups) for groups in _PRINTED_WORD.findall(plain))
        return symbols_of(tuple(re.sub(r"[(\[]", "?", word) for word in words), cells)
    if len(parts := re.split("[,;/|]", text)) == cells > 1:  # A free cell may be nothing at all.
        return symbols_of(tuple(parts), cells)
    if len(parts := re.split("[,;:]", text)) > 1:
        # They part the cells, or the rows, or the board from the move.
        widths = {len(symbols_of(part, cells)) for part in parts}
        return symbols_of(tuple(parts), cells) if len(widths) == 1 or cells in widths else (text,)

    # A leading quote is how spreadsheets are told that digits are text.
    text = re.sub(r"[/|\n]", "", text).removeprefix("'")
    if " " in text:
        has_other_blank = bool(set(text) & (_BLANKS | {"0"}))
        is_board_or_row = len(text) >= cells or (len(text) > 2 and set(text) <= set("XO "))
        if is_board_or_row and len(text) <= cells + 2 and not has_other_blank:
            return tuple(text.replace(" ", FREE))
        return symbols_of(tuple(text.split()) or "", cells)
    if text in ("", "NONE", "NAN", "NULL"):
        return (FREE,)
    # Numbers run together, such as 01-1 or 0.01.0-1.0. A dash by itself is a free cell.
    numbers = re.findall(r"-?\d\.0|-1|.", text)
    if cells <= len(numbers) < len(text) and not {"-", "."} & set(numbers):
        return symbols_of(tuple(numbers), cells)
    if re.fullmatch(r"[+-]?\d{1,2}(\.\d*)?", text) and len(text) != cells and is_number(text):
        return symbols_of(float(text), cells)
    if set(text) <= _CELL_LETTERS or (len(text) >= cells and len(set(text)) <= 5):
        return tuple(FREE if letter in _BLANKS else letter for letter in text)
    return (text,)

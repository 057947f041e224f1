"""From a key, however it is written, to its symbols: one for each cell, and any for the move.

Nothing is interpreted yet. `"[ 0.  1. -1.]"`, `(0, 1, -1)` and `"01-1"` all give 0, 1 and -1.
Every container boils down to *records*: rows of such symbols, each with a value.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.sheets import is_number
from selfplay.engine.k_in_a_row import Game
from selfplay.tables.inert_pickle import past_limit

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
_LONGEST_TEXT, _MOST_SYMBOLS = 1000, 100
MOST_STRAY = 0.1
"""A larger share of entries that break the rules means that the reading is wrong."""


class Unreadable(InputError):
    """The file opened, but is no table that we can make out. Its owner can still convert it."""


@dataclass(frozen=True, eq=False)
class Records:
    """A row's symbols spell its board and its move, in some order and in some coding."""

    names: list[str]
    symbols: Ints
    """By row and place: an index into `names`."""
    values: Floats
    example: str
    """The keys of one row, as they were written."""
    numbered: int | None = None
    """The place at which a board begins that was written as one number."""
    lines: Ints | None = None
    """The line of the sheet that each row came from."""
    left_out: int = 0
    """How many things in the container did not have the shape of the rest."""
    documented: bool = False
    """Whether it is a sheet with our own header."""
    best_only: bool = False
    """Whether it lists only the move to play on each board."""

    def error(self, row: int, problem: str) -> InputError:
        return InputError(problem if self.lines is None else f"line {self.lines[row]}: {problem}")


def spell(
    keys: Sequence[Sequence[Hashable]],
    values: Floats,
    game: Game,
    lines: Ints | None = None,
    known: Sequence[str] = (),
) -> Records:
    """`keys` go by column. The `known` names of symbols keep their numbers."""
    names, numbered = {name: index for index, name in enumerate(known)}, None
    blocks: list[Ints] = []
    regular = np.ones(len(values), bool)
    for column in keys:
        index = {key: number for number, key in enumerate(dict.fromkeys(column))}
        key_of = np.fromiter(map(index.__getitem__, column), np.int32, len(column))
        if spelled := _numbered_boards(list(index), game):
            numbered = sum(block.shape[1] for block in blocks)
        else:
            spelled = _without_cell_numbers([symbols_of(key, game.cells) for key in index], game)
        widths = np.array(list(map(len, spelled)))
        times = np.bincount(widths[key_of], minlength=game.cells + 1)
        width = game.cells if 2 * times[game.cells] >= len(column) else int(times.argmax())
        if width + sum(block.shape[1] for block in blocks) > _MOST_SYMBOLS:
            raise past_limit("symbols for one value", _MOST_SYMBOLS)
        regular &= widths[key_of] == width
        if regular.mean() < 1 - MOST_STRAY and len(index) > game.cells:
            raise _uneven_keys(list(index), widths, game)
        if lines is not None and not regular.all():
            row = int(regular.argmin())
            raise InputError(
                f"line {lines[row]}: {column[row]!r} has {widths[key_of[row]]} cells or parts, "
                f"but the others have {width}"
            )
        flat = [name for each in spelled for name in (each if len(each) == width else "?" * width)]
        for name in dict.fromkeys(flat):
            names.setdefault(name, len(names))
        block = np.fromiter(map(names.__getitem__, flat), np.min_scalar_type(len(names)))
        blocks.append(block.reshape(len(spelled), width)[key_of])
    if not regular.any():
        raise Unreadable("its keys differ in length, so they are not boards and moves")
    example = " ".join(repr(column[len(column) // 2])[:80] for column in keys)
    symbols, left_out = np.hstack(blocks)[regular], int(np.count_nonzero(~regular))
    return Records(list(names), symbols, values[regular], example, numbered, lines, left_out)


def _uneven_keys(keys: list[Hashable], widths: Ints, game: Game) -> Unreadable:
    short, long = (repr(keys[index])[:80] for index in (widths.argmin(), widths.argmax()))
    problem = f"its keys, such as {short} and {long}, do not split into equally many symbols"
    marks = {len(re.findall("[XO]", str(key).upper())) for key in keys}
    if len(marks) > 2 and len({len(str(key)) for key in keys}) > 1:
        problem += (
            f". A board needs all {game.cells} cells. If a free one is written as nothing, "
            "different boards get the same key and overwrite each other's values: that is a bug"
        )
    return Unreadable(problem)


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
        if len(text) == cells or (
            is_board_or_row and len(text) <= cells + 2 and not has_other_blank
        ):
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

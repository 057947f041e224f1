"""Records from dicts, lists and arrays, nested in any way.

The path to each number is its keys: `q[board][move]`, `q[board, move]`, `q[move][board]` and an
array with an axis for each cell all come to the same thing.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from enum import Enum
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np

from grid._support.errors import InputError
from grid._support.sheets import parse_number
from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import Game
from selfplay.tables.containers import NETWORK_ADVICE, parse_literal
from selfplay.tables.inert_pickle import MOST_DEPTH, MOST_KEY_PARTS, Attributes, past_limit
from selfplay.tables.sheets import MOVE_NAME, Sheet, sheet_records
from selfplay.tables.symbols import Records, Unreadable, spell, symbols_of

_LAYER = re.compile(r"(.*[._])?(weights?|bias(es)?|kernel|coefs_|[wW]\d)|_modules")
_MOST_MEMBERS = 100

Keys = tuple[Hashable, ...]


def members_of(data: Any, game: Game, depth: int = 0) -> dict[str, Any]:
    """The named parts of a checkpoint or an agent, such as `{"q": table, "epsilon": 0.1}`.
    Anything else is its own one member, without a name."""
    pairs = _pairs(_plain(data)) if depth < 3 and not isinstance(data, Sheet) else None
    if not pairs or len(pairs) > _MOST_MEMBERS or not all(_is_label(n, game) for n, _ in pairs):
        return {"": data}
    if any(_LAYER.fullmatch(name) for name, _ in pairs):
        raise InputError(NETWORK_ADVICE)
    return {
        f"{name}.{inner}".strip("."): member
        for name, part in pairs
        if _pairs(part) or isinstance(part, list | tuple | np.ndarray)
        for inner, member in members_of(part, game, depth + 1).items()
    }


def _is_label(name: object, game: Game) -> bool:
    is_name = isinstance(name, str) and re.fullmatch(r"[\w. ]{0,80}[A-Za-z][\w. ]{0,80}", name)
    return bool(is_name) and len(symbols_of(str(name), game.cells)) < game.cells


def records_of(data: Any, game: Game) -> Records:
    if isinstance(data, Sheet):
        head = list(islice(data.rows, 2))
        if not head or len(head[-1][1]) != 2 or not re.search(r"[\[({]", head[-1][1][1]):
            return sheet_records(chain(head, data.rows), game)
        data = {row[0]: row[-1] for _, row in chain(head, data.rows)}  # A dict's items, printed.
    walk = _Walk(game)
    data = walk.plain(data)
    if rows := walk.as_rows(data):
        return sheet_records(enumerate(rows, 1), game)
    found = list(walk.leaves(data, ()))
    depths = Counter(len(path) for path, value in found if path and isinstance(value, float))
    depth = max(depths, key=depths.__getitem__, default=0)
    entries = [leaf for leaf in found if len(leaf[0]) == depth and isinstance(leaf[1], float)]
    for path, value in found if len(entries) < len(found) else ():
        # A setting may stand beside the boards, and one number in place of a finished one's row.
        is_unread = len(path) > depth or not isinstance(value, float)
        if path and is_unread and not _is_label(path[0], game):
            what = "a list or an object" if isinstance(value, float) else value
            raise Unreadable(f"the value under {path[: depth or 1]!r:.120} is {what}, not a number")
    if not depth:
        raise Unreadable("it holds no table of values")
    paths, values = zip(*entries, strict=True)
    records = spell(list(zip(*paths, strict=True)), np.array(values), game)
    return replace(records, left_out=len(found) - len(records.values))


def _plain(thing: Any) -> Any:
    if isinstance(thing, np.ndarray):
        return thing if thing.ndim else _plain(thing.item())
    if isinstance(thing, Enum):
        return thing.value
    return thing.tolist() if hasattr(thing, "tolist") else thing


def _pairs(thing: Any) -> list[tuple[Any, Any]]:
    """The keys and values of a dict, or the attributes of an object."""
    return list((thing if isinstance(thing, Mapping) else getattr(thing, "__dict__", {})).items())


class _Walk:
    """Counts all that it visits, since a small pickle can mention one list a billion times."""

    def __init__(self, game: Game) -> None:
        self.game, self.items, self.key_parts = game, 0, 0
        # Room for two arrays with a value for every cell of every board, possible or not.
        self.limit = min(10_000 + 3 * 3**game.cells * game.cells, 2_000_000)

    def count(self, items: int) -> None:
        self.items += items
        if self.items > self.limit:
            raise past_limit("items", self.limit)

    def plain(self, thing: Any) -> Any:
        """Arrays become lists, and NumPy's numbers Python's."""
        thing = _plain(thing)
        if not isinstance(thing, np.ndarray):
            return thing
        # An array of no numbers can still have a billion empty rows.
        if math.prod(max(length, 1) for length in thing.shape) > self.limit:
            raise past_limit("items", self.limit)
        return thing.tolist()

    def as_rows(self, data: Any) -> list[list[str]] | None:
        """A list of `[board, move, value]` or of `{"board": ...}` is a sheet by another name."""
        cells = self.game.cells
        if not isinstance(data, list | tuple) or len(data) <= 3 or len(data) in (cells, 3**cells):
            return None
        first = self.plain(data[0])
        header = [name for name, _ in _pairs(first) if _is_label(name, self.game)]
        if not header and not isinstance(first, list | tuple | Attributes):
            return None
        rows = [header] if header else []
        for row in map(self.plain, data):
            named = dict(_pairs(row))
            fields = [*map(named.get, header)] or [*named.values()] or row
            self.count(len(fields) if isinstance(fields, list | tuple) else self.limit)
            rows.append(["" if field is None else str(self.key(field)) for field in fields])
        return rows

    def leaves(self, thing: Any, path: Keys) -> Iterator[tuple[Keys, float | str]]:
        """Each path with its number or, if what it leads to is none, a few words on that."""
        if len(path) > MOST_DEPTH:
            raise past_limit("levels of nesting", MOST_DEPTH)
        if type(thing) is not float:
            thing = self.plain(thing)
        if isinstance(thing, str):
            thing = _read_text(thing)
        if isinstance(thing, int) and abs(thing) > 1e300:
            yield path, math.inf
        elif thing is None or isinstance(thing, float | Real | Decimal):
            yield path, math.nan if thing is None else float(thing)
        elif isinstance(thing, list | tuple):
            self.count(len(thing))
            for index, part in enumerate(thing):
                is_wrapped = len(thing) == 1 and isinstance(part, Real)  # As a network gives it.
                yield from self.leaves(part, path if is_wrapped else (*path, index))
        elif (pairs := _pairs(thing)) or (
            isinstance(thing, Mapping) and type(thing) is not Attributes
        ):
            self.count(len(pairs))
            for key, part in pairs:
                yield from self.leaves(part, (*path, self.key(key)))
        else:
            kind = getattr(thing, "kind", type(thing).__name__)
            yield path, f"the text {thing!r:.40}" if isinstance(thing, str) else f"a {kind}"

    def key(self, key: Any) -> Hashable:
        """A key as text, a number, or a flat tuple of those."""
        if type(key) in (str, int):
            return key  # type: ignore[no-any-return]
        self.key_parts = 0
        parts = self._flat(key, 0)
        self.count(self.key_parts // 10)
        return parts[0] if len(parts) == 1 else parts

    def _flat(self, key: Any, depth: int) -> tuple[Hashable, ...]:
        self.key_parts += 1
        if depth > MOST_DEPTH or self.key_parts > MOST_KEY_PARTS:
            raise past_limit("parts in one key", MOST_KEY_PARTS)
        if isinstance(key, Board):
            return (key.text,)
        if type(key) not in (str, int, float, tuple):
            key = self.plain(key)
        if key is None or isinstance(key, str | bytes | int | float):
            return (key,)
        if not isinstance(key, list | tuple):
            return self._of_object(_pairs(key), depth) or ("?",)
        return tuple(part for each in key for part in self._flat(each, depth + 1))

    def _of_object(self, attributes: list[tuple[Any, Any]], depth: int) -> tuple[Hashable, ...]:
        """A state's board, and its move if it has one. Its other attributes follow from those."""
        flat = [(name, self._flat(value, depth + 1)) for name, value in attributes]
        boards = [
            part for _, part in flat if len(symbols_of(part, self.game.cells)) == self.game.cells
        ]
        if not boards:
            return tuple(each for _, part in flat for each in part)
        moves = [part for name, part in flat if type(name) is str and MOVE_NAME.fullmatch(name)]
        return boards[0] + (moves[0] if moves else ())


def _read_text(text: str) -> Any:
    """A number, or a list or dict as Python or NumPy prints it. A mark or a blank is no entry."""
    if not math.isnan(number := parse_number(text[:100])) or re.fullmatch(
        r"[XOxo\W_]?", text.strip()
    ):
        return number
    if re.search(r"[\[({,]", text):
        with suppress(SyntaxError, InputError):
            return parse_literal(re.sub(r"(?<=[\w.\]])\s+(?=[-\w\[])", ",", text))
    return None if text.lower() in ("nan", "none", "null") else text

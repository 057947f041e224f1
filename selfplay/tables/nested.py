"""Records from dicts, lists and arrays, nested in any way.

The path to each number is its keys: `q[board][move]`, `q[board, move]`, `q[move][board]` and an
array with an axis for each cell all come to the same thing.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from grid._support.errors import InputError
from grid._support.sheets import parse_number
from selfplay.game.board import Board
from selfplay.game.rules import Game
from selfplay.tables.inert_pickle import Inert, revive
from selfplay.tables.limits import MOST_DEPTH, MOST_KEY_PARTS, most_items, past_limit
from selfplay.tables.records import Records
from selfplay.tables.sheets import MOVE_NAME, sheet_records
from selfplay.tables.symbols import symbols_of

NETWORK_ADVICE = """it holds a network's weights, not a table. Wrap the network as a function:

    # bot.py
    def play(board):
        inputs = [{"X": 1, "O": -1, ".": 0}[mark] for mark in board.text]
        return network(inputs)  # A value for each cell.

    play.returns = "values"

and give bot.py:play as the player"""

_LAYER = re.compile(r"(.*[._])?(weights?|bias(es)?|kernel|coefs_|[wW]\d)")
_TABLE_NAME = re.compile(r"(?i)(^|_)[qv]($|_|\d|s$|tab|val)|table|value")
_MOST_ATTRIBUTES = 100

Pairs = list[tuple[Any, Any]]


def nested_records(data: Any, game: Game) -> Records:
    walk = _Walk(game)
    data = walk.unwrapped(data)
    if rows := walk.as_rows(data):
        return sheet_records(rows, range(1, len(rows) + 1), game)
    found = list(walk.leaves(data, ()))
    depths = Counter(len(path) for path, _ in found if path)
    if not depths:
        raise InputError("it holds no table of values")
    depth = max(depths, key=depths.__getitem__)
    paths, values = zip(*(leaf for leaf in found if len(leaf[0]) == depth), strict=True)
    keys: list[Sequence[Hashable]] = list(zip(*paths, strict=True))
    return Records(keys, np.array(values), left_out=len(found) - len(paths))


class _Walk:
    """Counts all that it visits, since a small pickle can mention one list a billion times."""

    def __init__(self, game: Game) -> None:
        self.cells, self.limit = game.cells, most_items(game)
        self.items = self.key_parts = 0

    def count(self, items: int) -> None:
        self.items += items
        if self.items > self.limit:
            raise past_limit("items", self.limit)

    def plain(self, thing: Any) -> Any:
        """Arrays become lists, and NumPy's numbers Python's."""
        if isinstance(thing, Inert):
            thing = revive(thing)
        if isinstance(thing, np.ndarray):
            # An array of no numbers can still have a billion empty rows.
            if math.prod(max(length, 1) for length in thing.shape) > self.limit:
                raise past_limit("items", self.limit)
            return thing.tolist() if thing.ndim else self.plain(thing.item())
        if isinstance(thing, Enum):
            return thing.value
        return thing.tolist() if hasattr(thing, "tolist") else thing

    def pairs(self, thing: Any) -> Pairs | None:
        """The keys and values of a dict, or the attributes of an object."""
        if isinstance(thing, Inert):
            states = thing.state if isinstance(thing.state, tuple) else [thing.state]
            attributes = (state.pairs for state in states[:2] if isinstance(state, Inert))
            return thing.pairs or next(filter(None, attributes), [])
        if isinstance(thing, Mapping):
            return list(thing.items())
        return list(vars(thing).items()) if hasattr(thing, "__dict__") else None

    def unwrapped(self, data: Any) -> Any:
        """The table within an agent or a checkpoint, such as `{"q": table, "epsilon": 0.1}`."""
        for _ in range(MOST_DEPTH):
            data = self.plain(data)
            pairs = self.pairs(data)
            if not pairs or len(pairs) > _MOST_ATTRIBUTES:
                break
            if not all(isinstance(name, str) and self._is_label(name) for name, _ in pairs):
                break
            if any(_LAYER.fullmatch(name) or name == "_modules" for name, _ in pairs):
                raise InputError(NETWORK_ADVICE)
            parts = {name: part for name, part in pairs if self._size(part) > 1}
            dicts = {name: part for name, part in parts.items() if self.pairs(part)}
            named = {name: part for name, part in parts.items() if _TABLE_NAME.search(name)}
            data = named or dicts or parts
            if len(data) != 1:
                break
            (data,) = data.values()
        return data

    def _is_label(self, name: str) -> bool:
        is_name = re.fullmatch(r"[\w.]{0,80}[A-Za-z][\w.]{0,80}", name)
        return bool(is_name) and len(symbols_of(name, self.cells)) < self.cells

    def _size(self, thing: Any) -> int:
        thing = self.plain(thing)
        return len(thing) if isinstance(thing, list | tuple) else len(self.pairs(thing) or ())

    def as_rows(self, data: Any) -> list[list[str]] | None:
        """A list of `[board, move, value]` or of `{"board": ...}` is a sheet by another name."""
        if not isinstance(data, list | tuple) or len(data) <= 3 or len(data) == 3**self.cells:
            return None
        first = self.plain(data[0])
        header = [name for name, _ in self.pairs(first) or []]
        if not all(isinstance(name, str) and self._is_label(name) for name in header):
            return None
        if not header and (not isinstance(first, list | tuple) or len(data) == self.cells):
            return None
        rows = [header] if header else []
        for row in map(self.plain, data):
            self.count(self._size(row))
            if header:
                named = {name: cell for name, cell in self.pairs(row) or [] if type(name) is str}
                row = [named.get(name) for name in header]
            rows.append([self._as_text(self.key(cell)) for cell in row])
        return rows

    def _as_text(self, key: Hashable) -> str:
        return "" if key is None else str(key)

    def leaves(
        self, thing: Any, path: tuple[Hashable, ...]
    ) -> Iterator[tuple[tuple[Hashable, ...], float]]:
        if len(path) > MOST_DEPTH:
            raise past_limit("levels of nesting", MOST_DEPTH)
        if type(thing) is not float:
            thing = self.plain(thing)
        if isinstance(thing, int) and abs(thing) > 1e300:
            yield path, math.inf
        elif isinstance(thing, float | Real):
            yield path, float(thing)
        elif thing is None:
            yield path, math.nan
        elif isinstance(thing, str):
            number = parse_number(thing[:100])
            yield (() if math.isnan(number) else path), number
        elif isinstance(thing, list | tuple):
            self.count(len(thing))
            for index, part in enumerate(thing):
                yield from self.leaves(part, (*path, index))
        else:
            pairs = self.pairs(thing) or []
            self.count(len(pairs))
            for key, part in pairs:
                if isinstance(key, str) and len(key) < 200 and _LAYER.fullmatch(key):
                    raise InputError(NETWORK_ADVICE)
                yield from self.leaves(part, (*path, self.key(key)))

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
        if depth > MOST_DEPTH or self.key_parts > 4 * MOST_KEY_PARTS:
            raise past_limit("parts in one key", 4 * MOST_KEY_PARTS)
        if isinstance(key, Board):
            return (key.text,)
        if type(key) not in (str, int, float, tuple):
            key = self.plain(key)
        if key is None or isinstance(key, str | bytes | int | float):
            return (key,)
        if not isinstance(key, list | tuple):
            if attributes := self.pairs(key):
                return self._of_object(attributes, depth)
            key = key.arguments if isinstance(key, Inert) else ["?"]  # An enum or a named tuple.
        return tuple(part for each in key for part in self._flat(each, depth + 1))

    def _of_object(self, attributes: Pairs, depth: int) -> tuple[Hashable, ...]:
        """A state's board, and its move if it has one. Its other attributes follow from those."""
        flat = [(name, self._flat(value, depth + 1)) for name, value in attributes]
        boards = [part for _, part in flat if len(symbols_of(part, self.cells)) == self.cells]
        if not boards:
            return tuple(each for _, part in flat for each in part)
        moves = [part for name, part in flat if type(name) is str and MOVE_NAME.fullmatch(name)]
        return boards[0] + (moves[0] if moves else ())

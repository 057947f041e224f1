"""A game: the shape of its board, its lines and its symmetries.

A seat's marks are a bit set, with bit `c` for cell `c`. A board's *code* is a number in base 3
whose digit `c` is 0 for a free cell, 1 for X and 2 for O.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import comb

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError, require_choice, require_whole
from selfplay.engine.bit_rules import BitRules, signed

X, O = 0, 1  # noqa: E741
SEAT_NAMES = ("x", "o")
MOST_LISTED_CELLS = 16
"""Up to here every position fits in memory, so everything about a game can be computed."""
MOST_CELLS = 64
"""A set of cells must fit in one machine word."""
NAMED_GAMES = {"tic-tac-toe": "3x3x3", "connect-four": "6x7x4 gravity"}
_NAME_OF = {shape: name for name, shape in NAMED_GAMES.items()}
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def parse_seats(text: str) -> tuple[int, ...]:
    require_choice("the seat", text.lower(), ("x", "o", "both"))
    return {"x": (X,), "o": (O,), "both": (X, O)}[text.lower()]


@dataclass(frozen=True)
class Game:
    """`k` in a row on a `rows` × `columns` board. X moves first. Under `misere` a line loses.
    Under `gravity` a mark falls to the lowest free cell of its column; row 0 is the top."""

    rows: int = 3
    columns: int = 3
    k: int = 3
    misere: bool = False
    gravity: bool = False

    def __post_init__(self) -> None:
        require_whole("the number of rows", self.rows, 1, 10**9)
        require_whole("the number of columns", self.columns, 1, 10**9)
        if self.cells > MOST_CELLS:
            raise InputError(
                f"a {self.rows}x{self.columns} board has {self.cells} cells; "
                f"the limit is {MOST_CELLS}"
            )
        require_whole("the length of a line", self.k, 1, max(self.rows, self.columns))

    @staticmethod
    def parse(game: "str | Game", misere: bool = False, gravity: bool = False) -> "Game":
        """Read `ROWSxCOLSxK` or a name, then perhaps `gravity` and `misere`; or pass a `Game`."""
        if isinstance(game, Game):
            game._require_plain()
        shape, _, rest = str(game).lower().strip().replace("è", "e").partition(" ")
        shape, *words = f"{NAMED_GAMES.get(shape, shape)} {rest}".split() or [""]
        match = re.fullmatch(r"(\d{1,9})[x×](\d{1,9})[x×](\d{1,9})", shape)
        if not match or not set(words) <= {"gravity", "misere"}:
            raise InputError(
                f"a game is written ROWSxCOLSxK, such as 3x3x3, or is connect-four, not {game!r}"
            )
        rows, columns, k = map(int, match.groups())
        misere, gravity = bool(misere or "misere" in words), bool(gravity or "gravity" in words)
        return _shared(Game(rows, columns, k, misere, gravity))

    def _require_plain(self) -> None:
        if type(self) is not Game:
            raise InputError(
                f"{type(self).__name__} is a subclass of Game, whose rules cannot be replaced: "
                "they follow from rows, columns, k, misere and gravity. For other rules, describe "
                "the task with grid.MDP.from_function"
            )

    def __str__(self) -> str:
        shape = f"{self.rows}x{self.columns}x{self.k}"
        return shape + " gravity" * self.gravity + " misere" * self.misere

    @property
    def title(self) -> str:
        """Its name in reports, where 3x3x3 would read as a cube."""
        rules = " and gravity" * self.gravity + " (a line loses)" * self.misere
        return _NAME_OF.get(str(self), f"{self.rows}x{self.columns} with {self.k} in a row{rules}")

    @property
    def shortest_text(self) -> str:
        """What to type for it after --game."""
        return _NAME_OF.get(str(self), str(self))

    def __reduce__(self) -> tuple[object, ...]:
        return Game.parse, (str(self),)  # Leaves the cached tables behind.

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def enumerable(self) -> bool:
        """Whether all of its positions can be listed, so that nothing need be sampled."""
        return self.cells <= MOST_LISTED_CELLS

    @property
    def most_positions(self) -> list[int]:
        """By ply, how many boards have the right number of marks."""
        return [comb(self.cells, ply) * comb(ply, ply // 2) for ply in range(self.cells + 1)]

    @property
    def most_moves(self) -> int:
        return sum(count * (self.cells - ply) for ply, count in enumerate(self.most_positions))

    @cached_property
    def lines(self) -> tuple[tuple[int, ...], ...]:
        """The cells of every line."""
        return tuple(sorted({run for way in _DIRECTIONS for run in self.runs(self.k, way)}))

    def runs(self, length: int, direction: tuple[int, int]) -> list[tuple[int, ...]]:
        """Every straight run of `length` cells that goes (down, right) at each step."""
        (down, right), found = direction, []
        for row, column in product(range(self.rows), range(self.columns)):
            run = [(row + i * down, column + i * right) for i in range(length)]
            if all(r < self.rows and 0 <= c < self.columns for r, c in run):
                found.append(tuple(r * self.columns + c for r, c in run))
        return found

    @cached_property
    def rules(self) -> BitRules:
        self._require_plain()
        steps, line_starts = [], []
        for down, right in _DIRECTIONS:
            starts = [run[0] for run in self.runs(self.k, (down, right))]
            steps.append(down * self.columns + right if starts else 0)
            line_starts.append(_cell_set(starts))
        every_cell = range(self.cells)
        return BitRules(
            int(self.k),
            tuple(steps),
            tuple(line_starts),
            _cell_set(every_cell),
            floor=_cell_set(every_cell[-self.columns :] if self.gravity else every_cell),
            step_down=int(self.columns) if self.rows > 1 else 0,
            line_pays=-1 if self.misere else 1,
        )

    @lru_cache(maxsize=32)  # noqa: B019 (Games are few, and small.)
    def symmetries(self, symmetric: bool = True) -> Ints:
        """Where each cell goes (row) under each turn and flip (column); the identity is first."""
        cells = np.arange(self.cells, dtype=np.int32).reshape(self.rows, self.columns)
        images = [cells, cells[::-1], cells[:, ::-1], cells[::-1, ::-1]]
        if self.gravity:
            images = [cells, cells[:, ::-1]]
        elif self.rows == self.columns:
            images += [image.T for image in images]
        return np.stack([image.ravel() for image in images[: None if symmetric else 1]], axis=1)


def _cell_set(cells: Iterable[int]) -> int:
    return signed(sum(1 << cell for cell in cells))


@lru_cache(maxsize=16)
def _shared(game: Game) -> Game:
    """The first game seen that equals this one, whose tables are already built."""
    return game


@lru_cache(maxsize=8)
def mark_codes(game: Game, symmetric: bool) -> Ints:
    """The code of every set of X marks (row) under each symmetry (column). O's count double."""
    digit_values = (3 ** game.symmetries(symmetric)).astype(np.int32)
    codes = np.zeros_like(digit_values[:1])
    for digit_value in digit_values:
        codes = np.concatenate([codes, codes + digit_value])
    return codes


TIC_TAC_TOE = _shared(Game())

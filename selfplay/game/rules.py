"""The rules: a board's shape, its lines and its symmetries.

A seat's marks are a bit set, with bit `c` for cell `c`. A board's *code* is a number in base 3
whose digit `c` is 0 for a free cell, 1 for X and 2 for O.
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import comb

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.errors import InputError, require_choice, require_whole

X, O = 0, 1  # noqa: E741
SEAT_NAMES = ("x", "o")
MAX_CELLS = 16


def parse_seats(text: str) -> tuple[int, ...]:
    require_choice("the seat", text.lower(), ("x", "o", "both"))
    return {"x": (X,), "o": (O,), "both": (X, O)}[text.lower()]


@dataclass(frozen=True)
class Game:
    """`k` in a row on a `rows` × `columns` board. X moves first. Under `misere` a line loses."""

    rows: int = 3
    columns: int = 3
    k: int = 3
    misere: bool = False

    def __post_init__(self) -> None:
        require_whole("the number of rows", self.rows, 1, 10**9)
        require_whole("the number of columns", self.columns, 1, 10**9)
        if self.cells > MAX_CELLS:
            raise InputError(
                f"a {self.rows}x{self.columns} board has {self.cells} cells; the limit is "
                f"{MAX_CELLS}, since every position is held in memory and each cell triples them"
            )
        require_whole("the length of a line", self.k, 1, max(self.rows, self.columns))

    @staticmethod
    def parse(game: "str | Game", misere: bool = False) -> "Game":
        """Read `ROWSxCOLSxK`, or `ROWSxCOLSxK misere`. A `Game` passes through."""
        match = re.fullmatch(
            r"(\d{1,9})[x×](\d{1,9})[x×](\d{1,9})( misere)?", str(game).lower().strip()
        )
        if not match:
            raise InputError(f"a game is written ROWSxCOLSxK, such as 3x3x3, not {game!r}")
        return _shared(Game(int(match[1]), int(match[2]), int(match[3]), misere or bool(match[4])))

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}x{self.k}" + (" misere" if self.misere else "")

    def __reduce__(self) -> tuple[object, ...]:
        return Game.parse, (str(self),)  # Leaves the cached tables behind.

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def most_positions(self) -> list[int]:
        """By ply, how many boards have the right number of marks."""
        return [comb(self.cells, ply) * comb(ply, ply // 2) for ply in range(self.cells + 1)]

    @property
    def most_moves(self) -> int:
        return sum(count * (self.cells - ply) for ply, count in enumerate(self.most_positions))

    @cached_property
    def lines(self) -> tuple[int, ...]:
        """Every run of `k` cells across, down or on a diagonal."""
        found = set()
        directions = [(0, 1), (1, 0), (1, 1), (1, -1)]
        for row, column, (down, right) in product(
            range(self.rows), range(self.columns), directions
        ):
            run = [(row + i * down, column + i * right) for i in range(self.k)]
            if all(r < self.rows and 0 <= c < self.columns for r, c in run):
                found.add(sum(1 << (r * self.columns + c) for r, c in run))
        return tuple(sorted(found))

    @cached_property
    def has_line(self) -> Bools:
        """For every set of marks, whether it holds a line."""
        marks = np.arange(1 << self.cells, dtype=np.uint16)
        return np.asarray(np.any([marks & line == line for line in self.lines], axis=0))

    def outcome(self, x_marks: Ints | int, o_marks: Ints | int) -> Ints:
        """What a board pays X: +1, -1, or 0 where neither seat has a line."""
        lead = self.has_line[x_marks].astype(np.int8) - self.has_line[o_marks]
        return np.asarray(-lead if self.misere else lead)

    def symmetries(self, symmetric: bool = True) -> Ints:
        """Where each cell goes (row) under each turn and flip (column); the identity is first."""
        cells = np.arange(self.cells, dtype=np.int32).reshape(self.rows, self.columns)
        images = [cells, cells[::-1], cells[:, ::-1], cells[::-1, ::-1]]
        if self.rows == self.columns:
            images += [image.T for image in images]
        return np.stack([image.ravel() for image in images[: None if symmetric else 1]], axis=1)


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

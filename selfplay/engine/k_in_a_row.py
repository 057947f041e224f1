"""Tic-tac-toe and its larger kin, up to Connect Four. A move is a cell, counted row by row."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from numbers import Integral

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError, require_whole
from selfplay.engine.bit_rules import BitRules, Marks, signed, with_mark
from selfplay.engine.compiled import CompiledGame, Effort
from selfplay.engine.game import Layout, X
from selfplay.engine.marks_graph import MOST_LISTED_CELLS, BoardCodes, MarksGraph, list_boards

MOST_CELLS = 64
"""A set of cells must fit in one machine word."""
NAMED_GAMES = {"tic-tac-toe": "3x3x3", "connect-four": "6x7x4 gravity"}
_NAME_OF = {shape: name for name, shape in NAMED_GAMES.items()}
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


@dataclass(frozen=True)
class Game(CompiledGame):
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
                "a game is written ROWSxCOLSxK, such as 3x3x3, or is connect-four, nim, vanishing, "
                f"ultimate, qubic, openspiel:NAME or a FILE.py of your own, not {game!r}"
            )
        rows, columns, k = map(int, match.groups())
        misere, gravity = bool(misere or "misere" in words), bool(gravity or "gravity" in words)
        return _shared(Game(rows, columns, k, misere, gravity))

    def _require_plain(self) -> None:
        if type(self) is not Game:
            raise InputError(
                f"{type(self).__name__} is a subclass of Game, whose rules cannot be replaced: "
                "they follow from rows, columns, k, misere and gravity. For other rules, write "
                "a game of your own, as docs/own-games.md shows"
            )

    @property
    def start(self) -> Marks:
        return 0, 0

    def turn(self, state: Marks) -> int:
        return (state[0] | state[1]).bit_count() % 2

    def moves(self, state: Marks) -> tuple[int, ...]:
        """The free cells (under gravity, the lowest of each column); none once a line is made."""
        return self._cells_of(self.rules.legal_cells(*state))

    def play(self, state: Marks, move: int) -> Marks:
        return with_mark(*state, self.turn(state), int(move))

    def result(self, state: Marks) -> int:
        return int(self.rules.outcome(*state))

    def _cells_of(self, cells: int) -> tuple[int, ...]:
        found, left = [], cells % (1 << self.cells)  # A set with cell 63 may be negative.
        while left:
            found.append((left & -left).bit_length() - 1)
            left &= left - 1
        return tuple(found)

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
        return _NAME_OF.get(str(self), str(self))

    def __reduce__(self) -> tuple[object, ...]:
        return Game.parse, (str(self),)  # Leaves the cached tables behind.

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def enumerable(self) -> bool:
        return self.cells <= MOST_LISTED_CELLS

    @property
    def size(self) -> int:
        return int(3**self.cells)

    @property
    def longest(self) -> int:
        return self.cells

    def graph(self, symmetric: bool) -> MarksGraph:
        if not self.enumerable:
            raise InputError(
                f"this needs every position of the game, which can be listed up to "
                f"{MOST_LISTED_CELLS} cells; {self} has {self.cells}"
            )
        return list_boards(self, self.rules, self._codings(), bool(symmetric))

    @lru_cache(maxsize=32)  # noqa: B019 (Games are few, and small.)
    def _codings(self) -> tuple[BoardCodes, BoardCodes]:
        return BoardCodes(self.symmetries(False)), BoardCodes(self.symmetries(True))

    def keys_on(self, state: Marks, layout: Layout) -> Ints:
        """From the board alone, so that a game can start without listing anything."""
        cells = np.array(self.moves(state), np.uint8)
        x_marks, o_marks, count = np.array([[state[0]], [state[1]], [len(cells)]])
        coding = self._codings()[layout.symmetric]
        return coding.keys((x_marks, o_marks), count, cells, layout.afterstates)

    def count_actions(self) -> int:
        return self.columns if self.gravity else self.cells

    def action_of(self, move: int) -> int:
        """Under gravity an action is a column, as in other libraries' Connect Four; else a cell."""
        return move % self.count_actions()

    def key_limit(self, layout: Layout) -> int:
        return self.size * (1 if layout.afterstates else MOST_LISTED_CELLS)

    def obvious_moves(self, state: Marks) -> list[int]:
        own, other = state if self.turn(state) == X else state[::-1]
        return list(self._cells_of(self.rules.obvious_cells(own, other)))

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

    def compiled(self, hasty: bool = False) -> BitRules:
        return self.rules

    def words(self, state: Marks) -> Ints:
        return np.array([signed(state[0]), signed(state[1])], np.int64)

    def state_in(self, words: Ints) -> Marks:
        return int(words[0]) % 2**64, int(words[1]) % 2**64

    @property
    def effort(self) -> Effort:
        moves, places = self.columns if self.gravity else 2 * self.cells // 3, 2 * self.cells
        return Effort(self.cells, moves, np.full(places, 1 / places), 100, 5)

    @lru_cache(maxsize=32)  # noqa: B019 (Games are few, and small.)
    def symmetries(self, symmetric: bool = True) -> Ints:
        cells = np.arange(self.cells, dtype=np.int32).reshape(self.rows, self.columns)
        images = [cells, cells[::-1], cells[:, ::-1], cells[::-1, ::-1]]
        if self.gravity:
            images = [cells, cells[:, ::-1]]
        elif self.rows == self.columns:
            images += [image.T for image in images]
        return np.stack([image.ravel() for image in images[: None if symmetric else 1]], axis=1)

    def text(self, state: Marks) -> str:
        """The cells in order, as in `XXO.O....`."""
        x_marks, o_marks = state
        return "".join(
            "X" if x_marks >> cell & 1 else "O" if o_marks >> cell & 1 else "."
            for cell in range(self.cells)
        )

    def show(self, state: Marks) -> str:
        text, width = self.text(state), self.columns
        return "\n".join(" ".join(text[i : i + width]) for i in range(0, len(text), width))

    def move_name(self, move: int) -> str:
        """People count from 1."""
        return f"column {move % self.columns + 1}" if self.gravity else str(move + 1)

    def move_as_data(self, move: int) -> int:
        return move + 1

    def read_move(self, text: str, state: Marks) -> list[int]:
        """From `5`, or from `b2`: a column, then a row from the top. Under gravity, a column."""
        if re.fullmatch(r"-?[0-9]{1,9}", text):
            what, most = ("columns", self.columns) if self.gravity else ("cells", self.cells)
            if not 1 <= int(text) <= most:
                raise InputError(f"{what} run from 1 to {most}")
            return [self.drop(state, int(text) - 1) if self.gravity else int(text) - 1]
        if not self.gravity and (match := re.fullmatch(r"([a-z]) ?([0-9]{1,9})", text.lower())):
            column, row = ord(match[1]) - ord("a"), int(match[2]) - 1
            if column >= self.columns or not 0 <= row < self.rows:
                raise InputError(f"{text} is off the board")
            return [row * self.columns + column]
        return []

    def drop(self, state: Marks, column: int) -> int:
        for cell in (legal := self.moves(state)):
            if cell % self.columns == column:
                return cell
        raise InputError("that column is full" if legal else "the game is over")

    def why_illegal(self, state: Marks, move: int) -> str:
        if not isinstance(move, Integral) or not 0 <= move < self.cells:
            return f"there is no cell {move!r}; a cell is an int from 0 to {self.cells - 1}"
        mark = self.text(state)[move]
        return "the cell below that one is free" if mark == "." else f"that cell is taken by {mark}"

    def read_state(self, text: str) -> Marks:
        """From its cells; or, under gravity, from the columns that were played, counted from 1.
        What no game can reach is refused."""
        if self.gravity and self.columns < 10 and re.fullmatch("[0-9]+", text):
            state = self.start
            for column in map(int, text):
                require_whole("a column", column, 1, self.columns)
                state = self.play(state, self.drop(state, column - 1))
            return state
        cells = text.upper().translate(str.maketrans("_-", "..", " /|\n"))
        if unknown := sorted(set(cells) - set("XO.")):
            raise InputError(f"board {text!r} holds {unknown[0]!r}; a cell is X, O or a dot")
        if len(cells) != self.cells:
            raise InputError(
                f"board {text!r} has {len(cells)} cells, but game {self} has {self.cells}"
            )
        x_marks, o_marks = (
            sum(1 << cell for cell, found in enumerate(cells) if found == mark) for mark in "XO"
        )
        if reason := self._why_impossible((x_marks, o_marks)):
            raise InputError(f"board {text!r} is impossible: {reason}")
        return x_marks, o_marks

    def _why_impossible(self, state: Marks) -> str | None:
        taken = state[0] | state[1]
        if state[0].bit_count() - state[1].bit_count() not in (0, 1):
            return "X moves first, so X has as many marks as O, or one more"
        if any(not self.rules.open_cells(taken ^ 1 << c) >> c & 1 for c in self._cells_of(taken)):
            return "under gravity no mark stands above a free cell; the first row is the top"
        if taken and not self._boards_before(state):
            if self.result(state) or self.rules.lines_in(state[0]):
                return "play went on after a line was made"
            return "no mark of the seat that moved last is on top of a column"
        # On a larger board, ruling out every order of the moves could take minutes.
        if self.gravity and self.enumerable and self.a_way_to(state) is None:
            return "X and O cannot have stacked these marks in turn"
        return None

    def a_way_to(self, state: Marks) -> list[int] | None:
        """The cells of one game that reaches this board, or None if none does."""
        dead_ends: set[Marks] = set()

        def way_to(board: Marks) -> list[int] | None:
            for cell, before in self._boards_before(board).items():
                if before not in dead_ends and (way := way_to(before)) is not None:
                    return [*way, cell]
                dead_ends.add(before)
            return [] if board == self.start else None

        return way_to(state)

    def _boards_before(self, state: Marks) -> dict[int, Marks]:
        """By the cell that was marked last: the unfinished board from which that leads here."""
        boards, taken = {}, state[0] | state[1]
        for cell in self._cells_of(state[1 - self.turn(state)]):
            before, above = (state[0] & ~(1 << cell), state[1] & ~(1 << cell)), cell - self.columns
            covered = self.gravity and above >= 0 and taken >> above & 1
            if not (covered or any(map(self.rules.lines_in, before))):
                boards[cell] = before
        return boards


def _cell_set(cells: Iterable[int]) -> int:
    return signed(sum(1 << cell for cell in cells))


@lru_cache(maxsize=16)
def _shared(game: Game) -> Game:
    """The first game seen that equals this one, whose tables are already built."""
    return game


TIC_TAC_TOE = _shared(Game())

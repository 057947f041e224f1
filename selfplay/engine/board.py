"""One position, for people: immutable, printable and checked."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Integral

from grid._support.errors import InputError
from selfplay.engine.k_in_a_row import TIC_TAC_TOE, Game, X


@dataclass(frozen=True, repr=False)
class Board:
    """A position. Cells count from 0, row by row; messages for people count them from 1.

    >>> print(Board().play(4).play(0))
    O . .
    . X .
    . . .
    """

    game: Game = TIC_TAC_TOE
    x_marks: int = 0
    o_marks: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.game, Game):
            raise InputError(f"to read a board from text, use Board.parse({self.game!r})")

    @staticmethod
    def parse(text: str, game: str | Game = TIC_TAC_TOE) -> "Board":
        """Read cells row by row, as in `XXO.O....`, and refuse what no game can reach."""
        game = Game.parse(game)
        cells = text.upper().translate(str.maketrans("_-", "..", " /|\n"))
        if unknown := sorted(set(cells) - set("XO.")):
            raise InputError(f"board {text!r} holds {unknown[0]!r}; a cell is X, O or a dot")
        if len(cells) != game.cells:
            raise InputError(
                f"board {text!r} has {len(cells)} cells, but game {game} has {game.cells}"
            )
        x_marks, o_marks = (
            sum(1 << cell for cell, found in enumerate(cells) if found == mark) for mark in "XO"
        )
        board = Board(game, x_marks, o_marks)
        if reason := board._why_impossible():
            raise InputError(f"board {text!r} is impossible: {reason}")
        return board

    def _why_impossible(self) -> str | None:
        if self.x_marks.bit_count() - self.o_marks.bit_count() not in (0, 1):
            return "X moves first, so X has as many marks as O, or one more"
        taken = self.x_marks | self.o_marks
        if any(not self._could_be_placed(cell) for cell in self._cells_of(taken)):
            return "under gravity no mark stands above a free cell; the first row is the top"
        if self.ply and not self._boards_before():
            if self.outcome or self.game.rules.lines_in(self.x_marks):
                return "play went on after a line was made"
            return "no mark of the seat that moved last is on top of a column"
        # On a larger board, ruling out every order of the moves could take minutes.
        if self.game.gravity and self.game.enumerable and self.a_way_here() is None:
            return "X and O cannot have stacked these marks in turn"
        return None

    def a_way_here(self) -> list[int] | None:
        """The cells of one game that reaches this board, or None if none does."""
        dead_ends: set[Board] = set()

        def way_to(board: Board) -> list[int] | None:
            for before in board._boards_before():
                if before not in dead_ends and (way := way_to(before)) is not None:
                    moved = (board.x_marks | board.o_marks) ^ (before.x_marks | before.o_marks)
                    return [*way, moved.bit_length() - 1]
                dead_ends.add(before)
            return None if board.ply else []

        return way_to(self)

    def _could_be_placed(self, cell: int) -> bool:
        others = (self.x_marks | self.o_marks) & ~(1 << cell)
        return bool(self.game.rules.open_cells(others) >> cell & 1)

    def _boards_before(self) -> list["Board"]:
        """The unfinished boards from which one move leads here."""
        rules, boards = self.game.rules, []
        for cell in self._cells_of(self.o_marks if self.seat == X else self.x_marks):
            x_marks, o_marks = self.x_marks & ~(1 << cell), self.o_marks & ~(1 << cell)
            above = cell - self.game.columns
            covered = self.game.gravity and above >= 0 and self[above] != "."
            if not (covered or rules.lines_in(x_marks) or rules.lines_in(o_marks)):
                boards.append(Board(self.game, x_marks, o_marks))
        return boards

    def _cells_of(self, cells: int) -> tuple[int, ...]:
        return tuple(cell for cell in range(self.game.cells) if cells >> cell & 1)

    @cached_property
    def text(self) -> str:
        """The cells in order, as in `XXO.O....`."""
        return "".join(
            "X" if self.x_marks >> cell & 1 else "O" if self.o_marks >> cell & 1 else "."
            for cell in range(self.game.cells)
        )

    @property
    def ply(self) -> int:
        """How many moves have been played."""
        return (self.x_marks | self.o_marks).bit_count()

    @property
    def seat(self) -> int:
        """Whose turn it is: 0 for X, 1 for O."""
        return self.ply % 2

    @property
    def to_move(self) -> str:
        """Whose turn it is: "X" or "O"."""
        return "XO"[self.seat]

    @cached_property
    def outcome(self) -> int:
        """+1 if X has won, -1 if O has, else 0."""
        return int(self.game.rules.outcome(self.x_marks, self.o_marks))

    @property
    def winner(self) -> str | None:
        return {1: "X", -1: "O", 0: None}[self.outcome]

    @property
    def finished(self) -> bool:
        return not self.legal_moves

    @cached_property
    def legal_moves(self) -> tuple[int, ...]:
        """The free cells (under gravity, the lowest of each column); none once a line is made."""
        return self._cells_of(self.game.rules.legal_cells(self.x_marks, self.o_marks))

    @property
    def line(self) -> tuple[int, ...]:
        """The cells of the line, or lines, that ended the game."""
        lines = [line for line in self.game.lines if {self[c] for c in line} in ({"X"}, {"O"})]
        return tuple(sorted({cell for line in lines for cell in line}))

    def drop(self, column: int) -> int:
        """Under gravity, the cell that a mark dropped into `column` lands on."""
        for cell in self.legal_moves:
            if cell % self.game.columns == column:
                return cell
        raise InputError("the game is over" if self.finished else "that column is full")

    def play(self, cell: int) -> "Board":
        """The board after the seat to move marks `cell`."""
        if self.finished:
            raise InputError("the game is over")
        if not isinstance(cell, (int, Integral)) or not 0 <= cell < self.game.cells:
            last = self.game.cells - 1
            raise InputError(f"there is no cell {cell!r}; a cell is an int from 0 to {last}")
        if cell not in self.legal_moves:
            taken = f"that cell is taken by {self[cell]}"
            raise InputError(taken if self[cell] != "." else "the cell below that one is free")
        mark = 1 << int(cell)
        if self.seat == X:
            return _shared(self.game, self.x_marks | mark, self.o_marks)
        return _shared(self.game, self.x_marks, self.o_marks | mark)

    def __getitem__(self, cell: int) -> str:
        return self.text[cell]

    def __len__(self) -> int:
        return self.game.cells

    def __str__(self) -> str:
        text, width = self.text, self.game.columns
        return "\n".join(" ".join(text[i : i + width]) for i in range(0, len(text), width))

    def __repr__(self) -> str:
        return f"Board.parse({self.text!r}, {str(self.game)!r})"


# Boards recur from game to game. One that is met again already knows its text and legal moves.
_shared = lru_cache(maxsize=8192)(Board)

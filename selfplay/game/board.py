"""One position, for people: immutable, printable and checked."""

from dataclasses import dataclass
from numbers import Integral

from grid._support.errors import InputError
from selfplay.game.rules import TIC_TAC_TOE, Game, O, X, mark_codes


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
        if self.ply == 0:
            return None
        next_marks, last_marks = self.x_marks, self.o_marks
        if self.seat == O:
            next_marks, last_marks = last_marks, next_marks
        one_move_ago = [last_marks & ~(1 << cell) for cell in range(self.game.cells)]
        if self.game.has_line[next_marks] or self.game.has_line[one_move_ago].all():
            return "play went on after a line was made"
        return None

    @property
    def text(self) -> str:
        """The cells in order, as in `XXO.O....`."""
        return "".join(
            "X" if self.x_marks >> cell & 1 else "O" if self.o_marks >> cell & 1 else "."
            for cell in range(self.game.cells)
        )

    @property
    def code(self) -> int:
        """The board as a number in base 3."""
        codes = mark_codes(self.game, False)
        return int(codes[self.x_marks, 0] + 2 * codes[self.o_marks, 0])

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

    @property
    def outcome(self) -> int:
        """+1 if X has won, -1 if O has, else 0."""
        return int(self.game.outcome(self.x_marks, self.o_marks))

    @property
    def winner(self) -> str | None:
        return {1: "X", -1: "O", 0: None}[self.outcome]

    @property
    def finished(self) -> bool:
        return not self.legal_moves

    @property
    def legal_moves(self) -> tuple[int, ...]:
        """The free cells, or none once a line is made."""
        if self.game.has_line[self.x_marks] or self.game.has_line[self.o_marks]:
            return ()
        taken = self.x_marks | self.o_marks
        return tuple(cell for cell in range(self.game.cells) if not taken >> cell & 1)

    def play(self, cell: int) -> "Board":
        """The board after the seat to move marks `cell`."""
        if self.finished:
            raise InputError("the game is over")
        if not isinstance(cell, Integral) or not 0 <= cell < self.game.cells:
            raise InputError(f"there is no cell {cell!r}; they run from 0 to {self.game.cells - 1}")
        if cell not in self.legal_moves:
            raise InputError(f"that cell is taken by {self[cell]}")
        mark = 1 << int(cell)
        if self.seat == X:
            return Board(self.game, self.x_marks | mark, self.o_marks)
        return Board(self.game, self.x_marks, self.o_marks | mark)

    def __getitem__(self, cell: int) -> str:
        return self.text[cell]

    def __len__(self) -> int:
        return self.game.cells

    def __str__(self) -> str:
        text, width = self.text, self.game.columns
        return "\n".join(" ".join(text[i : i + width]) for i in range(0, len(text), width))

    def __repr__(self) -> str:
        return f"Board.parse({self.text!r}, {str(self.game)!r})"

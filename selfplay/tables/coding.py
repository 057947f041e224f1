"""One way to read a table's symbols and moves, and where it puts each entry in the game."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.errors import InputError
from selfplay.game.board import Board
from selfplay.tables.entries import Entries
from selfplay.tables.move_facts import MoveFacts
from selfplay.tables.symbols import FREE

IMPOSSIBLE, FINISHED, OCCUPIED, NO_SUCH_CELL = -1, -2, -3, -4
"""What an entry gets in place of a move."""
FEW_ENTRIES = 20
"""In a table with fewer, an entry that breaks the rules is most likely a slip of the keyboard."""


@dataclass(frozen=True, eq=False)
class Coding:
    entries: Entries
    facts: MoveFacts
    roles: tuple[int, ...]
    """Which symbol is the free cell, which is X (or the agent), and which is the other."""
    own_marks: bool
    """Whether the agent wears the same symbol in both seats."""
    moves_from: int
    column_first: bool = False

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(self.entries.symbols[role] for role in self.roles)

    @property
    def is_literal(self) -> bool:
        """Whether the letter X is X, and O is O."""
        return not self.own_marks and self.symbols[1] in "X" and self.symbols[2] in "O"

    @property
    def marks(self) -> tuple[Ints, Ints]:
        """The cells of X, and of O."""
        mine, theirs = (self.entries.cells_with[role] for role in self.roles[1:])
        if not self.own_marks:
            return mine, theirs
        # On an even board X is to move, and O has just moved.
        is_even = np.bitwise_count(mine) == np.bitwise_count(theirs)
        agent_is_x = is_even != self.entries.afterstates
        return np.where(agent_is_x, mine, theirs), np.where(agent_is_x, theirs, mine)

    @property
    def cells(self) -> Ints:
        """The cell of each entry's move, or -1."""
        game, moves = self.facts.graph.game, self.entries.moves - self.moves_from
        if moves.shape[1] == 1:
            return np.where((moves[:, 0] >= 0) & (moves[:, 0] < game.cells), moves[:, 0], -1)
        row, column = moves.T[::-1] if self.column_first else moves.T
        inside = (row >= 0) & (row < game.rows) & (column >= 0) & (column < game.columns)
        return np.where(inside, row * game.columns + column, -1)

    @cached_property
    def moves(self) -> Ints:
        """The graph's move for each entry, or why it has none."""
        facts = self.facts
        position = facts.find(*self.marks)
        if self.entries.afterstates:
            move = np.where(position == 0, FINISHED, facts.arrival[position])
            return np.where(position < 0, IMPOSSIBLE, move)
        cell, legal = self.cells, facts.legal_cells[position]
        bit = 1 << np.maximum(cell, 0)
        move = facts.graph.first_move[position] + np.bitwise_count(legal & (bit - 1))
        faults = [position < 0, cell < 0, legal == 0, legal & bit == 0]
        return np.select(faults, [IMPOSSIBLE, NO_SUCH_CELL, FINISHED, OCCUPIED], move)

    @property
    def strays(self) -> Bools:
        """The entries that speak against this coding."""
        entries, moves = self.entries, self.moves
        if (moves >= 0).all():
            return moves < 0
        # A table with a value for every cell of each board has to put something in the taken ones.
        every_cell = len(moves) >= 0.95 * entries.boards * self.facts.graph.game.cells
        excused = [OCCUPIED] if every_cell else []
        # Many learners make a row for a board before they see that its game is over.
        if entries.afterstates or len(moves) >= FEW_ENTRIES:
            excused.append(FINISHED)
        return np.asarray((moves < 0) & ~np.isin(moves, excused) & entries.learned)

    @cached_property
    def stray_share(self) -> float:
        strays = int(self.strays.sum())
        return strays and strays / int(self.entries.learned.sum())

    def fault(self, entry: int) -> str:
        """Why an entry has no move."""
        game = self.facts.graph.game
        x_marks, o_marks = (int(marks[entry]) for marks in self.marks)
        text = Board(game, x_marks, o_marks).text
        move = ", ".join(map(str, self.entries.moves[entry].tolist()))
        if self.moves[entry] == OCCUPIED:
            return f"cell {self.cells[entry] + 1} of board {text} is occupied"
        if self.moves[entry] == FINISHED:
            return f"the game on board {text} is over, so it has no move"
        if self.moves[entry] == NO_SUCH_CELL:
            named = "the move" if "-" in move else f"move {move}"
            return f"{named} is not a cell, if moves count from {self.moves_from}"
        try:
            Board.parse(text, game)
        except InputError as problem:
            return str(problem)
        return f"board {text!r} is impossible"

    def __str__(self) -> str:
        free, first, second = (symbol or "nothing" for symbol in self.symbols)
        roles = ("the agent", "its opponent") if self.own_marks else ("X", "O")
        words = [] if free == FREE else [f"{free} is free"]
        if self.is_literal:
            words.append("X and O as written")
        else:
            words += [f"{first} is {roles[0]}", f"{second} is {roles[1]}"]
        if self.entries.afterstates:
            words.append("boards are afterstates")
        elif self.entries.moves.shape[1] == 1:
            words.append(f"moves are cells from {self.moves_from}")
        else:
            pair = "(column, row)" if self.column_first else "(row, column)"
            words.append(f"moves are {pair} from {self.moves_from}")
        return ", ".join(filter(None, [*words, self.entries.remark]))

"""One position of any game, for people: immutable, printable and checked."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from grid._support.arrays import Ints
from grid._support.errors import InputError, require_choice
from selfplay.engine.game import SEAT_NAMES, Graph, Move, Rules, State
from selfplay.engine.k_in_a_row import TIC_TAC_TOE, Game
from selfplay.engine.lookup import GameLike, find_game


@dataclass(frozen=True, repr=False, init=False)
class Board:
    """A position; without a `state`, the start of the game. Moves are the game's own. In k in a
    row they are cells, which count from 0, row by row; messages for people count them from 1.

    >>> print(Board().play(4).play(0))
    O . .
    . X .
    . . .
    """

    game: Rules
    key: State
    """The state as the rules hold it. Only for an array does that differ from `state`."""

    def __init__(self, game: GameLike = TIC_TAC_TOE, state: State = ...) -> None:
        if isinstance(game, str) and not game.upper().strip("XO._-/| "):
            raise InputError(f"to read a board from text, use Board.parse({game!r})")
        rules = game if isinstance(game, Rules) else find_game(game)
        vars(self).update(game=rules, key=rules.start if state is ... else rules.key_of(state))

    @staticmethod
    def parse(text: str, game: GameLike = TIC_TAC_TOE) -> "Board":
        """Read a board's `text`, such as `XXO.O....`, and refuse what no game can reach."""
        rules = find_game(game)
        return Board(rules, rules.read_state(text))

    @staticmethod
    def at(graph: Graph, position: int) -> "Board":
        return _with_key(graph.game, graph.state(position))

    @property
    def state(self) -> State:
        return self.game.state_of(self.key)

    @cached_property
    def text(self) -> str:
        """On one line, as in `XXO.O....`."""
        return self.game.text(self.key)

    @property
    def seat(self) -> int:
        """Whose turn it is: 0 for X, 1 for O."""
        return self.game.turn(self.key)

    @property
    def to_move(self) -> str:
        """Whose turn it is: "X" or "O"."""
        return "XO"[self.seat]

    @cached_property
    def legal_moves(self) -> tuple[Move, ...]:
        return self.game.moves(self.key)

    @property
    def finished(self) -> bool:
        return not self.legal_moves

    @cached_property
    def outcome(self) -> int:
        """+1 if X has won, -1 if O has, else 0."""
        return self.game.result(self.key)

    @property
    def winner(self) -> str | None:
        return {1: "X", -1: "O", 0: None}[self.outcome]

    def play(self, move: Move) -> "Board":
        """The board after the seat to move makes `move`."""
        legal = self.legal_moves
        try:
            move = legal[legal.index(move)]  # The game gets its own value, not one that equals it.
        except ValueError:
            reason = self.game.why_illegal(self.key, move) if legal else "the game is over"
            raise InputError(reason) from None
        return _shared(id(self.game), self.game, self.game.play(self.key, move))

    def moves_by_action(self) -> dict[int, Move]:
        """The legal moves, under the numbers that other libraries know them by."""
        return {self.game.action_of(move): move for move in self.legal_moves}

    def __str__(self) -> str:
        return self.game.show(self.key)

    def __repr__(self) -> str:
        return f"Board.parse({self.text!r}, {str(self.game)!r})"

    def __bool__(self) -> bool:
        return True

    # The rest is for k in a row, whose boards are cells with marks.

    @property
    def grid(self) -> Game:
        if not isinstance(self.game, Game):
            raise InputError(f"a board of {self.game} has no cells or marks; use board.state")
        return self.game

    def __getitem__(self, cell: int) -> str:
        return self.text[: self.grid.cells][cell]

    def __len__(self) -> int:
        return self.grid.cells

    @property
    def ply(self) -> int:
        """How many moves have been played."""
        return self.grid.cells - self.text.count(".")

    @property
    def line(self) -> tuple[int, ...]:
        """The cells of the line, or lines, that ended the game."""
        lines = [line for line in self.grid.lines if {self[c] for c in line} in ({"X"}, {"O"})]
        return tuple(sorted({cell for line in lines for cell in line}))

    def drop(self, column: int) -> int:
        """Under gravity, the cell that a mark dropped into `column` lands on."""
        return self.grid.drop(self.key, column)


@lru_cache(maxsize=8192)
def _shared(_: int, game: Rules, state: State) -> Board:
    """Boards recur from game to game. One that is met again already knows its text and moves.
    Games that are equal may draw their boards differently, so the first argument is its `id`."""
    return _with_key(game, state)


def _with_key(game: Rules, key: State) -> Board:
    """The rules have made `key` themselves, so nothing need be looked up or checked."""
    board = object.__new__(Board)
    object.__setattr__(board, "game", game)
    object.__setattr__(board, "key", key)
    return board


def boards(
    game: GameLike = "3x3x3",
    *,
    misere: bool = False,
    to_move: str | None = None,
    symmetry: bool = False,
) -> list[Board]:
    """All boards that play can reach, from the start to the finished ones.

    `to_move` keeps those on which "x" or "o" has a move. With `symmetry`, one board stands for
    all of its turns and flips.

    >>> len(boards()), len(boards(symmetry=True)), len(boards(to_move="x"))
    (5478, 765, 2423)
    """
    graph = find_game(game, misere).graph(symmetry)
    positions: Ints = np.arange(graph.positions)
    if to_move is not None:
        require_choice("to_move", str(to_move).lower(), SEAT_NAMES)
        positions = graph.positions_of((SEAT_NAMES.index(to_move.lower()),))
    return [Board.at(graph, position) for position in positions.tolist()]

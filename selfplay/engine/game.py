"""The one game interface: a game's `Rules`, and its `Graph` if it can be listed.

Everything above the engine knows a game by these two classes alone. States and moves are the
game's own values. Seats need not alternate, and play may go on for ever, which is a draw.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import require_choice
from grid._support.jit import kernel

X, O = 0, 1  # noqa: E741
SEAT_NAMES = ("x", "o")
CUT_OFF = 1000
"""A game that is played out, and has not ended after so many plies, counts as a draw."""
State: TypeAlias = Any
Move: TypeAlias = Any
Scalar = TypeVar("Scalar", bound=np.generic)


def parse_seats(text: str) -> tuple[int, ...]:
    require_choice("the seat", text.lower(), ("x", "o", "both"))
    return {"x": (X,), "o": (O,), "both": (X, O)}[text.lower()]


@dataclass(frozen=True)
class Layout:
    """Which moves share one entry of a table: those that lead to the same state, with
    `afterstates`; and those that are turns or flips of each other, with `symmetric`."""

    afterstates: bool = False
    symmetric: bool = False


class Rules(ABC):
    """Five names are the whole of a game. The rest says how to list it, store it and show it."""

    @property
    @abstractmethod
    def start(self) -> State: ...

    @abstractmethod
    def turn(self, state: State) -> int:
        """X or O."""

    @abstractmethod
    def moves(self, state: State) -> tuple[Move, ...]:
        """Always in the same order, and none once the game is over."""

    @abstractmethod
    def play(self, state: State, move: Move) -> State: ...

    @abstractmethod
    def result(self, state: State) -> int:
        """+1 if X has won, -1 if O has, and otherwise 0."""

    def key_of(self, state: State) -> State:
        """The game's own state as these methods take it, which is in a form that can be hashed."""
        return state

    def state_of(self, key: State) -> State:
        return key

    @property
    def enumerable(self) -> bool:
        """Whether all of its positions can be listed, so that nothing need be sampled."""
        return True

    @abstractmethod
    def graph(self, symmetric: bool) -> "Graph":
        """With `symmetric`, one position may stand for all of its turns and flips."""

    @property
    @abstractmethod
    def size(self) -> int:
        """At least its number of positions."""

    @property
    @abstractmethod
    def longest(self) -> int:
        """The most plies in a game or, if it can be endless, as many as are worth playing."""

    @property
    def may_be_endless(self) -> bool:
        return False

    def keys_on(self, state: State, layout: Layout) -> Ints:
        """The `Graph.keys` of one state's moves."""
        graph = self.graph(layout.symmetric)
        return graph.keys(layout)[list(graph.moves_from(state).values())]

    def key_limit(self, layout: Layout) -> int:
        """Every key is below this."""
        return int(self.graph(layout.symmetric).keys(layout).max()) + 1

    def obvious_moves(self, state: State) -> list[Move]:
        """Those of one state's moves that are `Graph.obvious`."""
        graph = self.graph(True)
        return [move for move, index in graph.moves_from(state).items() if graph.obvious[index]]

    @abstractmethod
    def count_actions(self) -> int:
        """Other libraries number a game's moves, from 0 up to this."""

    @abstractmethod
    def action_of(self, move: Move) -> int: ...

    @property
    def identity(self) -> str:
        """Changes when the rules do. Stored runs are matched by it."""
        return str(self)

    @property
    def title(self) -> str:
        """Its name in reports."""
        return str(self)

    @property
    def shortest_text(self) -> str:
        """What to type for it after --game."""
        return str(self)

    @property
    def notes(self) -> list[str]:
        """What is odd about the rules, and so may be a slip."""
        return []

    @abstractmethod
    def text(self, state: State) -> str:
        """One line, which `read_state` takes."""

    @abstractmethod
    def read_state(self, text: str) -> State: ...

    @abstractmethod
    def show(self, state: State) -> str: ...

    @abstractmethod
    def move_name(self, move: Move) -> str:
        """As a person reads it."""

    @abstractmethod
    def move_as_data(self, move: Move) -> Any:
        """As JSON and CSV have it."""

    @abstractmethod
    def read_move(self, text: str, state: State) -> list[Move]:
        """The one move that a person typed; or none, if the text is no attempt at a move."""

    @abstractmethod
    def why_illegal(self, state: State, move: Move) -> str: ...


@dataclass(frozen=True, eq=False)
class Graph(ABC):
    """A whole game as flat arrays. Positions and moves are numbers, and position 0 is the start.

    The moves of position `p` are `first_move[p]` up to `first_move[p + 1]`, in the rules' order. A
    *policy* is an array with a probability for each move. A symmetric graph keeps one position of
    each class, with all of its moves, so chances and counts of games are unchanged.
    """

    game: Rules
    first_move: Ints
    successor: Ints
    seat: Ints
    """Who is to move in each position."""
    outcome: Ints
    """What each position pays X."""
    cyclic: bool
    """Whether a position can come again. If not, every move leads to a later position."""

    @property
    def positions(self) -> int:
        return len(self.seat)

    @property
    def moves(self) -> int:
        return len(self.successor)

    @cached_property
    def move_count(self) -> Ints:
        return np.diff(self.first_move)

    @cached_property
    def class_size(self) -> Ints:
        """How many different states each position stands for."""
        return np.ones(self.positions, np.uint8)

    def per_move(self, per_position: NDArray[Scalar]) -> NDArray[Scalar]:
        """Give each move the entry of the position in which it is played."""
        return np.repeat(per_position, self.move_count)

    def per_position(self, bits: NDArray[Scalar]) -> NDArray[Scalar]:
        """For each position, the bits that are set for any of its moves."""
        joined, has_moves = np.zeros(self.positions, bits.dtype), self.move_count > 0
        joined[has_moves] = np.bitwise_or.reduceat(bits, self.first_move[:-1][has_moves])
        return joined

    def position_of(self, move: int) -> int:
        return int(np.searchsorted(self.first_move, move, side="right")) - 1

    def positions_of(self, seats: tuple[int, ...]) -> Ints:
        """Those in which one of `seats` has a move to make."""
        return np.flatnonzero((self.move_count > 0) & np.isin(self.seat, seats))

    def results(self) -> Ints:
        """What each move gets its maker at once: +1, -1, or 0 for a draw or an unfinished game."""
        side = np.where(self.seat == X, np.int8(1), np.int8(-1))
        return np.asarray(self.outcome[self.successor] * self.per_move(side))

    @cached_property
    def uniform(self) -> Floats:
        """The policy of the random player."""
        return 1 / self.per_move(self.move_count)

    @cached_property
    def obvious(self) -> Bools:
        """The moves that win at once; else those that avoid a loss in one; else all."""
        results = self.results()
        hands_over = self.seat[self.successor] != self.per_move(self.seat)
        loses = (results < 0) | (hands_over & self.per_position(results > 0)[self.successor])
        return self.greedy(2.0 * (results > 0) - loses) > 0

    def greedy(self, scores: Floats | Ints, slot: Ints | None = None) -> Floats:
        """The policy that picks evenly among the best moves. Move `m` scores `scores[slot[m]]`."""
        policy = np.empty(self.moves)
        slot = np.arange(self.moves, dtype=np.int32) if slot is None else slot
        _share_among_best(self.first_move, np.asarray(scores, np.float64), slot, policy)
        return policy

    def greedy_for(self, to_x: Floats | Ints, to_o: Floats | Ints) -> Floats:
        """The same, where each seat has a score for the position that its move leads to."""
        slot = self.per_move(self.seat * np.int32(self.positions)) + self.successor
        return self.greedy(np.concatenate([to_x, to_o], dtype=np.float64), slot)

    # The passes need only what is above. The rest leads back to the game's own states and moves.

    @abstractmethod
    def state(self, position: int) -> State: ...

    @abstractmethod
    def find(self, state: State) -> int:
        """The position that stands for `state`."""

    @abstractmethod
    def moves_from(self, state: State) -> dict[Move, int]:
        """For each of the state's legal moves, the move of the graph that stands for it."""

    def move_on(self, state: State, move: int) -> Move:
        """The reverse of `moves_from`."""
        return next(own for own, number in self.moves_from(state).items() if number == move)

    @abstractmethod
    def own_moves(self, moves: Ints) -> list[Move]:
        """As they are played on the positions that the graph keeps."""

    def texts(self, positions: Ints) -> list[str]:
        return [self.game.text(self.state(position)) for position in positions.tolist()]

    @abstractmethod
    def keys(self, layout: Layout) -> Ints:
        """A number for each move, which follows from the rules alone. Moves with equal keys share
        an entry of a table."""


@kernel
def _share_among_best(first_move: Ints, scores: Floats, slot: Ints, policy: Floats) -> None:
    for position in range(len(first_move) - 1):
        first, last = first_move[position], first_move[position + 1]
        best, ties = -np.inf, 0
        for move in range(first, last):
            policy[move] = scores[slot[move]]
            best = max(best, policy[move])
        for move in range(first, last):
            ties += policy[move] == best
        share = 1 / max(ties, 1)
        for move in range(first, last):
            policy[move] = share if policy[move] == best else 0.0

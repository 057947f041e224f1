"""A game as compiled code meets it: pattern tables, the search, the proof and `mcts`.

There a state is a row of 64-bit words, and a move is a whole number. K in a row and games on NumPy
arrays both come in this form, so each of those four is written once.
"""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from grid._support.arrays import Floats, Ints
from grid._support.jit import inlined
from selfplay.engine.game import Rules, State

MOST_MOVES = 1000
"""In one position."""
UNKNOWN = 1 << 30
"""For a number of plies."""
DRAWN = 1e-300
"""The score of a move that ends the game in a draw. No sum of weights is so near 0, yet not 0."""
LOOKUPS_A_SECOND = 1e9
"""About how many weights a core can look up. That is the unit of all `Effort`."""


class CompiledRules(Protocol):
    """Four methods are the rules. A `moves` that is to be filled has room for MOST_MOVES."""

    def seat_of(self, state: Ints) -> int: ...

    def list_moves(self, state: Ints, moves: Ints) -> int:
        """Fill `moves`, and return how many there are."""

    def advance(self, state: Ints, move: int, after: Ints) -> None: ...

    def paid(self, state: Ints) -> int:
        """What a finished game pays X."""

    # Patterns see a state as a digit in each of its *places*.

    def differences(self, before: Ints, after: Ints, places: Ints, steps: Ints) -> int:
        """List the places whose digits differ, and by how much. Returns how many there are."""

    # The rest could be worked out from those. A game may know a shortcut.

    def changes(self, state: Ints, move: int, places: Ints, steps: Ints) -> int:
        """The `differences` that a move makes."""

    def mark_endings(self, state: Ints, moves: Ints, scores: Floats) -> None:
        """Score each move that ends the game: +∞ if the mover wins, -∞ if it loses, else DRAWN."""

    def mark_obvious(self, state: Ints, moves: Ints, marks: Floats) -> None:
        """Give the highest marks to the moves that are `Graph.obvious`."""

    def worth_searching(self, state: Ints, moves: Ints) -> tuple[int, int]:
        """List moves among which is a best one. Where none is listed, the second number is what
        perfect play pays X."""

    def worth_proving(self, state: Ints, seat: int, claim: int, moves: Ints) -> int:
        """List the moves after which `seat`, which always takes a win in one, might get less than
        `claim`. Returns -1 if the game is over."""

    def least_image(self, state: Ints, images: Ints, least: Ints) -> None:
        """One of the state's turns and flips, and if that is quick, the same for all of them."""

    def plies_left(self, state: Ints) -> int:
        """At most; or UNKNOWN, and then play may cycle."""


class Effort(NamedTuple):
    """What a typical game takes. Budgets follow from this and not from a clock, so they repeat."""

    plies: int
    moves: int
    """In a position."""
    changes: Floats
    """By place: the share of moves that change it."""
    to_list: int
    to_play: int
    """The time of listing a position's moves, and of playing one, in look-ups of a weight."""


class CompiledGame(Rules):
    """Rules that can be played without being listed."""

    @abstractmethod
    def compiled(self, hasty: bool = False) -> Any:
        """`CompiledRules`, for one thread. If `hasty`, they mark endings only if that is quick."""

    @abstractmethod
    def words(self, state: State) -> Ints: ...

    @abstractmethod
    def state_in(self, words: Ints) -> State: ...

    @abstractmethod
    def symmetries(self, symmetric: bool = True) -> Ints:
        """Where each cell goes (row) under each turn and flip (column); the identity is first."""

    @property
    @abstractmethod
    def effort(self) -> Effort: ...

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        """Around compiled code, which can say only that the game's own code has failed."""
        yield


@inlined
def copy_state(state: Ints, copy: Ints) -> None:
    for word in range(len(state)):  # A slice assignment would allocate.
        copy[word] = state[word]


@inlined
def is_same(state: Ints, row: Ints) -> bool:
    """Whether `row` begins with the state. States are stored whole, so that no hash can lie."""
    for word in range(len(state)):  # noqa: SIM110 (Numba has no `all`.)
        if state[word] != row[word]:
            return False
    return True


@inlined
def row_of(state: Ints, table: Ints) -> int:
    """The table has a power of 2 of them. Multiplying stirs all of a word into the top bits."""
    stirred = 0
    for word in state:
        stirred = (stirred ^ stirred >> 31 ^ word ^ word >> 29) * 0x2545F4914F6CDD1D
    return stirred >> 38 & (len(table) - 1)

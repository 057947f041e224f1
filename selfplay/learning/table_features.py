"""The plain table of Q-values, as the learning loop sees it."""

from typing import NamedTuple

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import compiled_methods


@compiled_methods
class TableFeatures(NamedTuple):
    """The features of a plain table: the value of move `m` is held in the one slot `slot[m]`.

    Moves may share a slot. That is all there is to symmetry, to afterstates, and to learning V(s)
    in place of Q(s, a).
    """

    slot: Ints
    weights: Floats
    """By table and slot. Table 0 holds Q, and the others are the algorithm's own."""
    visits: Ints

    def read(self, table: int, state: int, first: int, values: Floats) -> None:
        """Fill `values` with those of the moves from `first` on."""
        for action in range(len(values)):
            values[action] = self.weights[table, self.slot[first + action]]

    def add(self, table: int, state: int, move: int, change: float) -> None:
        self.weights[table, self.slot[move]] += change

    def end_episode(self) -> None:
        """Features may put off what they are told to add until now. A table does not."""

    def count_visits(self, move: int, more: int) -> int:
        """Add `more` to the move's visits, and return them."""
        self.visits[self.slot[move]] += more
        return int(self.visits[self.slot[move]])

    def share_a_value(self, move: int, other: int) -> bool:
        return bool(self.slot[move] == self.slot[other])

    def learned(self) -> tuple[Bools, dict[str, Floats | Ints]]:
        """For checkpoints: which slots have changed, and the arrays kept per slot."""
        return self.visits > 0, {"values": self.weights, "visits": self.visits}

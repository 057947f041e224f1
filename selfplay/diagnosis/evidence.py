"""A table's entries, sorted into the kinds of move whose values a correct learner cannot choose.

A move that wins at once is always updated towards the reward for a win, whatever the algorithm,
the exploration or the opponent. Such moves tell a bug from a lack of training.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from selfplay.diagnosis.true_values import Rewards, exact_q
from selfplay.exact.graph import Graph
from selfplay.tables.layouts import assign_slots
from selfplay.tables.move_facts import MoveFacts, move_facts
from selfplay.tables.table import Table


@dataclass(frozen=True, eq=False)
class Evidence:
    """For one seat. Each array has an element for each entry that the table has."""

    facts: MoveFacts
    seat: int
    table: Table
    moves: Ints
    """One move of the graph for each entry."""
    values: Floats

    @staticmethod
    def gather(table: Table, graph: Graph, seat: int) -> "Evidence":
        facts, slots = move_facts(graph), assign_slots(graph, table.layout)
        a_move = np.empty(len(slots.keys), np.intp)
        a_move[slots.of_move] = np.arange(graph.moves)
        present = (slots.seat == seat) & np.isin(slots.keys, table.keys)
        return Evidence(facts, seat, table, a_move[present], table.lookup(slots.keys)[present])

    def _surely_ends_in(self, result: int) -> Bools:
        """The moves that end the game so, at once or whatever the reply."""
        facts = self.facts
        other_reply = facts.some_reply(~facts.ends | (facts.result != -result))
        return np.where(facts.ends, facts.result == result, ~other_reply)[self.moves]

    @cached_property
    def wins(self) -> Bools:
        return self._surely_ends_in(1)

    @cached_property
    def draws(self) -> Bools:
        return self._surely_ends_in(0)

    @cached_property
    def losses(self) -> Bools:
        return self._surely_ends_in(-1)

    @cached_property
    def risky(self) -> Bools:
        """The game may be lost before the learner's next turn."""
        return self.facts.risks_loss[self.moves]

    @cached_property
    def quiet(self) -> Bools:
        """The game cannot end before the learner's next turn, so the move earns no reward."""
        facts = self.facts
        return ~(facts.ends | facts.some_reply(facts.ends))[self.moves]

    @cached_property
    def before_a_win(self) -> Bools:
        """Whatever the reply, the learner can win with its next move."""
        facts = self.facts
        can_be_stopped = facts.some_reply(~facts.some_reply(facts.wins))
        return self.quiet & ~can_be_stopped[self.moves]

    @cached_property
    def hopeless(self) -> Bools:
        """No line of play wins any more."""
        return np.asarray(self.best_case(Rewards(1, 0, 0), 1) == 0)

    def best_case(self, rewards: Rewards, gamma: float) -> Floats:
        """The most that any one game could return after each move."""
        return exact_q(self.facts.graph, self.seat, rewards, gamma, None)[self.moves]

    @cached_property
    def start(self) -> float:
        """What entries began as. Only that can be shared by winning moves and hopeless ones."""
        (values, counts), (others, other_counts) = (
            np.unique(self.values[kind], return_counts=True) for kind in (self.wins, self.hopeless)
        )
        shared, here, there = np.intersect1d(values, others, return_indices=True)
        times = np.minimum(counts[here], other_counts[there])
        return float(shared[times.argmax()]) if times.max(initial=0) >= 3 else self.table.default

    @cached_property
    def moved(self) -> Bools:
        """The entries that learning has changed. A table keeps no other trace of a visit."""
        return np.asarray(self.values != self.start)

    @cached_property
    def room(self) -> int:
        """How many entries a full table has for this seat."""
        return int(np.sum(assign_slots(self.facts.graph, self.table.layout).seat == self.seat))

    @cached_property
    def move_values(self) -> Floats:
        """The table's value for each move of the graph."""
        slots = assign_slots(self.facts.graph, self.table.layout)
        return self.table.lookup(slots.keys)[slots.of_move]

    @cached_property
    def move_has_moved(self) -> Bools:
        """`moved`, for each move of the graph."""
        slot = assign_slots(self.facts.graph, self.table.layout).of_move
        return np.isin(slot, slot[self.moves[self.moved]])

    def of(self, kind: Bools) -> Floats:
        """The learned values of one kind of move."""
        return self.values[kind & self.moved]

    @cached_property
    def highest_start(self) -> float:
        """Allows for a start that is random, or that no entry still shows.

        Nothing else lifts a hopeless move above a draw, and an update or two have lowered it since.
        """
        unexplained = float(self.of(self.hopeless).max(initial=0))
        best_win = float(self.of(self.wins).max(initial=0))
        losses_are_positive = self.of(self.losses).max(initial=0) > 0.01 * best_win
        is_hidden = self.start == 0 and (unexplained > 0.55 * best_win or losses_are_positive)
        return max(self.start, 2 * unexplained if is_hidden else 0)

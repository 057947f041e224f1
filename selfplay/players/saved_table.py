"""A table that any program saved, as a player."""

from typing import Any

import numpy as np

from grid._support.arrays import Bools, Floats
from selfplay.exact.graph import Graph
from selfplay.game.board import Board
from selfplay.game.rules import Game
from selfplay.players.table_player import TablePlayer
from selfplay.tables.layouts import assign_slots
from selfplay.tables.move_facts import move_facts
from selfplay.tables.options import TableOptions
from selfplay.tables.reading import Reading, read_table


class SavedTable(TablePlayer):
    """Among equally good moves it picks evenly, or the `first` or `last` as `argmax` would."""

    def __init__(self, reading: Reading, ties: str | None = None) -> None:
        super().__init__(reading.name, reading.table, reading.seats, reading.notes)
        self.reading, self.ties = reading, ties or "even"

    def policy(self, graph: Graph) -> Floats:
        policy = super().policy(graph)
        if self.ties == "even":
            return policy
        # Choose again, by cell, among the best. The last slot is for the moves that are not.
        cells = np.arange(self.game.cells)
        preference = np.append(cells if self.ties == "last" else -cells, -np.inf)
        slot = np.where(policy > 0, graph.cell, self.game.cells).astype(np.int32)
        del policy  # On 4×4 it takes 400 MB.
        return graph.greedy(preference, slot)

    def has_rows(self, graph: Graph) -> Bools:
        """For each move, whether the table has a value for any move on the same board."""
        slots = assign_slots(graph, self.table.layout)
        listed = np.zeros(len(slots.keys), bool)
        listed[slots.keys.searchsorted(self.table.keys)] = True
        return graph.per_move(move_facts(graph).per_position(listed[slots.of_move]))

    def probabilities(self, board: Board) -> dict[int, float]:
        chances = super().probabilities(board)
        if self.ties == "even":
            return chances
        best = [cell for cell, chance in chances.items() if chance]
        chosen = max(best) if self.ties == "last" else min(best)
        return {cell: float(cell == chosen) for cell in chances}


def read_player(source: Any, game: Game, options: TableOptions | None = None) -> SavedTable:
    """`source` is a path, or a dict or array."""
    options = options or TableOptions()
    return SavedTable(read_table(source, game, options), options.ties)

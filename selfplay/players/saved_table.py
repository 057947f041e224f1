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
        preference = graph.cell * (1.0 if self.ties == "last" else -1.0)
        return graph.greedy(np.where(policy > 0, preference, -np.inf))

    def has_rows(self, graph: Graph) -> Bools:
        """For each move, whether the table has a value for any move on the same board."""
        slots, position = assign_slots(graph, self.table.layout), move_facts(graph).position
        listed = np.isin(slots.keys, self.table.keys)[slots.of_move]
        return np.asarray(np.bincount(position, listed)[position] > 0)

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

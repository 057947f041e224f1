"""The players that are greedy on values: on a whole table, or on pattern tables."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.game import Graph, Layout, Move
from selfplay.patterns.tables import PatternTables
from selfplay.players.player import Player, draw_move, evenly_among_best
from selfplay.tables.table import Table, assign_slots


class TablePlayer(Player):
    """Picks evenly among the moves that tie for the best value."""

    def __init__(self, name: str, table: Table, seats: tuple[int, ...]) -> None:
        self.name, self.table, self.seats = name, table, seats
        self.game, self.symmetric = table.game, table.layout.symmetric

    def policy(self, graph: Graph) -> Floats:
        slots = assign_slots(graph, self.table.layout)
        return graph.greedy(self.table.lookup(slots.keys), slots.of_move)

    def values(self, board: Board) -> dict[Move, float]:
        self.require_turn(board)
        return self.table.on(board)

    def probabilities(self, board: Board) -> dict[int, float]:
        # Straight from the table, so that a game can start without enumerating anything.
        return evenly_among_best(self.values(board))

    def q_table(self) -> dict[str, dict[Move, float]]:
        """`{board: {move: value}}` for every legal move of its seats, with symmetry expanded."""
        table: dict[str, dict[Move, float]] = {}
        graph, moves, values = self.entries(afterstates=False)
        boards = graph.texts(graph.per_move(np.arange(graph.positions))[moves])
        for board, move, value in zip(boards, graph.own_moves(moves), values.tolist(), strict=True):
            table.setdefault(board, {})[move] = value
        return table

    def afterstate_table(self) -> dict[str, float]:
        """`{board: value}`, to the seat that has just moved, with symmetry expanded."""
        graph, moves, values = self.entries(afterstates=True)
        return dict(zip(graph.texts(graph.successor[moves]), values.tolist(), strict=True))

    def entries(self, afterstates: bool) -> tuple[Graph, Ints, Floats]:
        """The full graph, its seats' moves in it (or one per afterstate), and their values."""
        if afterstates and not self.table.layout.afterstates:
            raise InputError(f"{self.name} keeps a value for each move, not for each afterstate")
        graph = self.game.graph(False)
        slots = assign_slots(graph, self.table.layout)
        moves = np.flatnonzero(graph.per_move(np.isin(graph.seat, self.seats)))
        if afterstates:
            after, once = np.unique(graph.successor[moves], return_index=True)
            if len(after) < len(np.unique(graph.keys(Layout(afterstates=True))[moves])):
                raise InputError(
                    f"in {self.game} either seat's move can lead to the same board, so a board "
                    "has two values; leave out --afterstates, or use q_table()"
                )
            moves = moves[once]
        return graph, moves, self.table.lookup(slots.keys)[slots.of_move[moves]]


def as_table_player(player: Player, purpose: str) -> TablePlayer:
    """A function or a network that gives move values is asked about every board."""
    if isinstance(player, TablePlayer):
        return player
    if not player.game.enumerable:
        raise InputError(f"{player.game} is too large to list, so there is no table to {purpose}")
    graph = player.game.graph(False)
    if (values := player.all_values(graph)) is None:
        raise InputError(
            f"{player.name} keeps no table and gives no move values, "
            f"so there is nothing to {purpose}"
        )
    slots = assign_slots(graph, Layout())
    by_slot, own = np.empty(graph.moves), np.isin(slots.seat, player.seats)
    by_slot[slots.of_move] = values
    return TablePlayer(
        player.name, Table(player.game, Layout(), slots.keys[own], by_slot[own]), player.seats
    )


class PatternPlayer(Player):
    """Picks evenly among the moves that tie for the best score."""

    def __init__(self, name: str, tables: PatternTables, seats: tuple[int, ...]) -> None:
        self.name, self.tables, self.seats = name, tables, seats
        self.game, self.symmetric = tables.game, tables.symmetric

    def policy(self, graph: Graph) -> Floats:
        return self.tables.policy(graph)

    def values(self, board: Board) -> dict[int, float]:
        self.require_turn(board)
        return self.tables.values_on(board)

    def probabilities(self, board: Board) -> dict[int, float]:
        return evenly_among_best(self.tables.scores_on([board])[0])

    def moves(self, boards: Sequence[Board], random: np.random.Generator) -> list[Move]:
        all_chances = map(evenly_among_best, self.tables.scores_on(boards))
        return [
            draw_move(chances, chances.values(), luck)
            for chances, luck in zip(all_chances, random.random(len(boards)).tolist(), strict=True)
        ]

    @cached_property
    def fingerprint(self) -> str:
        return f"{self.name} {hashlib.sha256(self.tables.weights.tobytes()).hexdigest()[:16]}"

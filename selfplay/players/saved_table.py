"""A table that any program saved, as a player, and the guesses that a verdict on it rests on.

Its own program broke ties in some way, did something on boards that it had no row for, and took
the highest value or the lowest. The table does not say.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from grid._support.arrays import Bools, Floats
from grid._support.errors import InputError
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.game import Graph, Rules
from selfplay.engine.k_in_a_row import Game
from selfplay.players.greedy import TablePlayer
from selfplay.players.player import graph_for
from selfplay.tables.move_facts import move_facts
from selfplay.tables.options import TableOptions
from selfplay.tables.reading import Reading, read_table
from selfplay.tables.table import assign_slots

_NOTABLE, _MUCH_OF_THE_PLAY = 0.01, 0.05
"""The least change in the chance of winning, and the least share of games, that is worth saying."""


class SavedTable(TablePlayer):
    """Among equally good moves it picks evenly, or the `first` or `last` as `argmax` would."""

    def __init__(self, reading: Reading, options: TableOptions) -> None:
        super().__init__(reading.name, reading.table, reading.seats)
        self.reading, self.options, self.ties = reading, options, options.ties or "even"
        self.rivals: list[SavedTable] = []
        """Other readings of the same table. Only a diagnosis goes on where there are any."""

    @property
    def notes(self) -> list[str]:
        return self.reading.notes

    @property
    def caveats(self) -> list[str]:
        return [caveat for seat in self.seats for caveat in self.guesses[seat]]

    @cached_property
    def guesses(self) -> dict[int, list[str]]:
        """By seat, what another fair reading would change in its games against random."""
        graph = graph_for(self)
        policy, others = self.policy(graph), self._other_readings()
        changes: dict[int, dict[str, list[str]]] = {seat: {} for seat in self.seats}
        found = {
            seat: passes.odds_against(graph, policy, seat, graph.uniform) for seat in self.seats
        }
        for cause, condition, other in others:
            other_policy = other.policy(graph)
            for seat, (win, _, loss) in found.items():
                other_win, _, other_loss = passes.odds_against(
                    graph, other_policy, seat, graph.uniform
                )
                # Random tries every line of play, so never losing to it is a proof.
                change = ["could be beaten" if loss == 0 else "would be unbeatable"]
                change *= (loss == 0) != (other_loss == 0)
                change += [f"would win {other_win:.2%}"] * (abs(other_win - win) >= _NOTABLE)
                if change:
                    changes[seat].setdefault(cause, []).append(
                        f"{condition} it {' and '.join(change)}"
                    )
        # With no move to make on a board without rows, the games through it drop out.
        on_known_boards = policy * self._has_rows(graph)
        for seat, (_, _, loss) in found.items():
            odds = passes.odds_against(graph, on_known_boards, seat, graph.uniform)
            unknown, board = 1 - sum(odds), "a board that it has no row for"
            remarks = [f"{unknown:.0%} of its games reach {board}"] * (unknown >= _MUCH_OF_THE_PLAY)
            if odds[2] == 0 < loss:
                remarks.append(
                    f"every game that it can lose passes through {'one' if remarks else board}"
                )
            if remarks:
                changes[seat]["missing rows"] = remarks + changes[seat].get("missing rows", [])
        return {
            seat: [
                f"{self.name}'s verdict as {'XO'[seat]} hangs on {cause}: {'; '.join(remarks)}."
                for cause, remarks in sorted(by_cause.items())
            ]
            for seat, by_cause in changes.items()
        }

    def _other_readings(self) -> list[tuple[str, str, "SavedTable"]]:
        """What the user has said is no guess."""
        reading, table, options, others = self.reading, self.table, self.options, []

        def with_table(**changes: Any) -> SavedTable:
            return SavedTable(replace(reading, table=replace(table, **changes)), options)

        for ties in () if options.ties else ("first", "last"):
            others.append(
                ("ties", f"with --ties {ties}", SavedTable(reading, replace(options, ties=ties)))
            )
        if options.missing is None:
            condition = "if it preferred every move that it has a row for"
            others.append(("missing rows", condition, with_table(default=-np.inf)))
        if reading.values_for != "mover" and not options.values_for:
            slots = assign_slots(graph_for(self), table.layout)
            for_x = slots.seat[slots.keys.searchsorted(table.keys)] == 0
            as_stored = with_table(values=np.where(for_x, table.values, -table.values))
            condition = "it is assumed to take the lowest of X's values; if it takes the highest"
            others.append(("whose values they are", f"{condition} (--values-for mover)", as_stored))
        return others

    def _has_rows(self, graph: Graph) -> Bools:
        """For each move, whether the table has a value for any move on its board, or needs none."""
        slots = assign_slots(graph, self.table.layout)
        listed = self.table.has(slots.keys)
        known = graph.per_position(listed[slots.of_move]) | (graph.move_count == 1)
        return graph.per_move(known)

    def policy(self, graph: Graph) -> Floats:
        policy = super().policy(graph)
        if self.ties == "even":
            return policy
        # Choose again, by cell, among the best. The last slot is for the moves that are not.
        facts = move_facts(graph)
        cells = np.arange(facts.game.cells)
        preference = np.append(cells if self.ties == "last" else -cells, -np.inf)
        slot = np.where(policy > 0, facts.graph.cell, len(cells)).astype(np.int32)
        del policy  # On 4×4 it takes 400 MB.
        return graph.greedy(preference, slot)

    def probabilities(self, board: Board) -> dict[int, float]:
        chances = super().probabilities(board)
        if self.ties == "even":
            return chances
        best = [cell for cell, chance in chances.items() if chance]
        chosen = max(best) if self.ties == "last" else min(best)
        return {cell: float(cell == chosen) for cell in chances}


def read_player(source: Any, game: Rules, options: TableOptions | None = None) -> SavedTable:
    """`source` is a path, or plain data."""
    if not isinstance(game, Game):
        raise InputError(
            f"tables are read only for k in a row; for {game}, look your values up in a function"
        )
    options = options or TableOptions()
    player, *rivals = (SavedTable(each, options) for each in read_table(source, game, options))
    player.rivals = rivals
    return player

"""Whether the verdict on a saved table hangs on what the table itself does not say.

Its own program broke ties in some way, and did something on boards that it had no row for.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Floats
from selfplay.exact import passes
from selfplay.players.player import Player, graph_for, is_exact
from selfplay.players.saved_table import SavedTable

_NOTABLE = 0.01
"""The least change in the chance of winning that is worth a remark."""


class _Verdict(NamedTuple):
    unbeatable: bool
    win: float
    """0 if the odds against this opponent cannot be computed."""


def fragility_notes(player: Player, seats: list[int], opponent: Player) -> list[str]:
    if not isinstance(player, SavedTable):
        return []
    reading = player.reading
    never_missing = replace(reading, table=replace(reading.table, default=-np.inf))
    others = {
        "ties": {
            f"with --ties {ties}": SavedTable(reading, ties)
            for ties in ("even", "first", "last")
            if ties != player.ties
        },
        "missing rows": {
            "if it preferred every move that it has a row for": SavedTable(
                never_missing, player.ties
            )
        },
    }
    notes = []
    for seat in seats:
        found = _judge(player, seat, opponent)
        for cause, variants in others.items():
            changes = [
                f"{condition} it {change}"
                for condition, variant in variants.items()
                if (change := _change(found, _judge(variant, seat, opponent)))
            ]
            if changes:
                notes.append(
                    f"As {'XO'[seat]}, the verdict hangs on {cause}: {'; '.join(changes)}."
                )
        if _loses_on_a_board_without_rows(player, seat):
            notes.append(
                f"As {'XO'[seat]}, the verdict hangs on missing rows: every game that it can lose "
                "passes through a board that it has no row for."
            )
    return notes


def _judge(player: Player, seat: int, opponent: Player) -> _Verdict:
    graph = graph_for(player)
    policy, win = player.policy(graph), 0.0
    if is_exact(opponent):
        odds = passes.odds(graph, *passes.seated(policy, seat, opponent.policy(graph)))
        win = odds.for_seat(seat)[0]
    return _Verdict(passes.worst_game(graph, policy, seat)[0] >= 0, win)


def _change(found: _Verdict, other: _Verdict) -> str:
    changes = []
    if other.unbeatable != found.unbeatable:
        changes.append("would be unbeatable" if other.unbeatable else "could be beaten")
    if abs(other.win - found.win) >= _NOTABLE:
        changes.append(f"would win {other.win:.2%}")
    return " and ".join(changes)


def _loses_on_a_board_without_rows(player: SavedTable, seat: int) -> bool:
    """Whether it can be beaten, but only by way of a board on which it has no row at all."""
    graph = graph_for(player)
    policy = player.policy(graph)

    def chance_of_losing(own: Floats) -> float:
        return passes.odds(graph, *passes.seated(own, seat, graph.uniform)).for_seat(seat)[2]

    # Random tries every line. With no move to make on such a board, the lines through it drop out.
    return chance_of_losing(policy) > 0 == chance_of_losing(policy * player.has_rows(graph))

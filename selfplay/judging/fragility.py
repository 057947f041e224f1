"""Whether the verdict on a saved table hangs on what the table itself does not say.

Its own program broke ties in some way, and did something on boards that it had no row for.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats
from selfplay.exact import passes
from selfplay.exact.graph import Graph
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
    graph = graph_for(player)

    def judge(variant: SavedTable, mask: Bools | bool = True) -> list[_Verdict]:
        policy = variant.policy(graph) * mask
        return [_judge(graph, policy, seat, opponent) for seat in seats]

    found = judge(player)
    changes: dict[tuple[int, str], list[str]] = defaultdict(list)
    for cause, variants in others.items():
        for condition, variant in variants.items():
            for seat, before, after in zip(seats, found, judge(variant), strict=True):
                if change := _change(before, after):
                    changes[seat, cause].append(f"{condition} it {change}")
    # With no move to make on a board without rows, the games through it drop out.
    on_known_boards = judge(player, player.has_rows(graph))
    for seat, before, after in zip(seats, found, on_known_boards, strict=True):
        if after.unbeatable and not before.unbeatable:
            changes[seat, "missing rows"].append(
                "every game that it can lose passes through a board that it has no row for"
            )
    return [
        f"As {'XO'[seat]}, the verdict hangs on {cause}: {'; '.join(found_changes)}."
        for (seat, cause), found_changes in sorted(changes.items())
    ]


def _judge(graph: Graph, policy: Floats, seat: int, opponent: Player) -> _Verdict:
    def odds(opposing: Floats) -> tuple[float, ...]:
        return passes.odds_against(graph, policy, seat, opposing)

    # Random tries every line of play, so never losing to it is a proof.
    never_loses = odds(graph.uniform)[2] == 0
    return _Verdict(never_loses, odds(opponent.policy(graph))[0] if is_exact(opponent) else 0.0)


def _change(found: _Verdict, other: _Verdict) -> str:
    changes = []
    if other.unbeatable != found.unbeatable:
        changes.append("would be unbeatable" if other.unbeatable else "could be beaten")
    if abs(other.win - found.win) >= _NOTABLE:
        changes.append(f"would win {other.win:.2%}")
    return " and ".join(changes)

"""Starting from a saved agent's values: `--from`."""

from typing import Any

from grid._support.errors import InputError
from selfplay.game.rules import Game
from selfplay.players.agent import Agent
from selfplay.players.lookup import find_player
from selfplay.players.pattern_player import PatternPlayer
from selfplay.players.table_player import TablePlayer
from selfplay.training.world import World
from selfplay.training.world_agent import WorldTable, load_world_table

ASSUMED_VISITS = 100
"""For values whose file does not say. With none, an α by visits would overwrite them at once."""


def find_starting_values(given: dict[str, Any]) -> TablePlayer | PatternPlayer | WorldTable | None:
    if (source := given.get("start_from")) is None:
        return None
    if "world" in given:
        table = getattr(source, "table", source)
        return table if isinstance(table, WorldTable) else load_world_table(source)
    player = find_player(
        source, given.get("game"), given.get("misere", False), gravity=given.get("gravity")
    )
    if not isinstance(player, TablePlayer | PatternPlayer):
        raise InputError(f"{player.name} keeps no values, so --from has nothing to start from")
    return player


def inherited_settings(source: Any, task: Game | World) -> dict[str, Any]:
    """The settings that say what the values mean, which a learner keeps with them."""
    if source is None:
        return {}
    if isinstance(task, World):
        if source.q.shape != task.mdp.legal.shape or task.followed is not None:
            raise InputError(f"the table to start from is not one of Q-values for {task}")
        return {"gamma": source.gamma}
    # It is past the stage at which the league begins with self-play.
    inherited: dict[str, Any] = {"symmetry": source.symmetric, "self_play": 0.0}
    if isinstance(source, Agent):
        settings = source.training.settings
        inherited |= {"gamma": settings.gamma, "rewards": settings.rewards}
    if isinstance(source, PatternPlayer):
        return inherited | {"patterns": len(source.tables.shapes)}
    table = source.table
    return inherited | {"afterstates": table.layout.afterstates, "initial_value": table.default}

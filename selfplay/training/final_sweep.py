"""The final sweep: one short episode of greedy self-play from every move, last plies first.

By the time that a move's turn comes, all that can follow it has had its own. So one update with the
learner's own rule makes its value right. That is backward induction, whatever was learned before.
So it is counted in no budget and no curve, and every report says that it was computed.
"""

from selfplay.game.rules import Game
from selfplay.learning.loop_state import Method
from selfplay.learning.schedules import LINEAR, Schedule
from selfplay.learning.settings import Settings
from selfplay.tables.layouts import Layout, count_entries

SWEEP_ROUNDS = 3
_ALPHA = 0.999
"""What is left of the old value is too small to hide a blunder. It still tells equally safe moves
apart, by the traps that the league taught."""


def sweeping_method(method: Method) -> Method:
    return method._replace(
        alpha=Schedule(LINEAR, _ALPHA, _ALPHA, 1.0),
        exploring=Schedule(LINEAR, 0.0, 0.0, 1.0),
        n=1,
        step_limit=1,
    )


def sweep_length(task: object, settings: Settings) -> int:
    """How many short episodes the sweep takes: one for each entry of the table."""
    if not (settings.final_sweep and isinstance(task, Game)):
        return 0
    return count_entries(task, Layout(settings.afterstates, settings.symmetry))

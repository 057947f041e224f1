"""A walk as text, and as an animation in the terminal."""

import shutil
import sys
import time

import numpy as np

from grid._support.words import counted
from grid.show.result_text import world_text
from grid.show.text_tables import might_fit, path_table
from grid.worlds.walking import Walk
from grid.worlds.world import ACTIONS

_MOST_STEPS_LISTED, _MOST_FRAMES = 10, 40


def animate(walk: Walk, delay: float) -> None:
    """Play the walk, if this is a terminal that it fits, and leave nothing behind."""
    world, actions = walk.world, [ACTIONS.index(action) for action in walk.actions]
    height = world.shape[0] + 1
    if (
        not (sys.stdout.isatty() and delay > 0 and might_fit(world))
        or height >= shutil.get_terminal_size().lines
    ):
        return
    for step in np.unique(np.linspace(0, len(actions), _MOST_FRAMES).astype(int))[:-1]:
        frame = path_table(world, walk.path[: step + 1], actions[:step])
        print(f"{frame}\nstep {step:,} of {len(actions):,}", flush=True)
        time.sleep(delay)
        print(f"\x1b[{height}F\x1b[J", end="")


def walk_text(walk: Walk) -> str:
    world, actions = walk.world, [ACTIONS.index(action) for action in walk.actions]
    lines = [path_table(world, walk.path, actions), ""] if might_fit(world) else []
    for step, action in enumerate(walk.actions[:_MOST_STEPS_LISTED]):
        here, there = walk.path[step : step + 2]
        lines.append(f"{step + 1:3}  {here} {action:5} -> {there}  reward {walk.rewards[step]:g}")
    if len(actions) > _MOST_STEPS_LISTED:
        unlisted = counted(len(actions) - _MOST_STEPS_LISTED, "more step")
        lines.append(f"     ... and {unlisted}, which the JSON has")
    ending = {
        "finished": f"Finished at {walk.path[-1]}",
        "loop": f"Stopped: the policy loops for ever through {walk.path[-1]}. Found",
        "cut off": "Cut off by the step limit",
    }[walk.ending]
    answer = [
        f"{ending} after {counted(len(actions), 'step')}.",
        f"Return {walk.discounted_return:.6g} (rewards add up to {sum(walk.rewards):.6g}).",
    ]
    return "\n".join([*answer, world_text(world), "", *lines])

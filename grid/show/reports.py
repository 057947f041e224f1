"""What the `grid` command prints: tables where they fit the terminal, a summary where not."""

import shutil
import sys
import time
from itertools import zip_longest
from typing import Any

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.words import counted
from grid.mdp.sweeps import Round, Sweep
from grid.show import text_tables
from grid.worlds.solving import Result, lay_out
from grid.worlds.walking import Walk
from grid.worlds.world import ACTIONS, END, FREE, WALL, GridWorld

_MOST_ROWS = 60
_MOST_COLUMNS_FOLDED = 16
_MOST_STEPS_LISTED = 30


def describe_world(world: GridWorld) -> None:
    print(world.summary)
    bump = f", bump reward {world.bump_reward:g}" if world.bump_reward else ""
    actions = "" if world.actions == ACTIONS else f", actions {' and '.join(world.actions)}"
    print(
        f"gamma {world.gamma:.15g}, slip {world.slip:.4g}, "
        f"step reward {world.step_reward:g}{bump}{actions}"
    )
    if not np.any(world.kind == END) and not world.teleports:
        print("No cell of this map ends the episode; --goal ROW,COL adds one that does.")


def show_event(world: GridWorld, event: Sweep | Round) -> None:
    """One step of a trace."""
    if isinstance(event, Sweep):
        print(f"\nSweep {event.number}: largest change {event.change:.4g}")
        _show_tables(world, event.values, None)
    else:
        print(f"\n== Round {event.number}: the policy and its values ==")
        _show_tables(world, event.values, event.policy)


def show_result(result: Result, title: str, unit: str, with_q: bool) -> None:
    world = result.world
    print(f"\n{title}")
    if not _show_tables(world, result.values, result.actions):
        values = result.values[world.kind == FREE]
        print(
            f"{len(values):,} free cells, {np.sum(world.kind == END):,} terminal, "
            f"{np.sum(world.kind >= WALL):,} blocked.\n"
            f"Values run from {values.min():.6g} to {values.max():.6g}; "
            f"their mean is {values.mean():.6g}.\n"
            "The values do not fit the terminal; use --plot, --out or --json."
        )
    for action in world.actions if with_q else ():
        print(f"\nQ for {action}")
        _show_tables(world, result.q[..., ACTIONS.index(action)], None)
    print(f"\nValue of the start {world.start}: {result.values[world.start]:.6g}")
    if result.error_bound is None:
        accuracy = "The values come from a direct linear solve."
    else:
        accuracy = f"No value is off by more than {result.error_bound:.2g}."
    print(f"Took {counted(result.iterations, unit)}. {accuracy}" if result.iterations else accuracy)


def show_walk(walk: Walk, delay: float) -> None:
    world, actions = walk.world, [ACTIONS.index(action) for action in walk.actions]
    if _might_fit(world):
        print()
        if (
            sys.stdout.isatty()
            and delay > 0
            and world.shape[0] + 1 < shutil.get_terminal_size().lines
        ):
            for step in np.unique(np.linspace(0, len(actions), 40).astype(int))[:-1]:
                frame = text_tables.path_table(world, walk.path[: step + 1], actions[:step])
                print(f"{frame}\nstep {step:,} of {len(actions):,}", flush=True)
                time.sleep(delay)
                print(f"\x1b[{world.shape[0] + 1}F\x1b[J", end="")
        print(text_tables.path_table(world, walk.path, actions))
    print()
    for step, action in enumerate(walk.actions[:_MOST_STEPS_LISTED]):
        here, there = walk.path[step : step + 2]
        print(f"{step + 1:3}  {here} {action:5} -> {there}  reward {walk.rewards[step]:g}")
    if len(actions) > _MOST_STEPS_LISTED:
        print(f"     ... and {len(actions) - _MOST_STEPS_LISTED:,} more steps")
    ending = {
        "finished": f"Finished at {walk.path[-1]}",
        "loop": f"Stopped: the policy loops for ever through {walk.path[-1]}. Found",
        "cut off": "Cut off by the step limit",
    }[walk.ending]
    print(
        f"\n{ending} after {counted(len(actions), 'step')}.\n"
        f"Return {walk.discounted_return:.6g} (rewards add up to {sum(walk.rewards):.6g})."
    )


def _might_fit(world: GridWorld) -> bool:
    return world.shape[0] <= _MOST_ROWS and 2 * world.shape[1] <= shutil.get_terminal_size().columns


def _show_tables(world: GridWorld, values: Floats, actions: Ints | None) -> bool:
    """Print what fits, side by side if it can be. Returns whether the values did."""
    if not _might_fit(world):
        return False
    room = shutil.get_terminal_size().columns
    numbers = text_tables.value_table(world, values, room)
    if text_tables.width(numbers) > room and world.shape[1] <= _MOST_COLUMNS_FOLDED:
        numbers = text_tables.fold(numbers, world.shape[1], room)
    has_arrows = actions is not None and bool(np.any(actions >= 0))
    arrows = text_tables.arrow_table(world, actions) if actions is not None and has_arrows else ""
    if arrows and text_tables.width(numbers) + text_tables.width(arrows) + 5 <= room:
        for left, right in zip_longest(numbers.splitlines(), arrows.splitlines()):
            print(f"{left}     {right}")
    elif fitting := [
        table for table in (numbers, arrows) if table and text_tables.width(table) <= room
    ]:
        print("\n\n".join(fitting))
    return text_tables.width(numbers) <= room


def result_as_json(result: Result, with_q: bool) -> dict[str, Any]:
    world = result.world
    return {
        "values": _with_nulls(result.values),
        "policy": _action_names(result.actions),
        "iterations": result.iterations,
        "error_bound": result.error_bound,
        "map": world.summary,
        "start": world.start,
        "gamma": world.gamma,
        "slip": world.slip,
        "step_reward": world.step_reward,
    } | ({"q": _with_nulls(result.q)} if with_q else {})


def event_as_json(world: GridWorld, event: Sweep | Round) -> dict[str, Any]:
    values = _with_nulls(lay_out(world, event.values))
    if isinstance(event, Sweep):
        return {"sweep": event.number, "change": event.change, "values": values}
    policy = _action_names(event.policy.reshape(world.shape))
    return {"round": event.number, "policy": policy, "values": values}


def walk_as_json(walk: Walk) -> dict[str, Any]:
    steps = {"path": walk.path, "actions": walk.actions, "rewards": walk.rewards}
    return steps | {
        "return": walk.discounted_return,
        "ending": walk.ending,
        "map": walk.world.summary,
    }


def _with_nulls(values: Floats) -> Any:
    table = values.astype(object)
    table[np.isnan(values)] = None
    return table.tolist()


def _action_names(actions: Ints) -> Any:
    return np.array([*ACTIONS, None])[actions].tolist()

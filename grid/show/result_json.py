"""Results, traces and walks as `--json` prints them."""

from typing import Any

import numpy as np

from grid._support.arrays import Floats, Ints
from grid.mdp.problem import Round, Sweep
from grid.mdp.solutions import HorizonSolution
from grid.worlds.results import Result, lay_out
from grid.worlds.walking import Walk
from grid.worlds.world import ACTIONS, GridWorld


def result_as_json(result: Result, with_q: bool) -> dict[str, Any]:
    world = result.world
    report: dict[str, Any] = {
        "values": _with_nulls(result.values),
        "policy": _action_names(result.actions),
        "iterations": result.iterations,
        "error_bound": result.error_bound,
        "map": world.summary,
        "start": world.start,
        "gamma": world.gamma,
        "slip": world.slip,
        "step_reward": world.step_reward,
        "rewards_on": world.rewards_on,
        "infinite_cells": np.argwhere(result.infinite),
        "method": result.method,
        "sweep": result.sweep,
        "horizon": result.horizon,
    }
    if with_q:
        report["q"] = _with_nulls(result.q)
    if isinstance(result.found, HorizonSolution):
        report["policies"] = _action_names(result.found.policies.reshape(-1, *world.shape))
    if result.evaluated is not None:
        report["optimal"] = result.check and result.check.optimal
        report["suboptimal_cells"] = result.check and np.argwhere(result.check.wrong)
    if result.value_check:
        report["values_right"] = result.value_check.right
        report["values_fit_rewards_on"] = result.value_check.fits_rewards_on
        report["wrong_values"] = np.argwhere(result.value_check.wrong)
    return report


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
    table[~np.isfinite(values)] = None
    return table.tolist()


def _action_names(actions: Ints) -> Any:
    return np.array([*ACTIONS, None])[actions].tolist()

"""`solve`, `evaluate` and `walk`: planning on a map, and one episode on it."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats, Ints
from grid._support.errors import (
    InputError,
    require_choice,
    require_names,
    require_seed,
    require_whole,
)
from grid._support.files import PathLike
from grid._support.shown import Shown
from grid.mdp.algorithms import evaluate_policy, policy_iteration, value_iteration
from grid.mdp.finite_horizon import backward_induction, evaluate_steps
from grid.mdp.solutions import SWEEPS, Solution, Trace, as_actions
from grid.worlds.grid_world import ACTIONS, CONVENTIONS, GridWorld, State
from grid.worlds.maps import CellLike, PolicyLike, WorldLike, load_policy, load_values, load_world
from grid.worlds.results import Result, check_values
from grid.worlds.terrain import LegendLike

METHODS = ("value-iteration", "policy-iteration")


class WorldSettings(TypedDict, total=False):
    """None keeps the world's own setting."""

    gamma: float | None
    slip: float | None
    step_reward: float | None
    rewards_on: str | None


class WorldOptions(WorldSettings, total=False):
    """The settings, and how the map is read: see `load_world`."""

    legend: LegendLike | None
    start: CellLike | None
    goal: CellLike | None


def prepare_world(world: WorldLike, **options: Unpack[WorldOptions]) -> GridWorld:
    """Read a map, and apply the user's settings to it."""
    require_names("option", options, WorldOptions.__annotations__)
    given: dict[str, Any] = dict(options)
    settings = {name: given.pop(name, None) for name in WorldSettings.__annotations__}
    return load_world(world, **given).with_settings(**settings)


def solve(
    world: WorldLike,
    method: str = "value-iteration",
    *,
    policy: PolicyLike | None = None,
    horizon: int | None = None,
    tolerance: float | None = None,
    sweep: str | None = None,
    trace: Trace | None = None,
    **options: Unpack[WorldOptions],
) -> Result:
    """The optimal values and policy of a map. `policy` is where policy iteration starts.

    With a `horizon`, episodes are cut off after that many steps, and each step has its own policy.
    """
    require_choice("the method", method, METHODS)
    world = prepare_world(world, **options)
    mdp, gamma = world.mdp, world.gamma
    found: Solution
    if horizon is not None:
        other_method = None if method == "value-iteration" else method
        _refuse_with_horizon(method=other_method, policy=policy, tolerance=tolerance, sweep=sweep)
        method, found = "backward-induction", backward_induction(mdp, gamma, horizon, trace)
    elif method == "policy-iteration":
        first = world.first_policy if policy is None else load_policy(policy, world)
        found = policy_iteration(mdp, gamma, first, tolerance, sweep, trace)
    elif policy is None:
        found = value_iteration(mdp, gamma, tolerance, sweep, trace)
    else:
        raise InputError("value iteration has no first policy; add --method policy-iteration")
    actions = found.policy.reshape(world.shape)
    return Result(world, found, actions, method, _sweep_used(sweep, trace, horizon), horizon)


def evaluate(
    world: WorldLike,
    policy: PolicyLike | None = None,
    *,
    values: PathLike | ArrayLike | None = None,
    horizon: int | None = None,
    tolerance: float | None = None,
    sweep: str | None = None,
    trace: Trace | None = None,
    **options: Unpack[WorldOptions],
) -> Result:
    """The values of `policy` on a map; the result's `check` says whether it is optimal.

    `values` are a student's own, to be checked against those, or without a policy against the
    optimal ones.
    """
    if policy is None and values is None:
        raise InputError("give a --policy to evaluate, or a table of --values to check")
    world = prepare_world(world, **options)
    given = None if values is None else load_values(values, world)
    if policy is None or (isinstance(policy, str) and policy == "optimal"):
        result = solve(world, horizon=horizon, tolerance=tolerance, sweep=sweep, trace=trace)
    else:
        chances = load_policy(policy, world)
        if horizon is None:
            found = evaluate_policy(world.mdp, chances, world.gamma, tolerance, sweep, trace)
        else:
            _refuse_with_horizon(tolerance=tolerance, sweep=sweep)
            found = evaluate_steps(world.mdp, chances, world.gamma, horizon, trace)
        actions = as_actions(chances).reshape(world.shape)
        name = os.fspath(policy) if isinstance(policy, str | os.PathLike) else ""
        how = "policy-evaluation", _sweep_used(sweep, trace, horizon), horizon
        result = Result(world, found, actions, *how, chances, name)
    if given is None:
        return result
    check = check_values(world, *given, result.values)
    if not check.right:
        (other,) = CONVENTIONS.keys() - {world.rewards_on}
        with suppress(InputError):  # Under the other convention there may be no finite values.
            there = world.with_settings(rewards_on=other)
            truth = evaluate(there, "optimal" if policy is None else policy, horizon=horizon).values
            if check_values(there, *given, truth).right:
                check = replace(check, fits_rewards_on=other)
    return replace(result, value_check=check)


def _sweep_used(sweep: str | None, trace: Trace | None, horizon: int | None) -> str | None:
    return sweep or (SWEEPS[0] if trace and horizon is None else None)


def _refuse_with_horizon(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"--horizon takes one exact sweep a step, so --{name} cannot act")


RANDOM_STEP_LIMIT = 10_000


@dataclass(frozen=True, eq=False)
class Walk(Shown, view="grid.show.views:WalkView"):
    world: GridWorld
    path: list[State]
    actions: list[str]
    rewards: list[float]
    ending: str
    """One of "finished", "loop" (it would go round for ever) and "cut off" (at the step limit)."""

    @property
    def discounted_return(self) -> float:
        return float(self.world.gamma ** np.arange(len(self.rewards)) @ np.array(self.rewards))


def walk(
    world: WorldLike,
    policy: PolicyLike | None = None,
    *,
    seed: int = 0,
    max_steps: int | None = None,
    horizon: int | None = None,
    **options: Unpack[WorldOptions],
) -> Walk:
    """Follow `policy`, by default the optimal one, from the map's start.

    Unless `max_steps` is given, a walk may take 10,000 steps more than the map has cells.
    A `horizon` is a step limit that the optimal policy plans for.
    """
    require_seed(seed)
    world = prepare_world(world, **options)
    if horizon is not None and max_steps is not None:
        raise InputError("--horizon is a step limit too; give it or --max-steps")
    max_steps = horizon if max_steps is None else max_steps
    max_steps = world.kind.size + RANDOM_STEP_LIMIT if max_steps is None else max_steps
    require_whole("the step limit", max_steps, 1, 10**8)
    random = np.random.default_rng(seed)
    if horizon is not None and policy is None:
        return _follow_plan(
            world, backward_induction(world.mdp, world.gamma, horizon).policies, random
        )
    probabilities = load_policy(solve(world).actions if policy is None else policy, world)
    return follow(world, probabilities, world.start, random, max_steps)


def _follow_plan(world: GridWorld, policies: Ints, random: np.random.Generator) -> Walk:
    path, actions, rewards = [world.start], [], []
    for policy in policies:
        actions.append(ACTIONS[policy[world.index(path[-1])]])
        state, reward = world.move(path[-1], actions[-1], random)
        path.append(state)
        rewards.append(reward)
        if world.is_terminal(state):
            return Walk(world, path, actions, rewards, "finished")
    return Walk(world, path, actions, rewards, "cut off")


def intended_path(world: GridWorld, actions: Ints) -> list[State]:
    """Where `actions`, by row and column, lead from the start if nothing slips."""
    firm, state = world.with_settings(slip=0.0), world.start
    visited: dict[State, None] = {}
    while state not in visited:
        visited[state] = None
        if actions[state] >= 0 and not world.is_terminal(state):
            state, _ = firm.move(state, ACTIONS[actions[state]])
    return list(visited)


def follow(
    world: GridWorld, policy: Floats, start: State, random: np.random.Generator, max_steps: int
) -> Walk:
    certain = as_actions(policy)
    path, rewards, ending = [start], [], "finished"
    actions: list[str] = []
    since_last_chance = set()
    while not world.is_terminal(state := path[-1]):
        if state in since_last_chance or len(actions) == max_steps:
            ending = "loop" if state in since_last_chance else "cut off"
            break
        index = world.index(state)
        choice = certain[index] if certain[index] >= 0 else random.choice(4, p=policy[index])
        actions.append(ACTIONS[choice])
        since_last_chance.add(state)
        if certain[index] < 0 or world.slip > 0:
            since_last_chance.clear()
        next_state, reward = world.move(state, actions[-1], random)
        path.append(next_state)
        rewards.append(reward)
    return Walk(world, path, actions, rewards, ending)

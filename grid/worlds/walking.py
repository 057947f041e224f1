"""`walk`: one episode of an agent on a map."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_seed, require_whole
from grid._support.shown import Shown
from grid.mdp.finite_horizon import backward_induction
from grid.mdp.policies import as_actions
from grid.worlds.maps import PolicyLike, WorldLike, load_policy
from grid.worlds.solving import WorldOptions, prepare_world, solve
from grid.worlds.world import ACTIONS, GridWorld, State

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

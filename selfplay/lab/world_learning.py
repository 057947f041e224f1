"""A grid world on the learning loop: the learner sits in seat 0, and chance in seat 1."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_whole
from grid.worlds.world import ACTIONS, FREE, GridWorld
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.learner import Learner
from selfplay.learning.loop import EPSILON_GREEDY, LEARNER, Environment, Matches
from selfplay.learning.rounds import count_rounds, round_ends
from selfplay.learning.settings import Settings
from selfplay.parallel import stop_if_abandoned

MOST_CELLS = 2500
DEFAULT_STEP_LIMIT = 1000
_CHANCE, _FOLLOWED = 0, 1
_MOST_STEPS_AT_ONCE = 5_000_000


@dataclass(frozen=True, eq=False)
class Playground:
    """Its states are the cells, then one per (free cell, action), where chance picks the outcome,
    then one where chance picks the start. So the first moves are the learner's, four per cell."""

    environment: Environment
    chances: Floats
    free: Ints

    @property
    def own_moves(self) -> int:
        return len(ACTIONS) * len(self.free)


def build_playground(world: GridWorld, step_limit: int | None, start_anywhere: bool) -> Playground:
    if world.kind.size > MOST_CELLS:
        raise InputError(
            f"{world.name} has {world.kind.size:,} cells; learning is limited to {MOST_CELLS:,}. "
            "`grid solve` plans on far larger maps"
        )
    step_limit = DEFAULT_STEP_LIMIT if step_limit is None else step_limit
    require_whole("the step limit", step_limit, 1, 1_000_000)
    cells, free = world.kind.size, np.flatnonzero(world.kind == FREE)
    starts = free.tolist() if start_anywhere else [world.index(world.start)]

    # For each state, its moves as (successor, chance, reward).
    moves: list[list[tuple[int, float, float]]] = [[] for _ in range(cells)]
    for cell in free.tolist():
        for action in ACTIONS:
            moves[cell].append((len(moves), 0.0, 0.0))
            outcomes = world.outcomes(divmod(cell, world.shape[1]), action)
            moves.append([(world.index(state), p, reward) for p, state, reward in outcomes])
    moves.append([(cell, 1 / len(starts), 0.0) for cell in starts])

    successor, chances, reward = np.array([move for own in moves for move in own]).T.copy()
    environment = Environment(
        np.cumsum([0, *map(len, moves)], dtype=np.uint32),
        (np.arange(len(moves)) >= cells).astype(np.uint8),
        successor.astype(np.uint32),
        reward,
        len(moves) - 1,
        step_limit,
    )
    return Playground(environment, chances, free)


def learn(
    playground: Playground,
    algorithm: Algorithm,
    settings: Settings,
    seed: int,
    policy: Floats | None = None,
) -> Iterator[Learner]:
    """Yield the learner before it starts and after each round.

    It learns a value per action while acting ε-greedily or, given a `policy` to follow, a value
    per state. That layout is all that turns SARSA into TD(0).
    """
    slot = np.arange(playground.own_moves, dtype=np.int32)
    policies = np.array([playground.chances, playground.chances], np.float32)
    if policy is not None:
        slot //= len(ACTIONS)
        policies[_FOLLOWED, : playground.own_moves] = policy[playground.free].ravel()
    learner = Learner(
        playground.environment,
        slot,
        int(slot[-1]) + 1,
        algorithm,
        settings,
        seed,
        EPSILON_GREEDY if policy is None else _FOLLOWED,
    )
    lineups, order = np.array([[LEARNER, _CHANCE]]), np.zeros(1, np.int64)
    matches = Matches(policies, lineups, np.zeros(1), order, np.zeros((1, 3), np.int64))
    at_once = max(1, _MOST_STEPS_AT_ONCE // playground.environment.step_limit)

    for end in sorted({0, *round_ends(settings.episodes, count_rounds(settings.episodes))}):
        while learner.episodes < end:
            stop_if_abandoned()
            learner.play(matches, min(end, learner.episodes + at_once))
        yield learner

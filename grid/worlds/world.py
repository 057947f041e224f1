"""A grid world: the agent-environment face of the lesson, and the same world as an MDP."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_choice, require_number
from grid._support.jit import inlined, kernel
from grid.mdp.model import MDP, MOST_REWARD, Model
from grid.mdp.outcomes import Outcomes

State: TypeAlias = tuple[int, int]

ACTIONS = ("up", "right", "down", "left")
FREE, END, WALL, CLIFF = range(4)
CLIFF_REWARD = -100.0


class Outcome(NamedTuple):
    probability: float
    state: State
    reward: float


class _Terrain(NamedTuple):
    kind: Ints
    payoff: Floats
    step_reward: float
    start: State


@dataclass(frozen=True, eq=False)
class GridWorld:
    """States are `(row, col)` from the top left. Get one from `load_world` or `parse_map`."""

    kind: Ints
    """FREE, END, WALL or CLIFF, by row and column."""
    payoff: Floats
    """What entering each cell pays, on top of the step reward."""
    start: State
    name: str = "map"
    gamma: float = 0.9
    slip: float = 0.0
    step_reward: float = 0.0
    first_policy: Ints | None = None

    def __post_init__(self) -> None:
        require_number("gamma", self.gamma, 0, 1)
        require_number("slip", self.slip, 0, 1)
        require_number("the step reward", self.step_reward, -MOST_REWARD, MOST_REWARD)
        if self.kind.ndim != 2 or self.payoff.shape != self.kind.shape:
            raise InputError("kind and payoff must be tables of one shape")
        if self.is_terminal(self.start):
            raise InputError(f"the start {self.start} must be a free cell")

    def with_settings(
        self,
        gamma: float | None = None,
        slip: float | None = None,
        step_reward: float | None = None,
    ) -> "GridWorld":
        """The same map under other settings. None keeps a setting."""
        if gamma is slip is step_reward is None:
            return self
        return replace(
            self,
            gamma=self.gamma if gamma is None else gamma,
            slip=self.slip if slip is None else slip,
            step_reward=self.step_reward if step_reward is None else step_reward,
        )

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.kind.shape
        return rows, columns

    def index(self, state: State) -> int:
        """The number that `state` has in the MDP."""
        return state[0] * self.shape[1] + state[1]

    def is_terminal(self, state: State) -> bool:
        row, column = state
        if not (0 <= row < self.shape[0] and 0 <= column < self.shape[1]):
            raise InputError(f"{state} is off the {self.shape[0]}x{self.shape[1]} map")
        if self.kind[row, column] >= WALL:
            raise InputError(f"nobody can stand on {state}: it is a wall or a cliff")
        return bool(self.kind[row, column] == END)

    def legal_actions(self, state: State) -> tuple[str, ...]:
        return () if self.is_terminal(state) else ACTIONS

    def outcomes(self, state: State, action: str) -> list[Outcome]:
        """Everything that may come of `action`, the intended result first."""
        require_choice("the action", action, ACTIONS)
        if self.is_terminal(state):
            raise InputError(f"the episode ends at {state}, so no action is legal there")
        outcomes = []
        for turn, probability in zip(*self._slips, strict=True):
            direction = (ACTIONS.index(action) + int(turn)) % 4
            row, column, reward = _land(self._terrain, int(state[0]), int(state[1]), direction)
            outcomes.append(Outcome(float(probability), (int(row), int(column)), float(reward)))
        return outcomes

    def move(
        self, state: State, action: str, random: np.random.Generator | None = None
    ) -> tuple[State, float]:
        """`(next_state, reward)`. With slip the result is drawn from `random`."""
        outcomes = self.outcomes(state, action)
        draw = np.random.default_rng(random).random() if len(outcomes) > 1 else 0.0
        for outcome in outcomes:
            draw -= outcome.probability
            if draw < 0:
                break
        return outcome.state, outcome.reward

    @cached_property
    def mdp(self) -> MDP:
        """A state per cell, row by row. Walls and cliffs are terminal, and never entered."""
        terminal = (self.kind != FREE).ravel()
        pairs = 4 * len(terminal)
        room = 4 * len(self._slips[0]) * np.count_nonzero(~terminal)
        model = Model(
            np.zeros(pairs + 1, np.uint32),
            np.empty(room, np.uint32),
            np.empty(room),
            np.zeros((len(terminal), 4)),
        )
        exits, exit_chance = np.empty(pairs, np.int64), np.empty(pairs)
        found = _fill_model(self._terrain, *self._slips, model, exits, exit_chance)
        used = model.first_outcome[-1]
        model = model._replace(
            successor=model.successor[:used], probability=model.probability[:used]
        )
        start = np.zeros(len(terminal))
        start[self.index(self.start)] = 1
        outcomes = partial(_list_outcomes, self._terrain, *self._slips)
        return MDP(
            model,
            terminal,
            exits[:found],
            exit_chance[:found],
            outcomes,
            start,
            self.shape[1],
            action_names=ACTIONS,
        )

    @cached_property
    def _slips(self) -> tuple[Ints, Floats]:
        """The quarter turns that a move may take, and their chances."""
        chances = np.array([1 - self.slip, self.slip / 2, self.slip / 2])
        return np.array([0, 1, 3])[chances > 0], chances[chances > 0]

    @cached_property
    def _terrain(self) -> _Terrain:
        start = int(self.start[0]), int(self.start[1])
        return _Terrain(self.kind, self.payoff, float(self.step_reward), start)


@inlined
def _land(terrain: _Terrain, row: int, column: int, direction: int) -> tuple[int, int, float]:
    """Where one step in `direction` ends, and what it pays."""
    rows, columns = terrain.kind.shape
    to_row, to_column = row + (-1, 0, 1, 0)[direction], column + (0, 1, 0, -1)[direction]
    on_map = 0 <= to_row < rows and 0 <= to_column < columns
    if not on_map or terrain.kind[to_row, to_column] == WALL:
        return row, column, terrain.step_reward
    if terrain.kind[to_row, to_column] == CLIFF:
        return terrain.start[0], terrain.start[1], CLIFF_REWARD
    return to_row, to_column, terrain.step_reward + terrain.payoff[to_row, to_column]


@kernel
def _fill_model(
    terrain: _Terrain, turns: Ints, chances: Floats, model: Model, exits: Ints, exit_chance: Floats
) -> int:
    """Returns the number of exits."""
    rows, columns = terrain.kind.shape
    outcomes = found = 0
    for state in range(rows * columns):
        row, column = divmod(state, columns)
        landings = (
            _land(terrain, row, column, 0),
            _land(terrain, row, column, 1),
            _land(terrain, row, column, 2),
            _land(terrain, row, column, 3),
        )
        for action in range(4):
            bonus = ending = 0.0
            for slip in range(len(turns) if terrain.kind[row, column] == FREE else 0):
                to_row, to_column, reward = landings[(action + turns[slip]) & 3]
                # Summed apart from the step reward, which then stays exact.
                bonus += chances[slip] * (reward - terrain.step_reward)
                model.reward[state, action] = terrain.step_reward + bonus
                if terrain.kind[to_row, to_column] == END:
                    ending += chances[slip]
                else:
                    model.successor[outcomes] = to_row * columns + to_column
                    model.probability[outcomes] = chances[slip]
                    outcomes += 1
            model.first_outcome[4 * state + action + 1] = outcomes
            if ending > 0:
                exits[found], exit_chance[found] = 4 * state + action, ending
                found += 1
    return found


def _list_outcomes(terrain: _Terrain, turns: Ints, chances: Floats) -> Outcomes:
    """What `GridWorld.outcomes` gives for each free cell and action, in that order."""
    free = np.flatnonzero(terrain.kind == FREE)
    landing, paid = np.empty((len(free), 4), np.int64), np.empty((len(free), 4))
    _fill_landings(terrain, free, landing, paid)
    directions = (np.arange(4)[:, None] + turns) % 4  # By action and slip.
    pairs = (4 * free[:, None] + np.arange(4)).ravel()
    successor = landing[:, directions].ravel()
    return Outcomes(
        pairs.repeat(len(turns)),
        np.tile(chances, len(pairs)),
        successor,
        paid[:, directions].ravel(),
        terrain.kind.ravel()[successor] == END,
    )


@kernel
def _fill_landings(terrain: _Terrain, states: Ints, landing: Ints, paid: Floats) -> None:
    columns = terrain.kind.shape[1]
    for place in range(len(states)):
        row, column = divmod(states[place], columns)
        for direction in range(4):
            to_row, to_column, paid[place, direction] = _land(terrain, row, column, direction)
            landing[place, direction] = to_row * columns + to_column

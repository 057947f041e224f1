"""A grid world: the agent-environment face of the lesson, and the same world as an MDP."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_choice, require_number
from grid._support.words import counted
from grid.mdp.model import MDP
from grid.mdp.outcomes import MOST_REWARD
from grid.worlds.dynamics import Choices, Land, build_model, landing, list_outcomes
from grid.worlds.terrain import CLIFF, END, FREE, WALL

__all__ = ["ACTIONS", "CLIFF", "END", "FREE", "WALL", "GridWorld", "Outcome", "State"]

State: TypeAlias = tuple[int, int]

ACTIONS = ("up", "right", "down", "left")
CONVENTIONS = {
    "moves": "V(s) = max E[r + gamma V(s')]",
    "states": "U(s) = R(s) + gamma max E[U(s')]",
}
"""What rewards are paid for: as in Sutton and Barto, or as in Russell and Norvig."""


class Outcome(NamedTuple):
    probability: float
    state: State
    reward: float


@dataclass(frozen=True, eq=False, repr=False)
class GridWorld:
    """States are `(row, col)` from the top left. Get one from `load_world` or `parse_map`."""

    kind: Ints
    """FREE, END, WALL or CLIFF, by row and column."""
    payoff: Floats
    """What a move that ends in each cell pays, on top of the step reward."""
    start: State
    name: str = "map"
    gamma: float = 0.9
    slip: float = 0.0
    step_reward: float = 0.0
    first_policy: Ints | None = None
    bump_reward: float = 0.0
    """Paid, on top of the step reward, for a move into a wall or off the map."""
    actions: tuple[str, ...] = ACTIONS
    """The legal ones."""
    wind: Ints | None = None
    """By row and column: the rows and columns that are added to each move from the cell."""
    teleports: Mapping[State, tuple[State, float]] = field(default_factory=dict)
    """For a cell, where every move from it leads, and what that pays."""
    home: State | None = None
    """Where a fall from the cliff returns to; by default the start."""
    notes: tuple[str, ...] = ()
    """On how the map was read, such as which lines were skipped."""
    rewards_on: str = "moves"
    """With "states", a cell pays for being in it, so an exit pays a step after it is entered."""

    def __post_init__(self) -> None:
        require_number("gamma", self.gamma, 0, 1)
        require_choice("what rewards are on", self.rewards_on, CONVENTIONS)
        require_number("slip", self.slip, 0, 1)
        require_number("the step reward", self.step_reward, -MOST_REWARD, MOST_REWARD)
        require_number("the bump reward", self.bump_reward, -MOST_REWARD, MOST_REWARD)
        for action in self.actions or [None]:
            require_choice("a legal action", action, ACTIONS)
        if self.wind is not None and self.wind.shape != (*self.kind.shape, 2):
            raise InputError("wind must hold a number of rows and of columns for each cell")
        if self.kind.ndim != 2 or self.payoff.shape != self.kind.shape:
            raise InputError("kind and payoff must be tables of one shape")
        for state in (self.start, self.home or self.start):
            if self.is_terminal(state):
                raise InputError(f"the start {state} must be a free cell")
        for source, (destination, _) in self.teleports.items():
            self.is_terminal(source)  # Each refuses a cell where nobody can stand.
            self.is_terminal(destination)

    def __repr__(self) -> str:
        return f"<GridWorld {self.summary}>"

    @cached_property
    def summary(self) -> str:
        """One line on what was read: size, walls, exits, and any line skipped."""
        payoffs = np.unique(self.payoff[self.kind == END])[::-1]
        pay = ", ".join(f"{payoff:+g}" if payoff else "0" for payoff in payoffs[:4])
        pay = f" ({pay}{', ...' * (len(payoffs) > 4)})" if pay else ""
        rare = {
            "cliff cell": np.count_nonzero(self.kind == CLIFF),
            "paying cell": np.count_nonzero((self.kind == FREE) & (self.payoff != 0)),
            "windy cell": 0 if self.wind is None else np.count_nonzero(self.wind.any(axis=2)),
            "teleport": len(self.teleports),
        }
        parts = [
            "{}x{}".format(*self.shape),
            counted(int(np.count_nonzero(self.kind == WALL)), "wall"),
            counted(int(np.count_nonzero(self.kind == END)), "exit") + pay,
            *(counted(int(count), noun) for noun, count in rare.items() if count),
            f"start {self.start}",
        ]
        return "; ".join([f"{self.name}: {', '.join(parts)}", *self.notes])

    def with_places(self, start: State | None = None, goal: State | None = None) -> "GridWorld":
        """The same map with its start moved, or its goal: the exits that pay +1."""
        if goal is None:
            return self if start is None else replace(self, start=start)
        self.is_terminal(goal)  # Refuses a cell where nobody can stand.
        start, kind, payoff = start or self.start, self.kind.copy(), self.payoff.copy()
        if goal == start:
            raise InputError(f"the goal {goal} is the start too; move one of them")
        old_goals = (kind == END) & (payoff == 1)
        kind[old_goals], payoff[old_goals] = FREE, 0
        kind[goal], payoff[goal] = END, 1
        home = None if goal == self.home else self.home
        return replace(self, kind=kind, payoff=payoff, start=start, home=home, first_policy=None)

    def with_settings(
        self,
        gamma: float | None = None,
        slip: float | None = None,
        step_reward: float | None = None,
        rewards_on: str | None = None,
    ) -> "GridWorld":
        """The same map under other settings. None keeps a setting."""
        given = {"gamma": gamma, "slip": slip, "step_reward": step_reward, "rewards_on": rewards_on}
        changed: dict[str, Any] = {name: each for name, each in given.items() if each is not None}
        return replace(self, **changed) if changed else self

    @property
    def exit_values(self) -> Floats:
        """What each exit is itself worth, by row and column. Only rewards on states give it any."""
        if self.rewards_on == "moves":
            return np.broadcast_to(0.0, self.shape)
        return np.where(self.kind == END, self.payoff, 0.0)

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
        return () if self.is_terminal(state) else self.actions

    def outcomes(self, state: State, action: str) -> list[Outcome]:
        """Everything that may come of `action`, the intended result first."""
        require_choice("the action", action, self.actions)
        if self.is_terminal(state):
            raise InputError(f"the episode ends at {state}, so no action is legal there")
        outcomes = []
        for turn, probability in zip(self._choices.turns, self._choices.chances, strict=True):
            direction = (ACTIONS.index(action) + int(turn)) % 4
            row, column, reward = landing(self._land, int(state[0]), int(state[1]), direction)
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
        model, exits, exit_chance = build_model(self._land, self._choices)
        outcomes = partial(list_outcomes, self._land, self._choices)
        start = np.zeros(len(terminal))
        start[self.index(self.start)] = 1
        return MDP(
            model,
            terminal,
            exits,
            exit_chance,
            outcomes,
            start,
            self.shape[1],
            action_names=ACTIONS,
        )

    @cached_property
    def _choices(self) -> Choices:
        legal = np.array([action in self.actions for action in ACTIONS])
        chances = np.array([1 - self.slip, self.slip / 2, self.slip / 2])
        return Choices(legal, np.array([0, 1, 3])[chances > 0], chances[chances > 0])

    @cached_property
    def _land(self) -> Land:
        shape = self.shape if self.teleports else (0, 0)
        teleport_to, teleport_pay = np.full(shape, -1), np.zeros(shape)
        for source, (destination, pay) in self.teleports.items():
            teleport_to[source], teleport_pay[source] = self.index(destination), pay
        wind = np.zeros((0, 0, 2), np.int8) if self.wind is None else self.wind
        row, column = self.home or self.start
        rewards = float(self.step_reward), float(self.bump_reward)
        on_arrival = self.payoff
        on_leaving: Floats = np.zeros((0, 0))
        if self.rewards_on == "states":
            on_arrival, on_leaving = self.gamma * self.exit_values, self.payoff
        return Land(
            self.kind,
            on_arrival,
            on_leaving,
            wind,
            teleport_to,
            teleport_pay,
            *rewards,
            (int(row), int(column)),
        )

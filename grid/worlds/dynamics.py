"""Where a move lands and what it pays, and from that a whole map's model and outcomes."""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import array_kernel, inlined
from grid.mdp.model import Model
from grid.mdp.outcomes import Outcomes
from grid.worlds.terrain import CLIFF, CLIFF_REWARD, END, FREE, STEPS, WALL


class Land(NamedTuple):
    """A world as compiled code reads it. The arrays of what a map lacks are empty."""

    kind: Ints
    payoff: Floats
    payoff_on_leaving: Floats
    wind: Ints
    teleport_to: Ints
    """By row and column: the number of the destination, or -1."""
    teleport_pay: Floats
    step_reward: float
    bump_reward: float
    home: tuple[int, int]


class Choices(NamedTuple):
    legal: Bools
    """By action."""
    turns: Ints
    """The quarter turns by which a move may slip, none first."""
    chances: Floats


@inlined
def landing(land: Land, row: int, column: int, direction: int) -> tuple[int, int, float]:
    """Where one move in `direction` ends, and what it pays."""
    down, across = STEPS[direction]
    leaving = land.payoff_on_leaving[row, column] if len(land.payoff_on_leaving) else 0.0
    reward = land.step_reward + leaving
    if len(land.teleport_to) and land.teleport_to[row, column] >= 0:
        to_row, to_column = divmod(int(land.teleport_to[row, column]), land.kind.shape[1])
        reward += land.teleport_pay[row, column]
    elif len(land.wind):
        down += int(land.wind[row, column, 0])
        across += int(land.wind[row, column, 1])
        to_row, to_column = _fly(land, row, column, down, across, direction % 2 == 0)
    elif _is_open(land, row + down, column + across):
        to_row, to_column = row + down, column + across
    else:
        to_row, to_column = row, column

    # If there was nowhere to go, the wind cancelled the move, which is no bump.
    if to_row == row and to_column == column and (down != 0 or across != 0):
        reward += land.bump_reward
    if land.kind[to_row, to_column] == CLIFF:
        return land.home[0], land.home[1], CLIFF_REWARD + leaving
    return to_row, to_column, reward + land.payoff[to_row, to_column]


@inlined
def _is_open(land: Land, row: int, column: int) -> bool:
    rows, columns = land.kind.shape
    return bool(0 <= row < rows and 0 <= column < columns and land.kind[row, column] != WALL)


@inlined
def _fly(
    land: Land, row: int, column: int, down: int, across: int, down_first: bool
) -> tuple[int, int]:
    """Go along one axis and then the other, over everything but walls and the map's edge."""
    for vertical in (down_first, not down_first):
        distance = down if vertical else across
        sign = 1 if distance > 0 else -1
        step_down, step_across = (sign, 0) if vertical else (0, sign)
        for _ in range(abs(distance)):
            if _is_open(land, row + step_down, column + step_across):
                row, column = row + step_down, column + step_across
    return row, column


def build_model(land: Land, choices: Choices) -> tuple[Model, Ints, Floats]:
    """The model, the pairs that may end the episode, and their chances of doing so."""
    pairs = 4 * land.kind.size
    room = 4 * len(choices.turns) * np.count_nonzero(land.kind == FREE)
    first_outcome, reward = np.zeros(pairs + 1, np.uint32), np.zeros((land.kind.size, 4))
    model = Model(first_outcome, np.empty(room, np.uint32), np.empty(room), reward)
    exits, exit_chance = np.empty(pairs, np.int64), np.empty(pairs)  # Unused pages cost nothing.
    found = _fill_model(land, choices, model, exits, exit_chance)
    used = first_outcome[-1]
    model = model._replace(successor=model.successor[:used], probability=model.probability[:used])
    return model, exits[:found].copy(), exit_chance[:found].copy()


@array_kernel
def _fill_model(
    land: Land, choices: Choices, model: Model, exits: Ints, exit_chance: Floats
) -> int:
    """Returns the number of exits."""
    legal, turns, chances = choices
    rows, columns = land.kind.shape
    outcomes = found = 0
    for state in range(rows * columns):
        row, column = divmod(state, columns)
        landings = (
            landing(land, row, column, 0),
            landing(land, row, column, 1),
            landing(land, row, column, 2),
            landing(land, row, column, 3),
        )
        free = land.kind[row, column] == FREE
        for action in range(4):
            if free and not legal[action]:
                model.reward[state, action] = -np.inf
            bonus = ending = 0.0
            for slip in range(len(turns) if free and legal[action] else 0):
                to_row, to_column, reward = landings[(action + turns[slip]) & 3]
                # Summed apart from the step reward, which then stays exact.
                bonus += chances[slip] * (reward - land.step_reward)
                model.reward[state, action] = land.step_reward + bonus
                if land.kind[to_row, to_column] == END:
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


def list_outcomes(land: Land, choices: Choices) -> Outcomes:
    """What `GridWorld.outcomes` gives for each free cell and legal action, in that order."""
    free, actions = np.flatnonzero(land.kind == FREE), np.flatnonzero(choices.legal)
    landed, paid = np.empty((len(free), 4), np.int64), np.empty((len(free), 4))
    _fill_landings(land, free, landed, paid)
    directions = (actions[:, None] + choices.turns) % 4  # By action and slip.
    pairs = (4 * free[:, None] + actions).ravel()
    successor = landed[:, directions].ravel()
    return Outcomes(
        pairs.repeat(len(choices.turns)),
        np.tile(choices.chances, len(pairs)),
        successor,
        paid[:, directions].ravel(),
        land.kind.ravel()[successor] == END,
    )


@array_kernel
def _fill_landings(land: Land, states: Ints, landed: Ints, paid: Floats) -> None:
    columns = land.kind.shape[1]
    for place in range(len(states)):
        row, column = divmod(int(states[place]), columns)
        for direction in range(4):
            to_row, to_column, paid[place, direction] = landing(land, row, column, direction)
            landed[place, direction] = to_row * columns + to_column

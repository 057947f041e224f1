"""Everything that can come of each action, as flat arrays: read from matrices, and checked."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError, require_choice


class Outcomes(NamedTuple):
    """One entry for each outcome, sorted by *pair*, which is `state * actions + action`."""

    pair: Ints
    probability: Floats
    successor: Ints
    reward: Floats
    ends: Bools
    """Whether the episode ends on this outcome."""


class OutcomeTable(NamedTuple):
    """Outcomes in less room: those of a pair are `first[pair]` up to `first[pair + 1]`."""

    first: Ints
    probability: Floats
    successor: Ints
    reward: Floats | None = None
    """None if only each pair's expected reward is known."""
    ends: Bools | None = None
    """None if an episode ends only in a terminal state."""

    @property
    def counts(self) -> Ints:
        return np.diff(self.first)

    def pairs(self) -> Ints:
        return np.repeat(np.arange(len(self.first) - 1), self.counts)

    def sum_by_pair(self, numbers: Floats | Bools) -> Floats:
        sums, filled = np.zeros(len(self.first) - 1), self.counts > 0
        sums[filled] = np.add.reduceat(numbers, self.first[:-1][filled], dtype=np.float64)
        return sums

    def only(self, kept: Bools) -> "OutcomeTable":
        if kept.all():
            return self
        first = self.first - np.searchsorted(np.flatnonzero(~kept), self.first)
        return OutcomeTable._make(
            [first, *(None if part is None else part[kept] for part in self[1:])]
        )

    def ending_at_once(self, states: Bools) -> "OutcomeTable":
        """Each action of `states` gets one outcome, which ends. Rewards must go by pair."""
        actions = (len(self.first) - 1) // len(states)
        pairs = np.repeat(states, actions)
        rest, chosen = self.only(np.repeat(~pairs, self.counts)), np.flatnonzero(pairs)
        places = rest.first[chosen]
        return OutcomeTable(
            rest.first + np.r_[0, np.cumsum(pairs)],
            np.insert(rest.probability, places, 1.0),
            np.insert(rest.successor, places, chosen // actions),
            ends=np.insert(np.zeros(len(rest.successor), bool), places, True),
        )

    def expected_rewards(self, states: int) -> Floats:
        """By state and action; -inf for a pair without outcomes, which is not legal."""
        assert self.reward is not None
        # A reward of -inf must be refused later, and not pass for an illegal action.
        paid = self.probability * np.where(np.isinf(self.reward), np.nan, self.reward)
        return np.where(self.counts > 0, self.sum_by_pair(paid), -np.inf).reshape(states, -1)

    def listed(self, rewards: Floats, terminal: Bools) -> Outcomes:
        pair, successor = self.pairs(), self.successor.astype(np.int64)
        reward = rewards.ravel()[pair] if self.reward is None else self.reward
        return Outcomes(pair, self.probability, successor, reward, self.ending(terminal))

    def ending(self, terminal: Bools) -> Bools:
        ends = terminal[self.successor] if terminal.any() else np.zeros(len(self.successor), bool)
        return ends if self.ends is None else ends | self.ends


LAYOUTS = ("state-first", "pymdptoolbox")
_HINT = '; if they go by action first, as in pymdptoolbox, pass layout="pymdptoolbox"'


def read_matrices(transitions: Any, rewards: Any, layout: str) -> tuple[OutcomeTable, Floats, bool]:
    """The outcomes, the expected rewards by state and action, and whether they came by state."""
    require_choice("the layout", layout, LAYOUTS)
    matrix = _by_pair("transitions", transitions, layout)
    states = matrix.shape[1]
    actions = matrix.shape[0] // states
    table = _table_of(matrix)

    if not _has_matrices(rewards):
        rewards = as_floats("rewards", rewards)
        if rewards.shape in [(states,), (states, actions)]:
            by_pair = np.broadcast_to(rewards.reshape(states, -1), (states, actions))
            return table, by_pair.copy(), rewards.ndim == 1
    elif _is_sparse(rewards) and rewards.shape == (states, actions) != matrix.shape:
        return table, as_floats("rewards", rewards.toarray()), False
    try:
        by_outcome = _by_pair("rewards", rewards, layout)
    except InputError:
        by_outcome = None
    if by_outcome is None or by_outcome.shape != matrix.shape:
        hint = _HINT if layout == LAYOUTS[0] else ""
        raise InputError(
            f"the transitions have {states} states and {actions} actions, so rewards must have "
            f"the shape {states, actions}, {(states,)} or that of the transitions, not "
            f"{getattr(rewards, 'shape', 'what they have')}{hint}"
        )
    table = table.only(table.probability != 0)  # What cannot happen may have any reward.
    paid = np.asarray(by_outcome[table.pairs(), table.successor], np.float64)
    expected = table.sum_by_pair(table.probability * paid)
    return table._replace(reward=paid), expected.reshape(states, actions), False


def as_floats(name: str, array: Any) -> Floats:
    try:
        return np.array(array, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers") from error


def _is_sparse(array: Any) -> bool:
    return hasattr(array, "tocsr")


def _has_matrices(array: Any) -> bool:
    """Whether it is a sparse matrix, or a list of matrices that NumPy cannot make one array of."""
    if isinstance(array, np.ndarray) and array.dtype == object:
        return array.ndim == 1 and any(np.ndim(part) == 2 for part in array)
    return _is_sparse(array) or (isinstance(array, list | tuple) and any(map(_is_sparse, array)))


def _by_pair(name: str, array: Any, layout: str) -> Any:
    """A dense or sparse copy, with row `state * actions + action` and a column per next state."""
    action_first = layout == "pymdptoolbox"
    if _has_matrices(array):
        from scipy import sparse

        if _is_sparse(array):
            shape = array.shape
        else:
            parts = [sparse.csr_array(part) for part in array]
            if len({part.shape for part in parts}) > 1:
                raise InputError(f"the matrices of {name} must all have one shape")
            array, shape = sparse.vstack(parts), (len(parts), *parts[0].shape)
    else:
        array = as_floats(name, array)
        shape = array.shape

    if action_first and not (len(shape) == 3 and shape[1] == shape[2] and all(shape)):
        raise InputError(
            f"in this layout, {name} must have the shape (actions, states, states), not {shape}"
        )
    by_state = len(shape) == 3 and shape[0] == shape[2]
    by_row = len(shape) == 2 and all(shape) and shape[0] % shape[1] == 0
    if not action_first and not (all(shape) and (by_state or by_row)):
        raise InputError(
            f"{name} must have the shape (states, actions, states) or (states * actions, states), "
            f"not {shape}{_HINT}"
        )
    matrix = array.reshape(-1, shape[-1])
    if _is_sparse(matrix):
        matrix = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    if action_first:
        matrix = matrix[np.arange(matrix.shape[0]).reshape(shape[:2]).T.ravel()]
    return matrix


def _table_of(matrix: Any) -> OutcomeTable:
    if _is_sparse(matrix):
        return OutcomeTable(matrix.indptr, matrix.data, matrix.indices.astype(np.uint32))
    pairs, states = matrix.shape
    if matrix.all():
        successor = np.tile(np.arange(states, dtype=np.uint32), pairs)
        return OutcomeTable(np.arange(pairs + 1) * states, matrix.ravel(), successor)
    places = np.flatnonzero(matrix != 0)
    first = np.searchsorted(places, np.arange(pairs + 1) * states)
    return OutcomeTable(first, matrix.ravel()[places], (places % states).astype(np.uint32))


MOST_REWARD = 1e100
_SUM_SLACK = 1e-6


def checked(
    table: OutcomeTable, rewards: Floats, terminal: Bools, name_pair: Callable[[int, int], str]
) -> tuple[OutcomeTable, Bools]:
    """The outcomes that can happen, with chances that sum to 1; and all the terminal states."""
    actions = rewards.shape[1]
    legal = (rewards != -np.inf) & ~terminal[:, None]
    total, least = table.sum_by_pair(table.probability), table.probability.min(initial=1)

    def refuse(faulty_pairs: Ints, problem: str) -> None:
        if len(faulty_pairs):
            raise InputError(f"{name_pair(*divmod(int(faulty_pairs[0]), actions))}: {problem}")

    if not least >= 0:
        refuse(table.pairs()[~(table.probability >= 0)], "a probability is negative or NaN")
    refuse(np.flatnonzero(legal & ~(abs(rewards) <= MOST_REWARD)), "the reward is NaN or too large")
    refuse(
        np.flatnonzero(legal.ravel() & (abs(total - 1) > _SUM_SLACK)),
        "its probabilities do not sum to 1",
    )
    refuse(
        actions * np.flatnonzero(~terminal & ~legal.any(axis=1)), "the state has no legal action"
    )

    if least == 0:
        table = table.only(table.probability > 0)
    terminal = terminal | _absorbing(table, rewards, legal)
    legal &= ~terminal[:, None]
    if table.counts[~legal.ravel()].any():
        table = table.only(np.repeat(legal.ravel(), table.counts))
    table.probability[:] /= np.repeat(total, table.counts)
    return table, terminal


def _absorbing(table: OutcomeTable, rewards: Floats, legal: Bools) -> Bools:
    """A state that only loops on itself and pays nothing is how a matrix says "terminal"."""
    unpaid = np.all(~legal | (rewards == 0), axis=1)
    if not np.any(unpaid & legal.any(axis=1)):
        return np.asarray(unpaid)
    state = np.repeat(np.arange(legal.size, dtype=np.uint32) // legal.shape[1], table.counts)
    eventful = table.successor != state
    if table.reward is not None:
        eventful |= table.reward != 0
    matters = table.sum_by_pair(eventful).reshape(legal.shape) > 0
    return np.asarray(unpaid & ~np.any(matters & legal, axis=1))


def start_chances(start: ArrayLike | None, terminal: Bools) -> Floats:
    """From a state or a probability for each. By default, the first state that is not terminal."""
    chances = as_floats("start", terminal.argmin() if start is None else start)
    if chances.ndim == 0:
        chances = (np.arange(len(terminal)) == chances).astype(np.float64)
    if chances.shape != terminal.shape or not (
        chances.min() >= 0 and abs(chances.sum() - 1) < _SUM_SLACK
    ):
        raise InputError(
            f"start must be a state from 0 to {len(terminal) - 1}, "
            "or a probability for each state, with a sum of 1"
        )
    return np.asarray(chances / chances.sum())

"""The checks that every MDP passes, wherever its outcomes came from."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid.mdp.matrices import as_floats
from grid.mdp.outcomes import OutcomeTable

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

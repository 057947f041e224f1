"""Transitions and rewards as other programs lay them out, read into one table of outcomes."""

from typing import Any

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError, require_choice
from grid.mdp.outcomes import OutcomeTable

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

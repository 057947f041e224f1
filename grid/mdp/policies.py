"""Policies as arrays, and the routes by which they reach the best exits."""

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid.mdp.model import MDP, NO_ACTION


def random_policy(mdp: MDP) -> Floats:
    return np.asarray(mdp.legal / np.maximum(mdp.legal.sum(axis=1, keepdims=True), 1))


def as_probabilities(mdp: MDP, policy: ArrayLike) -> Floats:
    """Check a policy, given as an action per state or a probability per state and action."""
    policy = np.asarray(policy)
    if policy.shape == (mdp.states,) and policy.dtype.kind in "iu":
        probabilities = (policy[:, None] == np.arange(mdp.actions)).astype(np.float64)
    elif policy.shape == (mdp.states, mdp.actions) and policy.dtype.kind in "iufb":
        probabilities = np.array(policy, np.float64, order="C")
    else:
        raise InputError(
            f"a policy is {mdp.states} action numbers, or probabilities of shape "
            f"{mdp.states, mdp.actions}; this one is {policy.dtype} of shape {policy.shape}"
        )
    probabilities[mdp.terminal] = 0
    probabilities[list(mdp.paying_ends)] = np.arange(mdp.actions) == 0  # There is no real choice.
    ones = np.ones(mdp.actions)
    total = probabilities @ ones
    illegal = ((probabilities != 0) & ~(mdp.legal & (probabilities > 0))) @ ones > 0
    faulty = np.flatnonzero(~mdp.terminal & (illegal | ~(abs(total - 1) < 1e-6)))
    if len(faulty):
        raise InputError(
            f"in {mdp.name_states(faulty)}, the policy needs a legal action, "
            "or probabilities over legal actions that sum to 1"
        )
    return np.asarray(probabilities / np.maximum(total, 0.5)[:, None])


def one_hot(mdp: MDP, actions: Ints) -> Floats:
    """The probabilities of actions that are known to be legal, or NO_ACTION."""
    probabilities = np.zeros((mdp.states, mdp.actions))
    acting = np.flatnonzero(actions != NO_ACTION)
    probabilities.ravel()[acting * mdp.actions + actions[acting]] = 1
    return probabilities


def as_actions(probabilities: Floats) -> Ints:
    """The action of each state where the policy is certain, and NO_ACTION elsewhere."""
    numbered = (probabilities == 1) @ np.arange(1.0, probabilities.shape[1] + 1)
    return np.asarray(numbered + NO_ACTION, np.int32)


def is_certain(mdp: MDP, probabilities: Floats) -> bool:
    return bool(np.count_nonzero(probabilities) == np.count_nonzero(~mdp.terminal))

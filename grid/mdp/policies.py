"""Policies as arrays, and the routes by which they reach the best exits."""

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid.mdp.model import MDP
from grid.mdp.reachability import NO_ACTION, Search, approach, endless_actions, search_back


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


def as_actions(probabilities: Floats) -> Ints:
    """The action of each state where the policy is certain, and NO_ACTION elsewhere."""
    numbered = (probabilities == 1) @ np.arange(1.0, probabilities.shape[1] + 1)
    return np.asarray(numbered + NO_ACTION, np.int32)


def is_certain(mdp: MDP, probabilities: Floats) -> bool:
    return bool(np.count_nonzero(probabilities) == np.count_nonzero(~mdp.terminal))


def wandering_value(mdp: MDP, gamma: float) -> float:
    """What a typical state is worth if no exit is ever taken: a first guess at every value.

    At γ = 1 it is the cost of visiting every state once.
    """
    some = slice(None, None, 1 + mdp.states // 256)
    rewards = np.where(mdp.staying[some], mdp.model.reward[some], -np.inf).max(axis=1)
    rewards = np.sort(rewards[rewards > -np.inf])
    typical = float(rewards[len(rewards) // 2]) if len(rewards) else 0.0
    return typical / (1 - gamma) if gamma < 1 else min(typical, 0.0) * mdp.states


def search_from_exits(mdp: MDP, gamma: float, allowed: Bools, or_rest: bool = False) -> Search:
    """Distances to the exits, where a lesser exit counts as that many steps further away.

    Exits no better than wandering come last, and `or_rest` adds after them the states that can
    go on for ever at no cost.
    """
    pairs = mdp.exits[allowed.ravel()[mdp.exits]]
    wandering = wandering_value(mdp, gamma)
    gain = mdp.model.reward.ravel()[pairs] - wandering
    good = gain > 0
    delays = np.zeros(len(pairs))
    if good.any() and 0 < gamma < 1:
        delays[good] = (np.log(gain[good]) - np.log(gain.max())) / np.log(gamma)
    elif good.any() and gamma == 1 and wandering < 0:
        delays = (gain.max() - gain) / (-wandering / mdp.states)
    # Distances must stay small enough for a step to register.
    delays = np.minimum(delays, 1e9)
    last = delays.max(initial=0) + mdp.states + 1
    delays[~good] = last
    if or_rest:
        resting = resting_actions(mdp)
        states = np.flatnonzero(resting != NO_ACTION)
        pairs = np.concatenate([pairs, states * mdp.actions + resting[states]])
        delays = np.concatenate([delays, np.full(len(states), last + mdp.states + 1)])
    return search_back(mdp, allowed, pairs, delays)


def resting_actions(mdp: MDP) -> Ints:
    """Where a state can go on for ever with no reward at all, the action that does so."""
    return endless_actions(mdp, mdp.model.reward == 0)


def shortest_way_out(mdp: MDP, gamma: float) -> Ints:
    """A policy that heads for the best exit: a good first guess. At γ = 1 its values are finite."""
    allowed = mdp.legal
    if gamma < 1:  # Wherever there is a choice, it does not risk an exit worse than wandering.
        risky = np.zeros_like(allowed)
        rewards = mdp.model.reward.ravel()[mdp.exits]
        risky.ravel()[mdp.exits] = rewards < wandering_value(mdp, gamma) * (1 - gamma)
        safe = allowed & ~risky
        allowed = np.where(safe.any(axis=1, keepdims=True), safe, allowed)
    return approach(mdp, allowed, search_from_exits(mdp, gamma, allowed, or_rest=gamma == 1))


def break_ties(mdp: MDP, gamma: float, best: Bools, preferred: Ints | None = None) -> Ints:
    """Among the `best` actions, those that get to the best exit soonest.

    Far from a goal values round equal or underflow, and at γ = 1 a circle can tie with progress.
    """
    if len(mdp.exits) == 0:
        first = np.where(mdp.terminal, NO_ACTION, best.argmax(axis=1)).astype(np.int32)
        return first if preferred is None else preferred
    return approach(mdp, best, search_from_exits(mdp, gamma, best), preferred)

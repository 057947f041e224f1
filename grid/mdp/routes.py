"""First guesses and tie-breaks, from the routes that lead to the exits."""

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid.mdp.backup import Greedy
from grid.mdp.model import MDP, NO_ACTION
from grid.mdp.reachability import Search, approach, endless_actions, search_back
from grid.mdp.solutions import action_values


def wandering_value(mdp: MDP, gamma: float) -> float:
    """What a typical state is worth if no exit is ever taken: a first guess at every value.

    At γ = 1 it is the cost of visiting every state once.
    """
    some = slice(None, None, 1 + mdp.states // 256)
    rewards = np.where(mdp.staying[some], mdp.model.reward[some], -np.inf).max(axis=1)
    rewards = np.sort(rewards[rewards > -np.inf])
    typical = float(rewards[len(rewards) // 2]) if len(rewards) else 0.0
    return typical / (1 - gamma) if gamma < 1 else min(typical, 0.0) * mdp.states


def first_guess(mdp: MDP, gamma: float) -> Floats:
    wandering = wandering_value(mdp, gamma)
    values = np.where(mdp.terminal, 0.0, wandering)
    if gamma == 1 and wandering < 0:  # No sweep would ever raise a value to that of resting.
        values[resting_actions(mdp) != NO_ACTION] = 0
    return values


def outward_order(mdp: MDP, gamma: float, allowed: Bools) -> Ints:
    """The states that are not terminal, from the best exit outwards along `allowed` actions.

    Without exits, the best reward takes their place.
    """
    if len(mdp.exits):
        search = search_from_exits(mdp, gamma, allowed)
    else:
        rewards = np.where(allowed, mdp.model.reward, -np.inf)
        search = search_back(mdp, allowed, np.flatnonzero(allowed & (rewards == rewards.max())))
    unreached = np.flatnonzero(np.isinf(search.distance) & ~mdp.terminal)
    return np.concatenate([search.order, unreached.astype(np.uint32)])


def search_from_exits(mdp: MDP, gamma: float, allowed: Bools, or_rest: bool = False) -> Search:
    """Distances to the exits, where a lesser exit counts as that many steps further away.

    Exits no better than wandering come last, and `or_rest` adds after them the states that can
    go on for ever at no cost.
    """
    pairs = mdp.exits[allowed.ravel()[mdp.exits]]
    if gamma == 1:  # Of equally good exits the likeliest comes first, or ending could take ages.
        pairs = pairs[np.argsort(-mdp.exit_chance[allowed.ravel()[mdp.exits]], kind="stable")]
    wandering = wandering_value(mdp, gamma)
    worth = mdp.model.reward
    if wandering and gamma < 1 and not mdp.deterministic:
        # An action that only may end the episode, as beside a pit, otherwise goes on wandering.
        worth = action_values(mdp, first_guess(mdp, gamma), gamma)
    gain = worth.ravel()[pairs] - wandering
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


def best_rewards(mdp: MDP) -> tuple[Ints, Floats]:
    """The action that pays most at once in each state, and what it pays."""
    actions = mdp.model.reward.argmax(axis=1)
    paid = mdp.model.reward.ravel()[actions + mdp.actions * np.arange(mdp.states)]
    return np.where(mdp.terminal, NO_ACTION, actions).astype(np.int32), paid


def shortest_way_out(mdp: MDP, gamma: float) -> Ints:
    """A policy that heads for the best exit: a good first guess. At γ = 1 its values are finite."""
    if gamma < 1 and (len(mdp.exits) == 0 or (mdp.spreads_fast and not mdp.deterministic)):
        # No exit is far away, or there is none, so looking two steps ahead is a better guess.
        greedy = Greedy(mdp, gamma)
        greedy.sweep(first_guess(mdp, gamma) * gamma + best_rewards(mdp)[1])
        return greedy.actions
    allowed = mdp.legal
    if gamma < 1:  # Wherever there is a choice, it does not risk an exit worse than wandering.
        risky = np.zeros_like(allowed)
        rewards = mdp.model.reward.ravel()[mdp.exits]
        risky.ravel()[mdp.exits] = rewards < wandering_value(mdp, gamma) * (1 - gamma)
        safe = allowed & ~risky
        allowed = np.where(safe.any(axis=1, keepdims=True), safe, allowed)
    return approach(mdp, allowed, search_from_exits(mdp, gamma, allowed, or_rest=gamma == 1))


def break_ties(mdp: MDP, gamma: float, best: Bools, greedy: Ints, keep: bool) -> Ints:
    """Among the `best` actions, those that get to the best exit soonest.

    Far from a goal values round equal or underflow, and at γ = 1 a circle can tie with progress.
    With `keep`, the `greedy` action stays wherever it is as quick as any.
    """
    ties = np.count_nonzero(best) - np.count_nonzero(mdp.terminal) * (mdp.actions - 1) - mdp.states
    if len(mdp.exits) == 0 or ties == 0:
        return greedy
    return approach(mdp, best, search_from_exits(mdp, gamma, best), greedy if keep else None)

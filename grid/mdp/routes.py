"""Searching an MDP backwards from its exits, for first guesses and tie-breaks."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import array_kernel, inlined
from grid.mdp.backup import Greedy
from grid.mdp.model import MDP, NO_ACTION, Model
from grid.mdp.solutions import action_values

_predecessors: WeakKeyDictionary[MDP, tuple[Ints, Ints]] = WeakKeyDictionary()


class Search(NamedTuple):
    order: Ints
    """The states reached, nearest first."""
    distance: Floats
    """Infinite for a state that was not reached."""
    action: Ints
    """For a state where the search began, the action that it began with; else NO_ACTION."""


def predecessors(mdp: MDP) -> tuple[Ints, Ints]:
    """`first, states`: those that may lead to `s` are `states[first[s]:first[s + 1]]`."""
    if mdp not in _predecessors:
        first = np.zeros(mdp.states + 2, np.uint32)
        states = np.empty(len(mdp.model.successor), np.uint32)  # Unused pages cost nothing.
        _link_back(mdp.model, first, states, np.empty(mdp.states, np.int32))
        _predecessors[mdp] = first[:-1], states[: first[-1]]
    return _predecessors[mdp]


def search_back(mdp: MDP, allowed: Bools, pairs: Ints, delays: Floats | None = None) -> Search:
    """Breadth first from `pairs`, along `allowed` actions. Each pair starts `delays` steps late."""
    delays = np.zeros(len(pairs)) if delays is None else delays
    soonest = np.argsort(delays, kind="stable")
    search = Search(
        np.empty(mdp.states, np.uint32),
        np.full(mdp.states, np.inf),
        np.full(mdp.states, NO_ACTION, np.int32),
    )
    every_action = allowed is mdp.legal
    reached = _spread(
        mdp.model, predecessors(mdp), allowed, every_action, pairs[soonest], delays[soonest], search
    )
    return search._replace(order=search.order[:reached])


def approach(mdp: MDP, allowed: Bools, search: Search, preferred: Ints | None = None) -> Ints:
    """For each state, the allowed action that best closes the distance of `search`.

    Among equals, and where no action does, the `preferred` one stays; by default the first.
    """
    actions = np.full(mdp.states, NO_ACTION, np.int32)
    if preferred is not None:
        actions[:] = preferred
    _choose_nearest(mdp.model, allowed, search, actions)
    actions[mdp.terminal] = NO_ACTION
    return actions


def endless_actions(mdp: MDP, allowed: Bools) -> Ints:
    """For each state, an action with which `allowed` actions can go on for ever, or NO_ACTION."""
    allowed = allowed & mdp.staying
    if not allowed.any():
        return np.full(mdp.states, NO_ACTION, np.int32)
    inside = np.asarray(allowed.any(axis=1))
    _strike_out(mdp.model, predecessors(mdp), allowed, inside, np.empty(mdp.states, np.uint32))
    return np.where(inside, allowed.argmax(axis=1), NO_ACTION)


@inlined
def _outcomes(model: Model, state: int, action: int) -> range:
    pair = state * model.reward.shape[1] + action
    return range(model.first_outcome[pair], model.first_outcome[pair + 1])


@inlined
def _leads_to(model: Model, state: int, action: int, target: int) -> bool:
    found = False
    for outcome in _outcomes(model, state, action):
        found |= model.successor[outcome] == target
    return found


@array_kernel
def _link_back(model: Model, first: Ints, states: Ints, last_seen: Ints) -> None:
    """A counting sort of the links by successor: one pass to count them, one to place them."""
    actions = model.reward.shape[1]
    for placing in range(2):
        for state in range(len(last_seen)):
            last_seen[state] = -1
        for state in range(len(last_seen)):
            start, stop = state * actions, (state + 1) * actions
            for outcome in range(model.first_outcome[start], model.first_outcome[stop]):
                successor = model.successor[np.uint64(outcome)]
                if last_seen[successor] != state:
                    last_seen[successor] = state
                    if placing:
                        states[first[successor + 1]] = state
                    first[successor + 2 - placing] += 1
        if not placing:
            for state in range(1, len(first)):
                first[state] += first[state - 1]


@array_kernel
def _spread(
    model: Model,
    predecessors: tuple[Ints, Ints],
    allowed: Bools,
    every_action: bool,
    pairs: Ints,
    delays: Floats,
    search: Search,
) -> int:
    first_predecessor, predecessor = predecessors
    order, distance = search.order, search.distance
    head = tail = started = 0
    while head < tail or started < len(pairs):
        if started < len(pairs) and (head == tail or delays[started] <= distance[order[head]] + 1):
            state, action = divmod(pairs[started], allowed.shape[1])
            if distance[state] == np.inf:
                distance[state], search.action[state], order[tail] = delays[started], action, state
                tail += 1
            started += 1
            continue
        target = order[head]
        head += 1
        for link in range(first_predecessor[target], first_predecessor[target + 1]):
            state = predecessor[link]
            if distance[state] < np.inf:
                continue
            leads = every_action
            for action in range(0 if every_action else allowed.shape[1]):
                if allowed[state, action] and _leads_to(model, state, action, target):
                    leads = True
                    break
            if leads:
                distance[state], order[tail] = distance[target] + 1, state
                tail += 1
    return tail


@array_kernel
def _choose_nearest(model: Model, allowed: Bools, search: Search, actions: Ints) -> None:
    for state in range(len(actions)):
        if search.action[state] != NO_ACTION:
            actions[state] = search.action[state]
            continue
        here, preferred, least = search.distance[state], actions[state], np.inf
        for action in range(allowed.shape[1]):
            if not allowed[state, action]:
                continue
            if actions[state] == NO_ACTION:
                actions[state] = action
            nearer, change = False, -1e-6 * (action == preferred)
            for outcome in _outcomes(model, state, action):
                there = search.distance[model.successor[outcome]]
                nearer |= there < here
                change += model.probability[outcome] * min(there - here, 2.0)
            if nearer and change < least:
                actions[state], least = action, change


@array_kernel
def _strike_out(
    model: Model, predecessors: tuple[Ints, Ints], allowed: Bools, inside: Bools, stack: Ints
) -> None:
    """Forbid actions that may leave `inside`, and drop states left with none, until no more."""
    first_predecessor, predecessor = predecessors
    height = 0
    for state in range(len(inside)):
        if not inside[state]:
            stack[height] = state
            height += 1
    while height:
        height -= 1
        outside = stack[height]
        for link in range(first_predecessor[outside], first_predecessor[outside + 1]):
            state, stays = predecessor[link], False
            for action in range(allowed.shape[1] if inside[state] else 0):
                if allowed[state, action] and _leads_to(model, state, action, outside):
                    allowed[state, action] = False
                stays |= allowed[state, action]
            if inside[state] and not stays:
                inside[state], stack[height] = False, state
                height += 1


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

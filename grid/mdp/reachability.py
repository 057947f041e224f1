"""Searching an MDP backwards from its exits: who can get where, and by which action."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import array_kernel, inlined
from grid.mdp.model import MDP, NO_ACTION, Model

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

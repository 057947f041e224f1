"""From a state to one entry of each pattern's table, and from their sum to a move's score.

A pattern's turned and flipped *images* share its table. An image's index is a sum with one term for
each place, so a move changes only the indices of the images that touch what it changes. Weights are
whole numbers. Their sums are exact in any order, so turned boards tie exactly.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError
from grid._support.jit import inlined
from selfplay.engine.compiled import DRAWN, CompiledGame, copy_state
from selfplay.engine.shapes import MOST_WEIGHTS, Shape, numbering

UNIT = 1 << 20
"""The weight that stands for 1."""


class Network(NamedTuple):
    rules: Any
    has_many_images: bool
    """Whether the game has more symmetries than a square."""
    terms: Ints
    """By place and image: what each step of that place's digit adds to that image's index."""
    first_touch: Ints
    """Place `p` changes the images `touched[first_touch[p] : first_touch[p + 1]]`..."""
    touched: Ints
    touch_terms: Ints
    """...by these terms."""
    indices: Ints
    """Working space, as is all that follows: each image's index into the weights..."""
    shown: Ints
    """...for this state..."""
    held: Ints
    """...and the weight at that index."""
    shift: Ints
    """How far a move takes each index."""
    places: Ints
    steps: Ints

    def for_one_thread(self, rules: Any) -> "Network":
        """The same, with working space of its own."""
        working_space = Network._fields[Network._fields.index("indices") :]
        return self._replace(rules=rules, **{n: getattr(self, n).copy() for n in working_space})


@inlined
def look_at(network: Network, state: Ints) -> None:
    """Bring the indices up to date. The last state is seldom more than a few moves away."""
    indices, places, steps = network.indices, network.places, network.steps
    for change in range(network.rules.differences(network.shown, state, places, steps)):
        terms, step = network.terms[places[change]], np.int32(steps[change])
        for image in range(len(terms)):
            indices[image] += step * terms[image]
    copy_state(state, network.shown)


@inlined
def score_moves(network: Network, weights: Ints, state: Ints, moves: Ints, scores: Floats) -> None:
    """The rules say what a move that ends the game is worth, so that is not learned."""
    sum_weights(network, weights, state, moves, scores)
    network.rules.mark_endings(state, moves, scores)


@inlined
def sum_weights(network: Network, weights: Ints, state: Ints, moves: Ints, scores: Floats) -> None:
    """The sum for the state after each move, to the mover. `weights` are by seat and index."""
    rules, indices, held = network.rules, network.indices, network.held
    look_at(network, state)
    own_weights, before = weights[rules.seat_of(state)], 0
    for image in range(len(indices)):
        held[image] = own_weights[np.uint32(indices[image])]
        before += held[image]
    for action in range(len(scores)):
        changed = rules.changes(state, moves[action], network.places, network.steps)
        scores[action] = (before + _gain(network, own_weights, changed)) / UNIT


@inlined
def _gain(network: Network, weights: Ints, changed: int) -> int:
    """How much the sum rises, once the first `changed` of the network's places take their steps."""
    indices, held, shift, gain = network.indices, network.held, network.shift, 0
    touched, terms = network.touched, network.touch_terms
    changed = changed if changed == 1 else _keep_seen_places(network, changed)
    if changed == 1:  # No image is touched twice, so one pass will do.
        step = np.int32(network.steps[0])
        for touch in _touches(network, 0):
            image = touched[touch]
            gain += weights[np.uint32(indices[image] + step * terms[touch])] - held[image]
        return gain
    for change in range(changed):
        for touch in _touches(network, change):
            shift[touched[touch]] += network.steps[change] * terms[touch]
    for change in range(changed):
        for touch in _touches(network, change):
            image = touched[touch]
            gain += weights[np.uint32(indices[image] + shift[image])] - held[image]
            shift[image] = 0  # Met again, this image gains nothing.
    return gain


@inlined
def _keep_seen_places(network: Network, changed: int) -> int:
    places, steps, kept = network.places, network.steps, 0
    for change in range(changed):
        places[kept], steps[kept] = places[change], steps[change]
        kept += network.first_touch[places[kept]] < network.first_touch[places[kept] + 1]
    return kept


@inlined
def _touches(network: Network, change: int) -> range:
    place = network.places[change]
    return range(np.uint64(network.first_touch[place]), np.uint64(network.first_touch[place + 1]))


@inlined
def value_of(score: float, rewards: tuple[float, float, float]) -> float:
    """The score through tanh, stretched from a loss to a win. Only ±∞ reaches those."""
    win, draw, loss = rewards
    if math.isinf(score) or score == DRAWN:
        return draw if score == DRAWN else win if score > 0 else loss
    score = min(max(score, -15.0), 15.0)
    return loss + (win - loss) / (1 + math.exp(-2 * score))  # (1 + tanh) / 2, but quicker.


@lru_cache(maxsize=8)
def lay_out(game: CompiledGame, shapes: tuple[Shape, ...], symmetric: bool) -> tuple[Network, int]:
    """The network, to be copied with `for_one_thread`, and how many weights each seat has."""
    columns, starts, size = list[Ints](), [], 0
    for shape in shapes:
        turned, blank, entries = numbering(game, shape, symmetric)
        columns += list(turned)
        starts += [size + blank] * len(turned)
        if (size := size + entries) > MOST_WEIGHTS:
            raise InputError(f"these patterns would need more than {MOST_WEIGHTS:,} weights a seat")
    places = numbering(game, (), False).terms.size
    terms = np.ascontiguousarray(np.array(columns, np.int32).reshape(len(starts), places).T)
    place, touched = np.nonzero(terms)
    network = Network(
        None,
        game.symmetries(symmetric).shape[1] > 8,
        terms,
        np.searchsorted(place, np.arange(places + 1)).astype(np.uint32),
        touched.astype(np.uint32),
        terms[place, touched],
        np.array(starts, np.int32),
        np.zeros_like(game.words(game.start)),
        *np.zeros((2, len(starts)), np.int32),
        *np.zeros((2, places), np.int64),
    )
    return network, size

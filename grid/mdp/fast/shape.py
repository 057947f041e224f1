"""A quick look at how an MDP's states are linked, to choose among the shortcuts."""

from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Ints, ranges

_FEW_STEPS, _MANY_STATES = 12, 2000
"""In as many steps, a walk on a map can reach some 300 cells, and two ways on from each state
lead to 8,000 states."""


class Links(NamedTuple):
    """State `s` may lead to `successor[first[s]:first[s + 1]]`."""

    first: Ints
    successor: Ints

    def leaving(self, states: Ints) -> tuple[Ints, Ints]:
        """Where each link from `states` begins, and where it ends."""
        counts = self.first[states + 1] - self.first[states]
        return np.repeat(states, counts), self.successor[ranges(self.first[states], counts)]


def spreads_fast(links: Links, terminal: Bools) -> bool:
    live = np.flatnonzero(~terminal)
    enough = min(_MANY_STATES, len(live) / 2)
    for start in live[:: 1 + len(live) // 3]:
        reached, frontier = np.zeros(len(terminal), bool), np.array([start])
        for _ in range(_FEW_STEPS):
            _, ahead = links.leaving(frontier)
            new = ahead[~reached[ahead]]
            reached[new] = True
            if np.count_nonzero(reached) >= enough:
                return True
            frontier = np.array(list(set(new.tolist())), np.int64)
    return False


def successors_first(links: Links, terminal: Bools) -> Ints:
    live = np.flatnonzero(~terminal).astype(np.uint32)
    sampled = max(8, 1000 * len(live) // (1 + len(links.successor)))
    source, target = links.leaving(live[:: 1 + len(live) // sampled])
    return live[::-1].copy() if np.sum(target > source) > np.sum(target < source) else live

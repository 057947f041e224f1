"""A finite Markov decision process, sparse and validated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError

MOST_REWARD = 1e100
_SUM_SLACK = 1e-6


class Model(NamedTuple):
    """The arrays that compiled code reads. A *pair* is `state * actions + action`.

    The outcomes of a pair are `first_outcome[pair]` up to `first_outcome[pair + 1]`. Outcomes
    that end the episode are left out, since nothing follows them.
    """

    first_outcome: Ints
    successor: Ints
    probability: Floats
    reward: Floats
    """The expected reward, by state and action; -inf where the action is not legal."""


@dataclass(frozen=True, eq=False)
class MDP:
    """Build one with `from_arrays`, `from_gymnasium` or `GridWorld.mdp`."""

    model: Model
    terminal: Bools
    exits: Ints
    """The pairs that may end the episode."""
    exit_chance: Floats
    columns: int | None = None
    """Set if states are the cells of a grid, row by row."""

    @property
    def states(self) -> int:
        return len(self.terminal)

    @property
    def actions(self) -> int:
        return int(self.model.reward.shape[1])

    @cached_property
    def legal(self) -> Bools:
        """By state and action. A terminal state has no legal action."""
        legal = self.model.reward > -np.inf
        legal[self.terminal] = False
        return legal

    @cached_property
    def staying(self) -> Bools:
        """The legal actions that cannot end the episode."""
        staying = self.legal.copy()
        staying.ravel()[self.exits] = False
        return staying

    @cached_property
    def deterministic(self) -> bool:
        return bool(np.all(self.exit_chance == 1) and np.all(self.model.probability == 1))

    def name_states(self, states: Ints) -> str:
        shown = [divmod(int(s), self.columns) if self.columns else int(s) for s in states[:8]]
        more = f" and {len(states) - len(shown):,} more" if len(states) > len(shown) else ""
        noun = "cell" if self.columns else "state"
        return f"{noun if len(states) == 1 else noun + 's'} {', '.join(map(str, shown))}{more}"

    @staticmethod
    def from_arrays(transitions: Any, rewards: ArrayLike, terminal: ArrayLike = ()) -> "MDP":
        """`transitions[s, a, s']`, or a sparse matrix with row `s * actions + a`; `rewards[s, a]`,
        which is -inf for an illegal action; and the terminal states, as numbers or a mask."""
        from scipy import sparse

        rewards = _as_floats("rewards", rewards)
        if rewards.ndim != 2 or rewards.size == 0:
            raise InputError(f"rewards must have the shape (states, actions), not {rewards.shape}")
        states, actions = rewards.shape
        if not sparse.issparse(transitions):
            transitions = _as_floats("transitions", transitions)
        if transitions.shape not in [(states, actions, states), (states * actions, states)]:
            raise InputError(
                f"for {states} states and {actions} actions, transitions must have the shape "
                f"{states, actions, states} or {states * actions, states}, not {transitions.shape}"
            )
        matrix = sparse.csr_array(transitions.reshape(states * actions, states)).tocoo()
        is_terminal = np.zeros(states, bool)
        try:
            is_terminal[np.asarray(terminal) if np.size(terminal) else []] = True
        except IndexError as error:
            raise InputError(f"terminal must name states from 0 to {states - 1}") from error
        ends = np.zeros(matrix.nnz, bool)
        return _assemble(rewards, is_terminal, matrix.row, matrix.col, matrix.data, ends)

    @staticmethod
    def from_gymnasium(table: Any) -> "MDP":
        """From a toy-text environment or its `P[s][a] = [(probability, s', r, terminated), …]`."""
        table = table.unwrapped.P if hasattr(table, "unwrapped") else table
        try:
            rows = [
                (state, action, *outcome)
                for state in range(len(table))
                for action, outcomes in _numbered(table[state])
                for outcome in outcomes
            ]
            state, action, probability, successor, reward, ends = np.array(rows, float).T
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                "P must give, for each state from 0 and each action, a list of "
                "(probability, next state, reward, terminated)"
            ) from error
        if not np.isin(successor, np.arange(len(table))).all():
            raise InputError(f"P leads to a state outside 0 to {len(table) - 1}")
        if not np.isin(action, np.arange(min(len(rows), 10**6))).all():
            raise InputError("P must number its actions from 0")
        if not np.isfinite(reward).all():
            raise InputError("P holds a reward that is not a finite number")
        shape = len(table), int(action.max()) + 1
        pair = (state * shape[1] + action).astype(np.int64)
        rewards = np.bincount(pair, probability * reward, shape[0] * shape[1]).astype(np.float64)
        rewards[np.bincount(pair, minlength=len(rewards)) == 0] = -np.inf
        rewards = rewards.reshape(shape)
        terminal = np.all(rewards == -np.inf, axis=1)
        return _assemble(rewards, terminal, pair, successor.astype(np.int64), probability, ends > 0)


def _numbered(actions: Mapping[int, Any] | Sequence[Any]) -> list[tuple[int, Any]]:
    return sorted(actions.items()) if isinstance(actions, Mapping) else list(enumerate(actions))


def _as_floats(name: str, array: ArrayLike) -> Floats:
    try:
        return np.array(array, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers") from error


def _assemble(
    rewards: Floats, terminal: Bools, pair: Ints, successor: Ints, probability: Floats, ends: Bools
) -> MDP:
    """Validate outcomes that are sorted by pair, and drop those that end the episode."""
    states, actions = rewards.shape
    legal = (rewards != -np.inf) & ~terminal[:, None]
    total = np.bincount(pair, probability, rewards.size)

    def refuse(faulty_pairs: Ints, problem: str) -> None:
        if len(faulty_pairs):
            state, action = divmod(int(faulty_pairs[0]), actions)
            raise InputError(f"state {state}, action {action}: {problem}")

    refuse(pair[~(probability >= 0)], "a probability is negative or NaN")
    refuse(np.flatnonzero(legal & ~(abs(rewards) <= MOST_REWARD)), "the reward is NaN or too large")
    refuse(
        np.flatnonzero(legal.ravel() & (abs(total - 1) > _SUM_SLACK)),
        "its probabilities do not sum to 1",
    )
    refuse(
        actions * np.flatnonzero(~terminal & ~legal.any(axis=1)), "the state has no legal action"
    )

    real = legal.ravel()[pair] & (probability > 0)
    pair, successor, ends = pair[real], successor[real], ends[real]
    probability = probability[real] / total[pair]

    # A state that only loops on itself and pays nothing is how a matrix says "terminal".
    leaves = np.bincount(pair // actions, successor != pair // actions, states) > 0
    terminal = terminal | (~leaves & np.all(~legal | (rewards == 0), axis=1))
    rewards[terminal] = 0.0
    live = ~terminal[pair // actions]
    ends = ends | terminal[successor]
    exit_chance = np.bincount(pair, probability * (ends & live), rewards.size)
    kept = live & ~ends
    first_outcome = np.cumsum(np.bincount(pair[kept] + 1, minlength=rewards.size + 1))
    model = Model(
        first_outcome.astype(np.uint32),
        successor[kept].astype(np.uint32),
        probability[kept].astype(np.float64),
        rewards,
    )
    exits = np.flatnonzero(exit_chance)
    return MDP(model, terminal, exits, exit_chance[exits].astype(np.float64))

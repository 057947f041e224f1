"""A finite Markov decision process, sparse and validated."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid.mdp.outcomes import Outcomes, explore, read_table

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


@dataclass(frozen=True, eq=False, repr=False)
class MDP:
    """Build one with `from_function`, `from_arrays`, `from_gymnasium` or `GridWorld.mdp`."""

    model: Model
    terminal: Bools
    exits: Ints
    """The pairs that may end the episode."""
    exit_chance: Floats
    list_outcomes: Callable[[], Outcomes]
    """Called when `outcomes` is first needed, since planning does without them."""
    start: Floats
    """The chance that an episode begins in each state."""
    columns: int | None = None
    """Set if states are the cells of a grid, row by row."""
    state_names: Sequence[Any] | None = None
    """The user's own states, by number, if the MDP came from functions."""
    action_names: Sequence[Any] | None = None

    def __repr__(self) -> str:
        return f"<MDP of {self.states:,} states and {self.actions:,} actions>"

    @cached_property
    def outcomes(self) -> Outcomes:
        """Every outcome of every legal action, with its own reward: what a learner meets."""
        return self.list_outcomes()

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

    def state(self, number: int) -> Any:
        """A state as the user knows it: their own object, a cell, or else its number."""
        if self.state_names is not None:
            return self.state_names[number]
        return divmod(int(number), self.columns) if self.columns else int(number)

    def action(self, number: int) -> Any:
        return int(number) if self.action_names is None else self.action_names[number]

    def index(self, state: Any) -> int:
        """The number of a state: the inverse of `state`."""
        try:
            return self._numbers[state]
        except (KeyError, TypeError):
            raise InputError(f"{state!r:.80} is not a state of this MDP") from None

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {self.state(number): number for number in range(self.states)}

    def name_states(self, states: Ints) -> str:
        shown = [repr(self.state(number)) for number in states[:8]]
        more = f" and {len(states) - len(shown):,} more" if len(states) > len(shown) else ""
        noun = "cell" if self.columns else "state"
        return f"{noun if len(states) == 1 else noun + 's'} {', '.join(shown)}{more}"

    @staticmethod
    def from_function(
        start: Hashable, actions: Callable[[Any], Iterable[Any]], move: Callable[[Any, Any], Any]
    ) -> "MDP":
        """Every state that can be reached from `start`, which becomes state 0.

        `actions(state)` lists the legal actions, and none where the episode is over.
        `move(state, action)` gives `(next_state, reward)`, or a list of
        `(probability, next_state, reward)`.
        """
        outcomes, states, names = explore(start, actions, move)
        rewards = outcomes.expected_rewards(len(states), len(names))
        return _assemble(outcomes, rewards, np.all(rewards == -np.inf, axis=1), 0, states, names)

    @staticmethod
    def from_arrays(
        transitions: Any,
        rewards: ArrayLike,
        terminal: ArrayLike = (),
        start: ArrayLike | None = None,
    ) -> "MDP":
        """`transitions[s, a, s']`, or a sparse matrix with row `s * actions + a`; `rewards[s, a]`,
        which is -inf for an illegal action; and the terminal states, as numbers or a mask.
        `start` is a state, or a probability for each; by default the first that is not terminal."""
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
        pair, ends = matrix.row.astype(np.int64), np.zeros(matrix.nnz, bool)
        outcomes = Outcomes(pair, matrix.data, matrix.col, rewards.ravel()[pair], ends)
        return _assemble(outcomes, rewards, is_terminal, start)

    @staticmethod
    def from_gymnasium(environment: Any) -> "MDP":
        """From a toy-text environment or its `P[s][a] = [(probability, s', r, terminated), …]`."""
        inner = getattr(environment, "unwrapped", None)
        if inner is not None and not hasattr(inner, "P"):
            raise InputError(
                f"{type(inner).__name__} has no table of transitions, P, as FrozenLake, Taxi and "
                "CliffWalking have; write its rules for MDP.from_function instead"
            )
        table = environment if inner is None else inner.P
        outcomes, actions = read_table(table)
        rewards = outcomes.expected_rewards(len(table), actions)
        start = getattr(inner, "initial_state_distrib", None)
        return _assemble(outcomes, rewards, np.all(rewards == -np.inf, axis=1), start)


def _as_floats(name: str, array: ArrayLike) -> Floats:
    try:
        return np.array(array, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers") from error


def _start_chances(start: ArrayLike | None, terminal: Bools) -> Floats:
    chances = _as_floats("start", terminal.argmin() if start is None else start)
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


def _assemble(
    outcomes: Outcomes,
    rewards: Floats,
    terminal: Bools,
    start: ArrayLike | None,
    state_names: Sequence[Any] | None = None,
    action_names: Sequence[Any] | None = None,
) -> MDP:
    """Validate outcomes that are sorted by pair, and drop those that end the episode."""
    pair, probability, successor, reward, ends = outcomes
    states, actions = rewards.shape
    legal = (rewards != -np.inf) & ~terminal[:, None]
    total = np.bincount(pair, probability, rewards.size)

    def refuse(faulty_pairs: Ints, problem: str) -> None:
        if len(faulty_pairs):
            state, action = divmod(int(faulty_pairs[0]), actions)
            if state_names and action_names:
                state, action = state_names[state], action_names[action]
            raise InputError(f"state {state!r}, action {action!r}: {problem}")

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
    pair, successor, reward, ends = pair[real], successor[real], reward[real], ends[real]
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
    columns = pair, probability, successor.astype(np.int64), reward, ends
    return MDP(
        model,
        terminal,
        exits,
        exit_chance[exits].astype(np.float64),
        partial(Outcomes._make, [column[live] for column in columns]),
        _start_chances(start, terminal),
        state_names=state_names,
        action_names=action_names,
    )

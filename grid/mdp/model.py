"""A finite Markov decision process, sparse and validated."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid._support.words import counted
from grid.mdp.fast.shape import Links, spreads_fast, successors_first
from grid.mdp.outcomes import Outcomes, OutcomeTable, checked, read_matrices, start_chances
from grid.mdp.sources import explore, look_inside, read_table

NO_ACTION = -1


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
    step_limit: int | None = None
    """Where a Gymnasium environment cuts its episodes off."""
    paying_ends: Sequence[int] = ()
    """States that were given as terminal, but with a reward. Each action pays that, and ends."""

    def __repr__(self) -> str:
        return f"<MDP of {counted(self.states, 'state')} and {counted(self.actions, 'action')}>"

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
        legal[np.flatnonzero(self.terminal)] = False
        return legal

    @cached_property
    def staying(self) -> Bools:
        """The legal actions that cannot end the episode."""
        staying = self.legal.copy()
        staying.ravel()[self.exits] = False
        return staying

    @cached_property
    def deterministic(self) -> bool:
        return self.most_outcomes <= 1 and bool(np.all(self.exit_chance == 1))

    @cached_property
    def most_outcomes(self) -> int:
        """Of any one action, not counting those that end the episode."""
        first, part = self.model.first_outcome, 2**16  # In parts, to need no large array.
        return max(
            int(np.diff(first[at : at + part + 1]).max()) for at in range(0, len(first) - 1, part)
        )

    @cached_property
    def least_step_cost(self) -> float:
        """Among the actions that cannot end the episode."""
        return -float(self.model.reward.max(where=self.staying, initial=-np.inf))

    @cached_property
    def spreads_fast(self) -> bool:
        """Whether a few steps can lead almost anywhere, as on no map they do."""
        return self.columns is None and spreads_fast(self._links, self.terminal)

    @cached_property
    def successors_first(self) -> Ints:
        """The states that are not terminal, by rising or falling number: whichever more often
        puts a state after those that it leads to."""
        return successors_first(self._links, self.terminal)

    @property
    def _links(self) -> Links:
        return Links(self.model.first_outcome[:: self.actions], self.model.successor)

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
        table, states, names = explore(start, actions, move)
        rewards = table.expected_rewards(len(states))
        return _assemble(table, rewards, np.all(rewards == -np.inf, axis=1), 0, states, names)

    @staticmethod
    def from_arrays(
        transitions: Any,
        rewards: Any,
        terminal: ArrayLike = (),
        start: ArrayLike | None = None,
        layout: str = "state-first",
    ) -> "MDP":
        """`transitions[s, a, s']`, or a sparse matrix with row `s * actions + a`. In the layout
        "pymdptoolbox" they are `transitions[a][s, s']`, dense or sparse.

        `rewards[s, a]` is -inf for an illegal action. They may also go by state alone, or be laid
        out like the transitions. `terminal` holds states' numbers, or is a mask; with rewards by
        state, such a state is worth its reward. `start` is a state, or a probability for each;
        by default the first state that is not terminal.
        """
        table, expected, by_state = read_matrices(transitions, rewards, layout)
        is_terminal = np.zeros(len(expected), bool)
        try:
            is_terminal[np.asarray(terminal) if np.size(terminal) else []] = True
        except IndexError as error:
            raise InputError(f"terminal must name states from 0 to {len(expected) - 1}") from error
        pays = is_terminal & (expected[:, 0] != 0) & by_state
        if pays.any():
            table = table.ending_at_once(pays)
            start = start_chances(start, is_terminal)
        mdp = _assemble(table, expected, is_terminal & ~pays, start)
        return replace(mdp, paying_ends=np.flatnonzero(pays).tolist())

    @staticmethod
    def from_gymnasium(environment: Any) -> "MDP":
        """From a toy-text environment or its `P[s][a] = [(probability, s', r, terminated), …]`."""
        outcomes, start, step_limit = environment, None, None
        if hasattr(environment, "unwrapped"):
            outcomes, start, step_limit = look_inside(environment)
        table = read_table(outcomes)
        rewards = table.expected_rewards(len(outcomes))
        mdp = _assemble(table, rewards, np.all(rewards == -np.inf, axis=1), start)
        return replace(mdp, step_limit=step_limit)


def _assemble(
    table: OutcomeTable,
    rewards: Floats,
    terminal: Bools,
    start: ArrayLike | None,
    states: Sequence[Any] | None = None,
    actions: Sequence[Any] | None = None,
) -> MDP:
    """Check the outcomes, and leave those that end the episode out of the model."""

    def name_pair(state: int, action: int) -> str:
        if states and actions:
            return f"state {states[state]!r:.80}, action {actions[action]!r:.80}"
        return f"state {state}, action {action}"

    table, terminal = checked(table, rewards, terminal, name_pair)
    rewards[terminal] = 0.0
    ends = table.ending(terminal)
    ending = np.flatnonzero(ends)
    exits, place = np.unique(np.searchsorted(table.first, ending, "right") - 1, return_inverse=True)
    exit_chance = np.bincount(place, table.probability[ending]).astype(np.float64)
    going_on = table._replace(reward=None, ends=None).only(~ends)
    return MDP(
        Model(going_on.first.astype(np.uint32), going_on.successor, going_on.probability, rewards),
        terminal,
        exits,
        exit_chance,
        partial(table.listed, rewards, terminal),
        start_chances(start, terminal),
        state_names=states,
        action_names=actions,
    )

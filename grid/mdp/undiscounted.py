"""What γ = 1 needs: values may be infinite, and sweeps may crawl or settle on a wrong answer."""

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid.mdp.backup import EPSILON
from grid.mdp.model import MDP
from grid.mdp.policies import resting_actions, search_from_exits
from grid.mdp.reachability import NO_ACTION, endless_actions, search_back

_MOST_STEPS = 1e9
"""Rounding error adds up over an episode. Past this length it would reach the sixth digit."""
_LEAST_GAIN = 1e-10
"""Relative to a value. Smaller gains would only lure the policy into ever longer waits."""


class UnfinishedError(InputError):
    """At γ = 1, episodes never end, or take too long for their values to be computed."""


class InfiniteValueError(UnfinishedError):
    """At γ = 1, `states` collect rewards without end."""

    def __init__(self, message: str, states: Ints) -> None:
        super().__init__(message)
        self.states = states


def _refuse_infinite(mdp: MDP, infinite: Bools, problem: str) -> None:
    if infinite.any():
        states = np.flatnonzero(infinite)
        raise InfiniteValueError(
            f"at gamma 1 the values are infinite: from {mdp.name_states(states)}, {problem}. "
            "Use a gamma below 1",
            states,
        )


def require_finite_optimum(mdp: MDP) -> None:
    gaining = endless_actions(mdp, mdp.model.reward > 0) != NO_ACTION
    _refuse_infinite(mdp, gaining, "an agent can gain for ever and never finish")
    trapped = np.isinf(search_from_exits(mdp, 1, mdp.legal, or_rest=True).distance)
    _refuse_infinite(mdp, trapped & ~mdp.terminal, "no policy can ever finish")


def _classify(mdp: MDP, policy: Floats) -> tuple[Bools, Bools]:
    """The states where `policy` will never be paid again, and those with no finite value."""
    played = policy > 0

    def can_reach(pairs: Bools) -> Bools:
        return np.isfinite(search_back(mdp, played, np.flatnonzero(pairs & played)).distance)

    finishing = can_reach(~mdp.staying)
    if np.all(finishing | mdp.terminal):
        return mdp.terminal, np.zeros(mdp.states, bool)
    idle = ~can_reach(mdp.model.reward != 0)
    stuck = ~(finishing | idle | can_reach(idle[:, None]))
    return idle, can_reach(stuck[:, None])


def rest_where_better(mdp: MDP, actions: Ints, values: Floats) -> tuple[Ints, bool]:
    """The improvement that a greedy pass misses: idling for ever is worth 0, yet one step of it
    never looks better than what follows. Also says whether `actions` were stable."""
    resting = resting_actions(mdp)
    better = (resting != NO_ACTION) & (resting != actions) & (values < 0)
    return np.where(better, resting, actions), not better.any()


def solve_linear(mdp: MDP, policy: Floats) -> tuple[Floats, Floats]:
    """V = r + P V, solved directly; and for each state, the least gain that is surely real."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    idle, infinite = _classify(mdp, policy)
    _refuse_infinite(mdp, infinite, "the policy may never finish")
    model, pairs = mdp.model, mdp.states * mdp.actions
    outcomes = sparse.csr_array(
        (model.probability, model.successor, model.first_outcome), (pairs, mdp.states)
    )
    choices = sparse.csr_array(
        ((policy * ~idle[:, None]).ravel(), np.arange(pairs), np.arange(0, pairs + 1, mdp.actions))
    )
    rewards = choices @ np.where(policy > 0, model.reward, 0).ravel()
    system = sparse.csc_array(sparse.eye_array(mdp.states) - choices @ outcomes)

    too_slow = UnfinishedError(
        f"at gamma 1 the policy takes over {_MOST_STEPS:.0e} steps to finish, so rounding would "
        "spoil its values. Use a gamma below 1"
    )
    try:
        # The diagonal dominates, so pivoting would gain nothing and fill the factors in.
        solve = splu(system, diag_pivot_thresh=0).solve
    except RuntimeError:
        raise too_slow from None
    steps = solve(np.ones(mdp.states))
    if not np.all((steps > 0.5) & (steps < _MOST_STEPS)):
        raise too_slow

    values = solve(rewards)
    error = solve(abs(system @ values - rewards) + 4 * EPSILON * abs(values))
    error_ahead = (outcomes @ error).reshape(-1, mdp.actions).max(axis=1)
    return values, 2 * error_ahead + _LEAST_GAIN * abs(values)


def most_steps(mdp: MDP, least_value: float) -> float:
    """If every step that cannot end the episode costs something, a policy worth `least_value`
    cannot expect to take more steps than this. Otherwise there is no limit."""
    cost = -float(mdp.model.reward.max(where=mdp.staying, initial=-np.inf))
    if not 0 < cost < np.inf:
        return np.inf
    prize = ((mdp.model.reward.ravel()[mdp.exits] + cost) / mdp.exit_chance).max(initial=0)
    return max(1.0, float(prize - least_value) / cost)

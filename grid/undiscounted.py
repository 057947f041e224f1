"""What γ = 1 needs: values may be infinite, and sweeps may crawl or settle on a wrong answer."""

import numpy as np

from grid.common.arrays import Bools, Floats, Ints
from grid.common.errors import InputError
from grid.mdp import MDP
from grid.policies import resting_actions, search_from_exits, shortest_way_out
from grid.search import NO_ACTION, endless_actions, search_back


class InfiniteValueError(InputError):
    """At γ = 1, `states` collect rewards without end."""

    def __init__(self, message: str, states: Ints) -> None:
        super().__init__(message)
        self.states = states


def refuse_infinite(mdp: MDP, infinite: Bools, problem: str) -> None:
    if infinite.any():
        states = np.flatnonzero(infinite)
        raise InfiniteValueError(
            f"at gamma 1 the values are infinite: from {mdp.name_states(states)}, {problem}. "
            "Use a gamma below 1",
            states,
        )


def require_finite_optimum(mdp: MDP) -> None:
    gaining = endless_actions(mdp, mdp.model.reward > 0) != NO_ACTION
    refuse_infinite(mdp, gaining, "an agent can gain for ever and never finish")
    trapped = np.isinf(search_from_exits(mdp, 1, mdp.legal, or_rest=True).distance)
    refuse_infinite(mdp, trapped & ~mdp.terminal, "no policy can ever finish")


def classify(mdp: MDP, policy: Floats) -> tuple[Bools, Bools]:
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


def make_finite(mdp: MDP, policy: Floats) -> Floats:
    """`policy`, but heading for an exit wherever it would never finish."""
    _, infinite = classify(mdp, policy)
    if not infinite.any():
        return policy
    way_out = shortest_way_out(mdp, 1)[:, None] == np.arange(mdp.actions)
    return np.where(infinite[:, None], way_out, policy)


def rest_where_better(mdp: MDP, actions: Ints, values: Floats, margin: float) -> Ints:
    """Idling for ever is worth 0, yet one step of it never looks better than what follows."""
    resting = resting_actions(mdp)
    return np.where((resting != NO_ACTION) & (values < -margin), resting, actions)


def solve_linear(mdp: MDP, policy: Floats, idle: Bools) -> Floats:
    """V = r + P V, solved directly for the states that are not idle."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    model, pairs = mdp.model, mdp.states * mdp.actions
    outcomes = sparse.csr_array(
        (model.probability, model.successor, model.first_outcome), (pairs, mdp.states)
    )
    choices = sparse.csr_array(
        (policy.ravel(), np.arange(pairs), np.arange(0, pairs + 1, mdp.actions))
    )
    active, values = np.flatnonzero(~idle), np.zeros(mdp.states)
    if len(active):
        steps = (choices @ outcomes)[active][:, active]
        rewards = (policy * np.where(policy > 0, model.reward, 0)).sum(axis=1)
        system = sparse.csc_array(sparse.eye_array(len(active)) - steps)
        try:
            # The diagonal dominates, so pivoting would gain nothing and fill the factors in.
            values[active] = splu(system, diag_pivot_thresh=0).solve(rewards[active])
        except RuntimeError:  # Singular, as far as rounding can tell.
            values[active] = np.nan
    if not np.isfinite(values).all():
        raise InputError("at gamma 1 this policy takes too long to finish; use a gamma below 1")
    return values


def most_steps(mdp: MDP, least_value: float) -> float:
    """If every step that cannot end the episode costs something, a policy worth `least_value`
    cannot expect to take more steps than this. Otherwise there is no limit."""
    cost = -float(mdp.model.reward.max(where=mdp.staying, initial=-np.inf))
    if not 0 < cost < np.inf:
        return np.inf
    prize = ((mdp.model.reward.ravel()[mdp.exits] + cost) / mdp.exit_chance).max(initial=0)
    return max(1.0, float(prize - least_value) / cost)

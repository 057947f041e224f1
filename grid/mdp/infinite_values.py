"""At γ = 1 a state may collect rewards without end. The others can still be answered."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid.mdp.model import MDP, NO_ACTION, Model
from grid.mdp.routes import endless_actions, search_back, search_from_exits
from grid.mdp.solutions import Problem, Round, Solution, Sweep, Values

Answer = TypeVar("Answer", bound=Values)


class UnfinishedError(InputError):
    """At γ = 1, episodes never end, or take too long for their values to be computed."""


class InfiniteValueError(UnfinishedError):
    """At γ = 1, `states` collect rewards without end."""

    def __init__(self, message: str, states: Ints, limits: Floats) -> None:
        super().__init__(message)
        self.states = states
        self.limits = limits
        """For each of them: inf, -inf, or NaN where endless gains and losses mix."""


def where_finite(problem: Problem, plan: Callable[[Problem], Answer]) -> Answer:
    """Plan without the states that turn out to have no finite value, unless the start is one."""
    whole, show, limits = problem.mdp, problem.trace, np.zeros(problem.mdp.states)

    def show_with_limits(event: Sweep | Round) -> None:
        assert show
        show(replace(event, values=event.values + limits))

    while True:
        try:
            found = plan(problem)
            break
        except InfiniteValueError as infinite:
            if whole.start[infinite.states].any():
                raise
            limits[infinite.states] = infinite.limits
            part = _without(problem.mdp, limits != 0)
            problem = replace(problem, mdp=part, trace=show_with_limits if show else None)
    if problem.mdp is whole:
        return found
    if isinstance(found, Solution):  # No action has a finite value there, so any will do.
        found.policy[limits != 0] = whole.legal[limits != 0].argmax(axis=1)
    return replace(found, mdp=whole, values=found.values + limits)


def _without(mdp: MDP, states: Bools) -> MDP:
    """The MDP in which `states` are terminal, and no action that may lead to one is legal."""
    model, counts = mdp.model, np.diff(mdp.model.first_outcome)
    dropped = _may_enter(mdp, states) | states[:, None]
    reward = np.where(states[:, None], 0.0, np.where(dropped, -np.inf, model.reward))
    kept_pairs = ~dropped.ravel()
    kept, kept_exits = np.repeat(kept_pairs, counts), kept_pairs[mdp.exits]
    first_outcome = np.r_[0, np.cumsum(counts * kept_pairs)].astype(np.uint32)
    return replace(
        mdp,
        model=Model(first_outcome, model.successor[kept], model.probability[kept], reward),
        terminal=mdp.terminal | states,
        exits=mdp.exits[kept_exits],
        exit_chance=mdp.exit_chance[kept_exits],
    )


def _may_enter(mdp: MDP, states: Bools) -> Bools:
    """By state and action: whether it may lead to one of `states`."""
    entered_so_far = np.r_[0, np.cumsum(states[mdp.model.successor])]
    return np.asarray(np.diff(entered_so_far[mdp.model.first_outcome]) > 0).reshape(mdp.legal.shape)


def _can_reach(mdp: MDP, allowed: Bools, pairs: Bools) -> Bools:
    """The states from which `allowed` actions may lead to one of `pairs`."""
    return np.isfinite(search_back(mdp, allowed, np.flatnonzero(pairs & allowed)).distance)


def _refuse(mdp: MDP, gains: Bools, loses: Bools, problem: str) -> None:
    states = np.flatnonzero(gains | loses)
    if len(states):
        raise InfiniteValueError(
            f"at gamma 1 the values are infinite: from {mdp.name_states(states)}, {problem}. "
            "Use a gamma below 1",
            states,
            np.select([gains & loses, gains], [np.nan, np.inf], -np.inf)[states],
        )


def refuse_endless_gain(mdp: MDP, gaining: Bools) -> None:
    """Whoever can get to one of the `gaining` states can gain for ever too."""
    if gaining.any():
        gains = _can_reach(mdp, mdp.legal, gaining[:, None])
        _refuse(mdp, gains, np.zeros_like(gains), "an agent can gain for ever and never finish")


def require_finite_optimum(mdp: MDP) -> None:
    refuse_endless_gain(mdp, endless_actions(mdp, mdp.model.reward > 0) != NO_ACTION)
    trapped, rest = _cannot_finish(mdp), mdp
    if not trapped.any():
        return
    # A trap that also pays may be worth entering, so nothing is claimed for those who can.
    paying = _can_reach(mdp, mdp.legal, trapped[:, None] & (mdp.model.reward > 0))
    doomed = trapped | paying
    while trapped.any():  # Shunning a trap may leave other states with no sure way out.
        rest = _without(rest, doomed)
        trapped = _cannot_finish(rest)
        doomed |= trapped
    _refuse(mdp, paying, doomed, "no policy is sure to finish")


def _cannot_finish(mdp: MDP) -> Bools:
    """The states that can reach neither an exit nor a place to rest at no cost."""
    return np.isinf(search_from_exits(mdp, 1, mdp.legal, or_rest=True).distance) & ~mdp.terminal


def require_finite_values(mdp: MDP, policy: Floats) -> Bools:
    """Returns the *idle* states, where `policy` will never be paid again."""
    played, rewards = policy > 0, mdp.model.reward
    finishing = _can_reach(mdp, played, ~mdp.staying)
    if np.all(finishing | mdp.terminal):
        return mdp.terminal
    idle = ~_can_reach(mdp, played, rewards != 0)
    stuck = ~(finishing | idle | _can_reach(mdp, played, idle[:, None]))[:, None]
    gains, loses = (_can_reach(mdp, played, stuck & paid) for paid in (rewards > 0, rewards < 0))
    _refuse(mdp, gains, loses, "the policy may never finish")
    return idle

"""The public names of `grid`."""

from grid.common.errors import InputError
from grid.maps import load_policy, load_world, parse_map
from grid.mdp import MDP
from grid.planning import (
    Solution,
    Values,
    action_values,
    evaluate_policy,
    expected_return,
    improve_policy,
    policy_iteration,
    value_iteration,
)
from grid.plots import Film, plot, plot_walk, save_animation
from grid.policies import random_policy
from grid.solving import Result, evaluate, solve
from grid.sweeps import Round, Sweep
from grid.undiscounted import InfiniteValueError
from grid.walking import Walk, walk
from grid.world import ACTIONS, GridWorld

__all__ = [
    "ACTIONS",
    "MDP",
    "Film",
    "GridWorld",
    "InfiniteValueError",
    "InputError",
    "Result",
    "Round",
    "Solution",
    "Sweep",
    "Values",
    "Walk",
    "action_values",
    "evaluate",
    "evaluate_policy",
    "expected_return",
    "improve_policy",
    "load_policy",
    "load_world",
    "parse_map",
    "plot",
    "plot_walk",
    "policy_iteration",
    "random_policy",
    "save_animation",
    "solve",
    "value_iteration",
    "walk",
]

from ._support.errors import InputError
from .mdp.algorithms import (
    Solution,
    Values,
    action_values,
    evaluate_policy,
    expected_return,
    improve_policy,
    policy_iteration,
    value_iteration,
)
from .mdp.model import MDP
from .mdp.policies import random_policy
from .mdp.sweeps import Round, Sweep
from .mdp.undiscounted import InfiniteValueError
from .show.picture_files import Film, plot, plot_walk, save_animation
from .show.terrain_picture import draw_terrain
from .worlds.maps import load_policy, load_world, parse_map
from .worlds.solving import Result, evaluate, solve
from .worlds.walking import Walk, walk
from .worlds.world import ACTIONS, GridWorld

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
    "draw_terrain",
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

from ._support.errors import InputError
from .mdp.algorithms import (
    evaluate_policy,
    improve_policy,
    policy_iteration,
    value_iteration,
)
from .mdp.finite_horizon import backward_induction, expected_return
from .mdp.infinite_values import InfiniteValueError
from .mdp.model import MDP
from .mdp.solutions import (
    HorizonSolution,
    Round,
    Solution,
    Sweep,
    Values,
    action_values,
    random_policy,
)
from .show.picture_files import Film, plot, plot_walk, save_animation
from .show.pictures import draw_terrain
from .worlds.grid_world import ACTIONS, GridWorld
from .worlds.maps import load_policy, load_world, parse_map
from .worlds.results import Result
from .worlds.solving import Walk, evaluate, solve, walk

__all__ = [
    "ACTIONS",
    "MDP",
    "Film",
    "GridWorld",
    "HorizonSolution",
    "InfiniteValueError",
    "InputError",
    "Result",
    "Round",
    "Solution",
    "Sweep",
    "Values",
    "Walk",
    "action_values",
    "backward_induction",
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

"""The steps of value iteration as the textbook has them. `fast/value_shortcuts.py` adds to them."""

import numpy as np

from grid._support.arrays import Floats
from grid.mdp.backup import Greedy
from grid.mdp.error_bounds import proved_bound, residual_needed
from grid.mdp.infinite_values import require_finite_optimum
from grid.mdp.routes import break_ties
from grid.mdp.solutions import Problem, Solution


class ValueSweeps:
    breaks_ties = True
    """Ties matter where exits are far away, and at γ = 1, where a circle can tie with progress."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.mdp, self.gamma = problem, problem.mdp, problem.gamma
        if self.gamma == 1:
            require_finite_optimum(self.mdp)
        self.greedy = Greedy(self.mdp, self.gamma, mark_ties=self.breaks_ties)
        self.sweeps = 0

    def first_values(self) -> Floats:
        return np.zeros(self.mdp.states)

    def back_up(self, values: Floats) -> float:
        """One sweep, which overwrites `values`. Returns the largest change."""
        change = self.greedy.sweep(self.problem.table_to_read(values), values)
        self.sweeps += 1
        self.problem.show_sweep(self.sweeps, values, change)
        return change

    def have_settled(self, values: Floats, change: float) -> bool:
        is_proved = change <= residual_needed(self.problem, values)
        return is_proved or self._no_use_going_on(values, change)

    def _no_use_going_on(self, values: Floats, change: float) -> bool:
        return self.sweeps == self.problem.patience

    def skip_ahead(self, values: Floats, change: float) -> Floats:
        return values

    def solution(self, values: Floats, change: float) -> Solution:
        actions = self.greedy.actions
        if self.breaks_ties:
            actions = break_ties(self.mdp, self.gamma, self.greedy.best, actions, keep=False)
        gave_up = self.problem.textbook and self.sweeps == self.problem.patience
        bound = None if gave_up else proved_bound(self.problem, values, change)
        return Solution(self.mdp, self.gamma, values, self.sweeps, bound, actions)

"""Solving a chain's equations by the cheapest method that makes headway.

No one method suits all. Krylov methods need a few dozen sweeps where influence spreads fast, and
there factorising would fill the matrix in. On a map with a long horizon they crawl, while
multigrid and sparse factors do well. So each is tried in turn, and a sweep judges its progress.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from grid._support.arrays import Floats
from grid.mdp.error_bounds import least_residual
from grid.mdp.fast.chains import Chain, LevelledSweeps, list_terms, sweep_chain
from grid.mdp.model import MDP

FEW_STATES = 150
"""So few are solved as a dense matrix at once, with no wait for SciPy to load."""
_MOST_DENSE, _LEAST_MULTIGRID = 3000, 50_000
_KRYLOV_STEPS = 50

Method = Callable[[Floats, Floats, float], tuple[Floats, float]]
"""From the rewards, some values and a target for their residual, to better values and theirs."""


class LinearSystem:
    def __init__(self, mdp: MDP, chain: Chain) -> None:
        self.mdp, self.chain, self.sweeps = mdp, chain, 0
        self.residual = np.inf
        """What the last solve left."""
        self._no_rewards = np.zeros(mdp.states)
        self._ladder = self._methods()
        self._method, self._least_gain = next(self._ladder)

    def solve(self, rewards: Floats, start: Floats, target: float) -> Floats:
        """Values with a residual below `target`, or as near to that as rounding allows."""
        values, self.residual = start, np.inf
        while self.residual > max(target, noise := least_residual(self.mdp, values)):
            with np.errstate(all="ignore"):  # A method that breaks down is dropped below.
                tried, left = self._method(rewards, values, max(target, noise))
            made_headway = float(left) * self._least_gain < self.residual
            if left < self.residual:
                values, self.residual = tried, left
            near_enough = self.residual <= max(target, 8 * least_residual(self.mdp, values))
            if not made_headway and (near_enough or not self._next_method()):
                break
        return values

    def solve_directly(self, rewards: Floats) -> Floats:
        """Unlike `solve`, this gets small values right beside large ones."""
        return np.asarray(self._factors(rewards))

    @property
    def is_factorised(self) -> bool:
        return "_factors" in vars(self)

    def _methods(self) -> Iterator[tuple[Method, float]]:
        """Each with the factor by which one try must cut the residual, to get another."""
        states, terms = self.mdp.states, np.sum(self.chain.last - self.chain.first)
        if states > FEW_STATES and terms <= len(self.chain.order):
            # With one successor a state, the factors are as sparse as the matrix.
            yield self._two_sweeps, np.inf
        elif states > FEW_STATES:
            if self.mdp.spreads_fast:
                yield self._levelled, np.inf
            yield self._bicgstab, 20
            if states > _MOST_DENSE and self.mdp.spreads_fast:
                yield self._lgmres, 1.05
            elif states > _LEAST_MULTIGRID:
                yield self._multigrid, 20
        yield self._direct, 2

    def _next_method(self) -> bool:
        following = next(self._ladder, None)
        if following:
            self._method, self._least_gain = following
        return following is not None

    def _sweep(self, rewards: Floats, values: Floats) -> float:
        """In place. Returns the largest change."""
        self.sweeps += 1
        largest, total = sweep_chain(self.chain, rewards, values, values)
        return largest if np.isfinite(total) else np.inf

    def _checked(self, rewards: Floats, values: Floats) -> tuple[Floats, float]:
        return values, self._sweep(rewards, values)

    def _two_sweeps(self, rewards: Floats, values: Floats, _: float) -> tuple[Floats, float]:
        """Enough if every state comes after its successors."""
        values = values.copy()
        self._sweep(rewards, values)
        return self._checked(rewards, values)

    def _levelled(self, rewards: Floats, values: Floats, target: float) -> tuple[Floats, float]:
        sweeps, values = LevelledSweeps(self.mdp, self.chain), values.copy()
        residual = sweeps.run(rewards, values, target)
        self.sweeps += sweeps.sweeps
        return values, residual

    def _krylov(
        self, solver: Any, rewards: Floats, values: Floats, target: float
    ) -> tuple[Floats, float]:
        """Find the correction after which a sweep changes nothing. Searching among sweeps takes
        about half as many of them as of plain products with the matrix."""
        from scipy.sparse.linalg import LinearOperator

        def step(rewards: Floats, values: Floats) -> Floats:
            swept = values.copy()
            self._sweep(rewards, swept)
            return np.subtract(swept, values, out=swept)

        operator = LinearOperator(
            (len(values),) * 2, partial(step, self._no_rewards), dtype=np.float64
        )
        first_step = step(rewards, values)
        size = abs(first_step).max() or 1.0  # SciPy takes very small numbers for a breakdown.
        share = min(max(target / size / 2, 1e-14), 0.5)
        correction, _ = solver(operator, first_step / -size, rtol=share, maxiter=_KRYLOV_STEPS)
        return self._checked(rewards, values + size * correction)

    def _bicgstab(self, rewards: Floats, values: Floats, target: float) -> tuple[Floats, float]:
        from scipy.sparse.linalg import bicgstab

        return self._krylov(bicgstab, rewards, values, target)

    def _lgmres(self, rewards: Floats, values: Floats, target: float) -> tuple[Floats, float]:
        """Slower than BiCGSTAB, but it cannot break down."""
        from scipy.sparse.linalg import lgmres

        return self._krylov(lgmres, rewards, values, target)

    def _multigrid(self, rewards: Floats, values: Floats, target: float) -> tuple[Floats, float]:
        residuals = rewards - self._matrix @ values
        size = abs(residuals).max() or 1.0
        with warnings.catch_warnings(action="ignore"):
            correction = self._grids.solve(
                residuals / size, tol=max(target / size / 10, 1e-10), maxiter=20, accel="bicgstab"
            )
        return self._checked(rewards, values + size * correction)

    def _direct(self, rewards: Floats, values: Floats, _: float) -> tuple[Floats, float]:
        if not self.is_factorised:
            return self._checked(rewards, self.solve_directly(rewards))
        return self._checked(rewards, values + self.solve_directly(rewards - self._matrix @ values))

    @cached_property
    def _matrix(self) -> Any:
        """The chain's equations are `matrix @ values = rewards`."""
        states, (row, column, weight) = self.mdp.states, list_terms(self.chain)
        if states <= FEW_STATES or len(row) > states**2 / 20:
            terms = np.bincount(row.astype(np.int64) * states + column, weight, states**2)
            return np.eye(states) - terms.reshape(states, states)
        from scipy import sparse

        places = row.astype(np.int32), column.astype(np.int32)
        return sparse.csr_array(
            sparse.eye_array(states) - sparse.csr_array((weight, places), (states, states))
        )

    @cached_property
    def _grids(self) -> Any:
        from pyamg import ruge_stuben_solver

        return ruge_stuben_solver(self._matrix, max_coarse=500, coarse_solver="splu")

    @cached_property
    def _factors(self) -> Callable[[Floats], Any]:
        """Raises LinAlgError if the equations have no one solution."""
        if self.mdp.states <= FEW_STATES:
            # The diagonal dominates each row. Transposed, no rows are swapped, which would let
            # the rounding of large values into small ones.
            return np.linalg.inv(self._matrix.T).T.dot
        from scipy import linalg, sparse
        from scipy.sparse.linalg import splu

        if isinstance(self._matrix, np.ndarray):
            factors = linalg.lu_factor(self._matrix.T, check_finite=False)
            return lambda rewards: linalg.lu_solve(factors, rewards, trans=1, check_finite=False)
        try:
            return splu(sparse.csc_array(self._matrix), diag_pivot_thresh=0).solve
        except RuntimeError as error:
            raise np.linalg.LinAlgError from error

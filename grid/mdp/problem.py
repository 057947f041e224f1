"""What a planner is asked: an MDP, a discount, how exact to be, and whether to show its work."""

from collections.abc import Callable
from dataclasses import dataclass

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_choice, require_number
from grid.mdp.model import MDP

SWEEPS = ("in-place", "synchronous")
LEAST_TOLERANCE = 1e-15


@dataclass(frozen=True)
class Sweep:
    number: int
    values: Floats
    change: float


@dataclass(frozen=True)
class Round:
    """One round of policy iteration: the policy evaluated, and its values."""

    number: int
    policy: Ints
    values: Floats


Trace = Callable[[Sweep | Round], None]


@dataclass(frozen=True)
class Problem:
    mdp: MDP
    gamma: float
    tolerance: float | None = None
    sweep: str | None = None
    trace: Trace | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.mdp, MDP):
            raise InputError("an MDP is needed here; for a grid world, pass world.mdp")
        require_number("gamma", self.gamma, 0, 1)
        object.__setattr__(self, "gamma", float(self.gamma))  # An int would compile kernels anew.
        if self.tolerance is not None:
            require_number("tolerance", self.tolerance, LEAST_TOLERANCE, 1e300)
        if self.sweep is not None:
            require_choice("the sweep", self.sweep, SWEEPS)
        if self.trace and not callable(self.trace):
            raise InputError("trace is a function that is shown each sweep, such as print")

    @property
    def textbook(self) -> bool:
        """Whether to sweep from zeros, state by state, with no shortcut."""
        return bool(self.sweep or self.trace)

    @property
    def patience(self) -> int:
        """The textbook's sweeps may crawl, and at γ = 1 never settle. After this many of them, a
        faster method finishes the job."""
        return 2000 if self.gamma == 1 else 50_000

    def table_to_read(self, values: Floats) -> Floats:
        """An in-place sweep reads the table that it writes. Any other reads a copy."""
        return values if self.textbook and self.sweep != "synchronous" else values.copy()

    def show_sweep(self, number: int, values: Floats, change: float) -> None:
        if self.trace:
            self.trace(Sweep(number, values.copy(), float(change)))

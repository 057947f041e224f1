"""The names of the built-in algorithms and exploration rules. `--help` and the errors list them."""

from typing import NamedTuple

WHOLE_EPISODE = 10**9


class Recipe(NamedTuple):
    rule: str
    """The name of its function in `targets.py`."""
    n: int = 1
    lam: float = 0.0
    off_policy: bool = False
    """Whether it learns about the greedy policy, so that an exploring move cuts its traces."""
    afterstates: bool = False


ALGORITHMS = {
    "sarsa": Recipe("sarsa"),
    "q-learning": Recipe("q_learning", off_policy=True),
    "expected-sarsa": Recipe("expected_sarsa"),
    "double-q-learning": Recipe("double_q_learning", off_policy=True),
    "n-step-sarsa": Recipe("sarsa", n=3),
    "monte-carlo": Recipe("sarsa", n=WHOLE_EPISODE),
    "sarsa-lambda": Recipe("sarsa", lam=0.8),
    "q-lambda": Recipe("q_learning", lam=0.8, off_policy=True),
}

PREDICTORS = {
    "td0": "sarsa",
    "n-step-td": "n-step-sarsa",
    "td-lambda": "sarsa-lambda",
    "monte-carlo": "monte-carlo",
}
"""The same algorithms, by the names that they have when they learn V(s) for a fixed policy."""

EXPLORATIONS = {"epsilon-greedy": "epsilon", "softmax": "temperature", "ucb": "confidence"}
"""Each function of `exploration.py`, and the setting that says how much it explores."""

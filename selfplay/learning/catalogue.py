"""The names of the built-in algorithms and exploration rules. `--help` and the errors list them."""

from typing import NamedTuple

WHOLE_EPISODE = 10**9


class Traits(NamedTuple):
    rule: str
    """The name of its function in `targets.py`."""
    n: int = 1
    lam: float = 0.0
    off_policy: bool = False
    """Whether it learns about the greedy policy, so that an exploring move cuts its traces."""
    afterstates: bool = False


ALGORITHMS = {
    "sarsa": Traits("sarsa"),
    "q-learning": Traits("q_learning", off_policy=True),
    "expected-sarsa": Traits("expected_sarsa"),
    "double-q-learning": Traits("double_q_learning", off_policy=True),
    "n-step-sarsa": Traits("sarsa", n=3),
    "monte-carlo": Traits("sarsa", n=WHOLE_EPISODE),
    "sarsa-lambda": Traits("sarsa", lam=0.8),
    "q-lambda": Traits("q_learning", lam=0.8, off_policy=True),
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

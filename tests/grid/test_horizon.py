"""Episodes that are cut off after a number of steps."""

from functools import cache

import numpy as np
import pytest

import grid


@pytest.mark.parametrize(
    ("name", "steps", "chance"),
    [("frozen-lake", 100, 0.744190), ("frozen-lake-8x8", 200, 0.913220)],
)
def test_the_best_chance_to_cross_a_lake(run, name, steps, chance):
    report = run(f"grid solve {name} --gamma 1 --horizon {steps} --json").json
    assert report["values"][0][0] == pytest.approx(chance, abs=5e-7)
    assert (len(report["policies"]), report["policies"][0]) == (steps, report["policy"])


def test_each_steps_policy_agrees_with_plain_recursion():
    world = grid.parse_map("1 S . . 5\n. ~-1 # 1^ .").with_settings(0.95, 0.2, -0.1)

    @cache
    def q(state, action, steps):
        return sum(
            p * (paid + 0.95 * value(to, steps - 1))
            for p, to, paid in world.outcomes(state, action)
        )

    def value(state, steps):
        return max((q(state, a, steps) for a in world.legal_actions(state) if steps), default=0)

    result = grid.solve(world, horizon=6)
    for state in map(tuple, np.argwhere(world.kind == 0).tolist()):
        assert result.q[state] == pytest.approx([q(state, a, 6) for a in grid.ACTIONS])
        for step, policy in enumerate(result.policies):
            assert q(state, policy[state], 6 - step) == pytest.approx(value(state, 6 - step))


def test_a_walk_plans_for_its_horizon():
    world = grid.parse_map("1 S . . 5").with_settings(gamma=1)
    walks = [grid.walk(world, horizon=steps) for steps in (2, 3, 50)]
    assert [(len(walk.actions), walk.discounted_return) for walk in walks] == [
        (1, 1),
        (3, 5),
        (3, 5),
    ]


def test_a_policy_that_never_ends_has_values_for_a_horizon():
    result = grid.evaluate("sutton-barto", "up", horizon=7)
    assert (result.values[0, 1], result.values[2, 0], result.q[0, 1, 2]) == (-7, -2, -7)
    assert not result.check.optimal


def test_too_long_a_horizon_is_refused():
    with pytest.raises(grid.InputError, match="limit"):
        grid.solve(grid.parse_map("." * 200 + "G"), horizon=10**6)

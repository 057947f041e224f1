"""What an editor, `help` and a user's own logging get from the public functions."""

import selfplay
from selfplay.learning.settings import DECLARED
from selfplay.training.run_options import (
    RUN_OPTIONS,
    WORLD_OPTIONS,
    TrainingInAWorld,
    TrainingOptions,
)


def test_every_option_is_typed_and_in_the_help():
    assert set(TrainingOptions.__annotations__) == {*DECLARED, *RUN_OPTIONS}
    assert set(TrainingInAWorld.__annotations__) == {*DECLARED, *RUN_OPTIONS, *WORLD_OPTIONS}
    assert all(f" {name}: " in selfplay.train.__doc__ for name in DECLARED | RUN_OPTIONS)


def test_the_callback_gets_each_point_of_the_curves():
    points = []
    agent = selfplay.train(episodes=5000, final_sweep=True, callback=points.append)
    assert [point["episode"] for point in points] == agent.history.episodes[1:].tolist()
    assert [point["o_loss"] for point in points] == agent.history.curve("loss", 1)[1:].tolist()

    points.clear()
    result = selfplay.league(episodes=3000, callback=points.append)
    assert [point["name"] for point in points[:3]] == [agent.name for agent in result.agents]

    points.clear()
    agent = selfplay.train(world="cliff", episodes=1000, callback=points.append)
    assert points[-1]["greedy_return"] == agent.curves["greedy_return"][-1]

"""Other libraries, with games of one's own and with OpenSpiel's."""

import pytest

import selfplay
from tests.own_games import DotsAndBoxes, ThreeMarks


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("game", ["nim", DotsAndBoxes, ThreeMarks])
def test_the_environments_pass_their_libraries_checks(game):
    checker = pytest.importorskip("gymnasium.utils.env_checker")
    zoo_tests = pytest.importorskip("pettingzoo.test")
    from selfplay.interop import gymnasium, pettingzoo

    checker.check_env(gymnasium.TicTacToeEnv("heuristic", "o", game))
    zoo_tests.api_test(pettingzoo.env(game), 200)


def test_a_seat_that_moves_twice_is_asked_twice():
    pytest.importorskip("pettingzoo")
    from selfplay.interop import pettingzoo

    player = selfplay.find_player("minimax", DotsAndBoxes)
    environment, paid = pettingzoo.env(player.game), {}
    environment.reset()
    for name in environment.agent_iter():
        observation, paid[name], is_over, _, _ = environment.last()
        environment.step(None if is_over else pettingzoo.choose_action(player, observation))
    assert paid == {"player_0": 1, "player_1": -1}


@pytest.mark.parametrize(
    ("name", "positions", "value"),
    [("clobber(rows=3,columns=4)", 13_343, -1), ("breakthrough(rows=4,columns=3)", 10_689, 1)],
)
def test_openspiels_games(name, positions, value):
    pyspiel = pytest.importorskip("pyspiel")
    from selfplay.interop.openspiel import Bot

    selfplay.train(game=f"openspiel:{name}", episodes=1000, final_sweep=True, out="a.npz")
    agent, theirs = selfplay.load("a.npz"), pyspiel.load_game(name)
    assert (agent.game.size, selfplay.evaluate(agent, game=theirs).x.game_value) == (
        positions,
        value,
    )
    bots = [Bot(agent), pyspiel.make_uniform_random_bot(int(value > 0), 0)][::value]
    assert pyspiel.evaluate_bots(theirs.new_initial_state(), bots, 0)[0] == value


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("kuhn_poker", "chance and it has hidden"),
        ("matrix_rps", "take turns"),
        ("clober", "clobber"),
    ],
)
def test_others_are_refused_with_the_reason(name, reason):
    pytest.importorskip("pyspiel")
    with pytest.raises(selfplay.InputError, match=reason):
        selfplay.boards(f"openspiel:{name}")

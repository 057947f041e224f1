import numpy as np
import pytest
from scipy.stats import binom

import selfplay

gymnasium = pytest.importorskip("gymnasium")
pettingzoo = pytest.importorskip("pettingzoo")

from gymnasium.utils.env_checker import check_env  # noqa: E402
from pettingzoo.test import api_test, seed_test  # noqa: E402

import selfplay.interop.gymnasium  # noqa: E402
from selfplay.interop.pettingzoo import choose_action, env  # noqa: E402


def their_tic_tac_toe():
    if hasattr(pettingzoo, "make"):  # Older versions have no registry.
        return pettingzoo.make("aec", "classic/tictactoe_v3")
    return pytest.importorskip("pettingzoo.classic.tictactoe_v3").env()


def likely(count, games, chance):
    low, high = binom.interval(0.999, games, chance)
    return low <= count <= high


@pytest.mark.filterwarnings("ignore::UserWarning")  # Advice that masked observations always get.
@pytest.mark.parametrize("game", ["3x3x3", "3x4x3 misere"])
def test_pettingzoos_own_checks(game):
    api_test(env(game), num_cycles=200)
    seed_test(lambda: env(game))


def test_an_illegal_move_ends_the_game_for_the_mover():
    game = env()
    game.reset()
    game.step(4)
    assert not game.observe("player_0")["action_mask"].any()
    game.step(4)
    assert game.rewards == {"player_0": 0, "player_1": -1}
    assert all(game.terminations.values())


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("theirs", [True, False])
def test_sampled_games_fit_our_exact_odds(weak, theirs, seat):
    game = their_tic_tac_toe() if theirs else env()
    random, results = np.random.default_rng(0), []
    for _ in range(500):
        game.reset()
        for name in game.agent_iter():
            observation, reward, over, _, _ = game.last()
            ours = name == game.possible_agents[seat]
            if over:
                results += [reward] * ours
                game.step(None)
            elif ours:
                game.step(choose_action(weak, observation, random))
            else:
                game.step(random.choice(np.flatnonzero(observation["action_mask"])))
    report = selfplay.evaluate(weak).seats[seat]
    assert likely(results.count(1), 500, report.win)
    assert likely(results.count(-1), 500, report.loss)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("GridWorld", {"world": "frozen-lake"}),
        ("GridWorld", {"world": "cliff"}),
        ("TicTacToe", {"opponent": "minimax"}),
        ("TicTacToe", {"opponent": "heuristic", "seat": "o"}),
    ],
)
def test_gymnasiums_own_checks(name, options):
    check_env(gymnasium.make(f"selfplay/{name}-v0", **options).unwrapped)


def test_gymnasium_rewards_fit_our_exact_odds():
    game, rewards = gymnasium.make("selfplay/TicTacToe-v0", opponent="heuristic", seat="o"), []
    game.action_space.seed(0)
    for seed in range(400):
        (_, info), over = game.reset(seed=seed), False
        while not over:
            _, reward, over, _, info = game.step(game.action_space.sample(info["action_mask"]))
        rewards.append(reward)
    assert likely(rewards.count(-1), 400, selfplay.evaluate("random", "heuristic").o.loss)


def test_action_masks_and_an_opponent_that_uses_chance():
    def careless(board):
        return np.random.choice(board.legal_moves)  # noqa: NPY002

    game = gymnasium.make("selfplay/TicTacToe-v0", opponent=careless, seat="o")

    def opening(seed):
        _, info = game.reset(seed=seed)
        mask = game.get_wrapper_attr("action_masks")()
        assert (mask.dtype, mask.sum(), mask.tolist()) == (bool, 8, info["action_mask"].tolist())
        return mask.argmin()

    openings = list(map(opening, range(8)))
    assert openings == list(map(opening, range(8)))
    assert len(set(openings)) > 1

import numpy as np
import pytest

import selfplay
from selfplay import Board, InputError
from selfplay.judging.explaining import true_values
from tests import own_games


@pytest.mark.parametrize(
    "game", ["3x3x3", "3x3x3 misere", *(own_games.random_game(seed, False) for seed in range(5))]
)
def test_with_enough_simulations_it_plays_perfectly(game):
    player = selfplay.find_player("mcts@30000", game)
    boards = [each for each in selfplay.boards(player.game, symmetry=True) if not each.finished]
    # UCT is perfect only in the limit. From the empty board, misère needs far more than this.
    boards = [each for each in boards if len(each.legal_moves) < 8]
    for board, move in zip(boards, player.moves(boards, np.random.default_rng(0)), strict=True):
        truth = true_values(board)
        assert truth[move] == max(truth.values())


def test_it_is_as_strong_as_openspiels():
    pyspiel = pytest.importorskip("pyspiel")
    from selfplay.interop.openspiel import Bot

    game, results = pyspiel.load_game("connect_four"), []
    for seed in range(300):
        theirs = pyspiel.MCTSBot(
            game, pyspiel.RandomRolloutEvaluator(1, seed), 1.4, 100, 100, True, seed, False
        )
        bots = [Bot("mcts@100", seed, "connect-four"), theirs][:: -1 if seed % 2 else 1]
        results.append(pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[seed % 2])
    assert np.mean(results) > -3 / np.sqrt(len(results))


def test_a_seed_gives_the_same_games_on_any_number_of_cores(monkeypatch):
    def play(cores, seed):
        monkeypatch.setattr("selfplay.players.mcts.count_workers", lambda _: cores)
        return selfplay.evaluate("mcts@5", game="vanishing", games=200, seed=seed)

    assert play(1, 0) == play(3, 0) != play(3, 1)
    assert not play(1, 0).x.exact


def test_an_agent_can_train_against_it():
    agent = selfplay.train(against="mcts@200=0.5,random=0.5", episodes=4000, symmetry=True)
    against_mcts, against_random = (agent.training.opponents[n] for n in ("mcts@200", "random"))
    assert against_mcts.wins < against_random.wins / 2
    assert against_mcts.losses > against_random.losses


def test_its_chances_are_marked_as_sampled_and_bad_budgets_refused():
    found = selfplay.explain("mcts", Board.parse("XX.OO...."))
    assert not found.exact and [each.move for each in found.moves if each.probability] == [2]
    with pytest.raises(InputError, match="number of simulations"):
        selfplay.find_player("mcts@0")

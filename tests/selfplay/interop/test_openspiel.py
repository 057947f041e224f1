import numpy as np
import pytest
from scipy.stats import binom

import selfplay
from selfplay import Board, Game

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python import rl_environment  # noqa: E402
from open_spiel.python.algorithms import mcts, mcts_agent, tabular_qlearner  # noqa: E402

from selfplay.interop.openspiel import Bot, player_from_agents, player_from_bot  # noqa: E402

GAME = pyspiel.load_game("tic_tac_toe")


def x_returns(bots, games):
    return [pyspiel.evaluate_bots(GAME.new_initial_state(), bots, seed)[0] for seed in range(games)]


def assert_within_interval(results, report):
    for result, chance in zip((1, 0, -1), (report.win, report.draw, report.loss), strict=True):
        low, high = binom.interval(0.999, len(results), chance)
        assert low <= results.count(result) <= high


def test_the_engine_agrees_on_every_position():
    graph, seen, stack = (
        Game().graph(False),
        set(),
        [(GAME.new_initial_state(), Board(), 0)],
    )
    while stack:
        state, board, position = stack.pop()
        assert str(state).upper().replace("\n", "") == board.text == Board.at(graph, position).text
        if position in seen:
            continue
        seen.add(position)
        moves = range(graph.first_move[position], graph.first_move[position + 1])
        assert state.legal_actions() == list(board.legal_moves) == graph.cell[moves].tolist()
        assert state.returns()[0] == board.outcome == graph.outcome[position]
        assert state.is_terminal() or state.current_player() == board.seat == graph.seat[position]
        for cell, move in zip(board.legal_moves, moves, strict=True):
            stack.append((state.child(cell), board.play(cell), graph.successor[move]))
    assert len(seen) == 5478


def test_mcts_never_beats_our_agent(strong):
    evaluator = pyspiel.RandomRolloutEvaluator(5, 0)
    mcts = pyspiel.MCTSBot(GAME, evaluator, 2.0, 300, 100, True, 0, False)
    assert min(x_returns([Bot(strong, 0), mcts], 25)) >= 0
    assert max(x_returns([mcts, Bot(strong, 0)], 25)) <= 0


def test_sampled_results_fit_our_exact_odds(weak):
    results = x_returns([Bot(weak, 0), pyspiel.make_uniform_random_bot(1, 0)], 1500)
    assert_within_interval(results, selfplay.evaluate(weak).x)


def test_we_judge_openspiels_q_learner():
    np.random.seed(0)  # noqa: NPY002 (QLearner draws from NumPy's global generator.)
    environment = rl_environment.Environment("tic_tac_toe")
    agents = [tabular_qlearner.QLearner(seat, 9) for seat in (0, 1)]

    def episode(evaluating):
        step = environment.reset()
        while not step.last():
            seat = step.observations["current_player"]
            action = agents[seat].step(step, is_evaluation=evaluating).action
            if evaluating and seat == 1:
                action = np.random.choice(step.observations["legal_actions"][1])  # noqa: NPY002
            step = environment.step([action])
        for agent in agents:
            agent.step(step, is_evaluation=evaluating)
        return step.rewards[0]

    for _ in range(3000):
        episode(False)
    report = selfplay.evaluate(player_from_agents(agents)).x
    assert report.exact
    assert report.win > 0.7
    assert_within_interval([episode(True) for _ in range(1500)], report)


def test_the_bot_reads_a_state_that_has_no_history():
    state = GAME.new_initial_state()
    for cell in (0, 3, 1, 4):
        state.apply_action(cell)
    assert Bot("heuristic").step(GAME.new_initial_state(state.to_json())) == 2


def test_the_bot_refuses_another_game():
    misere = pyspiel.load_game("misere(game=tic_tac_toe())")
    for game in (misere, pyspiel.load_game("connect_four")):
        with pytest.raises(selfplay.InputError, match="not OpenSpiel's"):
            Bot("minimax").step(game.new_initial_state())
    # Only the centre holds the draw when a line loses.
    assert Bot(selfplay.find_player("minimax", misere=True)).step(misere.new_initial_state()) == 4


def test_openspiels_tree_searches_are_sampled():
    in_cpp = pyspiel.MCTSBot(GAME, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, 50, 9, True, 0, False)
    in_python = mcts.MCTSBot(GAME, 2.0, 15, mcts.RandomRolloutEvaluator())
    agents = [mcts_agent.MCTSAgent(seat, 9, in_python) for seat in (0, 1)]
    for player in (player_from_bot(in_cpp), player_from_agents(agents)):
        report = selfplay.evaluate(player, games=30).x
        assert (report.exact, report.win > 0.6) == (False, True)
        assert report.unbeatable is not True

from functools import cache

import numpy as np
import pytest

import grid
import selfplay
from selfplay import Board, Game, InputError
from selfplay.engine import passes
from tests import plain


def odds(report):
    return report.win, report.draw, report.loss


def greedy_cells(table, board):
    return [cell for cell, value in table[board].items() if value == max(table[board].values())]


def test_published_odds():
    random, minimax = selfplay.evaluate("random"), selfplay.evaluate("minimax")
    assert odds(random.x) == pytest.approx((737 / 1260, 8 / 63, 121 / 420), abs=1e-15)
    assert odds(minimax.x) == pytest.approx((75257 / 77760, 2503 / 77760, 0), abs=1e-15)
    assert odds(minimax.o) == pytest.approx((2645 / 3402, 757 / 3402, 0), abs=1e-15)
    assert (random.x.exploitability, random.o.exploitability) == pytest.approx(
        (874 / 945, 191 / 192)
    )
    assert minimax.unbeatable
    assert minimax.x.blunders == minimax.o.blunders == 0


@pytest.mark.parametrize("symmetry", [False, True])
def test_every_figure_matches_a_plain_recursion(symmetry):
    agent = selfplay.train(preset="textbook", episodes=500, symmetry=symmetry)
    table, result = agent.q_table(), selfplay.evaluate(agent)
    for mark, report in zip("XO", (result.x, result.o), strict=True):

        def choices(board, mark=mark):
            return greedy_cells(table, board) if plain.mover(board) == mark else plain.legal(board)

        @cache
        def shortest_loss(board, mark=mark, choices=choices):
            if not plain.legal(board):
                return 0 if plain.payoff(board, mark) < 0 else 99
            return 1 + min(shortest_loss(plain.after(board, cell)) for cell in choices(board))

        def worsens(board, cell, mark=mark):
            return plain.value(plain.after(board, cell), mark) < plain.value(board, mark)

        expected = plain.odds(choices)[:: 1 if mark == "X" else -1]
        assert odds(report) == pytest.approx(expected, abs=1e-14)
        own = [board for board in table if plain.mover(board) == mark]
        assert report.blunders == sum(any(worsens(b, c) for c in choices(b)) for b in own)

        def misses_a_win(board, choices=choices):
            wins = {c for c in plain.legal(board) if plain.winner(plain.after(board, c))}
            return bool(wins and set(choices(board)) - wins)

        assert report.missed_wins == sum(map(misses_a_win, own)) > 0

        assert len(report.losing_line) == shortest_loss(plain.EMPTY)
        board = plain.EMPTY
        for ply, cell in enumerate(report.losing_line):
            assert cell in choices(board)
            if ply == report.losing_ply:
                assert plain.value(board, mark) >= 0 > plain.value(plain.after(board, cell), mark)
            board = plain.after(board, cell)
        assert plain.payoff(board, mark) == -1


def test_the_heuristic_wins_else_blocks():
    def choices(board):
        for mark in (plain.mover(board), "XO".replace(plain.mover(board), "")):
            cells = [
                c for c in plain.legal(board) if plain.winner(board[:c] + mark + board[c + 1 :])
            ]
            if cells:
                return cells
        return plain.legal(board)

    assert odds(selfplay.evaluate("heuristic", "heuristic").x) == pytest.approx(plain.odds(choices))


def test_missed_wins_of_the_built_in_players():
    def missed(name, **options):
        return sum(seat.missed_wins for seat in selfplay.evaluate(name, **options).seats.values())

    assert missed("heuristic") == 0
    assert missed("random", misere=True) == 0  # There, no move wins at once.
    assert 0 < missed("minimax") < missed("random") < 2358  # So many boards offer a win.


def test_explain_cuts_no_value_on_a_wide_board(run):
    agent = selfplay.train(game="2x5x3", preset="textbook", episodes=500, out="a.npz")
    shown = run("selfplay explain a.npz ..........").out
    assert "…" not in shown
    assert all(f"{value:+.3f}" in shown for value in agent.values(Board(agent.game)).values())


def test_an_empty_table_opens_everywhere_alike():
    untrained_x = selfplay.train(preset="textbook", episodes=1, seats="x")
    moves = selfplay.explain(untrained_x, ".........").moves
    assert [move.probability for move in moves] == [1 / 9] * 9


def test_explain_sets_values_beside_the_truth(strong):
    moves = selfplay.explain(strong, "XXO.O....").moves
    assert {move.move: move.truth for move in moves} == {3: -1, 5: -1, 6: 0, 7: -1, 8: -1}
    assert max(moves, key=lambda move: move.value).move == 6


def test_a_seat_that_is_lost_or_won_in_theory():
    perfect, random = (selfplay.evaluate(name, game="3x4x3") for name in ("minimax", "random"))
    assert (perfect.x.game_value, perfect.x.achieves_value, perfect.x.win) == (
        1,
        True,
        pytest.approx(1),
    )
    assert (perfect.o.unbeatable, perfect.o.achieves_value, perfect.o.losing_ply) == (
        False,
        True,
        None,
    )
    assert not random.x.achieves_value


@pytest.mark.parametrize(("mark", "best_score"), [("X", 191 / 192), ("O", 874 / 945)])
def test_against_a_fixed_opponent_the_game_is_an_mdp(mark, best_score):
    states = sorted(b for b in plain.boards() if plain.legal(b) and plain.mover(b) == mark)
    index = {board: number for number, board in enumerate(states)}

    def outcomes(board, cell):
        board = plain.after(board, cell)
        replies = [plain.after(board, reply) for reply in plain.legal(board)] or [board]
        return [
            (1 / len(replies), index.get(b, 0), plain.payoff(b, mark), b not in index)
            for b in replies
        ]

    table = [{cell: outcomes(board, cell) for cell in plain.legal(board)} for board in states]
    values = grid.policy_iteration(grid.MDP.from_gymnasium(table), gamma=1).values

    graph = Game().graph(False)
    seat = "XO".index(mark)
    response = passes.sign(seat) * passes.best_response_values(graph, graph.uniform, 1 - seat)
    assert values == pytest.approx(
        [response[graph.find(Board.parse(b).state)] for b in states], abs=1e-12
    )
    assert passes.sign(seat) * passes.best_response_values(graph, graph.uniform, 1 - seat)[
        0
    ] == pytest.approx(best_score)

    def error(episodes):
        q = selfplay.train("q-learning", against="random", seats=mark, episodes=episodes).q_table()
        return np.mean(abs(values - [max(q[board].values()) for board in states]))

    assert error(10_000) > error(100_000) > error(2_000_000)
    assert error(2_000_000) < 0.01


class TestFunctions:
    def test_moves_mappings_and_lists_agree(self):
        first = selfplay.evaluate(lambda board: board.legal_moves[0])
        expected = plain.odds(lambda b: plain.legal(b)[: 1 if plain.mover(b) == "X" else 9])
        assert odds(first.x) == pytest.approx(expected)
        assert "answers recorded" in first.notes[0]
        assert selfplay.evaluate(lambda board: {board.legal_moves[0]: 1}).x == first.x
        assert selfplay.evaluate(lambda board: np.eye(9)[board.legal_moves[0]]).x == first.x

    @pytest.mark.parametrize(
        "answer",
        [np.array(4), np.array([4]), (4, None), (np.array([4]), (np.zeros(3),)), np.eye(9)[[4]]],
        ids=repr,
    )
    def test_a_neural_policys_answer_is_read_as_its_move(self, answer):
        assert selfplay.find_player(lambda board: answer).move(Board()) == 4

    def test_two_deterministic_players_have_one_distinct_game(self):
        report = selfplay.evaluate(lambda b: b.legal_moves[0], lambda b: b.legal_moves[-1]).x
        assert (report.distinct_games, report.win) == (1, 1)

    def test_a_function_may_play_one_seat(self):
        def only_o(board):
            assert board.to_move == "O"
            return board.legal_moves[0]

        only_o.seats = "o"
        assert selfplay.evaluate(only_o).x is None

    @pytest.mark.parametrize(
        ("function", "message"),
        [
            (lambda board: 0, r"played 0 on board X\.{8}"),
            (lambda board: 1 / 0, r"board \.{9}: ZeroDivisionError"),
            (lambda board: None, "returned None"),
            (lambda board: {0: 0.5}, "add up to 0.5"),
            (lambda board: {0: float("nan")}, "returned"),
            (lambda board: (1, 4), r"returned \(1, 4\)"),  # A score and a move, or the reverse?
            (lambda board: np.array(True), "returned"),
        ],
    )
    def test_faults_are_reported_with_the_board(self, function, message):
        with pytest.raises(InputError, match=message):
            selfplay.evaluate(function)

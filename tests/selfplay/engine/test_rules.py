from functools import reduce
from itertools import product

import numpy as np
import pytest

from selfplay import Board, Game, InputError
from selfplay.engine import passes
from selfplay.engine.game import Layout
from selfplay.tables.table import assign_slots
from tests import plain


def played(*cells, game="3x3x3"):
    return reduce(Board.play, [cell - 1 for cell in cells], Board(Game.parse(game)))


def test_a_win_on_the_last_cell_is_not_a_draw():
    board = played(1, 2, 3, 4, 5, 6, 8, 7, 9)
    assert str(board) == "X O X\nO X O\nO X X"
    assert (board.winner, board.finished) == ("X", True)


def test_an_illegal_move_does_not_pass_the_turn():
    board = played(5)
    for cell in (4, 9, -1, 1.5):
        with pytest.raises(InputError):
            board.play(cell)
    assert (board.text, board.to_move) == ("....X....", "O")


def test_under_misere_a_line_loses():
    assert played(1, 4, 2, 5, 3, game="3x3x3 misere").winner == "O"


def test_parse_accepts_exactly_the_boards_that_play_can_reach():
    def parses(text):
        try:
            return Board.parse(text).text == text
        except InputError:
            return False

    assert set(filter(parses, map("".join, product(".XO", repeat=9)))) == plain.boards()


@pytest.mark.parametrize(
    "text", ["5x13x4", "3x3x3 upside-down", "", "100000x100000x3", "3x3x4", "0x3x1", "3x3", "x"]
)
def test_impossible_games_are_refused(text):
    with pytest.raises(InputError):
        Game.parse(text)


@pytest.mark.parametrize(
    ("game", "positions", "classes", "value", "misere_value"),
    [
        ("3x3x3", 5478, 765, 0, 0),
        ("3x4x3", 111_973, 28_275, 1, -1),
        ("4x4x3", 6_036_001, 756_387, 1, -1),
        ("4x4x4", 9_722_011, 1_217_977, 0, 0),
    ],
)
def test_published_counts_and_winners(game, positions, classes, value, misere_value):
    graph = Game.parse(game).graph(True)
    assert (graph.positions, graph.class_size.sum()) == (classes, positions)
    assert passes.minimax(graph)[0] == value
    assert passes.minimax(Game.parse(game, misere=True).graph(True))[0] == misere_value


@pytest.mark.parametrize(("symmetric", "finished"), [(False, [316, 16, 626]), (True, [44, 3, 91])])
def test_published_counts_of_endings(symmetric, finished):
    graph = Game().graph(symmetric)
    assert np.bincount(graph.outcome[graph.move_count == 0] + 1).tolist() == finished
    assert passes.count_games(graph, graph.uniform, graph.uniform) == (131_184, 46_080, 77_904)


def test_published_table_sizes():
    graph = Game().graph(False)
    assert np.bincount(graph.seat[graph.move_count > 0]).tolist() == [2423, 2097]
    assert np.bincount(assign_slots(graph, Layout()).seat).tolist() == [8631, 7536]
    assert np.bincount(assign_slots(graph, Layout(afterstates=True)).seat).tolist() == [2739, 2738]


def test_the_symmetric_graph_follows_turned_boards():
    graph = Game().graph(True)
    for text in sorted(plain.boards())[::7]:
        board = Board.parse(text)
        assert Board.at(graph, graph.find(board.state)).text in set(plain.images(text))
        for cell, move in graph.moves_from(board.state).items():
            assert graph.successor[move] == graph.find(board.play(cell).state)


def test_four_by_four_with_gravity_has_tromps_count_and_is_a_draw():
    game = Game.parse("4x4x4", gravity=True)
    assert game.graph(False).positions == 161_029
    assert game.graph(True).class_size.sum() == 161_029
    assert passes.minimax(game.graph(True))[0] == 0


def test_under_gravity_parse_accepts_exactly_the_boards_that_play_can_reach():
    def parses(text):
        try:
            return bool(Board.parse(text, "4x2x3 gravity"))
        except InputError:
            return False

    graph = Game.parse("4x2x3 gravity").graph(False)
    reachable = set(graph.texts(np.arange(graph.positions)))
    assert set(filter(parses, map("".join, product(".XO", repeat=8)))) == reachable


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("connect-four", "connect_four"),
        ("8x8x4 gravity", "connect_four(rows=8,columns=8)"),
        ("8x8x5", "mnk(m=8,n=8,k=5)"),
        ("5x6x4", "mnk(m=6,n=5,k=4)"),
        ("2x32x3", "mnk(m=32,n=2,k=3)"),
        ("5x5x4 misere", "misere(game=mnk(m=5,n=5,k=4))"),
    ],
)
def test_random_games_agree_with_openspiel(ours, theirs):
    peer, random = pytest.importorskip("pyspiel").load_game(theirs), np.random.default_rng(0)
    game = Game.parse(ours)
    for _ in range(60):
        state, board = peer.new_initial_state(), Board(game)
        while not state.is_terminal():
            actions = {c % game.columns if game.gravity else c: c for c in board.legal_moves}
            assert sorted(actions) == state.legal_actions()
            own = board.state[board.seat]
            completing = game.rules.completing_cells(own)
            for action, cell in actions.items():
                assert completing >> cell & 1 == any(state.child(action).returns())
            action = random.choice(state.legal_actions())
            state, board = state.child(action), board.play(actions[action])
        assert (board.finished, board.outcome) == (True, state.returns()[0])
        assert bool(board.line) == bool(board.outcome)


def test_a_subclass_with_other_lines_is_refused():
    class RowsOnly(Game):
        lines = ((0, 1, 2), (3, 4, 5), (6, 7, 8))

    for use in (Game.parse, lambda game: Board(game).legal_moves):
        with pytest.raises(InputError, match="subclass of Game"):
            use(RowsOnly())

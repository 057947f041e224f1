"""Pattern tables, the proof and the search, beside plain code and the exact passes."""

from functools import reduce

import numpy as np
import pytest

import selfplay
from selfplay import Board, Game
from selfplay.engine.shapes import choose_shapes
from selfplay.judging.explaining import true_values
from selfplay.patterns.network import UNIT, lay_out, look_at
from selfplay.patterns.proof import ALWAYS_WINS, UNBEATABLE, prove
from selfplay.patterns.search import analyse
from selfplay.patterns.tables import PatternTables
from selfplay.players.greedy import PatternPlayer


def random_boards(game, count, seed=0):
    random = np.random.default_rng(seed)
    board = Board(game)
    while count:
        board = board.play(int(random.choice(board.legal_moves)))
        if board.finished:
            board = Board(game)
        count -= 1
        yield board


def noisy_tables(game, seed=0, count=8):
    shapes = choose_shapes(game, count)
    size = 2, lay_out(game, shapes, True)[1]
    weights = np.random.default_rng(seed).integers(-UNIT // 9, UNIT // 9, size, np.int32)
    return PatternTables(game, shapes, True, weights)


@pytest.mark.parametrize("game", ["connect-four", "5x6x4", "7x9x4 gravity"])
def test_two_views_share_an_entry_exactly_when_they_look_alike(game):
    game = Game.parse(game)
    shapes, images = choose_shapes(game, 12), game.symmetries().T
    network, size = lay_out(game, shapes, True)
    network, entry_of = network.for_one_thread(game.compiled()), {}
    for board in random_boards(game, 300):
        look_at(network, game.words(board.state))
        looks = [
            "+" if game.gravity and c in board.legal_moves else m for c, m in enumerate(board.text)
        ]
        views = [
            (n, *(looks[image[c]] for c in shape))
            for n, shape in enumerate(shapes)
            for image in images
        ]
        for view, index in zip(views, network.indices.tolist(), strict=True):
            assert entry_of.setdefault(view, index) == index < size
    assert len(set(entry_of.values())) == len(entry_of) > 500


@pytest.mark.parametrize("game", ["6x7x4 gravity", "5x5x4 misere"])
def test_a_score_is_the_sum_for_the_afterstate_and_the_rules_decide_a_finished_one(game):
    tables = noisy_tables(Game.parse(game))
    network = tables.network()
    for board in random_boards(tables.game, 60):
        for cell, value in tables.values_on(board).items():
            after = board.play(cell)
            look_at(network, tables.game.words(after.state))
            total = tables.weights[board.seat, network.indices].sum() / UNIT
            paid = after.outcome * (1 - 2 * board.seat)
            assert value == pytest.approx(paid if after.finished else np.tanh(total))


def test_seventy_patterns_of_eight_cells_cover_connect_four():
    game = Game.parse("connect-four")
    shapes = choose_shapes(game, 70)
    assert (len(set(shapes)), set(map(len, shapes))) == (70, {8})
    seen = [set(image[list(shape)]) for shape in shapes for image in game.symmetries().T]
    assert all(any(set(line) <= cells for cells in seen) for line in game.lines)


@pytest.mark.parametrize("game", ["3x3x3", "3x4x3", "3x3x3 misere", "4x4x3 gravity", "2x5x3"])
@pytest.mark.parametrize("episodes", [1, 3000, 60_000])
def test_the_proof_by_search_agrees_with_the_exact_verdict(game, episodes):
    agent = selfplay.train(game=game, patterns=10, episodes=episodes)
    for seat, report in selfplay.evaluate(agent).seats.items():
        truths = {UNBEATABLE: report.unbeatable, ALWAYS_WINS: report.loss == report.draw == 0}
        for claim, truth in truths.items():
            proof = prove(agent.tables, seat, claim, 10**5, most_lines=3)
            assert proof.holds == truth
            for line in proof.refutations:
                board = Board(agent.game)
                for cell in line:
                    assert board.seat != seat or agent.probabilities(board)[cell] > 0
                    board = board.play(cell)
                assert board.finished
                assert board.outcome * (1 - 2 * seat) < claim


def test_a_proof_that_runs_out_of_budget_is_open():
    agent = selfplay.train(patterns=10, episodes=60_000)
    assert prove(agent.tables, 0, UNBEATABLE, 10**5).holds is True
    assert prove(agent.tables, 0, UNBEATABLE, 5).holds is None


@pytest.mark.parametrize("game", ["3x4x3", "4x4x4 gravity", "3x4x3 misere", "5x3x3 gravity misere"])
def test_the_search_proves_what_minimax_knows_whatever_its_values(game):
    game, proved_cheaply = Game.parse(game), 0
    for tables in (noisy_tables(game), PatternTables.blank(game)):
        for board in random_boards(game, 80):
            truth = true_values(board)
            best, found = max(truth.values()), analyse(tables, board, 10**6)
            assert found.result == truth[found.move] == best
            hasty = analyse(tables, board, 30)
            proved_cheaply += hasty.result is not None
            assert hasty.result is None or hasty.result == truth[hasty.move] == best
    assert 20 < proved_cheaply < 160


def test_the_last_cell_of_a_full_word_works_like_any_other():
    game = Game.parse("8x8x5")
    board = reduce(Board.play, [59, 0, 60, 1, 62, 2, 63, 10], Board(game))
    player = PatternPlayer("noise", noisy_tables(game), (0, 1))
    assert player.move(board) == analyse(player.tables, board, 100).move == 61
    to_block = reduce(Board.play, [59, 58, 60, 1, 62, 2, 61], Board(game))
    assert analyse(player.tables, to_block, 1000).move == 63


@pytest.mark.parametrize("seat", [0, 1])
def test_a_proof_follows_every_tie_of_the_player(seat):
    # With no patterns all moves tie. A claim must hold whichever of them is played.
    for game in map(Game.parse, ["2x3x2", "1x5x2", "1x7x3", "2x4x3", "1x4x2"]):
        tables = PatternTables.blank(game)
        exact = selfplay.evaluate(PatternPlayer("blank", tables, (0, 1))).seats[seat]
        assert prove(tables, seat, UNBEATABLE, 10**6).holds == exact.unbeatable
        assert prove(tables, seat, ALWAYS_WINS, 10**6).holds == (exact.win == pytest.approx(1))

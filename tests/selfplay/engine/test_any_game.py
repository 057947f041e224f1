"""Games of one's own are listed, judged and learned exactly."""

import random
from itertools import product
from math import prod
from types import SimpleNamespace

import pytest

import selfplay
from selfplay import Board
from selfplay.training.listed_arena import ListedBoard
from tests import own_games
from tests.own_games import DotsAndBoxes, Hexapawn, ThreeMarks

KNOWN = [  # Positions, what perfect play gets X, and how often X and O win at random.
    ("nim", 752, -1, 0.5, 0.5),
    ("vanishing", 128_170, 1, 0.527080850, 0.472919150),
    (ThreeMarks, 5390, 0, 0.525565780, 0.474434220),
    (Hexapawn, 135, -1, 0.599537037, 0.400462963),
    (DotsAndBoxes, 5349, 1, 0.420490620, 0.420644541),
]


@pytest.mark.parametrize(("game", "positions", "value", "x_wins", "o_wins"), KNOWN)
def test_known_values(game, positions, value, x_wins, o_wins):
    found = selfplay.evaluate("random", game=game)
    assert (found.game.size, found.x.game_value) == (positions, value)
    assert (found.x.win, found.x.loss) == pytest.approx((x_wins, o_wins), abs=1e-9)


@pytest.mark.parametrize("game", [ThreeMarks, DotsAndBoxes])
@pytest.mark.parametrize("algo", ["sarsa", "afterstate-q-learning"])
def test_training_gets_the_games_value(game, algo):
    verdict = selfplay.evaluate(selfplay.train(algo, game=game, episodes=5000, final_sweep=True))
    assert [(seat.achieves_value, seat.blunders) for seat in verdict.seats.values()] == [
        (True, 0)
    ] * 2


@pytest.mark.parametrize("game", ["nim", Hexapawn])
def test_small_games_are_learned_without_a_sweep(game):
    agent = selfplay.train(game=game)
    verdict = selfplay.evaluate(agent)
    assert agent.training.sweep is None
    assert (verdict.x.blunders, verdict.o.blunders, verdict.o.achieves_value) == (0, 0, True)


def a_player(game, seed, is_strong):
    """A strong one keeps the game's value, which need not be enough to win."""
    chance, values, table = random.Random(seed), own_games.minimax(game), {}
    for state in filter(game.moves, own_games.states_of(game)):
        moves = [
            m
            for m in game.moves(state)
            if not is_strong or values[game.play(state, m)] == values[state]
        ]
        moves = chance.sample(moves, chance.randint(1, len(moves)))
        table[state] = dict.fromkeys(moves, 1 / len(moves))
    return table


@pytest.mark.parametrize("cycles", [False, True])
@pytest.mark.parametrize("is_strong", [False, True])
def test_verdicts_agree_with_a_plain_solver(cycles, is_strong):
    for seed in range(40):
        game = own_games.random_game(seed, cycles)
        table = a_player(game, seed, is_strong)
        verdict = selfplay.evaluate(lambda board, table=table: table[board.state], game=game)
        for seat, report in verdict.seats.items():
            check_seat(game, table, seat, report)


def check_seat(game, table, seat, report):
    side, values = 1 - 2 * seat, own_games.minimax(game)

    def possible(state):
        return table[state] if game.turn(state) == seat else game.moves(state)

    def odds_against(opponent):
        chances = own_games.odds(game, lambda s: table[s] if game.turn(s) == seat else opponent(s))
        return chances[::side]

    can_lose = 0 in own_games.forced(game, 1 - seat, lambda state: (possible(state), True))
    always_wins = 0 in own_games.forced(game, seat, lambda state: (possible(state), False))
    assert (report.game_value, report.unbeatable) == (side * values[0], not can_lose)
    assert report.achieves_value == ((-1 if can_lose else always_wins) >= side * values[0])
    assert report.blunders == sum(
        game.turn(state) == seat
        and any(values[game.play(state, m)] != values[state] for m in moves)
        for state, moves in table.items()
    )
    at_random = odds_against(lambda s: dict.fromkeys(game.moves(s), 1 / len(game.moves(s))))
    assert (report.win, report.loss) == pytest.approx(at_random, abs=1e-9)
    assert report.win + report.draw + report.loss == pytest.approx(1)

    if can_lose:
        state, layer, shortest = 0, {0}, 0
        for move in report.losing_line:
            assert move in possible(state)
            state = game.play(state, move)
        while not any(not game.moves(s) and side * game.result(s) < 0 for s in layer):
            layer = {game.play(s, m) for s in filter(game.moves, layer) for m in possible(s)}
            shortest += 1
        assert (side * game.result(state), len(report.losing_line)) == (-1, shortest)

    theirs = [state for state in table if game.turn(state) != seat]
    if prod(len(game.moves(state)) for state in theirs) <= 40:
        answers = (
            dict(zip(theirs, each, strict=True)) for each in product(*map(game.moves, theirs))
        )
        scores = (odds_against(lambda s, answer=answer: {answer[s]: 1}) for answer in answers)
        least = min(win - loss for win, loss in scores)
        assert report.exploitability == pytest.approx(max(0, side * values[0] - least), abs=1e-8)


@pytest.mark.parametrize("cycles", [False, True])
def test_minimax_and_a_swept_agent_are_perfect_in_any_game(cycles):
    for seed in range(25):
        game = Board(own_games.random_game(seed, cycles)).game
        agent = selfplay.train(game=game, episodes=50, final_sweep=True)
        for player in (agent, "minimax", "search:random"):
            for report in selfplay.evaluate(player, game=game).seats.values():
                assert (report.achieves_value, report.blunders) == (True, 0), (seed, player)


def counting(to, steps, wins=lambda seat: 1 if seat else -1):
    return SimpleNamespace(
        start=(0, 0),
        turn=lambda state: state[1],
        moves=lambda state: range(1, min(steps, to - state[0]) + 1),
        play=lambda state, move: (state[0] + move, 1 - state[1]),
        result=lambda state: wins(state[1]),
    )


@pytest.mark.parametrize(("to", "steps"), [(601, 2), (400, 300)])
def test_long_games_and_wide_ones(to, steps):
    agent = selfplay.train(game=counting(to, steps), episodes=2000, final_sweep=True)
    verdict = selfplay.evaluate(agent)
    assert agent.move(Board(agent.game)) == to % (steps + 1)
    assert (verdict.x.achieves_value, verdict.x.blunders, verdict.o.blunders) == (True, 0, 0)
    assert len(verdict.o.losing_line) >= 2 * (to // (steps + 1)) + 1


def test_the_odds_of_a_very_long_walk():
    walk = SimpleNamespace(
        start=50,
        turn=lambda place: 0,
        moves=lambda place: [-1, 1] * (0 < place < 200),
        play=lambda place, move: place + move,
        result=lambda place: 1 if place else -1,
    )
    report = selfplay.evaluate("random", game=walk).x
    assert (report.win, report.loss) == pytest.approx((0.25, 0.75))  # The gambler's ruin.
    assert (report.draw, report.distinct_games) == (0, None)


def test_the_heuristic_wins_if_it_can_and_else_avoids_a_loss_in_one():
    heuristic = selfplay.find_player("heuristic", counting(10, 3))
    assert heuristic.move(Board(heuristic.game, (7, 0))) == 3
    assert heuristic.probabilities(Board(heuristic.game, (4, 0))) == {1: 0.5, 2: 0.5, 3: 0}


def test_a_sweep_keeps_what_was_learned_about_drawn_cycles():
    options = {"game": Board(ThreeMarks).game, "episodes": 20_000}
    learned, swept = (selfplay.train(final_sweep=each, **options) for each in (False, True))
    before, after = learned.values(Board(learned.game)), swept.values(Board(swept.game))
    assert sorted(before, key=before.get) == sorted(after, key=after.get)


def test_a_sweep_that_has_begun_is_finished_and_recorded(monkeypatch):
    answers = iter([False])  # Flawed when learning ends, and flawless from then on.
    monkeypatch.setattr(ListedBoard, "is_flawless", lambda *_: next(answers, True))
    assert selfplay.train(game=Hexapawn, episodes=500, final_sweep=True).training.sweep.finished

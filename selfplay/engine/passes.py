"""Exact passes over a graph: minimax, odds, best responses and blunders. Nothing is sampled.

Values flow backwards from the ends of the game, and chances forwards from its start. One pass is
enough, unless play can cycle. Then it is repeated until nothing changes, and a position that no
end has reached by then keeps the value of a draw.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints, ranges
from grid._support.jit import kernel
from selfplay.engine.cycles import count_with_cycles, odds_with_cycles
from selfplay.engine.game import Graph, O, Rules, X

_NOBODY, _NO_POLICY = -1, np.empty(0)
_MEAN, _WORST, _BEST = range(3)
"""Which of the moves that its policy plays a seat is taken to make."""
_UNDISCOUNTED = (1.0, 1.0), (0.0, 0.0)
_SOONER = 1 - 2.0**-30
_SOONER_COUNTS_MORE = (_SOONER, _SOONER), (0.0, 0.0)
"""A discount so slight that it only tells a near end from a far one."""


class Odds(NamedTuple):
    x_wins: float
    draws: float
    o_wins: float

    def for_seat(self, seat: int) -> tuple[float, float, float]:
        """Win, draw and loss."""
        return self if seat == X else (self.o_wins, self.draws, self.x_wins)


def sign(seat: int) -> int:
    """Turns what X gets into what `seat` gets."""
    return 1 if seat == X else -1


@lru_cache(maxsize=4)
def minimax(graph: Graph) -> Ints:
    """What each position pays X when both seats play perfectly."""
    return _backed_up(graph, graph.outcome).astype(np.int8)


def value_to_x(game: Rules) -> int:
    """What the game pays X when both seats play perfectly."""
    return int(minimax(game.graph(True))[0])


@lru_cache(maxsize=2)
def minimax_by_speed(graph: Graph) -> Floats:
    """Minimax values, which are the larger in size the sooner perfect play ends the game."""
    return _backed_up(graph, graph.outcome, discounting=_SOONER_COUNTS_MORE)


def perfect_policy(graph: Graph) -> Floats:
    """Any move that keeps the game's value. Where play can cycle, a winner who only kept it might
    never win, so there it takes the quickest way."""
    values = minimax_by_speed(graph) if graph.cyclic else minimax(graph)
    return graph.greedy_for(values, -values)


def best_response_values(graph: Graph, policy: Floats, seat: int) -> Floats:
    """What each position pays X, on average, when `seat` follows `policy` and is exploited."""
    # In a cycle, values must climb from what the exploiter is sure of, or a guess would linger.
    sure = _backed_up(graph, graph.outcome, seat, policy, _BEST) if graph.cyclic else graph.outcome
    return _backed_up(graph, sure, seat, policy)


def best_response(graph: Graph, policy: Floats) -> Floats:
    """The policy, for both seats, that scores most against `policy`.

    It answers the worst choice that `policy` might make, so it spreads over
    every line that could beat it, and not only the likeliest.
    """
    discounting = _SOONER_COUNTS_MORE if graph.cyclic else _UNDISCOUNTED
    to_x, against_x = (
        _backed_up(graph, graph.outcome, seat, policy, _WORST, discounting) for seat in (O, X)
    )
    return graph.greedy_for(to_x, -against_x)


def exploitability(graph: Graph, policy: Floats, seat: int) -> float:
    """How far below the game's value a best response pushes `seat`, on the scale of ±1."""
    shortfall = minimax(graph)[0] - best_response_values(graph, policy, seat)[0]
    return max(0.0, sign(seat) * float(shortfall))


def worst_game(graph: Graph, policy: Floats, seat: int) -> tuple[int, list[int]]:
    """The worst that can happen to `seat` (+1, 0 or -1) and, if it is a loss, the shortest one."""
    values = _backed_up(graph, graph.outcome, seat, policy, _WORST, _SOONER_COUNTS_MORE)
    result = sign(seat) * int(np.sign(values[0]))
    position, line = 0, []
    while result < 0 and graph.move_count[position]:
        for move in range(graph.first_move[position], graph.first_move[position + 1]):
            playable = graph.seat[position] != seat or policy[move] > 0
            if playable and _SOONER * values[graph.successor[move]] == values[position]:
                break
        line.append(move)
        position = graph.successor[move]
    return result, line


def _backed_up(
    graph: Graph,
    payoff: Ints | Floats,
    follower: int = _NOBODY,
    policy: Floats = _NO_POLICY,
    taking: int = _MEAN,
    discounting: tuple[tuple[float, float], tuple[float, float]] = _UNDISCOUNTED,
) -> Floats:
    values, arrays = payoff.astype(np.float64), (graph.first_move, graph.successor, graph.seat)
    while True:
        change = _back_up(*arrays, policy, follower, taking, *discounting, values)
        if not graph.cyclic or change < 1e-15:
            return values


@lru_cache(maxsize=4)
def worsens(graph: Graph) -> Bools:
    """For each move, whether it gives away part of the position's value."""
    return np.asarray(minimax(graph)[graph.successor] != graph.per_move(minimax(graph)))


def blunders(graph: Graph, policy: Floats) -> tuple[int, int]:
    """On how many boards X, and O, might choose a move that worsens the game's value."""
    return _count_boards(graph.first_move, graph.seat, graph.class_size, worsens(graph), policy)


def missed_wins(graph: Graph, policy: Floats) -> tuple[int, int]:
    """On how many boards X, and O, might pass up a move that wins at once."""
    arrays = graph.first_move, graph.seat, graph.class_size
    return _count_boards(*arrays, _passes_up_a_win(graph), policy)


@lru_cache(maxsize=2)
def _passes_up_a_win(graph: Graph) -> Bools:
    wins = graph.results() > 0
    return graph.per_move(graph.per_position(wins)) & ~wins


def odds(graph: Graph, x_policy: Floats, o_policy: Floats, openings: int = 0) -> Odds:
    """The odds of a game whose first `openings` plies are random."""
    reach = _after_openings(graph, openings, counting=False)
    if graph.cyclic:
        return Odds(*odds_with_cycles(graph, _joined(graph, x_policy, o_policy), reach))
    return Odds(*_push_forward(*_arrays(graph), (x_policy, o_policy), False, reach))


def count_games(graph: Graph, x_policy: Floats, o_policy: Floats, openings: int = 0) -> Odds:
    """How many different games the two can play, by result. It may be infinite."""
    reach = _after_openings(graph, openings, counting=True)
    if graph.cyclic:
        return Odds(*count_with_cycles(graph, _joined(graph, x_policy, o_policy), reach))
    return Odds(*_push_forward(*_arrays(graph), (x_policy, o_policy), True, reach))


def distinct_games(graph: Graph, x_policy: Floats, o_policy: Floats, openings: int) -> int | None:
    """None if there is no end to them."""
    count = sum(count_games(graph, x_policy, o_policy, openings))
    return int(count) if np.isfinite(count) else None


def move_chances(graph: Graph, x_policy: Floats, o_policy: Floats) -> Floats:
    """The chance that a game includes each move, on a graph without cycles."""
    reach = _after_openings(graph, 0, counting=False)
    _push_forward(*_arrays(graph), (x_policy, o_policy), False, reach)
    return graph.per_move(reach) * _joined(graph, x_policy, o_policy)


def _arrays(graph: Graph) -> tuple[Ints, Ints, Ints, Ints]:
    return graph.first_move, graph.successor, graph.seat, graph.outcome


def _joined(graph: Graph, x_policy: Floats, o_policy: Floats) -> Floats:
    return np.where(graph.per_move(graph.seat) == X, x_policy, o_policy)


def _after_openings(graph: Graph, plies: int, counting: bool) -> Floats:
    """The chance of each position after that many random plies, or the number of ways to it."""
    reach = np.zeros(graph.positions)
    reach[0] = 1.0
    for _ in range(plies):
        going_on = np.flatnonzero((reach > 0) & (graph.move_count > 0))
        counts = graph.move_count[going_on]
        shares = np.repeat(reach[going_on] / (1 if counting else counts), counts)
        reach[going_on] = 0.0
        np.add.at(reach, graph.successor[ranges(graph.first_move[going_on], counts)], shares)
    return reach


def action_values(
    graph: Graph, seat: int, payoff: Floats, gamma: float, step: float, opponent: Floats | None
) -> Floats:
    """Q* for each of `seat`'s moves, with the opponent as a part of the environment; None is a
    perfect one. `payoff` is what each final position pays `seat`. A step runs from one of its
    turns to the next, and each that does not end the game pays `step`."""
    follower, policy = (_NOBODY, _NO_POLICY) if opponent is None else (1 - seat, opponent)
    discounting = (float(gamma), 1.0), (float(step), 0.0)
    if seat == O:
        discounting = (1.0, float(gamma)), (0.0, float(step))
    values = _backed_up(graph, sign(seat) * payoff, follower, policy, _MEAN, discounting)
    return np.asarray(sign(seat) * values[graph.successor])


def odds_against(graph: Graph, policy: Floats, seat: int, opponent: Floats) -> tuple[float, ...]:
    """Win, draw and loss for `policy`, when it takes `seat`."""
    x_policy, o_policy = (policy, opponent) if seat == X else (opponent, policy)
    return odds(graph, x_policy, o_policy).for_seat(seat)


def curve_point(graph: Graph, policy: Floats) -> list[tuple[float, ...]]:
    """For each seat: win, draw and loss against random, and the blunders."""
    point: list[tuple[float, ...]] = []
    for seat, count in enumerate(blunders(graph, policy)):
        win, draw, loss = odds_against(graph, policy, seat, graph.uniform)
        # Random would let it out of a cycle in the end. But a chance of 0 counts as a proof.
        if graph.cyclic and draw == loss == 0 and worst_game(graph, policy, seat)[0] == 0:
            draw = math.ulp(0)
        point.append((win, draw, loss, count))
    return point


@kernel
def _back_up(
    first_move: Ints,
    successor: Ints,
    seat: Ints,
    policy: Floats,
    follower: int,
    taking: int,
    gamma: tuple[float, float],
    step: tuple[float, float],
    values: Floats,
) -> float:
    """From the last position to the first. A seat takes its best move, unless it is `follower`,
    which keeps to its policy. Its turn is worth its `step` plus its `gamma` times that move.
    Returns the largest change."""
    change = 0.0
    for position in range(len(values) - 1, -1, -1):
        moves, mover = range(first_move[position], first_move[position + 1]), seat[position]
        if len(moves) == 0:
            continue
        side = 1.0 if mover == X else -1.0
        if mover != follower:
            value = -np.inf
            for move in moves:
                value = max(value, side * values[successor[move]])
        elif taking == _MEAN:
            value = 0.0
            for move in moves:
                value += policy[move] * side * values[successor[move]]
        else:  # The worst is the best with its sign turned.
            value, turned = -np.inf, -1.0 if taking == _WORST else 1.0
            for move in moves:
                worth = turned * side * values[successor[move]]
                value = max(value, worth if policy[move] > 0 else -np.inf)
            value *= turned
        value = side * (step[mover] + gamma[mover] * value)
        change, values[position] = max(change, abs(value - values[position])), value
    return change


@kernel
def _push_forward(
    first_move: Ints,
    successor: Ints,
    seat: Ints,
    outcome: Ints,
    policies: tuple[Floats, Floats],
    counting: bool,
    reach: Floats,
) -> tuple[float, float, float]:
    """From the first position to the last, pass on each one's chance of being reached."""
    x_wins = draws = o_wins = 0.0
    for position in range(len(reach)):
        chance = reach[position]
        if chance == 0:
            continue
        first, last = first_move[position], first_move[position + 1]
        if first == last:
            x_wins += chance * (outcome[position] > 0)
            draws += chance * (outcome[position] == 0)
            o_wins += chance * (outcome[position] < 0)
        policy = policies[seat[position]]
        for move in range(first, last):
            reach[successor[move]] += chance * (policy[move] > 0 if counting else policy[move])
    return x_wins, draws, o_wins


@kernel
def _count_boards(
    first_move: Ints, seat: Ints, class_size: Ints, is_flawed: Bools, policy: Floats
) -> tuple[int, int]:
    by_both = by_o = 0
    for position in range(len(seat)):
        errs = False
        for move in range(first_move[position], first_move[position + 1]):
            errs |= is_flawed[move] & (policy[move] > 0)
        boards = np.int64(class_size[position]) * errs
        by_both += boards  # type: ignore[assignment]
        by_o += boards * (seat[position] == O)
    return by_both - by_o, by_o

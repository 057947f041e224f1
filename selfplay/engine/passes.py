"""Exact passes over a graph: minimax, odds, best responses and blunders. Nothing is sampled."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.jit import kernel
from selfplay.engine.graph import Graph, enumerate_game
from selfplay.engine.k_in_a_row import MOST_LISTED_CELLS, Game, O, X

_NOBODY, _NO_POLICY = -1, np.empty(0)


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


def value_to_x(game: Game) -> int:
    """What the game pays X when both seats play perfectly."""
    return int(minimax(enumerate_game(game, True))[0])


def best_response_values(graph: Graph, policy: Floats, seat: int) -> Floats:
    """What each position pays X, on average, when `seat` follows `policy` and is exploited."""
    return _backed_up(graph, graph.outcome, seat, policy)


def best_response(graph: Graph, policy: Floats) -> Floats:
    """The policy, for both seats, that scores most against `policy`.

    It answers the worst choice that `policy` might make, so it spreads over
    every line that could beat it, and not only the likeliest.
    """
    for_x = _backed_up(graph, graph.outcome, O, policy, worst_case=True)
    for_o = -_backed_up(graph, graph.outcome, X, policy, worst_case=True)
    # A position's value to the seat that has just moved there.
    return graph.greedy(np.where(graph.seat == O, for_x, for_o), graph.successor)


def exploitability(graph: Graph, policy: Floats, seat: int) -> float:
    """How far below the game's value a best response pushes `seat`, on the scale of ±1."""
    shortfall = minimax(graph)[0] - best_response_values(graph, policy, seat)[0]
    return max(0.0, sign(seat) * float(shortfall))


def worst_game(graph: Graph, policy: Floats, seat: int) -> tuple[int, list[int]]:
    """The worst that can happen to `seat` (+1, 0 or -1) and, if it is a loss, the shortest one."""
    # Each result is weighed by how early it comes, so that the worst loss is the shortest.
    sooner_counts_more = graph.outcome * (2 * MOST_LISTED_CELLS - graph.ply.astype(np.int8))
    values = _backed_up(graph, sooner_counts_more, seat, policy, worst_case=True)
    result = sign(seat) * int(np.sign(values[0]))
    position, line = 0, []
    while result < 0 and graph.move_count[position]:
        for move in range(graph.first_move[position], graph.first_move[position + 1]):
            playable = graph.seat[position] != seat or policy[move] > 0
            if playable and values[graph.successor[move]] == values[0]:
                break
        line.append(move)
        position = graph.successor[move]
    return result, line


def _backed_up(
    graph: Graph,
    payoff: Ints,
    follower: int = _NOBODY,
    policy: Floats = _NO_POLICY,
    worst_case: bool = False,
) -> Floats:
    values = payoff.astype(np.float64)
    arrays = graph.first_move, graph.successor, graph.seat
    _back_up(*arrays, policy, follower, worst_case, (_NOBODY, 1.0, 0.0), values)
    return values


@lru_cache(maxsize=4)
def worsens(graph: Graph) -> Bools:
    """For each move, whether it gives away part of the position's value."""
    return np.asarray(minimax(graph)[graph.successor] != graph.per_move(minimax(graph)))


def blunders(graph: Graph, policy: Floats) -> tuple[int, int]:
    """On how many boards X, and O, might choose a move that worsens the game's value."""
    return _count_blunders(graph.first_move, graph.seat, graph.class_size, worsens(graph), policy)


def odds(graph: Graph, x_policy: Floats, o_policy: Floats, openings: int = 0) -> Odds:
    """The odds of a game whose first `openings` plies are random."""
    return _pushed_forward(graph, (x_policy, o_policy), openings, False)


def count_games(graph: Graph, x_policy: Floats, o_policy: Floats, openings: int = 0) -> Odds:
    """How many different games the two can play, by result."""
    return _pushed_forward(graph, (x_policy, o_policy), openings, True)


def can_finish(graph: Graph, allowed: Bools) -> bool:
    """Whether some whole game has only `allowed` moves."""
    reached = np.arange(graph.positions) == 0
    for positions, moves in graph.layers:
        taken = allowed[moves] & np.repeat(reached[positions], graph.move_count[positions])
        reached[graph.successor[moves][taken]] = True
    return bool(reached[graph.move_count == 0].any())


def move_chances(graph: Graph, x_policy: Floats, o_policy: Floats) -> Floats:
    """The chance that a game includes each move."""
    reach = np.zeros(graph.positions)
    arrays = graph.first_move, graph.successor, graph.seat, graph.outcome
    _push_forward(*arrays, (x_policy, o_policy), 0, False, reach)
    return graph.per_move(reach) * np.where(graph.per_move(graph.seat) == X, x_policy, o_policy)


def action_values(
    graph: Graph, seat: int, payoff: Floats, gamma: float, step: float, opponent: Floats | None
) -> Floats:
    """Q* for each of `seat`'s moves, with the opponent as a part of the environment; None is a
    perfect one. `payoff` is what each final position pays `seat`. A step runs from one of its
    turns to the next, and each that does not end the game pays `step`."""
    values, follower = sign(seat) * payoff, _NOBODY if opponent is None else 1 - seat
    policy = _NO_POLICY if opponent is None else opponent
    turns = seat, float(gamma), float(step)
    _back_up(graph.first_move, graph.successor, graph.seat, policy, follower, False, turns, values)
    return np.asarray(sign(seat) * values[graph.successor])


def _pushed_forward(
    graph: Graph, policies: tuple[Floats, Floats], openings: int, counting: bool
) -> Odds:
    first_chosen = int(graph.at_ply(openings).start) if openings else 0
    arrays = graph.first_move, graph.successor, graph.seat, graph.outcome
    return Odds(
        *_push_forward(*arrays, policies, first_chosen, counting, np.zeros(graph.positions))
    )


def odds_against(graph: Graph, policy: Floats, seat: int, opponent: Floats) -> tuple[float, ...]:
    """Win, draw and loss for `policy`, when it takes `seat`."""
    x_policy, o_policy = (policy, opponent) if seat == X else (opponent, policy)
    return odds(graph, x_policy, o_policy).for_seat(seat)


def curve_point(graph: Graph, policy: Floats) -> list[tuple[float, ...]]:
    """For each seat: win, draw and loss against random, and the blunders."""
    return [
        (*odds_against(graph, policy, seat, graph.uniform), count)
        for seat, count in enumerate(blunders(graph, policy))
    ]


@kernel
def _back_up(
    first_move: Ints,
    successor: Ints,
    seat: Ints,
    policy: Floats,
    follower: int,
    worst_case: bool,
    discounting: tuple[int, float, float],
    values: Floats,
) -> None:
    """From the last position to the first. A seat takes its best move, unless it is `follower`:
    that one takes the mean of the moves that its policy plays, or the worst of them.

    `discounting` names a seat whose turns are worth a step reward plus γ times that."""
    discounted, gamma, step = discounting
    for position in range(len(values) - 1, -1, -1):
        moves = range(first_move[position], first_move[position + 1])
        if len(moves) == 0:
            continue
        side = 1.0 if seat[position] == X else -1.0
        if seat[position] != follower:
            value = -np.inf
            for move in moves:
                value = max(value, side * values[successor[move]])
        elif worst_case:
            value = np.inf
            for move in moves:
                value = min(value, side * values[successor[move]] if policy[move] > 0 else np.inf)
        else:
            value = 0.0
            for move in moves:
                value += policy[move] * side * values[successor[move]]
        values[position] = side * (step + gamma * value if seat[position] == discounted else value)


@kernel
def _push_forward(
    first_move: Ints,
    successor: Ints,
    seat: Ints,
    outcome: Ints,
    policies: tuple[Floats, Floats],
    first_chosen: int,
    counting: bool,
    reach: Floats,
) -> tuple[float, float, float]:
    """From the first position to the last, pass on each one's chance of being reached."""
    x_wins = draws = o_wins = 0.0
    reach[0] = 1.0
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
            share = policy[move] if position >= first_chosen else 1 / (last - first)
            reach[successor[move]] += chance * (share > 0 if counting else share)
    return x_wins, draws, o_wins


@kernel
def _count_blunders(
    first_move: Ints, seat: Ints, class_size: Ints, worsens: Bools, policy: Floats
) -> tuple[int, int]:
    by_both = by_o = 0
    for position in range(len(seat)):
        errs = False
        for move in range(first_move[position], first_move[position + 1]):
            errs |= worsens[move] & (policy[move] > 0)
        boards = np.int64(class_size[position]) * errs
        by_both += boards  # type: ignore[assignment]
        by_o += boards * (seat[position] == O)
    return by_both - by_o, by_o

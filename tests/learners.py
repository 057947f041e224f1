"""Learners as students write them, in which a bug can be planted. They use no product code."""

import random
from collections import defaultdict
from functools import cache

from tests import plain

BUGS = ("diverged", "loss-not-charged", "sign-flipped", "discount-forgotten", "no-bootstrap")
legal, after, payoff = cache(plain.legal), cache(plain.after), cache(plain.payoff)


def learn(
    mark="X",
    rule="q-learning",
    bug=None,
    *,
    episodes=10_000,
    alpha=0.1,
    epsilon=0.2,
    gamma=0.9,
    rewards=(1, 0, -1),
    initial=0.0,
    step=0,
    seed=0,
):
    """`{(board, cell): value}` after games against a random opponent.

    An `alpha` of None takes the mean of all targets; an `epsilon` of None falls from 1 to 0.01.
    """
    chance, visits = random.Random(seed), defaultdict(int)
    q = defaultdict(lambda: initial)
    paid = dict(zip((1, 0, -1), rewards, strict=True))
    discount = 1 if bug == "discount-forgotten" else 0 if bug == "no-bootstrap" else gamma

    def reply(board):
        return after(board, chance.choice(legal(board))) if legal(board) else board

    def choose(board, exploring):
        if chance.random() < exploring:
            return chance.choice(legal(board))
        best = max(q[board, cell] for cell in legal(board))
        return chance.choice([cell for cell in legal(board) if not q[board, cell] < best])

    def update(key, target):
        visits[key] += 1
        error = target if bug == "diverged" else target - q[key]
        change = (alpha or 1 / visits[key]) * error * (bug != "updates nothing")
        q[key] = change + q[key] * (bug != "assigns")

    def best_value(board):
        if bug == "takes the best cell for its value":
            return max(legal(board), key=lambda cell: q[board, cell])
        return max(q[board, cell] for cell in legal(board))

    for episode in range(episodes):
        exploring = 1 - 0.99 * episode / episodes if epsilon is None else epsilon
        board = plain.EMPTY if mark == "X" else reply(plain.EMPTY)
        cell, played = choose(board, exploring), []
        while legal(following := reply(after(board, cell))):
            next_cell = choose(following, exploring)
            if rule == "sarsa":
                update((board, cell), step + discount * q[following, next_cell])
            elif rule == "q-learning":
                ahead = board if bug == "looks at the same board" else following
                update((board, cell), step + discount * best_value(ahead))
            else:
                played.append((board, cell))
            board, cell = following, next_cell
        result = payoff(following, mark)
        if bug == "loss-not-charged" and result < 0:
            continue
        target = paid[-result if bug == "sign-flipped" else result]
        for key in [(board, cell), *reversed(played)]:
            update(key, target)
            target = step + discount * target
    return dict(q)


def negamax(episodes, draw=0.0, seed=0):
    """One table for both seats, in which a move is worth minus γ times the best reply."""
    chance, q = random.Random(seed), defaultdict(float)
    for _ in range(episodes):
        board = plain.EMPTY
        while cells := legal(board):
            cells = chance.sample(cells, len(cells))
            cell = cells[0] if chance.random() < 0.2 else max(cells, key=lambda c: q[board, c])
            following = after(board, cell)
            replies = [q[following, reply] for reply in legal(following)]
            target = -0.9 * max(replies) if replies else 1 if plain.winner(following) else draw
            q[board, cell] += 0.3 * (target - q[board, cell])
            board = following
    return dict(q)


def chance_of_winning(episodes, draw=0.0, seed=0):
    """X's afterstate values, as in the first chapter of Sutton and Barto."""
    chance, v = random.Random(seed), {}

    def value(board):
        return v.setdefault(board, 0.5 if legal(board) else (draw, 1, 0)[payoff(board, "X")])

    for _ in range(episodes):
        board, last = plain.EMPTY, None
        while cells := legal(board):
            options = [after(board, cell) for cell in chance.sample(cells, len(cells))]
            explores = chance.random() < 0.1
            board = options[0] if explores else max(options, key=value)
            if last and not explores:
                v[last] += 0.1 * (value(board) - v[last])
            value(last := board)
            if legal(board) and not legal(board := after(board, chance.choice(legal(board)))):
                v[last] += 0.1 * (value(board) - v[last])
    return v

"""A learner as a student writes it, in which a bug can be planted. It uses no product code."""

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
        q[key] += (alpha or 1 / visits[key]) * error

    for episode in range(episodes):
        exploring = 1 - 0.99 * episode / episodes if epsilon is None else epsilon
        board = plain.EMPTY if mark == "X" else reply(plain.EMPTY)
        cell, played = choose(board, exploring), []
        while legal(following := reply(after(board, cell))):
            next_cell = choose(following, exploring)
            if rule == "sarsa":
                update((board, cell), discount * q[following, next_cell])
            elif rule == "q-learning":
                update((board, cell), discount * max(q[following, c] for c in legal(following)))
            else:
                played.append((board, cell))
            board, cell = following, next_cell
        result = payoff(following, mark)
        if bug == "loss-not-charged" and result < 0:
            continue
        target = paid[-result if bug == "sign-flipped" else result]
        for key in [(board, cell), *reversed(played)]:
            update(key, target)
            target *= discount
    return dict(q)

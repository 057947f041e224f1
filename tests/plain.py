"""Slow, plain versions of the game and the learners. They share no code with the product."""

from collections import defaultdict
from fractions import Fraction
from functools import cache

EMPTY = "........."
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def winner(board):
    return next((board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != "."), None)


def legal(board):
    return [] if winner(board) else [cell for cell in range(9) if board[cell] == "."]


def mover(board):
    return "X" if board.count(".") % 2 else "O"


def after(board, cell):
    return board[:cell] + mover(board) + board[cell + 1 :]


def payoff(board, mark):
    return 0 if winner(board) is None else 1 if winner(board) == mark else -1


@cache
def boards(board=EMPTY):
    return frozenset({board}).union(*(boards(after(board, cell)) for cell in legal(board)))


@cache
def value(board, mark):
    """What perfect play gets `mark`."""
    results = [value(after(board, cell), mark) for cell in legal(board)]
    return (max if mover(board) == mark else min)(results, default=payoff(board, mark))


def odds(choices):
    """X wins, draws, O wins, when each move is drawn evenly from `choices(board)`."""

    @cache
    def from_(board):
        if not legal(board):
            return [Fraction(payoff(board, "X") == result) for result in (1, 0, -1)]
        branches = [from_(after(board, cell)) for cell in choices(board)]
        return [sum(chances) / len(branches) for chances in zip(*branches, strict=True)]

    return from_(EMPTY)


def images(board):
    for _ in range(4):
        board = "".join(board[cell] for cell in (6, 3, 0, 7, 4, 1, 8, 5, 2))
        yield board
        yield board[2::-1] + board[5:2:-1] + board[:5:-1]


class Learner:
    """n-step control and traces, after Sutton and Barto, sections 7.2 and 12.7."""

    def __init__(self, rule, n, lam, alpha, gamma, epsilon, afterstates, symmetry, rewards):
        self.rule, self.n, self.lam = rule, n, lam
        self.alpha, self.gamma, self.epsilon = alpha, gamma, epsilon
        self.afterstates, self.symmetry = afterstates, symmetry
        self.pays = dict(zip((1, 0, -1), rewards, strict=True))
        self.table = defaultdict(float)

    def key(self, board, cell):
        key = after(board, cell) if self.afterstates else board[:cell] + "*" + board[cell + 1 :]
        return min(images(key)) if self.symmetry else key

    def q(self, board, cell):
        return self.table[self.key(board, cell)]

    def is_greedy(self, board, cell):
        return self.q(board, cell) == max(self.q(board, each) for each in legal(board))

    def bootstrap(self, board, cell):
        values = [self.q(board, each) for each in legal(board)]
        if self.rule == "sarsa":
            return self.q(board, cell)
        if self.rule == "q-learning":
            return max(values)
        best = [value == max(values) for value in values]
        chances = [self.epsilon / len(values) + (1 - self.epsilon) * b / sum(best) for b in best]
        return sum(chance * value for chance, value in zip(chances, values, strict=True))

    def learn(self, cells, mark):
        """Learn from one seat of a finished game. Returns each update's target and new value."""
        board, steps = EMPTY, []
        for cell in cells:
            if mover(board) == mark:
                steps.append((board, cell))
            board = after(board, cell)
        rewards = [0] * (len(steps) - 1) + [self.pays[payoff(board, mark)]]
        updates, traces = [], {}
        for t, step in enumerate(steps):
            target = sum(self.gamma**i * r for i, r in enumerate(rewards[t : t + self.n]))
            goes_on = t + self.n < len(steps)
            if goes_on:
                target += self.gamma**self.n * self.bootstrap(*steps[t + self.n])
            explores = goes_on and not self.is_greedy(*steps[t + self.n])
            error, traces[self.key(*step)] = target - self.q(*step), 1
            for key in traces:
                self.table[key] += self.alpha * error * traces[key]
                traces[key] *= (
                    0 if explores and self.rule == "q-learning" else self.gamma * self.lam
                )
            updates.append((target, self.q(*step)))
        return updates

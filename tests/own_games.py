"""Games as users write them, and a plain solver for any of them. No product code is used."""

import random
from types import SimpleNamespace

import numpy as np

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class ThreeMarks:
    """Three marks each; then any of them moves to any free cell."""

    start = frozenset(), frozenset(), 0

    def turn(self, state):
        return state[2]

    def moves(self, state):
        own, free = state[state[2]], set(range(9)) - state[0] - state[1]
        sources = own if len(own) == 3 else [None]
        return set() if self.result(state) else {(old, new) for old in sources for new in free}

    def play(self, state, move):
        marks = list(state[:2])
        marks[state[2]] = marks[state[2]] - {move[0]} | {move[1]}
        return *marks, 1 - state[2]

    def result(self, state):
        x_line, o_line = (tuple(sorted(marks)) in LINES for marks in state[:2])
        return x_line - o_line


class Hexapawn:
    start = "XXX...OOO", 0

    def turn(self, state):
        return state[1]

    def moves(self, state):
        board, seat = state
        if "X" in board[6:] or "O" in board[:3]:
            return
        for old in (cell for cell in range(9) if board[cell] == "XO"[seat]):
            for side in (-1, 0, 1):
                new = old + (3, -3)[seat] + side
                if 0 <= old % 3 + side < 3 and board[new] == ("OX"[seat] if side else "."):
                    yield old, new

    def play(self, state, move):
        board = list(state[0])
        board[move[1]], board[move[0]] = board[move[0]], "."
        return "".join(board), 1 - state[1]

    def result(self, state):
        return 1 if state[1] else -1


class DotsAndBoxes:
    """Two boxes by two. Whoever closes one moves again."""

    start = frozenset(), 0, 0
    boxes = tuple(
        {f"h{r}{c}", f"h{r + 1}{c}", f"v{r}{c}", f"v{r}{c + 1}"} for r in (0, 1) for c in (0, 1)
    )
    edges = frozenset().union(*boxes)

    def turn(self, state):
        return state[2]

    def moves(self, state):
        return self.edges - state[0]

    def play(self, state, edge):
        drawn, lead, seat = state[0] | {edge}, *state[1:]
        closed = sum(edge in box and box <= drawn for box in self.boxes)
        return drawn, lead + closed * (1 - 2 * seat), seat if closed else 1 - seat

    def result(self, state):
        return state[1]


def random_game(seed, cycles):
    """States are numbers. Seats repeat at random, and with `cycles` a move may lead anywhere."""
    chance = random.Random(seed)
    size = chance.randint(6, 40)
    ends = {
        state: chance.choice([1, 1, 0, -1, -1])
        for state in range(size - 1, size - 2 - size // 5, -1)
    }
    seats = [chance.randrange(2) for _ in range(size)]
    links = [
        []
        if state in ends
        else [
            chance.randrange(0 if cycles else state + 1, size) for _ in range(chance.randint(1, 3))
        ]
        for state in range(size)
    ]
    return SimpleNamespace(
        start=0,
        turn=seats.__getitem__,
        moves=lambda state: range(len(links[state])),
        play=lambda state, move: links[state][move],
        result=ends.__getitem__,
    )


def states_of(game):
    found = [game.start]
    for state in found:
        found += {game.play(state, move) for move in game.moves(state)} - set(found)
    return found


def forced(game, winner, options):
    """The states from which every game ends in a win for `winner`. `options(state)` gives the moves
    to consider, and whether one that wins is enough."""
    won, states = set(), states_of(game)
    for _ in states:
        for state in states:
            if not game.moves(state):
                won |= {state} if game.result(state) * (1 - 2 * winner) > 0 else set()
            else:
                moves, one_is_enough = options(state)
                if (any if one_is_enough else all)(game.play(state, move) in won for move in moves):
                    won.add(state)
    return won


def minimax(game):
    x_wins, o_wins = (
        forced(game, seat, lambda state, seat=seat: (game.moves(state), game.turn(state) == seat))
        for seat in (0, 1)
    )
    return {state: (state in x_wins) - (state in o_wins) for state in states_of(game)}


def odds(game, chances):
    """X's wins and O's, by squaring the chain's matrix until it has settled."""
    states = states_of(game)
    chain = np.zeros((len(states), len(states)))
    for row, state in enumerate(states):
        chain[row, row] = not game.moves(state)
        for move, chance in chances(state).items() if game.moves(state) else ():
            chain[row, states.index(game.play(state, move))] += chance
    for _ in range(30):
        chain = chain @ chain
        chain /= chain.sum(axis=1, keepdims=True)
    paid = np.array([0 if game.moves(state) else game.result(state) for state in states])
    return chain[0] @ (paid > 0), chain[0] @ (paid < 0)

"""Odds that cannot be computed are sampled from seeded games. This needs no graph."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np

from grid._support.arrays import Ints
from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import Game, X
from selfplay.players.player import Player

CONFIDENCE = 0.95
DEFAULT_GAMES = 1000
VARIED_OPENINGS = 2
MOST_GAMES = 1_000_000
_NO_MOVE = -1


@dataclass(frozen=True, eq=False)
class PlayedGames:
    cells: Ints
    """A row of moves for each game, filled up with -1."""
    outcomes: Ints
    """What each game paid X."""

    def results(self, seat: int) -> Ints:
        """What each game paid `seat`: +1, 0 or -1."""
        return self.outcomes if seat == X else -self.outcomes

    def odds(self, seat: int = X) -> tuple[float, float, float]:
        """The shares that `seat` won, drew and lost."""
        win, draw, loss = (float(np.mean(self.results(seat) == each)) for each in (1, 0, -1))
        return win, draw, loss

    @property
    def different(self) -> int:
        return len(np.unique(self.cells, axis=0))

    def is_the_only_game(self, x: Player, o: Player) -> bool:
        """Whether all were one game, in which neither player ever had a choice."""
        if self.different > 1:
            return False
        board = Board(x.game)
        for cell in self.cells[0][self.cells[0] != _NO_MOVE].tolist():
            mover = (x, o)[board.seat]
            if mover.samples_on(board) or mover.probabilities(board)[cell] < 1:
                return False
            board = board.play(cell)
        return True

    def shortest_loss(self, seat: int) -> list[int]:
        """The cells of the shortest game that `seat` lost; empty if it lost none."""
        lost = self.cells[self.results(seat) < 0].tolist()
        return min(([c for c in game if c != _NO_MOVE] for game in lost), key=len, default=[])


def usual_openings(game: Game) -> int:
    """On a large board most players are deterministic, and would play one game over and over."""
    return 0 if game.enumerable else VARIED_OPENINGS


def usual_games(*players: Player) -> int:
    return min(DEFAULT_GAMES, *(player.most_games for player in players))


def play_games(
    x: Player, o: Player, games: int, random: np.random.Generator, openings: int = 0
) -> PlayedGames:
    """Play all the games in lockstep, so that a player is asked once per ply, about many boards.

    The first `openings` plies of each game are random.
    """
    played = PlayedGames(np.full((games, x.game.cells), _NO_MOVE, np.int8), np.zeros(games, int))
    running, boards = list(range(games)), [Board(x.game)] * games
    while running:
        ply, seat = boards[0].ply, boards[0].seat
        if ply < openings:
            choices = [board.legal_moves for board in boards]
            picks = random.integers(list(map(len, choices)))
            cells = [legal[pick] for legal, pick in zip(choices, picks, strict=True)]
        else:
            cells = (x, o)[seat].moves(boards, random)
        played.cells[running, ply] = cells

        going_on = []
        for game, board, cell in zip(running, boards, cells, strict=True):
            next_board = board.play(cell)
            if next_board.finished:
                played.outcomes[game] = next_board.outcome
            else:
                going_on.append((game, next_board))
        running, boards = [game for game, _ in going_on], [board for _, board in going_on]
    return played


def share_interval(share: float, games: int) -> tuple[float, float]:
    """Wilson's interval for a chance, which stays honest when the share seen is 0 or 1."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    pull = z * z / games
    centre = (share + pull / 2) / (1 + pull)
    half = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half

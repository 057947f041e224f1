"""Odds that cannot be computed are sampled from seeded games. This needs no graph."""

from dataclasses import dataclass
from itertools import compress
from math import sqrt
from statistics import NormalDist

import numpy as np

from grid._support.arrays import Floats, Ints
from selfplay.engine.board import Board
from selfplay.engine.game import CUT_OFF, Move, Rules, X
from selfplay.players.player import Player

CONFIDENCE = 0.95
DEFAULT_GAMES = 1000
VARIED_OPENINGS = 2
MOST_GAMES = 1_000_000


@dataclass(frozen=True, eq=False)
class PlayedGames:
    lines: list[list[Move]]
    """The moves of each game."""
    outcomes: Ints
    """What each game paid X."""
    cut_off: int = 0

    def results(self, seat: int) -> Ints:
        """What each game paid `seat`: +1, 0 or -1."""
        return self.outcomes if seat == X else -self.outcomes

    def odds(self, seat: int = X) -> tuple[float, float, float]:
        """The shares that `seat` won, drew and lost."""
        win, draw, loss = (float(np.mean(self.results(seat) == each)) for each in (1, 0, -1))
        return win, draw, loss

    @property
    def different(self) -> int:
        return len(set(map(tuple, self.lines)))

    def is_the_only_game(self, x: Player, o: Player) -> bool:
        """Whether all were one game, in which neither player ever had a choice."""
        if self.different > 1:
            return False
        board = Board(x.game)
        for move in self.lines[0]:
            mover = (x, o)[board.seat]
            if mover.samples_on(board) or mover.probabilities(board)[move] < 1:
                return False
            board = board.play(move)
        return True

    def shortest_loss(self, seat: int) -> list[Move]:
        """The moves of the shortest game that `seat` lost; empty if it lost none."""
        return min(compress(self.lines, self.results(seat) < 0), key=len, default=[])


def usual_openings(game: Rules) -> int:
    """On a large board most players are deterministic, and would play one game over and over."""
    return 0 if game.enumerable else VARIED_OPENINGS


def usual_games(*players: Player) -> int:
    return min(DEFAULT_GAMES, *(player.most_games for player in players))


def play_games(
    x: Player, o: Player, games: int, random: np.random.Generator, openings: int = 0
) -> PlayedGames:
    """Play all the games in lockstep, so that a player is asked once per ply, about many boards.

    The first `openings` plies of each game are random. One that is cut off counts as a draw.
    """
    lines: list[list[Move]] = [[] for _ in range(games)]
    boards, running = [Board(x.game)] * games, list(range(games))
    for ply in range(max(x.game.longest, CUT_OFF)):
        if not (running := [game for game in running if boards[game].legal_moves]):
            break
        seats = [boards[game].seat for game in running]
        for seat in sorted(set(seats)):
            asked = list(compress(running, [each == seat for each in seats]))
            waiting = [boards[game] for game in asked]
            if ply < openings:
                picks = random.integers([len(board.legal_moves) for board in waiting])
                moves = [each.legal_moves[pick] for each, pick in zip(waiting, picks, strict=True)]
            else:
                moves = (x, o)[seat].moves(waiting, random)
            for game, move in zip(asked, moves, strict=True):
                lines[game].append(move)
                boards[game] = boards[game].play(move)
    cut_off = sum(not board.finished for board in boards)
    return PlayedGames(lines, np.array([board.outcome for board in boards]), cut_off)


def cut_off_note(game: Rules) -> list[str]:
    """For a report with sampled games."""
    if not game.may_be_endless:
        return []
    return [f"A sampled game counts as a draw after {max(game.longest, CUT_OFF):,} moves."]


def margin(samples: Floats) -> Floats:
    """Half the width of the t interval for the mean of each row. It is 0 for a single column."""
    repeats = samples.shape[-1]
    if not np.ptp(samples, axis=-1).any():
        return np.zeros(samples.shape[:-1])
    from scipy.special import stdtrit

    error = samples.std(axis=-1, ddof=1) / np.sqrt(repeats)
    return np.asarray(stdtrit(repeats - 1, (1 + CONFIDENCE) / 2) * error)


def share_interval(share: float, games: int) -> tuple[float, float]:
    """Wilson's interval for a chance, which stays honest when the share seen is 0 or 1."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    pull = z * z / games
    centre = (share + pull / 2) / (1 + pull)
    half = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return 0.0 if share == 0 else centre - half, 1.0 if share == 1 else centre + half

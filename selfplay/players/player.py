"""What all players have in common."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np

from grid._support.arrays import Floats
from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.game import Graph, Move, O, Rules, X
from selfplay.engine.k_in_a_row import Game

FEWEST_GAMES, _USUAL_SECONDS = 10, 2
_MOST_BOARDS_REMEMBERED = 5000


class PlayerFault(InputError):
    """A player could not give a move. A tournament leaves it out, and goes on."""

    def __init__(self, message: str, player: "Player | None" = None) -> None:
        super().__init__(message)
        self.player = player

    def __reduce__(self) -> tuple[Any, ...]:
        return PlayerFault, self.args  # The player may not be able to travel.


class Player(ABC):
    name: str
    game: Rules
    seats: tuple[int, ...] = (X, O)
    symmetric: bool = True
    """Whether it plays turned and flipped boards alike, so that a smaller graph can judge it."""
    seconds_a_game: float = 0.0
    """For a player that looks ahead. It is reckoned and not timed, so that samples repeat."""

    @abstractmethod
    def policy(self, graph: Graph) -> Floats:
        """The probability of every move of `graph`. Those of a seat it lacks mean nothing."""

    @property
    def has_exact_policy(self) -> bool:
        """Whether `policy` is the whole truth about its play."""
        return self.game.enumerable

    @property
    def most_games(self) -> int:
        """How many games it is asked to play, where the user has not said."""
        return max(FEWEST_GAMES, int(round(_USUAL_SECONDS / max(self.seconds_a_game, 1e-6), -1)))

    def samples_on(self, board: Board) -> bool:
        """Whether its `probabilities` on this board are only estimates."""
        return False

    def probabilities(self, board: Board) -> dict[Move, float]:
        """The chance of each legal move."""
        graph = board.game.graph(self.symmetric)
        policy = self.policy(graph)
        return {own: float(policy[move]) for own, move in graph.moves_from(board.key).items()}

    def values(self, board: Board) -> dict[Move, float] | None:
        """What the player thinks each legal move is worth, if it keeps values."""
        return None

    def all_values(self, graph: Graph) -> Floats | None:
        """`values` for every move of its seats in `graph`, which keeps every board."""
        values = np.zeros(graph.moves)
        for position in graph.positions_of(self.seats).tolist():
            if (row := self.values(Board.at(graph, position))) is None:
                return None
            values[graph.first_move[position] : graph.first_move[position + 1]] = [*row.values()]
        return values

    @property
    def notes(self) -> list[str]:
        """What a report on this player must mention."""
        return []

    @property
    def caveats(self) -> list[str]:
        """Those of its notes that a report must give before the verdict."""
        return []

    @cached_property
    def fingerprint(self) -> str:
        """Changes when its play does."""
        digest = hashlib.sha256(self.policy(graph_for(self)).tobytes())
        return f"{self.name} {digest.hexdigest()[:16]}"

    def move(self, board: Board, random: np.random.Generator | None = None) -> Move:
        """Choose a move."""
        self.require_turn(board)
        return self.moves([board], np.random.default_rng(random))[0]

    def moves(self, boards: Sequence[Board], random: np.random.Generator) -> list[Move]:
        """Choose a move on each board, all of which have it to move. Each choice is a new draw."""
        known, chosen_moves = self._known_boards, []
        for board, luck in zip(boards, random.random(len(boards)).tolist(), strict=True):
            chances = known.get(board)
            if chances is None:
                if len(known) >= _MOST_BOARDS_REMEMBERED:
                    known.clear()
                chances = {move: p for move, p in self.probabilities(board).items() if p}
                known[board] = chances
            chosen_moves.append(draw_move(chances, chances.values(), luck))
        return chosen_moves

    @cached_property
    def _known_boards(self) -> dict[Board, dict[Move, float]]:
        """Boards recur from game to game, and working out the probabilities is the slow part."""
        return {}

    def close(self) -> None:  # noqa: B027
        """Release what it holds, such as a process. It can still be used afterwards."""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_known_boards": {}}

    def require_turn(self, board: Board) -> None:
        if not isinstance(board, Board):
            has_cells = isinstance(self.game, Game)
            example = f"Board.parse({board!r})" if has_cells else f"Board(agent.game, {board!r})"
            raise InputError(f"a Board is needed here, such as {example}")
        if board.game != self.game:
            raise InputError(f"{self.name} plays {other_rules(self.game, board.game)}")
        if board.finished:
            raise InputError(f"the game on board {board.text} is over")
        self.require_seat(board.seat)

    def require_seat(self, seat: int) -> None:
        if seat not in self.seats:
            raise InputError(
                f"{self.name} plays only {'XO'[1 - seat]}, but is needed here as {'XO'[seat]}"
            )


def evenly_among_best(scores: dict[Move, float]) -> dict[Move, float]:
    best = max(scores.values())
    ties = sum(score == best for score in scores.values())
    return {move: (score == best) / ties for move, score in scores.items()}


def other_rules(own: Rules, given: Rules) -> str:
    """Two games that differ, for a message. They may well have one name."""
    edited = ", whose rules are not the same" * (str(own) == str(given))
    return f"{own}, but the game here is {given}{edited}"


def draw_move(moves: Iterable[Move], chances: Iterable[float], luck: float) -> Move:
    """The move on which `luck`, from 0 to 1, falls when the chances are laid end to end."""
    for move, chance in zip(moves, chances, strict=True):
        if chance > 0:
            chosen, luck = move, luck - chance
            if luck < 0:
                break
    return chosen


PolicyOf: TypeAlias = Callable[[Player, Graph], Floats]


def remembering_policies(most: int) -> PolicyOf:
    """A policy is slow to make and too large to keep for good, so each job keeps its own few."""
    return lru_cache(most)(lambda player, graph: player.policy(graph))


def is_exact(*players: Player) -> bool:
    """Whether games among `players` can be computed. If not, they are sampled."""
    return all(player.has_exact_policy for player in players)


def graph_for(*players: Player) -> Graph:
    """The smallest graph that tells the truth about all of `players`."""
    return players[0].game.graph(all(player.symmetric for player in players))

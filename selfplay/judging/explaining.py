"""The truth about a board, and `explain`: a player's view of it beside that."""

from dataclasses import dataclass
from typing import NamedTuple, Unpack

from grid._support.shown import Shown
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.game import Move, Rules, State
from selfplay.engine.k_in_a_row import Game
from selfplay.engine.lookup import GameLike
from selfplay.parallel import thread_pool
from selfplay.patterns.search import analyse, search_budget
from selfplay.players.lookup import PlayerLike, opened_players
from selfplay.players.player import Player
from selfplay.players.search_player import tables_to_search_with
from selfplay.tables.options import PlayerKeywords, PlayerOptions

_SEARCHES_TO_EXPLAIN = 4
"""The moves of a large board share the budget of this many."""


@dataclass(frozen=True)
class MoveReport:
    move: Move
    value: float | None
    """The player's own estimate, if it keeps values."""
    probability: float
    truth: int | None
    """What perfect play gets from here on: +1, 0 or -1. None where a search could not prove it."""
    blunder: bool | None
    """Whether the move worsens the game's value, be it played or not. None if that is unproved."""
    estimate: float | None = None
    """Where `truth` is None: what the search made of the move, on the player's values."""


@dataclass(frozen=True)
class Explanation(Shown, view="selfplay.show.explanation:ExplanationView"):
    name: str
    board: Board
    moves: list[MoveReport]
    exact: bool = True
    """False if the probabilities are the frequencies of sampled answers."""


def explain(
    player: PlayerLike,
    board: str | Board | State,
    *,
    game: GameLike | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> Explanation:
    """A player's value and probability for each move on `board`, beside the truth."""
    if isinstance(board, Board):
        game = game or board.game
    with opened_players([player], game, misere, PlayerOptions(**options)) as (found,):
        if isinstance(board, str):
            board = Board.parse(board, found.game)
        elif not isinstance(board, Board) and not isinstance(found.game, Game):
            board = Board(found.game, board)
            if board.game.enumerable:
                board.game.graph(False).find(board.key)  # It refuses what no game reaches.
        found.require_turn(board)
        values, truths = found.values(board) or {}, move_truths(found, board)
        moves = [
            MoveReport(
                move,
                values.get(move),
                chance,
                truths[move].result,
                _is_blunder(move, truths),
                truths[move].estimate,
            )
            for move, chance in found.probabilities(board).items()
        ]
        return Explanation(found.name, board, moves, not found.samples_on(board))


class Truth(NamedTuple):
    result: int | None
    estimate: float | None = None


def move_truths(player: Player, board: Board) -> dict[Move, Truth]:
    """What perfect play gets the mover after each move, as far as that can be proved."""
    if board.game.enumerable:
        return {move: Truth(result) for move, result in true_values(board).items()}
    tables, moves = tables_to_search_with(player), board.legal_moves
    budget = _SEARCHES_TO_EXPLAIN * search_budget(tables) // len(moves)

    def truth_of(move: Move) -> Truth:
        found = analyse(tables, board, budget, only=move)
        has_estimate = found.result is None and bool(tables.shapes)
        return Truth(found.result, found.estimate if has_estimate else None)

    with thread_pool() as pool:
        return dict(zip(moves, pool.results(truth_of, moves), strict=True))


def _is_blunder(move: Move, truths: dict[Move, Truth]) -> bool | None:
    own = truths[move].result
    proved = [each.result for each in truths.values() if each.result is not None]
    if own is None:
        others_lose = len(proved) == len(truths) - 1 and set(proved) <= {-1}
        return False if others_lose else None
    if own < max(proved):
        return True
    return False if own == 1 or len(proved) == len(truths) else None


def true_values(board: Board) -> dict[Move, int]:
    """What each legal move gets the seat to move under perfect play: +1, 0 or -1."""
    graph = board.game.graph(True)
    return {
        own: passes.sign(board.seat) * int(passes.minimax(graph)[graph.successor[move]])
        for own, move in graph.moves_from(board.key).items()
    }


def game_value(game: Rules, seat: int) -> int:
    """What perfect play gets `seat`."""
    return passes.sign(seat) * passes.value_to_x(game)


def losing_ply(game: Rules, line: list[Move], seat: int) -> int | None:
    """The index of `seat`'s last move that turned a position it could hold into a lost one."""
    board, found = Board(game), None
    for ply, move in enumerate(line):
        if board.seat == seat:
            truth = true_values(board)
            if truth[move] < 0 <= max(truth.values()):
                found = ply
        board = board.play(move)
    return found

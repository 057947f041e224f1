"""`explain`: a player's view of one board, beside the truth."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Unpack

from grid._support.errors import require_whole
from grid._support.shown import Shown
from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import Game
from selfplay.judging.truth import true_values
from selfplay.patterns.search import analyse, search_budget
from selfplay.players.lookup import PlayerLike, opened_players
from selfplay.players.player import Player
from selfplay.players.search_player import tables_to_search_with
from selfplay.tables.options import PlayerKeywords, PlayerOptions

_SEARCHES_TO_EXPLAIN = 4
"""The moves of a large board share the budget of this many."""


@dataclass(frozen=True)
class MoveReport:
    move: int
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
    board: str | Board,
    *,
    game: str | Game | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> Explanation:
    """A player's value and probability for each move on `board`, beside the truth."""
    if isinstance(board, Board):
        game = game or board.game
    with opened_players([player], game, misere, PlayerOptions(**options)) as (found,):
        board = board if isinstance(board, Board) else _read_board(board, found.game)
        found.require_turn(board)
        values, truths, chances = (
            found.values(board) or {},
            move_truths(found, board),
            found.probabilities(board),
        )
        moves = [
            MoveReport(
                cell,
                values.get(cell),
                chance,
                truths[cell].result,
                _is_blunder(cell, truths),
                truths[cell].estimate,
            )
            for cell, chance in chances.items()
        ]
        return Explanation(found.name, board, moves, not found.samples_on(board))


def _read_board(text: str, game: Game) -> Board:
    """Its cells; or, under gravity, the columns that were played, from 1."""
    if not (game.gravity and game.columns < 10 and re.fullmatch("[0-9]+", text)):
        return Board.parse(text, game)
    board = Board(game)
    for column in map(int, text):
        require_whole("a column", column, 1, game.columns)
        board = board.play(board.drop(column - 1))
    return board


class Truth(NamedTuple):
    result: int | None
    estimate: float | None = None


def move_truths(player: Player, board: Board) -> dict[int, Truth]:
    """What perfect play gets the mover after each move, as far as that can be proved."""
    if board.game.enumerable:
        return {cell: Truth(result) for cell, result in true_values(board).items()}
    tables, truths = tables_to_search_with(player), {}
    budget = _SEARCHES_TO_EXPLAIN * search_budget(tables) // len(board.legal_moves)
    for cell in board.legal_moves:
        found = analyse(tables, board, budget, only=cell)
        has_estimate = found.result is None and bool(tables.shapes)
        truths[cell] = Truth(found.result, found.estimate if has_estimate else None)
    return truths


def _is_blunder(cell: int, truths: dict[int, Truth]) -> bool | None:
    own, proved = (
        truths[cell].result,
        [each.result for each in truths.values() if each.result is not None],
    )
    if own is None:
        others_lose = len(proved) == len(truths) - 1 and set(proved) <= {-1}
        return False if others_lose else None
    if own < max(proved):
        return True
    return False if own == 1 or len(proved) == len(truths) else None

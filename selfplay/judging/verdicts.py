"""`evaluate` and `explain`: the exact truth about one player."""

from dataclasses import dataclass

from grid._support.arrays import Floats
from selfplay.exact import passes
from selfplay.exact.graph import Graph, enumerate_game
from selfplay.game.board import Board
from selfplay.game.rules import Game, O, X
from selfplay.players.lookup import PlayerLike, find_player, find_players
from selfplay.players.player import graph_for

RESULT_NAMES = {1: "win", 0: "draw", -1: "loss"}


@dataclass(frozen=True)
class SeatReport:
    """The odds are against one opponent. The rest holds against every opponent."""

    win: float
    draw: float
    loss: float
    distinct_games: int
    unbeatable: bool
    game_value: int
    """What perfect play gets this seat: +1, 0 or -1."""
    achieves_value: bool
    """Whether it gets at least `game_value` in every line of play."""
    exploitability: float
    blunders: int
    losing_line: tuple[int, ...] | None
    """The cells of the shortest game that beats it."""
    losing_ply: int | None
    """The index in `losing_line` of the move that lost; None if the seat was lost in theory."""


def seat_as_json(report: SeatReport | None) -> dict[str, object] | None:
    """In JSON, cells count from 1."""
    if report is None:
        return None
    line = report.losing_line and [cell + 1 for cell in report.losing_line]
    return vars(report) | {"losing_line": line}


@dataclass(frozen=True)
class Evaluation:
    name: str
    against: str
    game: Game
    x: SeatReport | None
    o: SeatReport | None
    notes: list[str]

    @property
    def seats(self) -> dict[int, SeatReport]:
        return {seat: report for seat, report in enumerate((self.x, self.o)) if report}

    @property
    def unbeatable(self) -> bool:
        return all(report.unbeatable for report in self.seats.values())


def evaluate(
    player: PlayerLike,
    against: PlayerLike = "random",
    *,
    game: str | Game | None = None,
    misere: bool = False,
) -> Evaluation:
    """Judge `player` exactly, in each of its seats that `against` can sit opposite."""
    judged, opponent = find_players([player, against], game, misere)
    seats = [seat for seat in judged.seats if 1 - seat in opponent.seats]
    if not seats:
        opponent.require_seat(1 - judged.seats[0])
    graph = graph_for(judged, opponent)
    policy, opposing = judged.policy(graph), opponent.policy(graph)
    blunders = passes.blunders(graph, policy)
    x, o = (
        _judge_seat(graph, policy, seat, opposing, blunders[seat]) if seat in seats else None
        for seat in (X, O)
    )
    notes = list(dict.fromkeys(judged.notes + opponent.notes))
    return Evaluation(judged.name, opponent.name, judged.game, x, o, notes)


def _judge_seat(
    graph: Graph, policy: Floats, seat: int, opposing: Floats, blunders: int
) -> SeatReport:
    policies = passes.seated(policy, seat, opposing)
    worst, line = passes.worst_game(graph, policy, seat)
    game_value = passes.sign(seat) * int(passes.minimax(graph)[0])
    board, cells = Board(graph.game), []
    for move in line:
        cells.append(graph.cell_of(board, move))
        board = board.play(cells[-1])
    return SeatReport(
        *passes.odds(graph, *policies).for_seat(seat),
        distinct_games=int(sum(passes.count_games(graph, *policies))),
        unbeatable=worst >= 0,
        game_value=game_value,
        achieves_value=worst >= game_value,
        exploitability=0.0 if worst >= game_value else passes.exploitability(graph, policy, seat),
        blunders=blunders,
        losing_line=tuple(cells) or None,
        losing_ply=losing_ply(graph.game, cells, seat),
    )


def true_values(board: Board) -> dict[int, int]:
    """What each legal cell gets the seat to move under perfect play: +1, 0 or -1."""
    graph = enumerate_game(board.game, True)
    return {
        cell: passes.sign(board.seat) * int(passes.minimax(graph)[graph.successor[move]])
        for cell, move in graph.moves_by_cell(board).items()
    }


def losing_ply(game: Game, cells: list[int], seat: int) -> int | None:
    """The index of `seat`'s last move that turned a position it could hold into a lost one."""
    board, found = Board(game), None
    for ply, cell in enumerate(cells):
        if board.seat == seat:
            truth = true_values(board)
            if truth[cell] < 0 <= max(truth.values()):
                found = ply
        board = board.play(cell)
    return found


@dataclass(frozen=True)
class MoveReport:
    move: int
    value: float | None
    """The player's own estimate, if it keeps values."""
    probability: float
    truth: int
    """What perfect play gets from here on: +1, 0 or -1."""
    blunder: bool
    """Whether the move worsens the game's value, be it played or not."""


@dataclass(frozen=True)
class Explanation:
    name: str
    board: Board
    moves: list[MoveReport]


def explain(
    player: PlayerLike, board: str | Board, *, game: str | Game | None = None, misere: bool = False
) -> Explanation:
    """A player's value and probability for each move on `board`, beside the truth."""
    if isinstance(board, Board):
        game = game or board.game
    found = find_player(player, game, misere)
    board = board if isinstance(board, Board) else Board.parse(board, found.game)
    found.require_turn(board)
    values, truth = found.values(board) or {}, true_values(board)
    moves = [
        MoveReport(cell, values.get(cell), chance, truth[cell], truth[cell] < max(truth.values()))
        for cell, chance in found.probabilities(board).items()
    ]
    return Explanation(found.name, board, moves)

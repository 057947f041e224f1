"""`search:PLAYER`: a player that looks ahead on another's values."""

from grid._support.arrays import Floats
from grid._support.errors import InputError, require_whole
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.compiled import CompiledGame
from selfplay.engine.game import Graph, Move
from selfplay.patterns.search import analyse, search_budget
from selfplay.patterns.tables import PatternTables
from selfplay.players.built_in import BuiltInPlayer
from selfplay.players.greedy import PatternPlayer
from selfplay.players.player import FEWEST_GAMES, Player

_MOST_POSITIONS = 10**9


def tables_to_search_with(player: Player) -> PatternTables:
    """The player's values, if a search can read them, and otherwise the rules alone."""
    if isinstance(player, SearchPlayer):
        player = player.guide
    if isinstance(player, PatternPlayer):
        return player.tables
    assert isinstance(player.game, CompiledGame)
    return PatternTables.blank(player.game)


class SearchPlayer(Player):
    """In a game that can be listed it sees to the end of the game. It then plays a best move:
    one that wins at once, or else one that its guide would play, if there is such a one."""

    def __init__(self, guide: Player, positions: int | None = None) -> None:
        self.name = f"search{f'@{positions}' if positions else ''}:{guide.name}"
        self.guide, self.game, self.seats = guide, guide.game, guide.seats
        self.symmetric = guide.symmetric
        if self.game.enumerable:
            if positions is not None:
                raise InputError(f"on {self.game} a search always sees to the end; leave out the @")
            return
        if not isinstance(guide, PatternPlayer | BuiltInPlayer):
            raise InputError(
                f"a search scores a million positions a move, and {guide.name} is too slow for "
                "that; search on an agent's values, or on the rules alone with search:heuristic"
            )
        self.tables = tables_to_search_with(guide)
        self.positions = search_budget(self.tables) if positions is None else positions
        require_whole("the number of positions to search", self.positions, 1, _MOST_POSITIONS)

    @property
    def most_games(self) -> int:
        """As many as take the time of the fewest at the usual budget."""
        if self.game.enumerable:
            return super().most_games
        return max(FEWEST_GAMES, FEWEST_GAMES * search_budget(self.tables) // self.positions)

    @property
    def has_exact_policy(self) -> bool:
        return self.guide.has_exact_policy

    @property
    def notes(self) -> list[str]:
        return self.guide.notes

    @property
    def caveats(self) -> list[str]:
        return self.guide.caveats

    def close(self) -> None:
        self.guide.close()

    def policy(self, graph: Graph) -> Floats:
        is_best, wins = passes.perfect_policy(graph) > 0, graph.results() > 0
        return graph.greedy(4.0 * is_best + 2.0 * wins + self.guide.policy(graph))

    def values(self, board: Board) -> dict[Move, float] | None:
        return self.guide.values(board)

    def probabilities(self, board: Board) -> dict[Move, float]:
        if self.game.enumerable:
            return super().probabilities(board)
        best = analyse(self.tables, board, self.positions).move
        return {move: float(move == best) for move in board.legal_moves}

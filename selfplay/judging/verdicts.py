"""`evaluate`: the truth about one player, exact wherever it can be computed."""

from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from typing import Any, Unpack

import numpy as np

from grid._support.errors import InputError, require_seed, require_whole
from grid._support.shown import Shown
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.game import Move, O, Rules, X
from selfplay.engine.lookup import GameLike
from selfplay.judging.explaining import game_value, losing_ply
from selfplay.judging.sampling import (
    MOST_GAMES,
    PlayedGames,
    cut_off_note,
    play_games,
    share_interval,
    usual_games,
    usual_openings,
)
from selfplay.patterns.proof import ALWAYS_WINS, UNBEATABLE, proof_budget, prove
from selfplay.patterns.tables import PatternTables
from selfplay.players.agent import Record
from selfplay.players.function import FunctionPlayer
from selfplay.players.greedy import PatternPlayer
from selfplay.players.lookup import PlayerLike, opened_players
from selfplay.players.mcts import MctsPlayer
from selfplay.players.player import (
    FEWEST_GAMES,
    Player,
    PolicyOf,
    graph_for,
    is_exact,
    remembering_policies,
)
from selfplay.tables.options import PlayerKeywords, PlayerOptions

RESULT_NAMES = {1: "win", 0: "draw", -1: "loss"}
_NO_MATCH = 0.9
"""The share of wins from which games against random say little."""


@dataclass(frozen=True)
class SeatReport:
    """The odds are against one opponent. The rest holds against every opponent.

    None stands for what is not known: a claim that is neither proved nor refuted, or a count that
    needs the probability of every move in the game.
    """

    win: float
    draw: float
    loss: float
    distinct_games: int | None = None
    unbeatable: bool | None = None
    game_value: int | None = None
    """What perfect play gets this seat: +1, 0 or -1."""
    achieves_value: bool | None = None
    """Whether it gets at least `game_value` in every line of play."""
    exploitability: float | None = None
    blunders: int | None = None
    losing_line: tuple[Move, ...] | None = None
    """The moves of the shortest game that beats it, or of the shortest sampled one."""
    losing_ply: int | None = None
    """The index in `losing_line` of the move that lost; None if the seat was lost in theory."""
    missed_wins: int | None = None
    """On how many boards it might pass up a move that wins at once."""
    exact: bool = True
    """False if the odds are sampled. Only then are the fields below set."""
    games: int | None = None
    interval: tuple[float, float] | None = None
    """The 95% interval of `win`."""
    loss_interval: tuple[float, float] | None = None
    always_wins: bool | None = None
    """On a large board, where `game_value` is seldom known: whether it wins in every line."""
    drawn_line: tuple[Move, ...] | None = None
    """There, a game that holds it to a draw."""
    proof_budget: int | None = None
    """There, how many positions the search for each proof could visit."""
    different_games: int | None = None
    """If the odds are sampled: how many of the games differed."""
    cut_off: int | None = None
    """And how many had not ended when play was stopped. They count as draws."""
    against_mcts: Record | None = None
    """In a large game, once random is no match for an agent: its games against `mcts`."""


def seat_as_json(report: SeatReport | None, game: Rules) -> dict[str, object] | None:
    """In JSON, cells count from 1."""
    if report is None:
        return None
    lines = {"losing_line": report.losing_line, "drawn_line": report.drawn_line}
    return vars(report) | {
        key: line and list(map(game.move_as_data, line)) for key, line in lines.items()
    }


def all_hold(claims: list[bool | None]) -> bool | None:
    """False if any claim is refuted, True if all are proved, and otherwise None."""
    return False if False in claims else None if None in claims else True


@dataclass(frozen=True)
class Evaluation(Shown, view="selfplay.show.verdict:EvaluationView"):
    name: str
    against: str
    game: Rules
    x: SeatReport | None
    o: SeatReport | None
    notes: list[str]
    openings: int = 0
    """How many random plies began the games that the odds are for."""
    caveats: list[str] = field(default_factory=list)
    """Those of the notes that must be read before the verdict."""

    @property
    def other_notes(self) -> list[str]:
        return [note for note in self.notes if note not in self.caveats]

    @property
    def seats(self) -> dict[int, SeatReport]:
        return {seat: report for seat, report in enumerate((self.x, self.o)) if report}

    @property
    def unbeatable(self) -> bool | None:
        return all_hold([report.unbeatable for report in self.seats.values()])


def evaluate(
    player: PlayerLike,
    against: PlayerLike = "random",
    *,
    game: GameLike | None = None,
    misere: bool = False,
    seed: int | None = None,
    games: int | None = None,
    openings: int | None = None,
    **options: Unpack[PlayerKeywords],
) -> Evaluation:
    """Judge `player` in each of its seats that `against` can sit opposite.

    Where the odds cannot be computed, they come from `games` games in each seat, under `seed`.
    """
    check_sampling_options(seed, games)
    with opened_players([player, against], game, misere, PlayerOptions(**options), seed) as (
        judged,
        opponent,
    ):
        refuse_unless_sampled([judged, opponent], seed=seed, games=games)
        seats = [seat for seat in judged.seats if 1 - seat in opponent.seats]
        if not seats:
            opponent.require_seat(1 - judged.seats[0])
        openings = usual_openings(judged.game) if openings is None else openings
        require_whole("openings", openings, 0, judged.game.longest - 1)
        games = games or usual_games(judged, opponent)
        policy_of = remembering_policies(3)
        x, o = (
            judge_seat(judged, seat, opponent, games, seed or 0, openings, policy_of)
            if seat in seats
            else None
            for seat in (X, O)
        )
        if opponent.name == "random" and isinstance(judged, PatternPlayer) and not is_exact(judged):
            x, o = (_with_mcts(judged, *each, seed or 0, openings) for each in enumerate([x, o]))
        caveats = judged.caveats
    x, o = _with_game_value(x, o)
    notes = list(dict.fromkeys(judged.game.notes + judged.notes + caveats + opponent.notes))
    notes += [] if is_exact(judged, opponent) else cut_off_note(judged.game)
    return Evaluation(judged.name, opponent.name, judged.game, x, o, notes, openings, caveats)


def check_sampling_options(seed: int | None, games: int | None) -> None:
    require_seed(seed or 0)
    if games is not None:
        require_whole("games", games, FEWEST_GAMES, MOST_GAMES)


def refuse_unless_sampled(players: list[Player], **options: object) -> None:
    """Options for sampling need a player that may have to be sampled, as any function may."""
    given = [name for name, value in options.items() if value is not None]
    has_function = any(isinstance(player, FunctionPlayer) for player in players)
    if given and not has_function and is_exact(*players):
        raise InputError(f"--{given[0]} would do nothing: these players are judged exactly")


def judge_seat(
    player: Player,
    seat: int,
    opponent: Player,
    games: int,
    seed: int,
    openings: int,
    policy_of: PolicyOf,
) -> SeatReport:
    """The odds are exact if both players' policies are. The proofs need only `player`'s."""
    x, o = (player, opponent) if seat == X else (opponent, player)
    if is_exact(x, o):
        graph = graph_for(x, o)
        policies = policy_of(x, graph), policy_of(o, graph)
        distinct_games = passes.distinct_games(graph, *policies, openings)
        odds = passes.odds(graph, *policies, openings).for_seat(seat)
        return SeatReport(*odds, distinct_games, **_proved(player, seat, policy_of))

    random = np.random.default_rng([seed, seat])
    played = play_games(x, o, games, random, openings)
    if is_exact(player):
        claims = _proved(player, seat, policy_of)
    elif isinstance(player, PatternPlayer):
        claims = _proved_by_search(player.tables, seat)
    else:  # After a random opening, a loss may be no fault of the player's.
        whole_games = play_games(x, o, -(-games // 4), random) if openings else played
        claims = _refuted(player.game, seat, whole_games)
    win, draw, loss = played.odds(seat)
    if not openings and played.is_the_only_game(x, o):
        return SeatReport(win, draw, loss, distinct_games=1, **claims)
    return SeatReport(
        win,
        draw,
        loss,
        exact=False,
        games=games,
        different_games=played.different,
        cut_off=played.cut_off,
        interval=share_interval(win, games),
        loss_interval=share_interval(loss, games),
        **claims,
    )


def _with_mcts(
    player: Player, seat: int, report: SeatReport | None, seed: int, openings: int
) -> SeatReport | None:
    if report is None or report.win < _NO_MATCH:
        return report
    mcts, random = MctsPlayer(player.game), np.random.default_rng([seed, seat, 1])
    x, o = (player, mcts) if seat == X else (mcts, player)
    results = play_games(x, o, min(usual_games(mcts), 50), random, openings).results(seat)
    record = Record(*(int(np.sum(results == each)) for each in (1, 0, -1)))
    return replace(report, against_mcts=record)


def _proved(player: Player, seat: int, policy_of: PolicyOf) -> dict[str, Any]:
    """What holds in every line of play."""
    graph = graph_for(player)
    policy = policy_of(player, graph)
    worst, line = passes.worst_game(graph, policy, seat)
    value = game_value(player.game, seat)
    board, moves = Board(graph.game), []
    for move in line:
        moves.append(graph.move_on(board.key, move))
        board = board.play(moves[-1])
    achieves_value = worst >= value
    return {
        "unbeatable": worst >= 0,
        "game_value": value,
        "achieves_value": achieves_value,
        "exploitability": 0.0 if achieves_value else passes.exploitability(graph, policy, seat),
        "blunders": passes.blunders(graph, policy)[seat],
        "missed_wins": passes.missed_wins(graph, policy)[seat],
        "losing_line": tuple(moves) or None,
        "losing_ply": losing_ply(graph.game, moves, seat),
    }


@lru_cache(maxsize=8)
def _proved_by_search(tables: PatternTables, seat: int) -> dict[str, Any]:
    """Each claim is proved, refuted by a game, or left open when the budget runs out."""
    budget = proof_budget(tables)
    found: dict[str, Any] = {"proof_budget": budget}
    for claim, name in [(ALWAYS_WINS, "always_wins"), (UNBEATABLE, "unbeatable")]:
        proof = prove(tables, seat, claim, budget)
        found[name] = proof.holds
        if proof.holds:
            return found | {"unbeatable": True}
        for line in proof.refutations:
            if reduce(Board.play, line, Board(tables.game)).outcome:
                return found | {
                    "unbeatable": False,
                    "always_wins": False,
                    "losing_line": tuple(line),
                }
            found["drawn_line"] = tuple(line)
    return found


def _with_game_value(x: SeatReport | None, o: SeatReport | None) -> list[SeatReport | None]:
    """A player that always wins, or is unbeatable in both seats, has shown the game's value."""
    reports, value = [x, o], None
    for seat, report in enumerate(reports):
        if report and report.always_wins:
            value = passes.sign(seat)
    if value is None and x and o and x.unbeatable and o.unbeatable:
        value = 0
    return [
        replace(report, game_value=passes.sign(seat) * value, achieves_value=True)
        if report and report.game_value is None and value is not None
        else report
        for seat, report in enumerate(reports)
    ]


def _refuted(game: Rules, seat: int, played: PlayedGames) -> dict[str, Any]:
    """One bad game refutes a claim. No number of good ones proves it."""
    moves = played.shortest_loss(seat)
    found: dict[str, Any] = {"unbeatable": False, "losing_line": tuple(moves)} if moves else {}
    if not game.enumerable:
        found["always_wins"] = False if played.results(seat).min() < 1 else None
    else:
        found["game_value"] = value = game_value(game, seat)
        found["losing_ply"] = losing_ply(game, moves, seat)
        if value < 0:
            found["achieves_value"] = True  # No result is worse than the loss that it is due.
        elif played.results(seat).min() < value:
            found["achieves_value"] = False
    return found

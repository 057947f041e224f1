"""`diagnose`: the symptoms that a table shows, and its values beside the exact ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_number
from grid._support.shown import Shown
from selfplay.diagnosis.evidence import Case, Evidence, KindOfMove, Meant, Rewards
from selfplay.diagnosis.ranges import UNBOUNDED
from selfplay.diagnosis.symptoms import Symptom, find_symptoms
from selfplay.engine import passes
from selfplay.engine.board import Board
from selfplay.engine.game import Graph, Rules
from selfplay.engine.lookup import GameLike
from selfplay.learning.settings import MOST_REWARD, parse_rewards
from selfplay.players.agent import Agent
from selfplay.players.built_in import BuiltInPlayer
from selfplay.players.greedy import TablePlayer, as_table_player
from selfplay.players.lookup import PlayerLike, opened_players
from selfplay.players.player import Player, graph_for
from selfplay.players.saved_table import SavedTable
from selfplay.tables.options import PlayerKeywords, PlayerOptions
from selfplay.tables.table import assign_slots

_LISTED = 4
_USUAL_GAMMA = 0.9


@dataclass(frozen=True)
class Entry:
    board: Board
    move: int
    value: float
    true_value: float
    chance: float
    """That a game between the greedy table and the opponent includes this move."""


class ComparedValues(NamedTuple):
    """Every visited entry, as arrays over moves of the `graph`."""

    graph: Graph
    moves: Ints
    values: Floats
    true_values: Floats


@dataclass(frozen=True)
class SeatDiagnosis:
    """The errors are sizes, over the visited entries; None if there are none."""

    entries: int
    """How many a full table has."""
    visited: int
    """How many have left their starting value."""
    mean_error: float | None
    largest_error: float | None
    error_in_play: float | None
    """The mean error, with each entry weighted by how often the table plays it."""
    worst: list[Entry]
    blunder_boards: int
    """On how many of the boards that can arise in play it might blunder."""
    blunders: list[Entry]
    """The likeliest."""
    kinds: list[KindOfMove]


@dataclass(frozen=True)
class Diagnosis(Shown, view="selfplay.show.diagnosis:DiagnosisView"):
    name: str
    against: str
    game: Rules
    gamma: float
    gamma_source: str
    """`given`, `recorded` by an agent, `inferred` beyond doubt, or `assumed` for want of that."""
    rewards: Rewards
    rewards_source: str
    step_reward: float
    step_reward_source: str
    initial_value: float
    initial_value_source: str
    against_source: str
    """`given`, or `fits best`."""
    symptoms: list[Symptom]
    x: SeatDiagnosis | None
    o: SeatDiagnosis | None
    notes: list[str]
    compared: dict[int, ComparedValues] = field(compare=False)

    @property
    def seats(self) -> dict[int, SeatDiagnosis]:
        return {seat: report for seat, report in enumerate((self.x, self.o)) if report}


def diagnose(
    table: PlayerLike,
    *,
    gamma: float | None = None,
    against: PlayerLike | None = None,
    rewards: str | Sequence[float] | None = None,
    step_reward: float | None = None,
    initial_value: float | None = None,
    game: GameLike | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> Diagnosis:
    """Look for symptoms of a bug in a table, or in a function that returns move values.

    The more of its settings you give, the more is found. `rewards` are for a win, a draw and a
    loss. `against` is the player that it trained against, or `self`.
    """
    meant = read_meant(gamma, rewards, step_reward, initial_value)
    names_opponent = against is not None and not (isinstance(against, str) and against == "self")
    reading = PlayerOptions(**options, keep_faults=True)
    players = [table, against] if against is not None and names_opponent else [table]
    with opened_players(players, game, misere, reading) as (found, *others):
        player = as_table_player(found, "diagnose")
        if _holds_moves(player):
            raise InputError(
                f"{player.name} holds a move for each board, and no values to diagnose"
            )
        if isinstance(player, SavedTable) and player.rivals:
            player = min([player, *player.rivals], key=lambda each: _unlikeliness(each, meant))
            player.notes.append(f"{player.name} can be read in other ways; this one suits it best.")
        opponents: list[Player] = others or [BuiltInPlayer("minimax", player.game)]
        if against is None:
            opponents.insert(0, BuiltInPlayer("random", player.game))
        elif not others and len(player.seats) == 2:
            opponents = [player]
        return _diagnose(player, opponents, meant, not isinstance(found, TablePlayer))


def read_meant(
    gamma: float | None = None,
    rewards: str | Sequence[float] | None = None,
    step_reward: float | None = None,
    initial_value: float | None = None,
) -> Meant:
    require_number("gamma", 1 if gamma is None else gamma, 0, 1)
    require_number("the step reward", step_reward or 0, -MOST_REWARD, MOST_REWARD)
    require_number("the initial value", initial_value or 0, -MOST_REWARD, MOST_REWARD)
    paid = None if rewards is None else Rewards(*parse_rewards(rewards))
    return Meant(gamma, paid, step_reward, initial_value)


def find_bugs(player: TablePlayer, meant: Meant) -> list[Symptom]:
    """The symptoms alone. An agent's own record counts for more than what was `meant`."""
    if _holds_moves(player):
        return []
    return find_symptoms(_cases(player, _recorded(player) if isinstance(player, Agent) else meant))


def _holds_moves(player: Player) -> bool:
    return isinstance(player, SavedTable) and player.reading.coding.entries.records.best_only


def _unlikeliness(player: TablePlayer, meant: Meant) -> tuple[bool, int]:
    """Under the right reading winning moves show a reward, even where a bug spoils the others."""
    cases = _cases(player, meant)
    return not any(case.evidence.ladder("wins") for case in cases), len(find_symptoms(cases))


def _recorded(player: Player) -> Meant:
    if not isinstance(player, Agent):
        return Meant()
    settings = player.training.settings
    start = None if player.training.started_from else settings.initial_value
    return Meant(settings.gamma, Rewards(*settings.rewards), 0.0, start)


def _cases(
    player: TablePlayer, meant: Meant, approximate: bool = False, opponents: Sequence[Player] = ()
) -> list[Case]:
    graph, seats = graph_for(player, *opponents), player.seats
    if isinstance(player, SavedTable) and player.reading.values_for != "mover" and len(seats) == 2:
        seats = ("xo".index(player.reading.values_for),)  # The rewards are that seat's.
    evidence = [Evidence.gather(player, graph, seat, meant.initial_value) for seat in seats]
    return [Case(each, meant, approximate) for each in evidence if len(each.moves)]


def _inferred(case: Case) -> Meant:
    """Only what the table shows beyond doubt."""
    evidence = case.evidence
    # A ladder is found only if it is climbed from the value that is taken for the start.
    start = evidence.start if evidence.ladder("wins") else evidence.shown_start

    def heads_for(kind: str) -> float | None:
        return evidence.target(kind) if len(evidence.learned(kind)) else start

    win = case.win and evidence.target("wins")
    draw, loss = heads_for("draws"), evidence.target("losses")
    fork, before_draw = evidence.target("forks"), heads_for("before a draw")
    gamma, step = None, case.meant.step_reward
    if win and draw is not None and fork is not None and before_draw is not None and win > draw:
        # A fork is worth a step plus γ wins, and a move before a draw a step plus γ draws.
        gamma = round((fork - before_draw) / (win - draw), 3)
        step = round(fork - gamma * win, 3) + 0.0
    if not 0 <= (gamma or 0) <= 1:
        gamma = step = None
    # From another start, a target that runs past the end of the game would pass for a reward.
    if start == 0 and step == 0 and win and draw is not None and loss is not None:
        return Meant(gamma, Rewards(win, draw, loss), step, start)
    return Meant(gamma, None, step, start)


def _diagnose(
    player: TablePlayer, opponents: list[Player], given: Meant, approximate: bool
) -> Diagnosis:
    recorded = _recorded(player)
    known = {name: value for name, value in given._asdict().items() if value is not None}
    meant = recorded._replace(**known)
    cases = _cases(player, meant, approximate)
    if not cases:
        raise InputError(f"{player.name} has no value of its own to diagnose")
    symptoms = find_symptoms(cases)
    fullest = max(cases, key=lambda case: case.evidence.moved.sum())
    start = fullest.evidence.start
    scale = 1.0 if symptoms or start else fullest.win or 1.0
    sources = {
        "given": given,
        "recorded": recorded,
        "inferred": Meant() if symptoms or approximate else _inferred(fullest),  # Bugs mislead.
        "assumed": Meant(_USUAL_GAMMA, Rewards(scale, 0.0, -scale), 0.0, start),
    }
    settings: dict[str, Any] = {}
    for name in Meant._fields:
        source = next(each for each in sources if getattr(sources[each], name) is not None)
        settings |= {name: getattr(sources[source], name), f"{name}_source": source}

    graph = graph_for(player, *opponents)
    cases = _cases(player, meant, approximate, opponents)
    cases = [case for case in cases if 1 - case.evidence.seat in opponents[0].seats]
    if not cases:
        opponents[0].require_seat(1 - player.seats[0])
    opponent, truths = _best_fit(player, cases, opponents, settings)
    compared, reports = {}, {}
    for case, true_values in zip(cases, truths, strict=True):
        evidence, policies = case.evidence, [player.policy(graph), opponent.policy(graph)]
        moves, values = evidence.moves[evidence.moved], _finite(evidence.values[evidence.moved])
        compared[evidence.seat] = ComparedValues(graph, moves, values, true_values[moves])
        chances = passes.move_chances(graph, *policies[:: passes.sign(evidence.seat)])
        reports[evidence.seat] = _report(case, true_values, chances)
    notes = list(dict.fromkeys(player.notes + opponent.notes))
    if not opponent.has_exact_policy:
        notes.append(f"The true values are estimates, from {opponent.name}'s sampled answers.")
    return Diagnosis(
        player.name,
        opponent.name,
        player.game,
        **settings,
        against_source="given" if len(opponents) == 1 else "fits best",
        symptoms=symptoms,
        x=reports.get(0),
        o=reports.get(1),
        notes=notes,
        compared=compared,
    )


def _best_fit(
    player: Player, cases: list[Case], opponents: list[Player], settings: dict[str, Any]
) -> tuple[Player, list[Floats]]:
    """The opponent whose exact values are most like the learned ones, and those for each seat."""
    graph, gamma = cases[0].evidence.facts.graph, settings["gamma"]
    win, draw, loss = settings["rewards"]
    candidates = []
    for opponent in opponents:
        perfect = isinstance(opponent, BuiltInPlayer) and opponent.name == "minimax"
        # In self-play it may be negamax, which discounts at every ply.
        for per_ply in (1, gamma) if perfect or opponent is player else (1,):
            truths = []
            for seat in (case.evidence.seat for case in cases):
                payoff = np.array([draw, win, loss])[passes.sign(seat) * graph.outcome]
                if per_ply != 1:
                    payoff = np.where(
                        graph.seat == seat, -gamma * np.where(graph.outcome, win, draw), payoff
                    )
                opposing = None if perfect else opponent.policy(graph)
                truths.append(
                    passes.action_values(
                        graph, seat, payoff, gamma * per_ply, settings["step_reward"], opposing
                    )
                )
            candidates.append((opponent, truths))

    def likeness(candidate: tuple[Player, list[Floats]]) -> float:
        """A young table has the right shape long before it has the right size."""
        pairs = [(case.evidence, truth) for case, truth in zip(cases, candidate[1], strict=True)]
        learned = np.concatenate(
            [_finite(each.values[each.moved]) - each.start for each, _ in pairs]
        )
        true = np.concatenate([truth[each.moves[each.moved]] - each.start for each, truth in pairs])
        return float(learned @ true / (np.linalg.norm(true) or 1))

    def expects_too_much(candidate: tuple[Player, list[Floats]]) -> bool:
        """A perfect opponent never lets the first move rise above its true value."""
        evidence, truth = cases[0].evidence, candidate[1][0]
        first = evidence.moved & (graph.ply[evidence.facts.position[evidence.moves]] < 2)
        excess = evidence.values[first] - truth[evidence.moves[first]]
        return candidate[0] is not opponents[0] and bool(np.any(excess > 0))

    return max(candidates, key=lambda each: (not expects_too_much(each), likeness(each)))


def _finite(values: Floats) -> Floats:
    """So that errors can be summed, and written as JSON."""
    return np.clip(np.nan_to_num(values, nan=UNBOUNDED), -UNBOUNDED, UNBOUNDED)


def _report(case: Case, true_values: Floats, chances: Floats) -> SeatDiagnosis:
    evidence, table = case.evidence, case.evidence.player.table
    facts, graph = evidence.facts, evidence.facts.graph
    slots = assign_slots(graph, table.layout)
    values, own = _finite(table.lookup(slots.keys)[slots.of_move]), facts.seat == evidence.seat
    errors = np.abs(values - true_values)

    def listed(moves: Ints, by: Floats) -> list[Entry]:
        return [
            Entry(
                Board.at(graph, int(facts.position[move])),
                int(graph.cell[move]),
                *(float(each[move]) for each in (values, true_values, chances)),
            )
            for move in moves[np.argsort(-by[moves], kind="stable")[:_LISTED]]
        ]

    blunders = np.flatnonzero(own & (chances > 0) & passes.worsens(graph))
    boards = int(graph.class_size[np.unique(facts.position[blunders])].sum())
    visited = evidence.moves[evidence.moved]
    room, likeliest = int(np.sum(slots.seat == evidence.seat)), listed(blunders, chances)
    report = SeatDiagnosis(
        room, len(visited), None, None, None, [], boards, likeliest, case.kinds()
    )
    if len(visited) == 0:
        return report
    weights = chances * np.isin(slots.of_move, slots.of_move[visited])
    return replace(
        report,
        mean_error=float(errors[visited].mean()),
        largest_error=float(errors[visited].max()),
        error_in_play=float(weights @ errors / weights.sum()) if weights.any() else None,
        worst=listed(visited[errors[visited] > 0], errors),
    )

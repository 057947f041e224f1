"""`diagnose`: a table beside the exact Q-values, and the symptoms that it shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Unpack

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.errors import InputError, require_number
from grid._support.shown import Shown
from selfplay.diagnosis.checks import Case
from selfplay.diagnosis.estimates import infer_gamma, infer_rewards
from selfplay.diagnosis.evidence import Evidence
from selfplay.diagnosis.symptoms import Symptom, find_symptoms
from selfplay.diagnosis.true_values import Rewards, exact_q, move_chances
from selfplay.exact import passes
from selfplay.exact.graph import Graph
from selfplay.game.board import Board
from selfplay.game.rules import Game
from selfplay.learning.rewards import parse_rewards
from selfplay.players.agent import Agent
from selfplay.players.lookup import PlayerLike, is_function_file, opened_players
from selfplay.players.options import PlayerKeywords, PlayerOptions
from selfplay.players.player import Player, graph_for
from selfplay.players.table_player import TablePlayer

_LISTED = 4
_USUAL_REWARDS, _USUAL_GAMMA = Rewards(1.0, 0.0, -1.0), 0.9
_HUGE = 1e100
"""Stands in for what is not finite, so that errors can be summed and written as JSON."""


@dataclass(frozen=True)
class Entry:
    board: Board
    move: int
    value: float
    true_value: float
    chance: float
    """That a game between the greedy table and the opponent includes this move."""


class Entries(NamedTuple):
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


@dataclass(frozen=True)
class Diagnosis(Shown, view="selfplay.show.diagnosis_view:DiagnosisView"):
    name: str
    against: str
    game: Game
    gamma: float
    gamma_source: str
    """`given`, `recorded` by an agent, `inferred`, `guessed` from weak signs, or `assumed`."""
    rewards: Rewards
    rewards_source: str
    symptoms: list[Symptom]
    x: SeatDiagnosis | None
    o: SeatDiagnosis | None
    notes: list[str]
    compared: dict[int, Entries] = field(compare=False)

    @property
    def seats(self) -> dict[int, SeatDiagnosis]:
        return {seat: report for seat, report in enumerate((self.x, self.o)) if report}


def diagnose(
    table: PlayerLike,
    *,
    gamma: float | None = None,
    against: PlayerLike = "random",
    rewards: str | Sequence[float] | None = None,
    game: str | Game | None = None,
    misere: bool = False,
    **options: Unpack[PlayerKeywords],
) -> Diagnosis:
    """Set `table` beside the exact Q-values for the opponent that it trained `against`, which may
    be `self`. `gamma` and `rewards` (win, draw, loss) are inferred unless they are given."""
    if gamma is not None:
        require_number("gamma", gamma, 0, 1)
    paid = None if rewards is None else Rewards(*parse_rewards(rewards))
    if is_function_file(table):  # Refused before any of its code is run.
        raise InputError(f"{table} keeps no table of values, so there is nothing to diagnose")
    players = [table] if isinstance(against, str) and against == "self" else [table, against]
    reading = PlayerOptions(**options, keep_faults=True)
    with opened_players(players, game, misere, reading) as found:
        if not isinstance(player := found[0], TablePlayer):
            raise InputError(
                f"{player.name} keeps no table of values for each board; diagnose needs one, "
                "on a board of up to 16 cells"
            )
        return _diagnose(player, found[-1], gamma, paid)


def find_bugs(player: TablePlayer, gamma: float | None) -> list[Symptom]:
    """The symptoms alone, for a table of which at most the intended γ is known."""
    graph = graph_for(player)
    rewards = None
    if isinstance(player, Agent):
        rewards, gamma = Rewards(*player.training.settings.rewards), player.training.settings.gamma
    evidence = [Evidence.gather(player.table, graph, seat) for seat in player.seats]
    policy = player.policy(graph)
    return find_symptoms([Case(each, rewards, gamma, policy, graph.uniform) for each in evidence])


def _diagnose(
    player: TablePlayer, opponent: Player, gamma: float | None, rewards: Rewards | None
) -> Diagnosis:
    seats = [seat for seat in player.seats if 1 - seat in opponent.seats]
    if not seats:
        opponent.require_seat(1 - player.seats[0])
    gamma_source = rewards_source = "given"
    if isinstance(player, Agent):
        settings = player.training.settings
        if gamma is None:
            gamma, gamma_source = settings.gamma, "recorded"
        if rewards is None:
            rewards = Rewards(*settings.rewards)
            rewards_source = "recorded"

    graph = graph_for(player, opponent)
    policy, opposing = player.policy(graph), opponent.policy(graph)
    evidence = [Evidence.gather(player.table, graph, seat) for seat in seats]
    symptoms = find_symptoms([Case(each, rewards, gamma, policy, opposing) for each in evidence])

    # Values that have run away or turned over say nothing of what was meant.
    found = {symptom.name for symptom in symptoms}
    is_telling = not {"diverged", "sign-flipped"} & found
    fullest = max(evidence, key=lambda each: each.moved.sum())
    if rewards is None:
        rewards, rewards_source = _settle_rewards(fullest, is_telling)
        if "loss-not-charged" in found:
            rewards, rewards_source = rewards._replace(loss=-abs(rewards.win)), "assumed"
    if gamma is None:
        gamma, gamma_source = _settle_gamma(
            fullest, rewards, is_telling and "no-bootstrap" not in found
        )

    compared, reports = {}, {}
    for each in evidence:
        true_values = exact_q(graph, each.seat, rewards, gamma, opposing)
        moves, values = each.moves[each.moved], _finite(each.values[each.moved])
        compared[each.seat] = Entries(graph, moves, values, true_values[moves])
        chances = move_chances(graph, each.seat, policy, opposing)
        reports[each.seat] = _report(each, true_values, chances)
    notes = list(dict.fromkeys(player.notes + opponent.notes))
    if not opponent.has_exact_policy:
        notes.append(f"The true values are estimates, from {opponent.name}'s sampled answers.")
    return Diagnosis(
        player.name,
        opponent.name,
        player.game,
        gamma,
        gamma_source,
        rewards,
        rewards_source,
        symptoms,
        reports.get(0),
        reports.get(1),
        notes,
        compared,
    )


def _settle_rewards(evidence: Evidence, is_telling: bool) -> tuple[Rewards, str]:
    if is_telling:
        rewards, sure = infer_rewards(evidence)
        if rewards.loss <= rewards.draw <= rewards.win > rewards.loss:
            return rewards, "inferred" if sure else "guessed"
    return _USUAL_REWARDS, "assumed"


def _settle_gamma(evidence: Evidence, rewards: Rewards, is_telling: bool) -> tuple[float, str]:
    if is_telling and (shown := infer_gamma(evidence, rewards.win)).value > 0:
        return round(shown.value, 3), "inferred" if shown.sure else "guessed"
    return _USUAL_GAMMA, "assumed"


def _finite(values: Floats) -> Floats:
    return np.clip(np.nan_to_num(values, nan=_HUGE), -_HUGE, _HUGE)


def _report(evidence: Evidence, true_values: Floats, chances: Floats) -> SeatDiagnosis:
    facts, graph = evidence.facts, evidence.facts.graph
    values, own = _finite(evidence.move_values), facts.seat == evidence.seat
    errors = np.abs(values - true_values)

    def listed(moves: Ints, by: Floats) -> list[Entry]:
        return [
            Entry(
                graph.board(int(facts.position[move])),
                int(graph.cell[move]),
                *(float(each[move]) for each in (values, true_values, chances)),
            )
            for move in moves[np.argsort(-by[moves], kind="stable")[:_LISTED]]
        ]

    blunders = np.flatnonzero(own & (chances > 0) & passes.worsens(graph))
    boards = int(graph.class_size[np.unique(facts.position[blunders])].sum())
    visited = evidence.moves[evidence.moved]
    report = SeatDiagnosis(
        evidence.room, len(visited), None, None, None, [], boards, listed(blunders, chances)
    )
    if len(visited) == 0:
        return report
    weights = chances * own * evidence.move_has_moved
    return replace(
        report,
        mean_error=float(errors[visited].mean()),
        largest_error=float(errors[visited].max()),
        error_in_play=float(weights @ errors / weights.sum()) if weights.any() else None,
        worst=listed(visited[errors[visited] > 0], errors),
    )

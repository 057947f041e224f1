"""A league's agents, with the judgement on them."""

from dataclasses import dataclass
from pathlib import Path

from grid._support.shown import Shown
from selfplay.judging.tournament import Tournament, tournament
from selfplay.judging.verdicts import Evaluation, evaluate
from selfplay.players.agent import Agent
from selfplay.players.built_in import BUILT_IN, built_in_names
from selfplay.training.plan import Plan


@dataclass(frozen=True)
class LeagueResult(Shown, view="selfplay.show.training:LeagueView"):
    agents: list[Agent]
    verdicts: list[Evaluation]
    tournament: Tournament
    """Among the agents and the built-in players."""
    files: list[Path]
    seconds: float
    """Spent on learning alone, summed over the learners."""


def judge_league(plan: Plan, agents: list[Agent], files: list[Path]) -> LeagueResult:
    """The agents meet each other, their fixed opponents and the built-in players."""
    game = agents[0].game
    built_in = built_in_names(game)
    if len(plan.seats) == 1 and len(agents) > 1:
        built_in = []  # Agents of one seat meet these anyway, without being ranked among them.
    fixed = [
        each
        for each in plan.fixed_players
        if each.name not in BUILT_IN and each.seats == plan.seats
    ]
    result = tournament([*agents, *fixed, *built_in])
    result.notes.extend(note for note in plan.notes if note not in result.notes)
    return LeagueResult(
        agents, list(map(evaluate, agents)), result, files, sum(agent.seconds for agent in agents)
    )

"""A league's agents, with the judgement on them."""

from dataclasses import dataclass
from pathlib import Path

from selfplay.judging.tournament import Tournament
from selfplay.judging.verdicts import Evaluation
from selfplay.players.agent import Agent


@dataclass(frozen=True)
class LeagueResult:
    agents: list[Agent]
    verdicts: list[Evaluation]
    tournament: Tournament
    """Among the agents and the built-in players."""
    files: list[Path]
    seconds: float
    """Spent on learning alone, summed over the learners."""

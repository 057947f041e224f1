"""The printed reports of `train` and `league`. Cells count from 1."""

from pathlib import Path

from grid._support.terminal import command_line
from grid._support.words import counted
from selfplay.judging.league_result import LeagueResult
from selfplay.judging.verdicts import Evaluation
from selfplay.players.agent import Agent
from selfplay.show import screen
from selfplay.show.screen import heading, saved, say, table
from selfplay.show.tournament_text import show_tournament
from selfplay.show.trace_text import show_trace
from selfplay.show.verdict_text import show_evaluation, verdict_words


def show_league(result: LeagueResult) -> None:
    agents = result.agents
    episodes = sum(agent.training.episodes for agent in agents)
    say(
        f"Trained {counted(len(agents), 'learner')} on {agents[0].game} "
        f"for {episodes:,} episodes in all."
    )
    say(" ".join(dict.fromkeys(map(starts_in_words, agents))))
    _opponents(agents)
    show_tournament(result.tournament)
    heading("Verdicts" + ", proved over every line of play" * agents[0].game.enumerable)
    for agent, verdict in zip(agents, result.verdicts, strict=True):
        seats = [
            f"as {'XO'[seat]}, {verdict_words(report)}" for seat, report in verdict.seats.items()
        ]
        say(f"{agent.name}: {'; '.join(seats)}")
    if result.files:
        saved(result.files)
        _how_to_play(result.files[0])


def show_trained(agent: Agent, verdict: Evaluation, path: Path | None, traced: bool) -> None:
    training = agent.training
    took = f" in {agent.seconds:.3f} s" if agent.seconds else ""  # A file does not keep it.
    say(
        f"Trained {agent.name} on {agent.game} against {training.against} for "
        f"{counted(training.episodes, 'episode')}{took}."
    )
    say(starts_in_words(agent))
    if traced:
        show_trace(agent.trace, training.settings)
    if len(training.opponents) > 1:
        _opponents([agent])
    say()
    show_evaluation(verdict)
    if agent.unbeatable_from is not None:
        say(f"It stayed unbeatable from episode {agent.unbeatable_from:,}.")
    if path:
        saved([path])
        _how_to_play(path)


def _opponents(agents: list[Agent]) -> None:
    heading("Who played whom: training games, and the learner's score in them")
    names = sorted({name for agent in agents for name in agent.training.opponents})
    names.sort(key=lambda name: name in [agent.name for agent in agents])

    def cell(agent: Agent, name: str) -> str:
        wins, draws, losses = agent.training.opponents.get(name, (0, 0, 0))
        games = wins + draws + losses
        return f"{games:,} ({(wins + draws / 2) / games:.2f})" if games else "-"

    rows = [[name, *(cell(agent, name) for agent in agents)] for name in names]
    table(["opponent", *(agent.name for agent in agents)], rows)


def starts_in_words(agent: Agent) -> str:
    """How the training games' first positions were chosen."""
    plies, source = agent.training.settings.random_openings, agent.training.started_from
    where = f"after 0 to {plies} random plies" if plies else "on the empty board"
    share = agent.training.settings.opening_share
    which = f"{share:.0%} of training games" if plies and share < 1 else "Training games"
    return f"{which} began {where}." + (f" Values began as {source}'s." if source else "")


def _how_to_play(path: Path) -> None:
    screen.say_verbatim(f"To play against it:\n  {command_line('play', path)}")

"""The printed reports of `train` and `league`. Cells count from 1."""

from pathlib import Path

from grid._support.terminal import command_line
from grid._support.words import counted, listing
from selfplay.judging.league_result import LeagueResult
from selfplay.judging.verdicts import evaluate
from selfplay.players.agent import Agent, computed_note
from selfplay.show.glossary import define
from selfplay.show.report import Report
from selfplay.show.screen import between, heading, say, table
from selfplay.show.tournament_text import add_standings
from selfplay.show.trace_text import show_trace
from selfplay.show.verdict_text import add_verdict, show_answer
from selfplay.show.verdict_words import flaws_sentence, verdict_sentences


def show_league(result: LeagueResult, details: bool) -> None:
    agents, report = result.agents, Report(details)
    if swept := {agent.name: agent.training.sweep for agent in agents if agent.training.sweep}:
        report.add(say, computed_note(listing([*swept], len(swept) + 2), [*swept.values()]), "bold")
    report.add(_show_verdicts, result)
    add_standings(report, result.tournament)
    episodes = counted(sum(agent.training.episodes for agent in agents), "episode")
    starts = " ".join(dict.fromkeys(map(_starts_in_words, agents)))
    report.add_gap()
    report.add(say, f"Trained on {agents[0].game.title} for {episodes} in all. {starts}")
    if details:
        report.add(_show_opponents, agents)
    ranked = [standing.name for standing in result.tournament.standings]
    best = min(agents, key=lambda agent: ranked.index(agent.name) if agent.name in ranked else 0)
    report.show(
        result.files, _how_to_play(result.files[agents.index(best)]) if result.files else ""
    )


def _show_verdicts(result: LeagueResult) -> None:
    """Learners of which the same can be said are named together."""
    verdicts = result.verdicts
    if (
        len({tuple(verdict_sentences("", verdict)) for verdict in verdicts}) > 1
        or len(verdicts) == 1
    ):
        for verdict in verdicts:
            say(" ".join(verdict_sentences(verdict.name, verdict)), "bold")
    elif len({flaws_sentence(list(verdict.seats.values())) for verdict in verdicts}) == 1:
        show_answer("Each learner", verdicts[0])
    else:
        say("\n".join(verdict_sentences("Each learner", verdicts[0])), "bold")


def show_trained(agent: Agent, details: bool, path: Path | None, traced: bool) -> None:
    training, verdict, report = agent.training, evaluate(agent), Report(details)
    add_verdict(report, verdict)
    took = f" in {agent.seconds:.3g} s" if agent.seconds else ""  # A file does not keep it.
    earliest, latest = agent.unbeatable_between(agent.seats)
    goal = (
        "got the game's value"
        if any(each.game_value for each in verdict.seats.values())
        else "was unbeatable"
    )
    since = (
        "" if latest is None else f", and {goal} from one of episodes {between(earliest, latest)}"
    )
    report.add_gap()
    report.add(
        say,
        f"Trained against {training.against} for {counted(training.episodes, 'episode')}{took}"
        f"{since if latest else ''}. {_starts_in_words(agent)}",
    )
    report.add_notes(verdict.other_notes)
    if details and len(training.opponents) > 1:
        report.add(_show_opponents, [agent])
    report.show([path] if path else [], _how_to_play(path) if path else "")
    if traced:
        show_trace(agent.trace, training.settings)


def _show_opponents(agents: list[Agent]) -> None:
    heading("Who played whom: training games, and the learner's score in them")
    names = sorted({name for agent in agents for name in agent.training.opponents})
    names.sort(key=lambda name: name in [agent.name for agent in agents])

    def cell(agent: Agent, name: str) -> str:
        wins, draws, losses = agent.training.opponents.get(name, (0, 0, 0))
        games = wins + draws + losses
        return f"{games:,} ({(wins + draws / 2) / games:.2f})" if games else "-"

    rows = [[name, *(cell(agent, name) for agent in agents)] for name in names]
    table(["opponent", *(agent.name for agent in agents)], rows)
    define("snapshots" if "snapshots" in names else "")
    say()


def _starts_in_words(agent: Agent) -> str:
    """How the training games' first positions were chosen."""
    settings, source = agent.training.settings, agent.training.started_from
    start = "Games began on the empty board."
    if settings.random_openings:
        which = f"{settings.opening_share:.0%} of games" if settings.opening_share < 1 else "Games"
        start = f"{which} began with up to {counted(settings.random_openings, 'random move')}."
    return start + (f" Values began as {source}'s." if source else "")


def _how_to_play(path: Path) -> str:
    return f"To play: {command_line('play', path)}"

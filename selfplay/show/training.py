"""A trained agent, and a league: their reports, their curves and their JSON. Cells count from 1."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from grid._support.figures import literal, save_figure
from grid._support.shown import Row
from grid._support.terminal import command_line
from grid._support.words import counted, listing
from selfplay.engine import passes
from selfplay.engine.game import Rules
from selfplay.engine.k_in_a_row import Game
from selfplay.engine.lookup import is_safe_to_open
from selfplay.judging.sampling import share_interval
from selfplay.judging.tournament import LeagueResult
from selfplay.judging.verdicts import Evaluation, evaluate, seat_as_json
from selfplay.players.agent import Agent, computed_note
from selfplay.show.curves import add_legend, curve_panels, history_rows
from selfplay.show.screen import (
    MOST_NAME,
    Report,
    ReportView,
    between,
    define,
    heading,
    say,
    table,
)
from selfplay.show.tournament import add_standings
from selfplay.show.trace import show_trace
from selfplay.show.verdict import add_verdict, flaws_sentence, show_answer, verdict_sentences
from selfplay.training.large_arena import CURVE_GAMES
from selfplay.training.trace import TracedUpdate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
        result.files,
        _how_to_play(result.files[agents.index(best)], best.game) if result.files else "",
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


def show_trained(
    agent: Agent, verdict: Evaluation, details: bool, files: Sequence[Path], traced: bool
) -> None:
    training, report = agent.training, Report(details)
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
    report.show(files, _how_to_play(files[0], agent.game) if files else "")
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
    start = (
        f"Games began {'on the empty board' if isinstance(agent.game, Game) else 'at the start'}."
    )
    if settings.random_openings:
        which = f"{settings.opening_share:.0%} of games" if settings.opening_share < 1 else "Games"
        start = f"{which} began with up to {counted(settings.random_openings, 'random move')}."
    return start + (f" Values began as {source}'s." if source else "")


def _how_to_play(path: Path, game: Rules) -> str:
    naming = [] if is_safe_to_open(str(game)) else ["--game", game.shortest_text]
    return f"To play: {command_line('play', path, *naming)}"


def plot_learning_curves(agents: list[Agent], path: Path, force: bool) -> None:
    save_figure(learning_curves_figure(agents), path, force)


def learning_curves_figure(agents: list[Agent]) -> "Figure":
    seats, exact = agents[0].seats, agents[0].history.exact
    titles = [f"% won as {'XO'[seat]} against random" for seat in seats]
    goal = "game's value" if exact and passes.value_to_x(agents[0].game) else "unbeatable"
    figure, panels = curve_panels(
        f"{'Exact' if exact else 'Sampled'} learning curves on {agents[0].game.title}"
        + ", with 95% intervals" * (not exact),
        titles + [f"blunders (●: {goal} by here)"] * exact,
        legend_rows=(len(agents) + 2) // 3,
    )
    for agent in agents:
        history = agent.history
        episodes = history.episodes[1:]  # A logarithmic axis has no place for episode 0.
        for seat, panel in zip(seats, panels, strict=False):
            wins = history.curve("win", seat)[1:]
            (line,) = panel.plot(episodes, 100 * wins, label=literal(agent.name))
            if not exact:
                low, high = 100 * np.array([share_interval(win, CURVE_GAMES) for win in wins]).T
                panel.fill_between(episodes, low, high, color=line.get_color(), alpha=0.2, lw=0)
        if exact:
            blunders = np.sum([history.curve("blunders", seat)[1:] for seat in seats], axis=0)
            proved = np.flatnonzero(episodes == agent.unbeatable_from).tolist()
            panels[-1].plot(episodes, blunders, marker="o", markevery=proved)
    add_legend(figure, panels[0])
    return figure


def agent_as_json(agent: Agent, verdict: Evaluation, path: Path) -> dict[str, Any]:
    trace = [_update(update) for update in agent.trace]
    return _agent(agent, verdict) | {"seconds": agent.seconds, "out": path, "trace": trace}


def league_as_json(result: LeagueResult) -> dict[str, Any]:
    return vars(result.tournament) | {
        "files": result.files,
        "episodes": sum(agent.training.episodes for agent in result.agents),
        "seconds": result.seconds,
        "agents": list(map(_agent, result.agents, result.verdicts)),
    }


def _agent(agent: Agent, verdict: Evaluation) -> dict[str, Any]:
    opponents = {name: record._asdict() for name, record in agent.training.opponents.items()}
    return vars(agent.training) | {
        "exploiter": agent.training.settings.exploiter,
        "notes": verdict.notes,
        "game": agent.game,
        "opponents": opponents,
        "unbeatable_from": agent.unbeatable_from,
        "unbeatable_earliest": agent.unbeatable_between(agent.seats)[0],
        "x": seat_as_json(verdict.x, agent.game),
        "o": seat_as_json(verdict.o, agent.game),
    }


def _update(update: TracedUpdate) -> dict[str, Any]:
    as_data = update.board.game.move_as_data
    return vars(update) | {
        "board": update.board.text,
        "move": as_data(update.move),
        "next_board": update.next_board and update.next_board.text,
        "next_move": update.next_board and as_data(update.next_move),
        "td_error": update.td_error,
    }


class AgentView(ReportView[Agent]):
    def brief(self) -> str:
        agent = self.result
        seats = " and ".join("XO"[seat] for seat in agent.seats)
        episodes = counted(agent.training.episodes, "episode")
        return f"{agent.name[-MOST_NAME:]}, {seats} on {agent.game.title}, {episodes}"

    def show(self, details: bool) -> None:
        show_trained(
            self.result, evaluate(self.result), details, [], traced=bool(self.result.trace)
        )

    def rows(self) -> list[Row]:
        """The learning curves."""
        rows = history_rows(self.result.history, self.result.seats)
        return [{"name": self.result.name} | row for row in rows]

    def figure(self) -> "Figure":
        return learning_curves_figure([self.result])


class LeagueView(ReportView[LeagueResult]):
    def brief(self) -> str:
        agents = self.result.agents
        return f"{counted(len(agents), 'learner')} on {agents[0].game.title}"

    def show(self, details: bool) -> None:
        show_league(self.result, details)

    def rows(self) -> list[Row]:
        """The standings. Each agent has the rows of its own learning curves."""
        return self.result.tournament.rows()

    def figure(self) -> "Figure":
        return learning_curves_figure(self.result.agents)

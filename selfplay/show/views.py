"""How results appear in a script or a notebook: as their commands print them, and as rows."""

from typing import TYPE_CHECKING

import numpy as np

from grid._support.figures import literal
from grid._support.shown import Row, View
from grid._support.words import counted
from selfplay.judging.explaining import Explanation
from selfplay.judging.league_result import LeagueResult
from selfplay.judging.tournament import Tournament
from selfplay.judging.verdicts import Evaluation
from selfplay.lab.comparison import Comparison
from selfplay.players.agent import Agent
from selfplay.show.comparison_figure import comparison_figure
from selfplay.show.comparison_text import show_comparison
from selfplay.show.curve_panels import add_legend, curve_panels
from selfplay.show.curve_view import history_rows
from selfplay.show.explanation_text import show_explanation
from selfplay.show.printed import printed
from selfplay.show.report import ReportView
from selfplay.show.screen import percent
from selfplay.show.tournament_figure import cross_table_figure
from selfplay.show.tournament_text import show_tournament
from selfplay.show.training_figure import learning_curves_figure
from selfplay.show.training_text import show_league, show_trained
from selfplay.show.verdict_text import show_evaluation
from selfplay.show.world_report import show_world_agent
from selfplay.training.world_agent import WorldAgent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAME = 40


class EvaluationView(ReportView[Evaluation]):
    def brief(self) -> str:
        result = self.result
        wins = [f"{percent(each.win)} as {'XO'[seat]}" for seat, each in result.seats.items()]
        claim = {True: "unbeatable", False: "can be beaten", None: "unproved"}[result.unbeatable]
        sampled = "" if all(each.exact for each in result.seats.values()) else " (sampled)"
        return (
            f"{result.name[-_MOST_NAME:]}, {claim}; against {result.against[-_MOST_NAME:]} it wins "
            f"{' and '.join(wins)}{sampled}"
        )

    def show(self, details: bool) -> None:
        show_evaluation(self.result, details)

    def rows(self) -> list[Row]:
        """One for each seat."""
        names = {"name": self.result.name, "against": self.result.against}
        return [
            names | {"seat": "xo"[seat]} | vars(report)
            for seat, report in self.result.seats.items()
        ]


class ExplanationView(View[Explanation]):
    def brief(self) -> str:
        return f"{self.result.name[-_MOST_NAME:]} on {self.result.board.text}"

    def text(self) -> str:
        return printed(show_explanation, self.result)

    def rows(self) -> list[Row]:
        """One for each legal move."""
        return [dict(vars(move)) for move in self.result.moves]


class TournamentView(ReportView[Tournament]):
    def brief(self) -> str:
        entrants = len({standing.name for standing in self.result.standings})
        return f"{counted(entrants, 'entrant')} on {self.result.game.title}"

    def show(self, details: bool) -> None:
        show_tournament(self.result, details)

    def rows(self) -> list[Row]:
        """The standings."""
        return [dict(vars(standing)) for standing in self.result.standings]

    def figure(self) -> "Figure":
        return cross_table_figure(self.result)


class AgentView(ReportView[Agent]):
    def brief(self) -> str:
        agent = self.result
        seats = " and ".join("XO"[seat] for seat in agent.seats)
        episodes = counted(agent.training.episodes, "episode")
        return f"{agent.name[-_MOST_NAME:]}, {seats} on {agent.game.title}, {episodes}"

    def show(self, details: bool) -> None:
        show_trained(self.result, details, None, traced=bool(self.result.trace))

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


class ComparisonView(ReportView[Comparison]):
    def brief(self) -> str:
        variants = len(self.result.summary)
        return f"{counted(variants, 'variant')}, {counted(self.result.seeds, 'seed')} each"

    def show(self, details: bool) -> None:
        show_comparison(self.result, details)

    def rows(self) -> list[Row]:
        """One for each variant and measure, with its 95% interval."""
        return [
            {"variant": variant, "measure": measure} | vars(estimate)
            for variant, estimates in self.result.summary.items()
            for measure, estimate in estimates.items()
        ]

    def figure(self) -> "Figure":
        return comparison_figure(self.result)


class WorldAgentView(ReportView[WorldAgent]):
    def brief(self) -> str:
        agent = self.result
        episodes = counted(agent.episodes[-1], "episode")
        return f"{agent.name[-_MOST_NAME:]} on {agent.world.name[-_MOST_NAME:]}, {episodes}"

    def show(self, details: bool) -> None:
        show_world_agent(self.result, details, None, traced=bool(self.result.trace))

    def rows(self) -> list[Row]:
        """One for each legal action of each state that is not terminal."""
        agent, mdp = self.result, self.result.world.mdp
        return [
            {
                "state": mdp.state(state),
                "action": mdp.action(action),
                "q": float(agent.q[state, action]),
                "optimal_q": float(agent.optimum.q[state, action]),
                "visits": int(agent.table.visits[state, action]),
            }
            for state, action in np.argwhere(mdp.legal).tolist()
        ]

    def figure(self) -> "Figure":
        agent = self.result
        title = literal(f"{agent.name} on {agent.world.name}")
        figure, (panel,) = curve_panels(title, ["exact return from the start"], legend_rows=1)
        for name, curve in agent.curves.items():
            # A logarithmic axis has no place for episode 0.
            panel.plot(agent.episodes[1:], curve[1:], label=name.replace("_", " "))
        panel.axhline(
            agent.optimal_return, color="black", linewidth=1, linestyle=":", label="optimal"
        )
        add_legend(figure, panel)
        return figure

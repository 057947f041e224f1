"""A recorded learning curve as text, rows and a picture."""

from typing import TYPE_CHECKING

from grid._support.figures import literal
from grid._support.shown import Row, View
from grid._support.words import counted
from selfplay.judging.learning_curve import LearningCurve
from selfplay.players.agent import MEASURES, History
from selfplay.show import screen
from selfplay.show.curve_panels import add_legend, curve_panels
from selfplay.show.printed import printed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PRINTED = 10


class LearningCurveView(View[LearningCurve]):
    def brief(self) -> str:
        return f"{self.result.name}, {counted(len(self.result.history.episodes), 'point')}"

    def text(self) -> str:
        return printed(_show, self.result)

    def rows(self) -> list[Row]:
        history = self.result.history
        return history_rows(history, self.result.seats)

    def figure(self) -> "Figure":
        curve, history = self.result, self.result.history
        titles = {"win": "% won against random", "loss": "% lost", "blunders": "blunders"}
        figure, panels = curve_panels(
            f"Exact learning curves of {literal(curve.name)} on {curve.game.title}",
            list(titles.values()),
            legend_rows=1,
        )
        for measure, panel in zip(titles, panels, strict=True):
            for seat in curve.seats:
                values = history.curve(measure, seat) * (1 if measure == "blunders" else 100)
                panel.plot(history.episodes, values, label=f"as {'XO'[seat]}")
        add_legend(figure, panels[0])
        return figure


def history_rows(history: History, seats: tuple[int, ...]) -> list[Row]:
    return [
        {"episode": episode, "seat": "xo"[seat], **dict(zip(MEASURES, point[seat], strict=True))}
        for episode, point in zip(history.episodes.tolist(), history.measures.tolist(), strict=True)
        for seat in seats
    ]


def _show(curve: LearningCurve) -> None:
    history = curve.history
    screen.say(f"{curve.name} against random on {curve.game.title}: exact odds", "bold")
    every = 1 + len(history.episodes) // _MOST_PRINTED
    shown = set(history.episodes[::-every].tolist())
    rows = [
        [
            screen.count(row["episode"]),
            row["seat"].upper(),
            *(screen.percent(row[measure]) for measure in ("win", "draw", "loss")),
            screen.count(row["blunders"]),
        ]
        for row in history_rows(history, curve.seats)
        if row["episode"] in shown
    ]
    screen.table(["episode", "as", *MEASURES], rows, left=())

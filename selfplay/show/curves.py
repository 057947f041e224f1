"""Learning curves: the look that they all share, and one that a user has recorded."""

from typing import TYPE_CHECKING

from grid._support.figures import literal, new_figure
from grid._support.shown import Row, View
from grid._support.words import counted
from selfplay.judging.learning_curve import LearningCurve
from selfplay.players.agent import MEASURES, History
from selfplay.show import screen
from selfplay.show.screen import printed

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def curve_panels(
    title: str, panels: list[str], legend_rows: int, plain: bool = False
) -> tuple["Figure", list["Axes"]]:
    """A row of panels over a logarithmic count of episodes, with room for a legend below.

    With `plain`, the last panel is left for something else.
    """
    from matplotlib.ticker import EngFormatter, NullLocator

    below = 0.75 + 0.25 * legend_rows
    width = max(6.5, 3.7 * len(panels) + 0.6)
    figure = new_figure(width, 3.3 + below, left=0.7, right=0.25, bottom=below, top=0.85)
    figure.suptitle(title, fontsize=11)
    axes = list(figure.subplots(1, len(panels), squeeze=False, gridspec_kw={"wspace": 0.22})[0])
    for panel, name in zip(axes, panels, strict=True):
        panel.set_title(name, fontsize=10, y=1.0)
    for panel in axes[: -1 if plain else None]:
        panel.set_xscale("log")
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.locator_params(axis="y", nbins=5)
        panel.set_xlabel("episodes")
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def legend_columns(labels: list[str], panels: int) -> int:
    """As many as fit under that many panels, up to three."""
    letters_that_fit = max(70, 40 * panels)
    return min(3, max(1, letters_that_fit // (8 + max(map(len, labels)))))


def add_legend(figure: "Figure", panel: "Axes", columns: int = 3) -> None:
    handles, labels = panel.get_legend_handles_labels()
    figure.legend(handles, labels, loc="lower center", ncols=columns, frameon=False)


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

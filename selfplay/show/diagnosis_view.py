"""A diagnosis as JSON, rows and a picture. Cells count from 1, except in the rows."""

from typing import TYPE_CHECKING, Any

from grid._support.figures import literal, new_figure
from grid._support.shown import Row
from selfplay.diagnosis.diagnose import Diagnosis, Entry
from selfplay.exact.move_facts import move_facts
from selfplay.show.diagnosis_text import show_diagnosis
from selfplay.show.report import ReportView

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 20_000


class DiagnosisView(ReportView[Diagnosis]):
    def brief(self) -> str:
        names = [symptom.name for symptom in self.result.symptoms]
        return f"{self.result.name}, {', '.join(names) or 'no symptom'}"

    def show(self, details: bool) -> None:
        show_diagnosis(self.result, details)

    def rows(self) -> list[Row]:
        """One for each visited entry."""
        rows: list[Row] = []
        for seat, (graph, moves, values, true_values) in self.result.compared.items():
            columns = {
                "board": graph.texts(move_facts(graph).position[moves]),
                "move": graph.cell[moves].tolist(),
                "value": values.tolist(),
                "true_value": true_values.tolist(),
            }
            rows += (
                {"seat": "xo"[seat], **dict(zip(columns, row, strict=True))}
                for row in zip(*columns.values(), strict=True)
            )
        return rows

    def figure(self) -> "Figure":
        result = self.result
        figure = new_figure(
            1 + 4 * len(result.compared), 4.6, left=0.9, right=0.2, bottom=0.6, top=0.8
        )
        figure.suptitle(literal(f"{result.name} against {result.against}, γ = {result.gamma:g}"))
        panels = figure.subplots(1, len(result.compared), squeeze=False)[0]
        for panel, (seat, entries) in zip(panels, result.compared.items(), strict=True):
            every = 1 + len(entries.moves) // _MOST_POINTS
            points = entries.true_values[::every], entries.values[::every]
            panel.scatter(*points, s=8, alpha=0.25, linewidths=0, rasterized=True)
            ends = result.rewards.loss, result.rewards.win
            panel.plot(ends, ends, color="black", linewidth=1, label="learned = true")
            panel.set(title=f"as {'XO'[seat]}", xlabel="true value")
            panel.locator_params(nbins=5)
        panels[0].set_ylabel("learned value")
        panels[0].legend(loc="upper left")
        return figure


def as_json(result: Diagnosis) -> dict[str, Any]:
    def entries(listed: list[Entry]) -> list[dict[str, Any]]:
        return [vars(each) | {"board": each.board.text, "move": each.move + 1} for each in listed]

    seats = {
        "xo"[seat]: vars(report)
        | {"worst": entries(report.worst), "blunders": entries(report.blunders)}
        for seat, report in result.seats.items()
    }
    return {name: value for name, value in vars(result).items() if name != "compared"} | seats

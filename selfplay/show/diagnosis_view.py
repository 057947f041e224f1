"""A diagnosis as text, JSON, rows and a picture. Cells count from 1, except in the rows."""

from typing import TYPE_CHECKING, Any

import numpy as np
from rich.columns import Columns
from rich.padding import Padding
from rich.text import Text

from grid._support.figures import literal, new_figure
from grid._support.shown import Row, View
from grid._support.words import counted
from selfplay.diagnosis.diagnose import Diagnosis, Entries, Entry, SeatDiagnosis
from selfplay.diagnosis.symptoms import Symptom
from selfplay.show import screen
from selfplay.show.printed import printed
from selfplay.show.screen import MARK_STYLES, percent, say
from selfplay.tables.move_facts import move_facts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SOURCES = {
    "given": "as given",
    "recorded": "as the agent recorded",
    "inferred": "inferred from the table",
    "guessed": "a guess from a table that has not settled",
    "assumed": "assumed",
}
_PLOT_ROWS, _PLOT_COLUMNS = 9, 41
_MOST_POINTS = 20_000


class DiagnosisView(View[Diagnosis]):
    def brief(self) -> str:
        names = [symptom.name for symptom in self.result.symptoms]
        return f"{self.result.name}, {', '.join(names) or 'no symptom'}"

    def text(self) -> str:
        return printed(show_diagnosis, self.result)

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


def show_diagnosis(result: Diagnosis) -> None:
    say(
        f"{result.name} beside the exact Q-values against {result.against} on {result.game}", "bold"
    )
    win, draw, loss = result.rewards
    say(f"γ = {result.gamma:g}: {_SOURCES[result.gamma_source]}.")
    say(f"Win {win:g}, draw {draw:g}, loss {loss:g}: {_SOURCES[result.rewards_source]}.")
    show_symptoms(result.symptoms)
    if result.gamma == 1 and result.gamma_source == "inferred":
        say("The values are not discounted. If you meant them to be, give --gamma.")
    for seat, report in result.seats.items():
        screen.heading(f"As {'XO'[seat]}")
        _show_seat(report, result.compared[seat], result.against)
    if result.notes:
        say()
    screen.notes(result.notes)


def show_symptoms(symptoms: list[Symptom]) -> None:
    for symptom in symptoms:
        screen.heading(f"Symptom: {symptom.name}")
        say(Padding(f"{symptom.evidence}\n{symptom.advice}", (0, 0, 0, 2), expand=False))
        screen.say_verbatim(f"    {symptom.line}")
    if not symptoms:
        screen.heading("No symptom of a known bug.")
        say(
            "A correct learner is wrong too where it has seldom been: that needs more episodes, "
            "not a fix. SARSA and Monte Carlo also stay below the true values while they explore."
        )


def _show_seat(report: SeatDiagnosis, entries: Entries, against: str) -> None:
    say(f"{report.visited:,} of {report.entries:,} entries have left their starting value.")
    if report.visited:
        in_play = report.error_in_play
        say(
            f"They are off by {report.mean_error:.3g} on average and {report.largest_error:.3g} at "
            "most" + ("." if in_play is None else f"; those that it plays, by {in_play:.3g}.")
        )
        say()
        screen.say_verbatim(_scatter(entries))
    if report.worst:
        say("\nThe worst entries:")
        _draw(report.worst, with_chance=False)
    if report.blunders:
        boards = counted(report.blunder_boards, "board")
        say(f"\nIt may blunder on {boards} that can arise against {against}. The likeliest:")
        _draw(report.blunders, with_chance=True)
    else:
        say(f"\nNo blunder can arise against {against}.")


def _draw(entries: list[Entry], with_chance: bool) -> None:
    """Small boards, with each move in brackets."""
    pictures = []
    for entry in entries:
        picture, after = Text(), entry.board.play(entry.move)
        for cell, mark in enumerate(after.text):
            is_move = cell == entry.move
            picture.append(f"[{mark}]" if is_move else f" {mark} ", MARK_STYLES[mark])
            picture.append("\n" if (cell + 1) % after.game.columns == 0 else "")
        picture.append(f"learned {entry.value:+.3g}\ntrue {entry.true_value:+.3g}")
        picture.append(f"\n{percent(entry.chance)} of games" if with_chance else "")
        pictures.append(picture)
    say(Columns(pictures, padding=(1, 3)))


def _scatter(entries: Entries) -> str:
    """Learned against true values, in characters. A correct table lies along the diagonal."""
    learned, true = entries.values, entries.true_values
    left, right = true.min(), true.max() + 1e-9
    bottom, top = min(left, learned.min()), max(right, learned.max())
    counts = np.histogram2d(
        learned, true, (_PLOT_ROWS, _PLOT_COLUMNS), ((bottom, top), (left, right))
    )[0]
    shades = np.array(list(" .:*#"))[np.digitize(counts, [1, 3, 10, 50])][::-1]
    labels = [f"{top:.2g}", *[""] * (_PLOT_ROWS - 2), f"{bottom:.2g}"]
    labels[_PLOT_ROWS // 2] = "learned"
    lines = [
        f"{label:>9} |{''.join(row)}".rstrip() for label, row in zip(labels, shades, strict=True)
    ]
    axis = f"{left:<10.2g}{'true':^{_PLOT_COLUMNS - 20}}{true.max():>10.2g}"
    return "\n".join([*lines, f"{'':9} +{'-' * _PLOT_COLUMNS}", f"{'':11}{axis}"])

"""A diagnosis: its report, picture, rows and JSON. Cells count from 1, except in the rows."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.padding import Padding
from rich.text import Text

from grid._support.figures import literal, new_figure
from grid._support.shown import Row
from grid._support.words import counted, listing
from selfplay.diagnosis.diagnose import ComparedValues, Diagnosis, Entry, SeatDiagnosis
from selfplay.diagnosis.evidence import KINDS
from selfplay.diagnosis.symptoms import Symptom
from selfplay.show import screen
from selfplay.show.boards import show_in_a_row, small_board
from selfplay.show.screen import Report, ReportView, percent, say
from selfplay.tables.move_facts import move_facts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SOURCES = {"given": "given", "recorded": "recorded", "inferred": "shown by the table"}
_PLOT_ROWS, _PLOT_COLUMNS = 9, 41


def show_diagnosis(result: Diagnosis, details: bool, files: Sequence[Path] = ()) -> None:
    report = Report(details)
    report.add(show_symptoms, result.symptoms)
    report.add(_show_settings, result)
    for seat, figures in result.seats.items():
        report.add_if_room(_show_ranges, seat, figures)
    for seat, figures in result.seats.items():
        errors = _errors_in_words(figures, result.against)
        report.add_if_room(say, f"As {'XO'[seat]}, {errors}")
    for seat, figures in result.seats.items():
        as_seat = f"as {'XO'[seat]}"
        if figures.worst:
            report.add_if_room(_show_entries, f"The worst entries {as_seat}", figures.worst, False)
        if figures.blunders:
            title = f"The likeliest blunders {as_seat}"
            report.add_if_room(_show_entries, title, figures.blunders, True)
        if figures.visited and details:
            report.add_gap()
            report.add(say, f"Values {as_seat}. A correct table lies along the diagonal.")
            report.add(screen.say_verbatim, _scatter(result.compared[seat]))
    report.add_if_room(screen.notes, result.notes)
    report.show(files)


def show_symptoms(symptoms: list[Symptom]) -> None:
    for symptom in symptoms:
        say(f"Symptom: {symptom.name}", "bold")
        standing = "This proves a bug" if symptom.proved else "This is evidence, not proof"
        text = f"{symptom.evidence} {standing}, assuming that {symptom.assumes}.\n{symptom.advice}"
        say(Padding(text, (0, 0, 0, 2), expand=False))
        screen.say_verbatim(f"    {symptom.line}")
    if not symptoms:
        say("No symptom was found. That does not show that the loop is right.", "bold")
        say(
            "A bug that only slows or biases learning leaves every value in range, and so may one "
            "that has had few episodes to show."
        )


def _show_settings(result: Diagnosis) -> None:
    settings = {
        "gamma": f"γ {result.gamma:g}",
        "rewards": "rewards {:g},{:g},{:g}".format(*result.rewards),
        "step_reward": f"step reward {result.step_reward:g}",
        "initial_value": f"initial value {result.initial_value:g}",
    }
    by_source: dict[str, list[str]] = {}
    for name in settings:
        by_source.setdefault(getattr(result, f"{name}_source"), []).append(name)
    unknown = by_source.pop("assumed", [])
    sentences = [
        f"{_SOURCES[source].capitalize()}: {listing([settings[name] for name in names])}."
        for source, names in by_source.items()
    ]
    if unknown:
        flags = listing([f"--{name.replace('_', '-')}" for name in unknown])
        assumed = listing([settings[name] for name in unknown])
        sentences.append(
            f"Unknown: {flags}; with them more can be found. The true values assume {assumed}."
        )
    if result.against_source != "given":
        sentences.append(
            f"The opponent that fits best is {result.against}; if not, give --against."
        )
    say("\n" + " ".join(sentences))


def _show_ranges(seat: int, figures: SeatDiagnosis) -> None:
    def span(ends: tuple[float | None, float | None] | None) -> str:
        return " to ".join("?" if end is None else f"{end:z.3g}" for end in ends or ()) or "-"

    rows = [
        [
            KINDS[each.kind],
            f"{each.count:,}",
            span(each.learned),
            span(each.allowed),
            f"{each.outside:,}",
        ]
        for each in figures.kinds
    ]
    screen.table(
        [f"{'XO'[seat]}'s moves that", "learned", "their values", "allowed", "outside"], rows
    )


def _errors_in_words(figures: SeatDiagnosis, against: str) -> str:
    words = f"it has changed {figures.visited:,} of {figures.entries:,} entries"
    if figures.visited:
        words += f", with errors of {figures.mean_error:.3g} on average"
        words += f" and {figures.largest_error:.3g} at most"
    if figures.error_in_play is not None:
        words += f" ({figures.error_in_play:.3g} on the moves that it plays)"
    if not figures.blunders:
        return f"{words}. No blunder can arise against {against}."
    boards = counted(figures.blunder_boards, "board")
    return f"{words}. It may blunder on {boards} that can arise against {against}."


def _show_entries(title: str, entries: list[Entry], with_chance: bool) -> None:
    say(f"\n{title}:")
    pictures = []
    for entry in entries:
        caption = f"learned {entry.value:+.3g}\ntrue {entry.true_value:+.3g}"
        caption += f"\n{percent(entry.chance)} of games" if with_chance else ""
        after = small_board(entry.board.play(entry.move), entry.move)
        pictures.append(Text("\n").join([after, Text(caption)]))
    show_in_a_row(pictures)


def _scatter(entries: ComparedValues) -> str:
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
                "move": graph.own_moves(moves),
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

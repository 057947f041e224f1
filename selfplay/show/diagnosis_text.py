"""The printed report of a diagnosis."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.padding import Padding
from rich.text import Text

from grid._support.words import counted
from selfplay.diagnosis.diagnose import Diagnosis, Entries, Entry, SeatDiagnosis
from selfplay.diagnosis.symptoms import Symptom
from selfplay.show import screen
from selfplay.show.board_text import show_in_a_row, small_board
from selfplay.show.report import Report
from selfplay.show.screen import percent, say

_SOURCES = {
    "given": "as given",
    "recorded": "as the agent recorded",
    "inferred": "inferred from the table",
    "guessed": "a guess from a table that has not settled",
    "assumed": "assumed",
}
_PLOT_ROWS, _PLOT_COLUMNS = 9, 41


def show_diagnosis(result: Diagnosis, details: bool, files: Sequence[Path] = ()) -> None:
    report = Report(details)
    report.add(show_symptoms, result.symptoms)
    report.add(_show_assumptions, result)
    for seat, figures in result.seats.items():
        report.add(say, f"As {'XO'[seat]}, {_errors_in_words(figures, result.against)}")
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
    report.add_notes(result.notes)
    report.show(files)


def show_symptoms(symptoms: list[Symptom]) -> None:
    for symptom in symptoms:
        say(f"Symptom: {symptom.name}", "bold")
        say(Padding(f"{symptom.evidence}\n{symptom.advice}", (0, 0, 0, 2), expand=False))
        screen.say_verbatim(f"    {symptom.line}")
    if not symptoms:
        say("No symptom of a known bug.", "bold")
        say(
            "Even a correct learner has wrong values on boards that it has seldom met, and needs "
            "more episodes. SARSA and Monte Carlo also stay below the truth while they explore."
        )


def _show_assumptions(result: Diagnosis) -> None:
    win, draw, loss = result.rewards
    say(
        f"\n{result.name} is set beside the exact Q-values against {result.against} on "
        f"{result.game.title}. γ = {result.gamma:g}: {_SOURCES[result.gamma_source]}. "
        f"Win {win:g}, draw {draw:g}, loss {loss:g}: {_SOURCES[result.rewards_source]}."
    )
    if result.gamma == 1 and result.gamma_source == "inferred":
        say("The values are not discounted. If you meant them to be, give --gamma.")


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

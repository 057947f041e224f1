"""A comparison: its report, its picture and its files."""

import math
from collections import Counter
from pathlib import Path
from statistics import fmean
from textwrap import fill
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from grid._support.figures import literal, save_figure
from grid._support.sheets import is_number
from grid._support.shown import Row
from grid._support.words import counted, listing
from grid.show.pictures import draw_terrain
from grid.worlds.grid_world import GridWorld
from selfplay.lab.comparison import Comparison, as_json
from selfplay.lab.statistics import Measure, Run, SeedEstimate, mean_interval
from selfplay.lab.variants import written
from selfplay.show import screen
from selfplay.show.curves import add_legend, curve_panels, legend_columns
from selfplay.show.screen import (
    Report,
    ReportView,
    between,
    heading,
    say,
    table,
)
from selfplay.storage import as_text, write_csv, write_json

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_WITH_INTERVALS, _ROWS_ON_ONE_SCREEN = 3, 9
_SEEDS_TO_SHOW_A_DIFFERENCE = 8


class _Words(NamedTuple):
    column: str
    of_leaders: str
    of_laggards: str


_WORDS = {
    "unbeatable_from": _Words("unbeatable from episode", "Unbeatable soonest", "Unbeatable later"),
    "x_win": _Words("X beats random", "Most wins as X against random", "Fewer wins as X"),
    "o_win": _Words("O beats random", "Most wins as O against random", "Fewer wins as O"),
    "blunders": _Words("boards with a blunder", "Fewest blunders", "More blunders"),
    "return_while_exploring": _Words(
        "return while exploring", "Earns most while it explores", "Earns less while it explores"
    ),
    "greedy_return": _Words(
        "greedy return", "Earns most once it stops exploring", "Earns less once it stops exploring"
    ),
    "path_steps": _Words("steps to the exit", "Shortest path", "Longer path"),
    "rms_error": _Words("RMS error", "Closest to the true values", "Further from the true values"),
}
_WHERE_A_SEAT_MUST_LOSE = _Words(
    "game's value from episode", "Gets the game's value soonest", "Gets the game's value later"
)


def _words(result: Comparison, measure: str) -> _Words:
    decisive = measure == "unbeatable_from" and not result.study.drawn
    return _WHERE_A_SEAT_MUST_LOSE if decisive else _WORDS[measure]


def show_comparison(result: Comparison, details: bool) -> None:
    study, report = result.study, Report(details)
    if swept := [run for run in result.runs if result.settings[run.variant]["final_sweep"]]:
        report.add(say, _computed_note(swept), "bold")
    if len(result.summary) > 1:
        report.add(say, "\n".join(_answers(result)), "bold")
        report.add_gap()
    report.add(say, f"{study.title}, {counted(result.seeds, 'seed')} each:")
    report.add(_show_summary, result, details)
    report.add_notes(study.notes)
    if details and len(result.summary) > 1:
        report.add(_show_differences, result)
    report.show(result.files)


def _computed_note(swept: list[Run]) -> str:
    before = fmean(run.curves["blunders"][-1] for run in swept)
    after = fmean(sum(seat.blunders or 0 for seat in (run.x, run.o) if seat) for run in swept)
    return (
        f"Runs had {before:,.1f} blunders on average when learning ended. The rest was computed, "
        f"not learned: a final sweep left {after:,.1f}. All figures below are from before it."
    )


def _answers(result: Comparison) -> list[str]:
    """For each measure on which the variants differ: those that no other beats, or if that is
    most of them, the others."""
    answers = []
    for measure in result.study.measures:
        beaten = {
            difference.worse
            for difference in result.differences
            if difference.measure == measure.name and difference.exceeds_noise
        }
        words, variants = _words(result, measure.name), _best_first(result, measure)
        leaders = [variant for variant in variants if variant not in beaten]
        if 0 < len(beaten) < len(leaders):
            laggards = listing([variant for variant in variants if variant in beaten])
            level = f"The other {len(leaders)} are level within seed noise."
            answers.append(f"{words.of_laggards}: {laggards}. {level}")
        elif beaten:
            level = " (level within seed noise)" if len(leaders) > 1 else ""
            answers.append(f"{words.of_leaders}: {listing(leaders)}{level}.")
    if not answers:
        few = result.seeds < _SEEDS_TO_SHOW_A_DIFFERENCE
        advice = " So few seeds can hardly show one; try --seeds 20." if few else ""
        return [f"No difference exceeds seed noise.{advice}"]
    if len(answers) < len(result.study.measures):
        answers.append("On the other measures, no difference exceeds seed noise.")
    return answers


def _best_first(result: Comparison, measure: Measure) -> list[str]:
    """The other measures break ties."""

    def badness(variant: str, by: Measure) -> float:
        value = result.summary[variant][by.name].value
        return float("inf") if value is None else -value if by.more_is_better else value

    measures = [measure, *result.study.measures]
    return sorted(result.summary, key=lambda variant: [badness(variant, by) for by in measures])


def _show_summary(result: Comparison, details: bool) -> None:
    measures, variants = result.study.measures, list(result.summary)
    with_intervals = result.seeds > 1 and (details or len(variants) <= _MOST_WITH_INTERVALS)
    unlisted = 0 if details else len(variants) - _ROWS_ON_ONE_SCREEN
    if unlisted > 0:
        variants = _best_first(result, measures[0])[:_ROWS_ON_ONE_SCREEN]
    rows = [
        [
            _name(result, variant) if with_intervals else variant,
            *(_cell(result.summary[variant][m.name], m.style, with_intervals) for m in measures),
        ]
        for variant in variants
    ]
    table(["", *(fill(_words(result, measure.name).column, 13) for measure in measures)], rows)
    if unlisted > 0:
        say(f"... and {counted(unlisted, 'more variant')}, sorted after these.")
    if result.seeds > 1:
        medians = [_words(result, each.name).column for each in measures if each.by_median]
        kinds = "Means over seeds" + (f"; medians for {listing(medians)}" if medians else "")
        kinds += ", known only between two measurements" * bool(measures[0].earliest)
        intervals = " Under each is its 95% interval, if seeds suffice." * with_intervals
        say(f"{kinds}.{intervals}", "dim")


def _name(result: Comparison, variant: str) -> str:
    if "unbeatable" not in result.study.panels:
        return variant
    runs = result.runs_of(variant)
    proved = sum(run.unbeatable_from is not None for run in runs)
    goal = "unbeatable" if result.study.drawn else "got the value"
    return f"{variant}\n {proved}/{len(runs)} {goal}"


def _show_differences(result: Comparison) -> None:
    heading("Differences that exceed seed noise, and the chance p that noise alone gives as much")
    real = [difference for difference in result.differences if difference.exceeds_noise]
    lines = [
        f"{_words(result, each.measure).column}: {each.better} beats {each.worse} "
        f"(p={each.p_value:.1g})"
        for each in real
    ]
    screen.notes(lines or ["None."])
    say()


def _cell(estimate: SeedEstimate, style: str, with_interval: bool) -> str:
    numbers = estimate.value, estimate.low, estimate.high
    value, low, high = ("never" if number is None else f"{number:{style}}" for number in numbers)
    if estimate.earliest is not None and estimate.value is not None:
        value = between(estimate.earliest, estimate.value)
    if estimate.low is None or not with_interval:
        return value
    dash = " to " if estimate.low < 0 or estimate.high is None else "-"
    return f"{value}\n{low.rstrip('%')}{dash}{high.rstrip('%')}"


_DASHES = ("-", "--", ":", "-.")


def plot_comparison(result: Comparison, path: Path, force: bool) -> None:
    save_figure(comparison_figure(result), path, force)


def comparison_figure(result: Comparison) -> "Figure":
    study, variants = result.study, list(result.summary)
    averaged = (
        f"mean of {result.seeds} seeds, with its 95% interval" if result.seeds > 1 else "one seed"
    )
    titles = [*study.panels.values(), *(["the commonest greedy path"] if study.world else [])]
    columns = legend_columns(variants, len(titles))
    figure, panels = curve_panels(
        f"{literal(study.title)}\n{averaged}",
        titles,
        legend_rows=math.ceil((len(variants) + 1) / columns),
        plain=bool(study.world),
    )
    for curve, panel in zip(study.panels, panels, strict=False):
        means = []
        for index, variant in enumerate(variants):
            runs = result.runs_of(variant)
            episodes = runs[0].episodes[1:]  # A logarithmic axis has no place for episode 0.
            mean, half = mean_interval(np.array([run.curves[curve][1:] for run in runs]))
            colour, dashes = f"C{index % 10}", _DASHES[index // 10 % len(_DASHES)]
            panel.plot(episodes, mean, dashes, color=colour, label=literal(variant))
            low, high = mean - half, mean + half
            if curve == "unbeatable":
                low, high = low.clip(0, 1), high.clip(0, 1)
            elif study.optimum is not None:  # No policy earns more than that.
                high = high.clip(max=study.optimum)
            panel.fill_between(episodes, low, high, color=colour, alpha=0.2, linewidth=0)
            means.append(mean)
        if study.optimum is not None:
            _frame_returns(panel, study.optimum, np.array(means))
    if study.world:
        _draw_paths(panels[-1], study.world, result)
    add_legend(figure, panels[0], columns)
    return figure


def _frame_returns(panel: "Axes", optimum: float, means: "np.ndarray") -> None:
    panel.axhline(optimum, color="black", linewidth=1, linestyle=":", label="optimal")
    # An untrained policy can lose so much that it would flatten everything else.
    shortfall = max(optimum - means[:, means.shape[1] // 2 :].min(), abs(optimum) / 2, 1e-9)
    panel.set_ylim(
        max(optimum - 2.5 * shortfall, means.min() - shortfall / 10), optimum + shortfall / 8
    )


def _draw_paths(panel: "Axes", world: GridWorld, result: Comparison) -> None:
    draw_terrain(panel, world)
    panel.set(xticks=[], yticks=[])
    for index, variant in enumerate(result.summary):
        paths = Counter(tuple(run.path or ()) for run in result.runs_of(variant))
        # Shifted a little, so that paths which coincide can all be seen.
        rows, columns = np.array(paths.most_common(1)[0][0]).T + 0.4 * (
            index / len(result.summary) - 0.3
        )
        panel.plot(columns, rows, "o-", color=f"C{index % 10}", markevery=[0], linewidth=2)


def save_comparison(result: Comparison, force: bool) -> None:
    picture, curves, runs, everything = result.files
    measures, names = result.study.measures, list(result.runs[0].curves)

    columns = list(dict.fromkeys(["alpha", "epsilon", "gamma", "n", *result.swept]))

    def about(run: Run) -> list[object]:
        settings = [written(result.settings[run.variant][key]) for key in columns]
        return [as_text(run.variant), as_text(run.algo), *map(_setting_cell, settings), run.seed]

    header = ["variant", "algo", *columns, "seed"]
    points = (
        [*known, *point]
        for run, known in zip(result.runs, map(about, result.runs), strict=True)
        for point in zip(run.episodes, *run.curves.values(), strict=True)
    )
    write_csv(curves, [*header, "episode", *names], points, force)
    figures = {measure.name: measure.of for measure in measures}
    if measures[0].earliest:
        figures["unbeatable_earliest"] = measures[0].earliest
    finals = (
        [*about(run), *("" if (value := of(run)) == np.inf else value for of in figures.values())]
        for run in result.runs
    )
    write_csv(runs, [*header, *figures], finals, force)
    write_json(everything, as_json(result), force)
    plot_comparison(result, picture, force)


def _setting_cell(setting: object) -> object:
    """A spreadsheet would take the schedule 1:0.01 for a time of day."""
    return as_text(setting) if isinstance(setting, str) and not is_number(setting) else setting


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

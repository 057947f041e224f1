"""The printed report of a comparison."""

from textwrap import fill

from grid._support.words import counted, listing
from selfplay.lab.comparison import Comparison
from selfplay.lab.statistics import Estimate, Measure
from selfplay.show import screen
from selfplay.show.report import Report
from selfplay.show.screen import heading, say, table

_MOST_DIFFERENCES = 12
_MOST_WITH_INTERVALS, _ROWS_ON_ONE_SCREEN = 3, 9
_SEEDS_TO_SHOW_A_DIFFERENCE = 8
# For each measure: the title of its column, and what is said of those who lead on it.
_WORDS = {
    "unbeatable_from": ("unbeatable from episode", "Unbeatable soonest"),
    "x_win": ("X beats random", "Most wins as X against random"),
    "o_win": ("O beats random", "Most wins as O against random"),
    "blunders": ("boards with a blunder", "Fewest blunders"),
    "return_while_exploring": ("return while exploring", "Earns most while it explores"),
    "greedy_return": ("greedy return", "Earns most once it stops exploring"),
    "path_steps": ("steps to the exit", "Shortest path"),
    "rms_error": ("RMS error", "Closest to the true values"),
}


def show_comparison(result: Comparison, details: bool) -> None:
    study, report = result.study, Report(details)
    if len(result.summary) > 1:
        report.add(say, "\n".join(_answers(result)), "bold")
        report.add_gap()
    report.add(say, f"{study.title}, {counted(result.seeds, 'seed')} each:")
    report.add(_show_summary, result, details)
    report.add(screen.notes, study.notes)
    if details and len(result.summary) > 1:
        report.add(_show_differences, result)
    report.show(result.files)


def _answers(result: Comparison) -> list[str]:
    """For each measure on which the variants differ, those that no other beats."""
    answers = []
    for measure in result.study.measures:
        beaten = {
            difference.worse
            for difference in result.differences
            if difference.measure == measure.name and difference.exceeds_noise
        }
        if beaten:
            leaders = [variant for variant in _best_first(result, measure) if variant not in beaten]
            level = " (level within seed noise)" if len(leaders) > 1 else ""
            answers.append(f"{_WORDS[measure.name][1]}: {listing(leaders)}{level}.")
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
    table(["", *(fill(_WORDS[measure.name][0], 12) for measure in measures)], rows)
    if unlisted > 0:
        say(f"... and {counted(unlisted, 'more variant')}, sorted after these.")
    if result.seeds > 1:
        medians = [_WORDS[measure.name][0] for measure in measures if measure.by_median]
        kinds = (
            f"Means over seeds; medians for {listing(medians)}." if medians else "Means over seeds."
        )
        say(kinds + " Under each is its 95% interval, if seeds suffice." * with_intervals, "dim")


def _name(result: Comparison, variant: str) -> str:
    if "unbeatable" not in result.study.panels:
        return variant
    runs = result.runs_of(variant)
    proved = sum(run.unbeatable_from is not None for run in runs)
    return f"{variant}\n {proved}/{len(runs)} unbeatable"


def _show_differences(result: Comparison) -> None:
    heading("Differences that exceed seed noise, and the chance p that noise alone gives as much")
    real = [difference for difference in result.differences if difference.exceeds_noise]
    lines = [
        f"{_WORDS[each.measure][0]}: {each.better} beats {each.worse} (p={each.p_value:.1g})"
        for each in real
    ]
    screen.notes(lines or ["None."], _MOST_DIFFERENCES)
    say()


def _cell(estimate: Estimate, style: str, with_interval: bool) -> str:
    value, low, high = ("never" if n is None else f"{n:{style}}" for n in vars(estimate).values())
    if estimate.low is None or not with_interval:
        return value
    dash = " to " if estimate.low < 0 or estimate.high is None else "-"
    return f"{value}\n{low.rstrip('%')}{dash}{high.rstrip('%')}"

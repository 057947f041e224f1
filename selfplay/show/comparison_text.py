"""The printed report of a comparison."""

from textwrap import fill

from grid._support.words import counted
from selfplay.lab.comparison import Comparison
from selfplay.lab.statistics import Estimate
from selfplay.show.screen import heading, saved, say, table

_MOST_DIFFERENCES = 12
_TITLES = {
    "unbeatable_from": "unbeatable from episode",
    "x_win": "X wins v random",
    "o_win": "O wins v random",
    "rms_error": "RMS error",
}


def show_comparison(result: Comparison) -> None:
    study, variants = result.study, list(result.summary)
    seeds = len(result.runs) // len(variants)
    say(f"{study.title}, {counted(seeds, 'seed')} each", "bold")
    rows = [
        [
            _name(result, variant),
            *(_cell(estimates[measure.name], measure.style) for measure in study.measures),
        ]
        for variant, estimates in result.summary.items()
    ]
    titles = [_title(m.name) + (" (median)" if m.by_median else "") for m in study.measures]
    table(["", *(fill(title, 11 if len(titles) > 3 else 16) for title in titles)], rows)
    if seeds > 1:
        few = " (medians need 6)" if seeds < 6 and any(m.by_median for m in study.measures) else ""
        say(f"Under a figure is its 95% interval across seeds{few}.", "italic")
    for note in study.notes:
        say(note, "italic")
    if len(variants) > 1:
        _differences(result, seeds)
    if result.files:
        saved(result.files)


def _name(result: Comparison, variant: str) -> str:
    if "unbeatable" not in result.study.panels:
        return variant
    runs = result.runs_of(variant)
    proved = sum(run.unbeatable_from is not None for run in runs)
    return f"{variant}\n {proved}/{len(runs)} unbeatable"


def _differences(result: Comparison, seeds: int) -> None:
    heading("Differences that exceed seed noise")
    real = [difference for difference in result.differences if difference.exceeds_noise]
    for each in real[:_MOST_DIFFERENCES]:
        say(f"{_title(each.measure)}: {each.better} beats {each.worse} (p={each.p_value:.1g})")
    if len(real) > _MOST_DIFFERENCES:
        say(f"... and {len(real) - _MOST_DIFFERENCES} more, which the JSON has.")
    elif real:
        say("Every other difference is within seed noise.")
    else:
        say(
            "None." if seeds >= 8 else "None, but so few seeds can hardly show one; try --seeds 20."
        )


def _title(measure: str) -> str:
    return _TITLES.get(measure, measure.replace("_", " "))


def _cell(estimate: Estimate, style: str) -> str:
    value, low, high = ("never" if n is None else f"{n:{style}}" for n in vars(estimate).values())
    if estimate.low is None:
        return value
    dash = " to " if estimate.low < 0 or estimate.high is None else "-"
    return f"{value}\n{low.rstrip('%')}{dash}{high.rstrip('%')}"

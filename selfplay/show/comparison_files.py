"""A comparison, written out for other programs."""

import numpy as np

from grid._support.sheets import is_number
from selfplay.lab.comparison import Comparison, as_json
from selfplay.lab.runs import Run
from selfplay.lab.variants import written
from selfplay.show.comparison_figure import plot_comparison
from selfplay.storage.result_files import as_text, write_csv, write_json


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

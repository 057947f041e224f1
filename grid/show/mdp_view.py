"""How the values and the policy of any MDP appear in a script or a notebook."""

from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from grid._support.figures import new_figure
from grid._support.shown import Row, View, html_table, html_text
from grid._support.words import counted
from grid.mdp.solutions import HorizonSolution, Solution, Values
from grid.show.result_text import accuracy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LISTED = 20


class ValuesView(View[Values]):
    def brief(self) -> str:
        result = self.result
        steps = f", horizon {len(result.policies):,}" if isinstance(result, HorizonSolution) else ""
        return (
            f"{counted(result.mdp.states, 'state')}, gamma {result.gamma:.15g}{steps}, "
            f"value of the start {result.start_value:.6g}"
        )

    def text(self) -> str:
        rows = self._rows(_MOST_LISTED)
        cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.rjust, line, widths)) for line in cells]
        return "\n".join([self.brief(), "", *lines, self._footer()])

    def html(self) -> str:
        return (
            html_text(self.brief())
            + html_table(self._rows(_MOST_LISTED))
            + html_text(self._footer().strip())
        )

    def rows(self) -> list[Row]:
        return self._rows(self.result.mdp.states)

    def figure(self) -> "Figure":
        """Values against the user's states if those are numbers, or else against their order."""
        mdp, values = self.result.mdp, self.result.values
        figure = new_figure(7, 4, left=0.9, right=0.3, bottom=0.6, top=0.4)
        panel = figure.subplots()
        numeric = mdp.state_names is not None and all(
            isinstance(state, Real) for state in mdp.state_names
        )
        places = np.array(mdp.state_names, float) if numeric else np.arange(mdp.states)
        panel.plot(places[~mdp.terminal], values[~mdp.terminal], ".", rasterized=mdp.states > 10**4)
        panel.set(
            xlabel="state" if numeric else "number of the state",
            ylabel="value",
            title=f"values at γ = {self.result.gamma:g}",
        )
        return figure

    def _rows(self, most: int) -> list[Row]:
        result, mdp = self.result, self.result.mdp
        rows = [
            {"state": mdp.state(number), "value": value}
            for number, value in enumerate(result.values[:most].tolist())
        ]
        if isinstance(result, Solution):
            for row, action in zip(rows, result.policy.tolist(), strict=False):
                row["action"] = mdp.action(action) if action >= 0 else None
        return rows

    def _footer(self) -> str:
        more = self.result.mdp.states - _MOST_LISTED
        unlisted = f"... and {more:,} more; rows() has them all.\n" if more > 0 else ""
        result, lines = self.result, [unlisted, accuracy(self.result.error_bound)]
        if (limit := result.mdp.step_limit) and result.next_values is None:
            lines.append(
                f"The environment's limit of {counted(limit, 'step')} does not apply to these "
                f"values; backward_induction(mdp, gamma, {limit}) plans for it."
            )
        return "\n".join(lines)


def _cell(value: object) -> str:
    return "" if value is None else f"{value:z.6g}" if isinstance(value, float) else str(value)[:40]

"""How the results on a map appear in a script or a notebook."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from grid._support.shown import Row, View, html_text
from grid._support.words import counted
from grid.show import picture_files, result_text, text_tables, walk_text
from grid.worlds.results import Result
from grid.worlds.terrain import FREE, WALL
from grid.worlds.walking import Walk
from grid.worlds.world import ACTIONS, State

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SIDE_IN_HTML = 30


class ResultView(View[Result]):
    def brief(self) -> str:
        world, value = self.result.world, self.result.values[self.result.world.start]
        return f"{self.result.method} on {world.name[-40:]}, value of the start {value:.6g}"

    def text(self) -> str:
        return result_text.result_text(self.result)

    def html(self) -> str:
        result, (rows, columns) = self.result, self.result.world.shape
        if max(rows, columns) > _MOST_SIDE_IN_HTML:
            return super().html()
        table = "".join(
            f"<tr>{''.join(self._html_cell((row, column)) for column in range(columns))}</tr>"
            for row in range(rows)
        )
        above = f"{result_text.opening(result)}\n\n{result_text.title(result)}"
        return f"{html_text(above)}<table>{table}</table>{html_text(result_text.findings(result))}"

    def _html_cell(self, state: State) -> str:
        result = self.result
        text = text_tables.label(result.world, state)
        if text is None:
            text = f"{result.values[state]:z.4g} {'↑→↓←*'[result.actions[state]]}"
        wrong = any(check and check.wrong[state] for check in (result.check, result.value_check))
        style = ' style="outline: 2px solid crimson; outline-offset: -2px"' if wrong else ""
        return f"<td{style}>{escape(text)}</td>"

    def rows(self) -> list[Row]:
        """One for each cell where an agent can stand."""
        result, world = self.result, self.result.world
        standing = world.kind < WALL
        down, across = np.nonzero(standing)
        columns = {
            "row": down,
            "column": across,
            "terminal": (world.kind != FREE)[standing],
            "value": result.values[standing],
            "action": np.array([*ACTIONS, None])[result.actions[standing]],
        }
        columns |= {f"q_{name}": result.q[standing, ACTIONS.index(name)] for name in world.actions}
        if result.check:
            columns |= {"optimal": ~result.check.wrong[standing]}
        if result.value_check:
            columns |= {"value_right": ~result.value_check.wrong[standing]}
        records = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [dict(zip(columns, record, strict=True)) for record in records]

    def figure(self) -> "Figure":
        return picture_files.result_figure(self.result)


class WalkView(View[Walk]):
    def brief(self) -> str:
        walk = self.result
        steps = counted(len(walk.actions), "step")
        ending = f"{walk.ending}, return {walk.discounted_return:.6g}"
        return f"{steps} on {walk.world.name[-40:]}, {ending}"

    def text(self) -> str:
        return walk_text.walk_text(self.result)

    def rows(self) -> list[Row]:
        walk = self.result
        steps = zip(walk.path, walk.actions, walk.path[1:], walk.rewards, strict=False)
        names = "step", "row", "column", "action", "next_row", "next_column", "reward"
        return [
            dict(zip(names, (step, *here, action, *there, reward), strict=True))
            for step, (here, action, there, reward) in enumerate(steps, 1)
        ]

    def figure(self) -> "Figure":
        return picture_files.walk_figure(self.result, len(self.result.actions))

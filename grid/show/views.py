"""How results appear in a script or a notebook, and as `--json` prints them."""

from html import escape
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from grid._support.arrays import Floats, Ints
from grid._support.figures import new_figure
from grid._support.shown import Row, View, html_table, html_text
from grid._support.words import counted
from grid.mdp.solutions import HorizonSolution, Round, Solution, Sweep, Values
from grid.show import picture_files, result_text, text_tables
from grid.show.result_text import accuracy
from grid.worlds.grid_world import ACTIONS, GridWorld, State
from grid.worlds.results import Result, lay_out
from grid.worlds.solving import Walk
from grid.worlds.terrain import FREE, WALL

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
        return result_text.walk_text(self.result)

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


def result_as_json(result: Result, with_q: bool) -> dict[str, Any]:
    world = result.world
    report: dict[str, Any] = {
        "values": _with_nulls(result.values),
        "policy": _action_names(result.actions),
        "iterations": result.iterations,
        "error_bound": result.error_bound,
        "map": world.summary,
        "start": world.start,
        "gamma": world.gamma,
        "slip": world.slip,
        "step_reward": world.step_reward,
        "rewards_on": world.rewards_on,
        "infinite_cells": np.argwhere(result.infinite),
        "method": result.method,
        "sweep": result.sweep,
        "horizon": result.horizon,
    }
    if with_q:
        report["q"] = _with_nulls(result.q)
    if isinstance(result.found, HorizonSolution):
        report["policies"] = _action_names(result.found.policies.reshape(-1, *world.shape))
    if result.evaluated is not None:
        report["optimal"] = result.check and result.check.optimal
        report["suboptimal_cells"] = result.check and np.argwhere(result.check.wrong)
    if result.value_check:
        report["values_right"] = result.value_check.right
        report["values_fit_rewards_on"] = result.value_check.fits_rewards_on
        report["wrong_values"] = np.argwhere(result.value_check.wrong)
    return report


def event_as_json(world: GridWorld, event: Sweep | Round) -> dict[str, Any]:
    values = _with_nulls(lay_out(world, event.values))
    if isinstance(event, Sweep):
        return {"sweep": event.number, "change": event.change, "values": values}
    policy = _action_names(event.policy.reshape(world.shape))
    return {"round": event.number, "policy": policy, "values": values}


def walk_as_json(walk: Walk) -> dict[str, Any]:
    steps = {"path": walk.path, "actions": walk.actions, "rewards": walk.rewards}
    return steps | {
        "return": walk.discounted_return,
        "ending": walk.ending,
        "map": walk.world.summary,
    }


def _with_nulls(values: Floats) -> Any:
    table = values.astype(object)
    table[~np.isfinite(values)] = None
    return table.tolist()


def _action_names(actions: Ints) -> Any:
    return np.array([*ACTIONS, None])[actions].tolist()

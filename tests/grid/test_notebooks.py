"""Results print as the command does, and show as HTML, rows and figures."""

from dataclasses import replace

import pytest

import grid


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("solve russell-norvig", lambda: grid.solve("russell-norvig")),
        ("solve maze --horizon 3", lambda: grid.solve("maze", horizon=3)),
        ("evaluate maze --policy down", lambda: grid.evaluate("maze", "down")),
        ("walk windy", lambda: grid.walk("windy")),
    ],
)
def test_a_result_prints_as_the_command_does(run, command, call):
    result = call()
    assert f"{result}\n" == run(f"grid {command}").out
    assert len(repr(result)) < 100
    assert result.plot()._repr_png_().startswith(b"\x89PNG")


def test_rows():
    rows = grid.solve("russell-norvig").rows()
    assert len(rows) == 11
    assert (rows[2]["column"], rows[2]["action"], rows[3]["action"]) == (2, "right", None)
    assert rows[2]["value"] == pytest.approx(rows[2]["q_right"]) == 0.917808
    assert [row["reward"] for row in grid.walk("maze").rows()] == [0, 0, 0, 0, 0, 1]


def test_any_mdps_solution_shows_the_users_states():
    mdp = grid.MDP.from_function("<b>", lambda s: ["<i>"] * (s != "end"), lambda s, a: ("end", 2))
    solution = grid.value_iteration(mdp, 0.5)
    assert solution.rows() == [
        {"state": "<b>", "value": 2, "action": "<i>"},
        {"state": "end", "value": 0, "action": None},
    ]
    assert "<b> 2 <i>" in " ".join(str(solution).split())
    assert "<td>&lt;b&gt;</td><td>2</td><td>&lt;i&gt;</td>" in solution._repr_html_()
    assert solution.plot().axes[0].lines[0].get_ydata().tolist() == [2]


def test_a_maps_name_stays_text():
    world = replace(grid.load_world("maze"), name="<script>")
    for result in (grid.solve(world), grid.walk(world)):
        assert "<script>" not in result._repr_html_()
        assert "&lt;script&gt;" in result._repr_html_()

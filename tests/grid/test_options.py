"""Every option of every command acts, or is refused."""

from pathlib import Path

import pytest

from grid import cli

ON_ANY_COMMAND = [
    ("", "--gamma 0.5"),
    ("", "--slip 0.1"),
    ("", "--step-reward -2"),
    ("", "--rewards-on states"),
    ("", "--legend H=."),
    ("", "--start 1,0"),
    ("", "--goal 2,2"),
    ("", "--horizon 3"),
    ("", "--plot new.svg"),
    ("", "--json"),
    ("--plot old.svg", "--force"),
]
ON_PLANNERS = [
    ("--sweep in-place", "--tolerance 0.1"),
    ("", "--trace"),
    ("", "--sweep synchronous"),
    ("", "--q"),
    ("", "--out new.npz"),
]
# For each command: what else must be given, and the option that then changes what it does.
ACTS = {
    "solve frozen-lake": [
        *ON_ANY_COMMAND,
        *ON_PLANNERS,
        ("", "--method policy-iteration"),
        ("--method policy-iteration --trace --gamma 0.5", "--policy up"),
    ],
    "evaluate frozen-lake --policy down": [*ON_ANY_COMMAND, *ON_PLANNERS, ("", "--values v.txt")],
    "evaluate frozen-lake --values v.txt": [("", "--policy down")],
    "walk frozen-lake": [
        *ON_ANY_COMMAND,
        ("", "--policy down"),
        ("", "--seed 1"),
        ("", "--max-steps 2"),
        ("--json", "--delay 1"),
    ],
}
REFUSED = [
    ("solve maze --policy up", "policy-iteration"),
    ("solve maze --force", "--force"),
    ("walk maze --force", "--force"),
    ("solve maze --legend x=#", "none of the legend's symbols"),
    ("solve maze --sweep=", "sweep"),
    ("solve maze --start=", "ROW,COL"),
    ("solve maze --horizon 0", "horizon"),
    ("solve maze --horizon 3 --method policy-iteration", "--method"),
    ("solve maze --horizon 3 --policy up", "--policy"),
    ("solve maze --horizon 3 --tolerance 0.1", "--tolerance"),
    ("evaluate maze --policy up --horizon 3 --sweep in-place", "--sweep"),
    ("evaluate maze", "--policy"),
    ("walk maze --horizon 3 --max-steps 2", "--max-steps"),
    ("walk maze --json --delay 1", "--delay"),
    ("solve maze --gamma 0.5 --gamma 0.6", "--gamma is given more than once"),
]


@pytest.mark.parametrize(
    ("command", "option"),
    [(f"{command} {context}", option) for command in ACTS for context, option in ACTS[command]],
)
def test_an_option_changes_the_outcome(run, command, option):
    Path("old.svg").touch()
    Path("v.txt").write_text("0 0 0 0\n" * 4)
    without, given = run(f"grid {command}"), run(f"grid {command} {option}")
    assert (given.code, given.out) != (without.code, without.out)
    assert given.code == 0 or "--delay" in option


@pytest.mark.parametrize("name", ["solve", "evaluate", "walk"])
def test_the_table_has_every_option(name):
    listed = {
        option.split()[0] for command in ACTS if name in command for _, option in ACTS[command]
    }
    parameters = getattr(cli, name).options.keys() - {"world"}
    assert listed == {f"--{parameter.replace('_', '-')}" for parameter in parameters}


@pytest.mark.parametrize(("command", "cause"), REFUSED)
def test_an_option_that_cannot_act_is_refused(run, command, cause):
    done = run(f"grid {command}")
    assert done.code == 2
    assert cause in done.err


def test_selfplay_refuses_a_repeated_option_too(run):
    assert "--seed is given more than once" in run("selfplay train --seed 1 --seed 2").err


def test_on_a_terminal_the_delay_paces_a_walk(run, monkeypatch):
    pauses = []
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("time.sleep", pauses.append)
    run("grid walk maze --delay 2")
    assert pauses == [2] * 6


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("selfplay train --symmetry --no-symmetry", "--symmetry is given more than once"),
        ("selfplay train --seed one", "--seed takes a whole number, not 'one'"),
        ("selfplay train --episodes many", "in --episodes, 'many' is not a whole number"),
        ("selfplay train sarsa", "an algorithm is given as --algo NAME"),
        ("grid solve maze --tolerance tiny", "--tolerance takes a number, not 'tiny'"),
        ("grid solve maze --slip 1/0", "in --slip, '1/0' is not a number"),
    ],
)
def test_a_value_that_cannot_be_read_is_named(run, command, cause):
    done = run(command)
    assert done.code == 2
    assert cause in done.err

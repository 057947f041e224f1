from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def test_json_and_arrays(run):
    result = run("grid solve russell-norvig --out r.npz --json").json
    assert result["policy"][1] == ["up", None, "up", None]
    assert result["values"][1] == pytest.approx([0.761558, None, 0.660274, 0], abs=1e-6)
    assert 0 < result["error_bound"] <= 1e-6
    with np.load("r.npz", allow_pickle=False) as saved:
        assert saved["policy"][1].tolist() == ["up", "", "up", ""]
        np.testing.assert_array_equal(saved["values"], np.array(result["values"], float))
    assert "already exists" in run("grid solve maze --out r.npz").err
    assert run("grid solve maze --out r.npz --force").code == 0


def test_the_trace_prints_sweeps_and_rounds(run):
    done = run("grid solve maze --method policy-iteration --trace")
    assert done.out.count("== Round") == 3
    assert "0.0000 0.6561 0.7290 0.8100 ↓ ↓ → ↓" in done.words
    trace = run("grid evaluate sutton-barto --policy random --trace --json").json["trace"]
    assert trace[0]["values"][0][2] == -1.25


def test_a_large_map_gets_a_summary(run):
    Path("big.txt").write_text(("." * 200 + "\n") * 199 + "." * 199 + "G")
    done = run("grid solve big.txt --slip 1/5 --plot big.png")
    assert "39,999 free cells" in done.out
    assert len(done.out) < 1000


def test_a_small_map_with_wide_values_is_folded(run):
    done = run("grid evaluate cliff --policy random")
    assert done.out.count("From column") == 2
    assert max(map(len, done.out.splitlines())) <= 80


def test_walk(run):
    result = run("grid walk cliff --json").json
    assert (result["path"][0], len(result["path"]), result["return"]) == ([3, 0], 14, -13)
    assert "loops for ever" in run("grid walk maze --policy down").out
    assert "Cut off" in run("grid walk cliff --policy random --max-steps 5 --start 0,0").out


@pytest.mark.parametrize(("command", "frames"), [("solve maze", 8), ("walk maze", 7)])
def test_animations(run, command, frames):
    assert run(f"grid {command} --plot a.gif").code == 0
    with Image.open("a.gif") as picture:
        assert picture.n_frames == frames


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve atlantis", "built-in maps"),
        ("solve maze --gamma 1.5", "gamma"),
        ("solve maze --gamma nan", "gamma"),
        ("solve maze --slip -0.1", "slip"),
        ("solve maze --step-reward inf", "step reward"),
        ("solve maze --tolerance 0", "tolerance"),
        ("solve maze --method magic", "method"),
        ("solve maze --policy up", "policy-iteration"),
        ("solve maze --plot a.bmp", ".png"),
        ("evaluate maze --policy north", "a policy is"),
        ("evaluate sutton-barto --policy up", "(0, 1)"),
        ("walk russell-norvig --start 1,1", "wall"),
    ],
)
def test_bad_input_exits_2(run, command, cause):
    done = run(f"grid {command} --json")
    assert (done.code, done.out) == (2, "")
    assert cause in done.err

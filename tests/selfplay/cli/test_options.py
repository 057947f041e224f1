"""Every option of every command acts or is refused."""

import shutil

import pytest

import selfplay
from selfplay.learning.settings import DECLARED
from selfplay.training.run_options import RUN_OPTIONS, flag_text

TRAINING = {
    "train": "train --episodes 3000",
    "league": "league --episodes 3000",
    "compare": "compare --algo sarsa --episodes 3000 --seeds 1",
    "tournament": "tournament sarsa random --episodes 3000 --seeds 1",
    "textbook": "train --episodes 3000 --preset textbook",
    "world": "train --world cliff --episodes 30",
    "predict": "predict sutton-barto --episodes 30 --seeds 1",
}
LEAGUES = "train league compare tournament"
BOARDS = f"{LEAGUES} textbook"
CONTROL = f"{BOARDS} world"
ALL = f"{CONTROL} predict"

# An option, with any other that it needs; and where it acts. Everywhere else it must be refused.
TABLE = {
    "--seed 1": ALL,
    "--alpha 0.33": ALL,
    "--gamma 0.1": ALL,
    "--n 2": ALL,
    "--lambda 0.9": ALL,
    "--initial-value -0.5": ALL,
    "--epsilon 0.5": CONTROL,
    "--exploration ucb": CONTROL,
    "--temperature 5": "",
    "--confidence 5": "",
    "--exploration softmax|--temperature 5": CONTROL,
    "--exploration ucb|--confidence 5": CONTROL,
    "--exploration softmax|--epsilon 0.5": "",
    "--afterstates": BOARDS,
    "--random-openings 2": BOARDS,
    "--opening-share 0.3": LEAGUES,
    "--rewards 1,1,0": BOARDS,
    "--as o": BOARDS,
    "--against heuristic": BOARDS,
    "--against heuristic|--against minimax": BOARDS,
    "--game 2x4x3": BOARDS,
    "--misere": BOARDS,
    "--gravity": BOARDS,
    "--from start.npz": BOARDS,
    "--symmetry|--patterns 3": LEAGUES,
    "--self-play 0|--o-noise 0.1": LEAGUES,
    "--self-play 0|--x-noise 0.9": LEAGUES,
    "--self-play 0.5": LEAGUES,
    "--self-play 0|--matchmaking latest": LEAGUES,
    "--exploiter": LEAGUES,
    "--final-sweep": "train league compare tournament",
    "--preset quick|--o-noise 0.5": "",
    "--against self|--x-noise 0.5": "",
    "--time-limit 3": "",
    "--slip 0.5": "world predict",
    "--step-reward -3": "world predict",
    "--max-steps 2": "world predict",
    "--goal 1,1": "world predict",
    "--force": "",
    "--resume": "",
}
# What a result says of the options themselves, or of where and when it was made.
NOT_RESULTS = {
    "settings",
    "seconds",
    "out",
    "files",
    "seed",
    "exploiter",
    "notes",
    "study",
    "swept",
}


def results(thing):
    if isinstance(thing, dict):
        return {key: results(value) for key, value in thing.items() if key not in NOT_RESULTS}
    return list(map(results, thing)) if isinstance(thing, list) else thing


@pytest.fixture
def outcome(run, monkeypatch, weak, known={}):  # noqa: B006
    """What a command finds, or None if it is refused."""
    monkeypatch.setattr("selfplay.api.training.plot_learning_curves", lambda *_: None)
    for module in ("training", "exporting"):
        monkeypatch.setattr(f"selfplay.api.{module}.plot_cross_table", lambda *_: None)
    monkeypatch.setattr("selfplay.show.comparison.plot_comparison", lambda *_: None)
    selfplay.save(weak, "start.npz")

    def outcome(command):
        command = " ".join(command.split())
        if command not in known:
            done = run(f"selfplay {command} --json")
            assert done.code in (0, 2), done.err
            known[command] = None if done.code else results(done.json)
            shutil.rmtree("runs", ignore_errors=True)
        return known[command]

    return outcome


@pytest.mark.parametrize("row", TABLE)
def test_a_training_option_acts_or_is_refused(outcome, row):
    needed, _, option = row.rpartition("|")
    for name, command in TRAINING.items():
        found = outcome(f"{command} {needed} {option}")
        if name in TABLE[row].split():
            assert found not in (None, outcome(f"{command} {needed}")), name
        else:
            assert found is None, name


def test_the_table_has_every_declared_option():
    words = " ".join([*TABLE, *TRAINING.values()]).replace("|", " ").split()
    assert {flag_text(name) for name in DECLARED | RUN_OPTIONS} <= set(words)


@pytest.mark.parametrize(
    "command",
    [
        "train --algo monte-carlo --n 2",
        "train --algo double-q-learning --lambda 0.5",
        "train --algo afterstate-sarsa --no-afterstates",
        "train --initial-value 0 --initial-value 1",
        "train --preset strong",
        "train --trace --trace-episode 3",
        "league --alpha 0.1 --alpha 0.2",
        "league --algo sarsa,alpha=0.1 --alpha 0.2",
        "compare --workers 1 --scheduler tcp://127.0.0.1:1",
        "tournament random minimax --seeds 2",
        "tournament random minimax --games 20",
        "tournament random minimax --alpha 0.5",
        "tournament random minimax --ties first",
        "evaluate random --seed 1",
        "evaluate random --games 20",
        "evaluate random --time-limit 1",
        "evaluate random --against minimax --against heuristic",
        "evaluate search@5:random",
        "explain random ......... --missing 1",
        "export start.npz --out a.csv --marks own",
    ],
)
def test_an_idle_option_is_refused(outcome, command):
    assert outcome(command) is None


def test_a_file_records_no_setting_that_did_nothing():
    selfplay.train(preset="quick", out="a.npz")
    settings = selfplay.load("a.npz").training.settings
    assert (settings.o_noise, settings.x_noise, settings.self_play) == (0, 0, 0)

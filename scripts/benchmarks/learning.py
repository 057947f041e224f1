"""Training, judging and playing, beside OpenSpiel."""

import json
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import selfplay
from benchmarks import openspiel
from benchmarks.measuring import python, report, report_cost, report_memory, report_speed, seconds
from selfplay.learning.algorithms import LEAGUE_ALGORITHMS, AlgorithmLike

SELFPLAY = ("-m", "selfplay")
_SOLVE_4X4 = """
import time
from selfplay import Game
from selfplay.engine import passes
passes.minimax(Game().graph(True))  # Loads the compiled code.
started = time.perf_counter()
passes.minimax(Game(4, 4, 4).graph(True))
print(time.perf_counter() - started)
"""


def learning_and_judging(_: Path) -> None:
    playouts = statistics.median(openspiel.playouts_per_second() for _ in range(3))
    for algo in LEAGUE_ALGORITHMS:
        rate = _episodes_per_second(algo)
        ratio = f"{rate / playouts:.1f}× (≥ 3)"
        peer = f"C++ random playouts {playouts / 1e6:.2f}M/s"
        report(
            f"default learning, {algo}", f"{rate / 1e6:.2f}M/s", peer, ratio, rate >= 3 * playouts
        )

    for preset, name in [("default", "a default agent"), ("textbook", "a table without symmetry")]:
        verdict = seconds(partial(selfplay.evaluate, selfplay.train(preset=preset)), 201)
        theirs = openspiel.exploitability_seconds()
        report_speed(f"exact verdict on {name}", verdict, theirs, "`exploitability`", 5000)


def league(folder: Path) -> None:
    theirs, peer = openspiel.seconds_until_unbeatable(), "Python learner until unbeatable"
    command = (*SELFPLAY, "league", "--out", "league", "--force")
    cold = python(*command, folder=folder, NUMBA_CACHE_DIR=str(folder / "empty cache"))
    report_cost("`league`, first run", cold.seconds, theirs, peer, 1)
    warm = python(*command, folder=folder, repeats=5)
    report_cost("`league`, whole process", warm.seconds, theirs, peer, 0.2)
    report_memory("`league`, peak memory", warm.megabytes, 300)
    report_memory("`league`, first run, peak memory", cold.megabytes, 300)
    longer = python(*command, "--episodes", 60_000_000, folder=folder)
    report_memory("`league`, 20× the episodes", longer.megabytes, 300)

    numpy = python("-c", "import numpy", folder=folder, repeats=9).seconds
    helping = python(*SELFPLAY, "--help", folder=folder, repeats=9).seconds
    report_cost("`--help`", helping, numpy, "`import numpy`", 3)
    prompt = statistics.median(_play(folder / "league/sarsa.npz")[0] for _ in range(9))
    report_cost("`play FILE` to its first prompt", prompt, numpy, "`import numpy`", 10)


def laboratory(folder: Path) -> None:
    def own_rule(step: selfplay.Step) -> float:
        return float(step.reward + step.discount * step.next_values[step.next_action])

    own, built_in = _episodes_per_second(own_rule), _episodes_per_second("sarsa")
    ratio = f"{own / built_in:.0%} (≥ 80%)"
    peer = f"built in {built_in / 1e6:.2f}M/s"
    report("your own rule", f"{own / 1e6:.2f}M/s", peer, ratio, own >= 0.8 * built_in)

    sweep = partial(selfplay.compare, seeds=100, episodes=100_000)
    sweep(seeds=2)
    alternating = [[seconds(partial(sweep, workers=n)) for n in (1, 2)] for _ in range(5)]
    one, two = map(statistics.median, zip(*alternating, strict=True))
    report_speed("`compare` on two cores", two, one, "one core", 1.8)
    theirs, peer = openspiel.TunedLearner(0).train(25_000), "Python learner, 25,000 episodes"
    report_speed("3 × 100 seeds × 100,000 episodes", two, theirs, peer, 1)
    command = (*SELFPLAY, "compare", "--seeds", 100, "--episodes", 100_000)
    whole = python(*command, folder=folder, repeats=3).seconds
    report_speed("the same as a whole process, files included", whole, theirs, peer, None)

    for number in range(30):
        answer = f"board.legal_moves[{number} % len(board.legal_moves)]"
        (folder / f"bot{number}.py").write_text(f"def move(board):\n    return {answer}\n")
    bots = [f"bot{number}.py:move" for number in range(30)]
    report(
        "`tournament` of 30 functions",
        f"{python(*SELFPLAY, 'tournament', *bots, folder=folder).seconds:.1f} s",
    )

    for seed in range(200):
        agent = selfplay.train(preset="textbook", episodes=20_000, seed=seed)
        selfplay.export(agent, folder / f"class/{seed}.csv")
    ranking = python(*SELFPLAY, "tournament", *folder.glob("class/*.csv"), folder=folder)
    report("`tournament` of 200 CSV tables", f"{ranking.seconds:.1f} s")


def four_by_four(folder: Path) -> None:
    runs = [float(python("-c", _SOLVE_4X4, folder=folder).output) for _ in range(5)]
    solving, theirs = statistics.median(runs), openspiel.value_iteration_seconds()
    report_speed("enumerate and solve 4×4", solving, theirs, "`value_iteration` on 3×3", 1)

    command = (*SELFPLAY, "league", "--game", "4x4x4", "--out", "large", "--json")
    run = python(*command, folder=folder)
    agents = json.loads(run.output)["agents"]
    proved = sum(
        agent[seat]["blunders"] == agent[seat]["missed_wins"] == 0
        for agent in agents
        for seat in "xo"
    )
    report(
        "`league` on 4×4: seats with no blunder or missed win", f"{proved} of 6", met=proved == 6
    )
    theirs = openspiel.exploitability_seconds()
    report_cost("`league` on 4×4", run.seconds, theirs, "`exploitability` on 3×3", 3)
    report_memory("`league` on 4×4, peak memory", run.megabytes, 1000)

    prompt, answer = sorted(_play(folder / "large/sarsa.npz") for _ in range(5))[2]
    report_cost("`play` on 4×4 to its first prompt", prompt, solving, "solving", 3)
    report("`play` on 4×4, answering a move", f"{answer * 1000:.0f} ms")


def _episodes_per_second(algo: AlgorithmLike) -> float:
    agents = [selfplay.train(algo, seed=seed) for seed in range(5)]
    return statistics.median(agent.training.episodes / agent.seconds for agent in agents)


def _play(agent: Path) -> tuple[float, float]:
    """Seconds to the first prompt, and from the first move to the next prompt."""
    started, moments = time.perf_counter(), []
    command = [sys.executable, *SELFPLAY, "play", str(agent)]
    with subprocess.Popen(
        command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as game:
        assert game.stdin and game.stdout
        for reply in (b"1\n", b"quit\n"):
            while b"Your move" not in game.stdout.read(65536):
                assert game.poll() is None
            moments.append(time.perf_counter())
            game.stdin.write(reply)
        game.stdout.read()
    return moments[0] - started, moments[1] - moments[0]

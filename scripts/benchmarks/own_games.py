"""Games of one's own: listing them, and learning them."""

import statistics
import sys
from functools import partial
from pathlib import Path
from typing import Any

import selfplay
from benchmarks import openspiel
from benchmarks.measuring import python, report, report_cost, report_speed, seconds
from selfplay.games import nim, vanishing
from selfplay.training.league import League
from selfplay.training.planning import plan_league

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.own_games import DotsAndBoxes, Hexapawn, ThreeMarks

GAMES = nim, vanishing, ThreeMarks(), Hexapawn(), DotsAndBoxes()
SPIEL_GAMES = "clobber(rows=3,columns=4)", "breakthrough(rows=4,columns=3)", "y(board_size=4)"
_UPDATES = {"episodes": 300_000, "final_sweep": False, "against": "self", "random_openings": 0}


def run(folder: Path) -> None:
    for game in (vanishing, ThreeMarks(), DotsAndBoxes()):
        jobs = partial(_list, game), partial(_bare_search, game)
        ours, bare = map(min, zip(*([*map(seconds, jobs)] for _ in range(5)), strict=True))
        report_cost(f"listing {selfplay.Board(game).game}", ours, bare, "a bare search", 1.5)

    usual = _moves_per_second("3x3x3")
    for game in ("nim", "vanishing", DotsAndBoxes()):
        rate, name = _moves_per_second(game), selfplay.Board(game).game
        peer, ratio = f"tic-tac-toe {usual / 1e6:.1f}M/s", f"{rate / usual:.0%} (≥ 50%)"
        report(f"moves learned in {name}", f"{rate / 1e6:.1f}M/s", peer, ratio, rate >= usual / 2)
    ours = statistics.median(selfplay.train(game="nim", **_UPDATES).seconds for _ in range(5))
    theirs = openspiel.TunedLearner(0, "nim").train(3000) * _UPDATES["episodes"] / 3000
    report_speed("300,000 games of nim", ours, theirs, "Python learner, from 3,000,", 200)
    whole = python("-m", "selfplay", "train", "--game", "nim", folder=folder, repeats=5)
    report("`train --game nim`", f"{whole.seconds:.2f} s", "", "(about 2 s)")

    for game in (*GAMES, *(f"openspiel:{name}" for name in SPIEL_GAMES)):
        rules = selfplay.Board(game).game
        agents = [selfplay.train(game=rules, seed=seed) for seed in range(5)]
        reports = [list(selfplay.evaluate(agent).seats.values()) for agent in agents]
        perfect = sum(
            all(each.achieves_value and not each.blunders for each in seats) for seats in reports
        )
        alone = sum(agent.training.sweep is None for agent in agents)
        found = f"{perfect} of 5 seeds perfect, {alone} by learning alone"
        about = f"{rules.size:,} positions, worth {reports[0][0].game_value} to X"
        report(f"default training on {rules}", found, about, "(5)", perfect == 5)


def _list(game: Any) -> None:
    selfplay.Board(game).game.graph(False)


def _bare_search(game: Any) -> None:
    found, seen, moves, play = [game.start], {game.start}, game.moves, game.play
    for state in found:
        for move in moves(state):
            if (after := play(state, move)) not in seen:
                seen.add(after)
                found.append(after)


def _moves_per_second(game: Any) -> float:
    """In self-play each move is one update, which the learner counts."""
    options = _UPDATES | {"game": game, "episodes": 100_000}
    rates = []
    for _ in range(3):
        league = League(plan_league(["sarsa"], options))
        while not league.finished:
            league.play_round()
        (member,) = league.members
        rates.append(member.learner.features.visits.sum() / member.seconds)
    return statistics.median(rates)

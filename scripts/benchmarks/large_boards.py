"""Pattern tables: Connect Four beside OpenSpiel and BitBully, and the proofs on other boards."""

import json
import os
import random
import time
from functools import cache
from pathlib import Path

import bitbully
import numpy as np
import pyspiel

import selfplay
from benchmarks import openspiel
from benchmarks.measuring import Process, duration, python, report, report_memory
from selfplay.interop.openspiel import Bot, their_game

CONNECT_FOUR = selfplay.Game.parse("connect-four")
_GAMES, _GAMES_TIMED = 200, 200_000


def _train(folder: Path, name: str, *options: object) -> tuple[Process, dict]:
    command = "-m", "selfplay", "train", *options, "--out", f"{name}.npz", "--json"
    run = python(*command, folder=folder)
    return run, json.loads(run.output)


def connect_four(folder: Path) -> None:
    """The best of three, since noise only ever slows a run."""
    _train(folder, "warm-up", "--game", "connect-four", "--episodes", 100)
    rates = [
        [
            _GAMES_TIMED
            / selfplay.train(game=CONNECT_FOUR, episodes=_GAMES_TIMED, workers=n).seconds
            for n in (1, 2)
        ]
        for _ in range(3)
    ]
    one, two = np.max(rates, axis=0)
    playouts = openspiel.playouts_per_second(200_000, their_game(CONNECT_FOUR))
    ratio, peer = f"1/{playouts / one:.1f} (≥ 25,000/s)", f"C++ random playouts {playouts:,.0f}/s"
    report("learning, 70 patterns of 8 cells", f"{one:,.0f}/s", peer, ratio, one >= 25_000)
    report(
        "the same on two cores", f"{two:,.0f}/s", "", f"{two / one:.2f}× (≥ 1.7)", two >= 1.7 * one
    )
    run, _ = _train(folder, "default", "--game", "connect-four")
    report("`train --game connect-four`", f"{duration(run.seconds)}, {run.megabytes:,.0f} MB")


def strong_connect_four(folder: Path) -> None:
    """STRONG_AGENT may name an agent that is trained already. TEST_SETS may name a folder of text
    files, where a line is the columns played, from 1, and then each column's exact score or x."""
    agent = os.environ.get("STRONG_AGENT") or folder / "strong.npz"
    if not Path(agent).exists():
        run, _ = _train(folder, "strong", "--game", "connect-four", "--preset", "strong")
        report("`--preset strong`", duration(run.seconds), "", "(≤ 360 s)", run.seconds <= 360)
        report_memory("the same, peak memory", run.megabytes, 1000)
    report_memory("its file", Path(agent).stat().st_size / 1e6, 50)
    for name, least in [(str(agent), 0.85), (f"search:{agent}", 0.97)]:
        player = selfplay.find_player(name)
        share = _wins_against_perfect_play(player)
        job = f"{player.name}: wins moving first against perfect play"
        report(job, f"{share:.1%} of {_GAMES}", "", f"(≥ {least:.0%})", share >= least)
    for path in sorted(Path(os.environ.get("TEST_SETS", folder)).glob("*.txt")):
        _count_mistakes(player, path)


def _board_after(columns: tuple[int, ...]) -> selfplay.Board:
    board = selfplay.Board(CONNECT_FOUR)
    for column in columns:
        board = board.play(board.drop(column))
    return board


def _wins_against_perfect_play(player: selfplay.Player) -> float:
    solver, ties, own_ties = bitbully.BitBully(), random.Random(0), np.random.default_rng(0)

    @cache
    def best_columns(columns: tuple[int, ...]) -> list[int]:
        scores = solver.score_all_moves(bitbully.Board.from_moves(list(columns)))
        return sorted(column for column in scores if scores[column] == max(scores.values()))

    wins = 0
    for _ in range(_GAMES):
        columns: tuple[int, ...] = ()
        while not (board := _board_after(columns)).finished:
            if board.to_move == "X":
                columns += (player.move(board, own_ties) % CONNECT_FOUR.columns,)
            else:
                columns += (ties.choice(best_columns(columns)),)
        wins += board.winner == "X"
    return wins / _GAMES


def _count_mistakes(player: selfplay.Player, path: Path) -> None:
    """A mistake is a move with a worse result than the best one."""
    mistakes, times = [], []
    for played, *scores in map(str.split, path.read_text().splitlines()):
        results = {
            column: np.sign(int(score)) for column, score in enumerate(scores) if score != "x"
        }
        board, started = (
            _board_after(tuple(int(digit) - 1 for digit in played)),
            time.process_time(),
        )
        mistakes.append(results[player.move(board) % CONNECT_FOUR.columns] < max(results.values()))
        times.append(time.process_time() - started)
    found = f"{np.mean(mistakes):.1%} of {len(mistakes)}"
    report(f"mistakes with search on {path.stem}", found, f"{duration(np.mean(times))} a move")


def other_boards(folder: Path) -> None:
    words = {True: "proved", False: "refuted", None: "open"}
    for game in ("5x6x4", "5x5x4", "5x8x4 gravity", "7x7x4", "8x8x5"):
        run, result = _train(folder, game, "--game", game)
        claims = [("x", "always_wins"), ("x", "unbeatable"), ("o", "unbeatable")]
        found = [f"{seat.upper()} {key}: {words[result[seat][key]]}" for seat, key in claims]
        report(f"`train --game {game}`", duration(run.seconds), "; ".join(found).replace("_", " "))

    agent = selfplay.load(folder / "8x8x5.npz")
    game, wins, games = their_game(agent.game), 0, 60
    for seed in range(games):
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bots = [
            Bot(agent, seed),
            pyspiel.MCTSBot(game, rollouts, 1.4, 1000, 500, True, seed, False),
        ]
        seat = seed % 2
        results = pyspiel.evaluate_bots(game.new_initial_state(), bots[:: -1 if seat else 1], seed)
        wins += results[seat] > 0
    job = "8x8x5 without search, against MCTS with 1,000 simulations"
    report(job, f"wins {wins} of {games}", "", "(≥ 95%)", wins >= 0.95 * games)

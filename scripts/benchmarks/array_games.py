"""Large games on arrays, trained with the defaults, beside OpenSpiel's MCTS and our own."""

import json
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

import selfplay
from benchmarks.measuring import duration, python, report, report_speed, seconds
from selfplay.games.ultimate import BOARD_OF, ENDED, PLACE_OF

GAMES = Path(__file__).with_name("games")
THEIRS = {
    "ultimate": "ultimate_tic_tac_toe",
    "connect-four": "connect_four",
    str(GAMES / "othello.py"): "othello",
    str(GAMES / "hex.py"): "hex(board_size=7)",
}


def their_mcts(game: Any, simulations: int, seed: int) -> Any:
    rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, rollouts, 1.4, simulations, 1000, True, seed, False)


def _their_action(name: str, move: int) -> int:
    if name == "ultimate":
        return int(PLACE_OF[move])
    return move % 7 if name == "connect-four" else move


def _one_game(name: str, player: str, simulations: int, number: int) -> tuple[float, list[float]]:
    """Our result, and the time of each of our moves. OpenSpiel has actions that we lack: to pass in
    Othello, and to choose a board in Ultimate."""
    ours, theirs = selfplay.find_player(player, name), pyspiel.load_game(THEIRS[name])
    board, state, seat = selfplay.Board(ours.game), theirs.new_initial_state(), number % 2
    bot, random, times = their_mcts(theirs, simulations, number), np.random.default_rng(number), []
    is_free = name == "ultimate"
    while not board.finished:
        while state.current_player() != board.seat:
            state.apply_action(*state.legal_actions())
        if board.seat == seat:
            started, move = time.process_time(), ours.move(board, random)
            times.append(time.process_time() - started)
            for action in [BOARD_OF[move]] if is_free else []:
                state.apply_action(int(action))
            state.apply_action(_their_action(name, move))
        else:
            legal = board.legal_moves
            if is_free:
                state.apply_action(chosen := bot.step(state))
                legal = tuple(each for each in legal if BOARD_OF[each] == chosen)
            state.apply_action(action := bot.step(state))
            (move,) = (each for each in legal if _their_action(name, each) == action)
        board = board.play(move)
        is_free = name == "ultimate" and board.state[ENDED + PLACE_OF[move]] != 0
    assert state.returns()[0] == board.outcome
    return state.returns()[seat], times[1:]  # The first move may have compiled.


def match(name: str, player: str, simulations: int, games: int, least: float | None) -> None:
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        played = list(pool.map(partial(_one_game, name, player, simulations), range(games)))
    won, drawn, lost = (sum(result == each for result, _ in played) for each in (1, 0, -1))
    score, a_move = (won + drawn / 2) / games, np.mean([t for _, times in played for t in times])
    who = (
        player.partition(":")[0]
        if player.startswith("search")
        else player
        if "mcts" in player
        else "no search"
    )
    report(
        f"{Path(name).stem}, {who}, against OpenSpiel's {simulations:,}",
        f"{score:.1%} ({won}-{drawn}-{lost})",
        f"{duration(a_move)} a move",
        f"(≥ {least:.0%})" if least else "",
        score >= least and a_move <= 0.5 if least else None,
    )


def _train(folder: Path, name: str) -> tuple[str, dict]:
    command = "-m", "selfplay", "train", "--game", name, "--json"
    python(*command, "--episodes", 100, folder=folder)
    run = python(*command, "--out", agent := folder / f"{Path(name).stem}.npz", folder=folder)
    result = json.loads(run.output)
    learning = f"{result['episodes']:,} games in {duration(result['seconds'])}"
    report(f"`train --game {Path(name).name}`", duration(run.seconds), learning)
    return str(agent), result


def against_openspiel(
    name: str, *targets: float | None, search: str = "search"
) -> Callable[[Path], None]:
    def run(folder: Path) -> None:
        agent, _ = _train(folder, name)
        match(name, agent, 1000, 100, targets[0])
        match(name, f"{search}:{agent}", 10_000, 40, targets[1])

    return run


def against_our_mcts(name: str, least: float | None) -> Callable[[Path], None]:
    def run(folder: Path) -> None:
        agent, result = _train(folder, name)
        words = {True: "proved", False: "refuted", None: "open"}
        report("that X always wins", words[result["x"]["always_wins"]])
        for player in agent, f"search:{agent}":
            found = selfplay.evaluate(player, "mcts@10000", game=name, games=20, openings=0)
            wins = [round(20 * seat.win) for seat in (found.x, found.o)]
            goal = least if player != agent else None
            report(
                f"{found.name} against our mcts@10000",
                f"wins {wins[0]} of 20 as X, {wins[1]} as O",
                "",
                f"(≥ {goal:.0%})" if goal else "",
                sum(wins) >= 40 * goal if goal else None,
            )

    return run


def mcts(_: Path) -> None:
    ours, theirs = (
        selfplay.find_player("mcts@10000", "connect-four"),
        pyspiel.load_game("connect_four"),
    )
    board, state, bot = (
        selfplay.Board(ours.game),
        theirs.new_initial_state(),
        their_mcts(theirs, 10_000, 0),
    )
    times = seconds(lambda: ours.move(board), 21), seconds(lambda: bot.step(state), 21)
    report_speed("10,000 simulations on Connect Four", *times, "OpenSpiel's C++", 2)
    match("connect-four", "mcts@1000", 1000, 2000, None)
    match("ultimate", "mcts@300", 300, 200, None)

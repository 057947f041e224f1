"""Results as the objects that `--json` prints. Here cells count from 1."""

from pathlib import Path
from typing import Any

from selfplay.arena.evaluation import Evaluation, Explanation, seat_as_json
from selfplay.arena.trace import TracedUpdate
from selfplay.arena.training import LeagueResult, TrainedAgent
from selfplay.players.agent import Agent


def with_files(result: object, files: list[Path]) -> dict[str, Any]:
    return vars(result) | {"files": files}


def evaluation(result: Evaluation) -> dict[str, Any]:
    return vars(result) | {"x": seat_as_json(result.x), "o": seat_as_json(result.o)}


def explanation(result: Explanation) -> dict[str, Any]:
    moves = [vars(move) | {"move": move.move + 1} for move in result.moves]
    board = result.board
    return {"name": result.name, "board": board.text, "to_move": board.to_move, "moves": moves}


def trained(agent: TrainedAgent, verdict: Evaluation, path: Path) -> dict[str, Any]:
    trace = [_update(update) for update in agent.trace]
    return _agent(agent, verdict) | {"seconds": agent.seconds, "out": path, "trace": trace}


def league(result: LeagueResult) -> dict[str, Any]:
    return with_files(result.tournament, result.files) | {
        "episodes": sum(agent.training.episodes for agent in result.agents),
        "seconds": result.seconds,
        "agents": list(map(_agent, result.agents, result.verdicts)),
    }


def _agent(agent: Agent, verdict: Evaluation) -> dict[str, Any]:
    opponents = {name: record._asdict() for name, record in agent.training.opponents.items()}
    return vars(agent.training) | {
        "game": agent.game,
        "opponents": opponents,
        "unbeatable_from": agent.unbeatable_from,
        "x": seat_as_json(verdict.x),
        "o": seat_as_json(verdict.o),
    }


def _update(update: TracedUpdate) -> dict[str, Any]:
    return vars(update) | {
        "board": update.board.text,
        "move": update.move + 1,
        "next_board": update.next_board and update.next_board.text,
        "next_move": None if update.next_move is None else update.next_move + 1,
        "td_error": update.td_error,
    }

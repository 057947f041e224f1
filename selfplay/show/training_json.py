"""What `train` and `league` print with `--json`. Cells count from 1."""

from pathlib import Path
from typing import Any

from selfplay.judging.league_result import LeagueResult
from selfplay.judging.verdicts import Evaluation, seat_as_json
from selfplay.players.agent import Agent
from selfplay.show.judging_json import with_files
from selfplay.training.trace import TracedUpdate


def trained(agent: Agent, verdict: Evaluation, path: Path) -> dict[str, Any]:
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
        "exploiter": agent.training.exploiter,
        "notes": verdict.notes,
        "game": agent.game,
        "opponents": opponents,
        "unbeatable_from": agent.unbeatable_from,
        "unbeatable_earliest": agent.unbeatable_between(agent.seats)[0],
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

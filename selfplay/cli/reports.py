"""The printed reports of training, evaluation and tournaments. Here cells count from 1."""

from pathlib import Path
from string import ascii_uppercase

import numpy as np
from rich.text import Text

from grid.common.words import counted
from selfplay.arena.evaluation import RESULT_NAMES, Evaluation, Explanation, MoveReport, SeatReport
from selfplay.arena.tournament import Standing, Tournament
from selfplay.arena.trace import TracedUpdate
from selfplay.arena.training import LeagueResult, TrainedAgent
from selfplay.cli import screen
from selfplay.cli.options import command_line
from selfplay.cli.screen import count, heading, percent, saved, say, table
from selfplay.game.board import Board
from selfplay.players.agent import Agent

_MOST_CROSSED = 9
_MOST_LISTED = 30
_MOST_NOTES = 8
_TRUTH_STYLES = {1: "green", 0: "", -1: "red"}


def league(result: LeagueResult) -> None:
    agents = result.agents
    episodes = sum(agent.training.episodes for agent in agents)
    say(
        f"Trained {counted(len(agents), 'learner')} on {agents[0].game} "
        f"for {episodes:,} episodes in all."
    )
    _opponents(agents)
    tournament(result.tournament)
    heading("Verdicts, proved over every line of play")
    for agent, verdict in zip(agents, result.verdicts, strict=True):
        seats = [f"as {'XO'[seat]}, {_verdict(report)}" for seat, report in verdict.seats.items()]
        say(f"{agent.name}: {'; '.join(seats)}")
    saved(result.files)
    _how_to_play(result.files[0])


def trained(agent: TrainedAgent, verdict: Evaluation, path: Path, traced: bool) -> None:
    training = agent.training
    say(
        f"Trained {agent.name} on {agent.game} against {training.against} for "
        f"{counted(training.episodes, 'episode')} in {agent.seconds:.3f} s."
    )
    if traced:
        _trace(agent.trace)
        if training.settings.n > 1:
            say("Here r is the discounted sum of up to n rewards, and s' is n steps on.", "italic")
    if len(training.opponents) > 1:
        _opponents([agent])
    say()
    evaluation(verdict)
    if agent.unbeatable_from is not None:
        say(f"It stayed unbeatable from episode {agent.unbeatable_from:,}.")
    saved([path])
    _how_to_play(path)


def _opponents(agents: list[Agent]) -> None:
    heading("Who played whom: training games, and the learner's score in them")
    names = sorted({name for agent in agents for name in agent.training.opponents})
    names.sort(key=lambda name: name in [agent.name for agent in agents])

    def cell(agent: Agent, name: str) -> str:
        wins, draws, losses = agent.training.opponents.get(name, (0, 0, 0))
        games = wins + draws + losses
        return f"{games:,} ({(wins + draws / 2) / games:.2f})" if games else "-"

    rows = [[name, *(cell(agent, name) for agent in agents)] for name in names]
    table(["opponent", *(agent.name for agent in agents)], rows)


def _trace(updates: list[TracedUpdate]) -> None:
    heading("The episode, update by update: new = old + alpha * TD error")
    rows = [
        [
            update.board.to_move,
            update.board.text,
            str(update.move + 1),
            f"{update.reward:.3g}",
            update.next_board.text if update.next_board else "end",
            "-" if update.next_move is None else str(update.next_move + 1),
            *(
                f"{n:.4f}"
                for n in (
                    update.old_value,
                    update.target,
                    update.td_error,
                    update.alpha,
                    update.new_value,
                )
            ),
        ]
        for update in updates
    ]
    table(
        ["", "s", "a", "r", "s'", "a'", "old", "target", "TD error", "alpha", "new"],
        rows,
        left=(0, 1, 4),
    )
    if not updates:
        say("The learner had no move in it.")


def evaluation(result: Evaluation) -> None:
    say(f"{result.name} against {result.against} on {result.game}: exact odds", "bold")
    rows = [
        [
            "XO"[seat],
            *map(percent, (report.win, report.draw, report.loss)),
            count(report.distinct_games),
            count(report.blunders),
            f"{report.exploitability:.4g}",
        ]
        for seat, report in result.seats.items()
    ]
    table(["as", "win", "draw", "loss", "distinct games", "blunders", "exploitability"], rows)
    for seat, report in result.seats.items():
        say()
        say(f"As {'XO'[seat]}: {_verdict(report)}.")
        if report.distinct_games == 1:
            say("There is one distinct game between these two, so the odds are not a rate.")
        if report.losing_line:
            marked = "" if report.losing_ply is None else "; ?? marks the move that loses"
            say(f"The shortest game that beats it{marked}:")
            screen.draw_game(Board(result.game), report.losing_line, report.losing_ply)
    _notes(result.notes)


def _verdict(report: SeatReport) -> str:
    if report.game_value < 0:
        verdict = "achieves the game's value (this seat is lost in theory)"
    elif not report.unbeatable:
        verdict = (
            "can be beaten, though it wins in theory" if report.game_value else "can be beaten"
        )
    elif report.game_value == 0:
        verdict = "unbeatable"
    elif report.achieves_value:
        verdict = "always wins, which is the game's value"
    else:
        verdict = "unbeatable, but short of the game's value, a win"
    if report.blunders == 0:
        return f"{verdict}, no blunder"
    return f"{verdict}, blunders on {counted(report.blunders, 'board')}"


def explanation(result: Explanation) -> None:
    board, moves = result.board, result.moves
    say(f"{board.to_move} to move.")
    panels = {"cells": {move.move: Text(str(move.move + 1), "dim") for move in moves}}
    if values := {move.move: _value(move) for move in moves if move.value is not None}:
        panels[f"{result.name}'s values"] = values
    panels["the truth"] = {
        move.move: Text(RESULT_NAMES[move.truth], _TRUTH_STYLES[move.truth]) for move in moves
    }
    screen.side_by_side({title: screen.draw_board(board, free) for title, free in panels.items()})
    for move in moves:
        if move.probability > 0:
            judgement = "a blunder" if move.blunder else "a best move"
            say(f"{result.name} plays {move.move + 1} ({move.probability:.0%}): {judgement}.")


def _value(move: MoveReport) -> Text:
    style = "+.3f" if abs(move.value or 0) < 100 else "+.0e"
    return Text(f"{move.value:{style}}", "bold" if move.probability else "")


def tournament(result: Tournament) -> None:
    standings = result.standings
    x_names, o_names, scores = result.cross_table()
    if max(len(x_names), len(o_names)) <= _MOST_CROSSED:
        openings = f", over all {result.openings}-ply openings" if result.openings else ""
        heading(f"Cross table: X's exact score against each O{openings}")
        # Where everyone is in both lists, letters stand for the names and keep the table narrow.
        letters = list(ascii_uppercase[: len(o_names)]) if x_names == o_names else None
        rows = [
            [f"{letters[i]}  {name}" if letters else name, *(_score(score) for score in scores[i])]
            for i, name in enumerate(x_names)
        ]
        table(["X \\ O", *(letters or o_names)], rows)

    heading("Standings")
    rows = [_standing(standing) for standing in standings]
    if len(rows) > _MOST_LISTED:
        rows[20:-5] = [["", f"... {len(rows) - 25} more"]]
    header = ["", "name", "score", "rating", "X wins v\nrandom", "O wins v\nrandom"]
    table([*header, "blunders", "unbeatable\n(episode)"], rows, left=(1,))
    if len(standings) > _MOST_LISTED:
        unbeatable = sum(standing.unbeatable for standing in standings)
        say(f"{unbeatable} of {len(standings)} entrants are unbeatable. standings.csv lists all.")
    _notes(result.notes)
    if result.broken:
        heading(f"Left out: {len(result.broken)}")
        for file, reason in result.broken.items():
            screen.say_verbatim(reason if file in reason else f"{file}: {reason}")


def _score(score: float) -> str:
    return "-" if np.isnan(score) else f"{score:.3f}"


def _standing(standing: Standing) -> list[str]:
    proved = "yes" if standing.unbeatable else "no"
    return [
        str(standing.rank),
        standing.name,
        f"{standing.score:.4f}",
        f"{standing.rating:.0f}",
        percent(standing.x_wins_against_random),
        percent(standing.o_wins_against_random),
        count(standing.blunders),
        f"from {standing.unbeatable_from:,}"
        if standing.unbeatable and standing.unbeatable_from
        else proved,
    ]


def _notes(notes: list[str]) -> None:
    for note in notes[:_MOST_NOTES]:
        say(note, "italic")
    if len(notes) > _MOST_NOTES:
        say(f"... and {len(notes) - _MOST_NOTES} more notes, which the JSON has.", "italic")


def _how_to_play(path: Path) -> None:
    screen.say_verbatim(f"To play against it:\n  {command_line('play', path)}")

"""The commands that take players, from `play` to `tournament`."""

from pathlib import Path
from typing import Any

from grid._support.commands import command
from grid._support.errors import InputError
from grid._support.options import FORCE, JSON, Option, Topic, argument, switch
from grid._support.terminal import to_json
from grid._support.words import counted
from selfplay.cli.options import PLAYER, PLAYERS, REPORT, SAVING, TRAINING, output_folder, without

_OPENINGS = Option(
    Topic.OTHER, int, "K", "Begin each game with K random moves. Default: 0, or 2 in a large game."
)
_STEP_REWARD = Option(
    Topic.OTHER, float, "R", "What a move that does not end the game was meant to pay."
)
_MEANT = ("gamma", "rewards", "initial_value")


@command(
    *("game", "seat", "difficulty"),
    player=argument("PLAYER", "Without one, an agent is trained on the spot.", required=False),
    seat=Option(Topic.OTHER, str, "x|o", "Your seat. Default: x, if PLAYER can be O.", flag="as"),
    difficulty=Option(
        Topic.OTHER,
        str,
        "easy|medium|hard|expert",
        "PLAYER slips 1 move in 2, 1 in 5, or never; an expert also searches ahead.",
    ),
    seed=Option(Topic.OTHER, int, "S", "Makes PLAYER's choices repeatable."),
    **without(PLAYER, "seat"),
)
def play(**options: Any) -> None:
    """Play against an agent in the terminal."""
    from selfplay.cli.terminal_game import play

    play(**options)


@command(
    *("against", "game", "details"),
    player=argument("PLAYER", PLAYERS),
    against=Option(Topic.OTHER, str, "PLAYER", "The odds are against this one. Default: random."),
    seed=Option(Topic.SAMPLING, int, "S", "Default: 0."),
    games=Option(Topic.SAMPLING, int, "N", "How many in each seat. Default: 1000."),
    openings=_OPENINGS,
    **PLAYER | REPORT,
)
def evaluate(details: bool = False, json: bool = False, **options: Any) -> None:
    """Prove a player unbeatable, or show how to beat it."""
    from selfplay.judging import verdicts
    from selfplay.show import verdict

    result = verdicts.evaluate(**options)
    if json:
        print(to_json(verdict.as_json(result)))
    else:
        verdict.show_evaluation(result, details)


@command(
    "game",
    player=argument("PLAYER", PLAYERS),
    board=argument(
        "BOARD",
        "Its cells row by row: XXO.O.... Under gravity, also the columns played: 4453. "
        'In a game of your own, the moves to it: "start; 4; 0"',
    ),
    json=JSON,
    **PLAYER,
)
def explain(json: bool = False, **options: Any) -> None:
    """Show a player's move values beside the truth."""
    from selfplay.judging import explaining
    from selfplay.show import explanation

    result = explaining.explain(**options)
    if json:
        print(to_json(explanation.as_json(result)))
    else:
        explanation.show_explanation(result)


@command(
    *("out", "function", "gamma", "rewards", "game", "episodes"),
    entrants=argument(
        "ENTRANT",
        "A PLAYER, a class's folder, an algorithm, or train:file.py:function for a rule.",
        repeats=True,
    ),
    openings=_OPENINGS,
    seeds=Option(
        Topic.OTHER, int, "N", "Runs of each algorithm. Default: 10, or 5 above 12 cells."
    ),
    games=Option(Topic.SAMPLING, int, "N", "How many in each pairing. Default: 100 to 1000."),
    function=Option(
        Topic.PLAYERS, str, "NAME", "In a folder, also run each student's function of this name."
    ),
    reading=Option(
        Topic.PLAYERS,
        str,
        "NAME:OPTIONS",
        'Options for one table: "Ada: --ties first".',
        repeats=True,
    ),
    step_reward=_STEP_REWARD,
    # All of train's options work, but few people need them here.
    **{name: option._replace(topic=None) for name, option in TRAINING.items()}
    | {name: TRAINING[name] for name in ("seed", *_MEANT)}
    | PLAYER
    | SAVING
    | REPORT,
)
def tournament(
    entrants: list[str],
    step_reward: float | None = None,
    out: Path | None = None,
    force: bool = False,
    details: bool = False,
    json: bool = False,
    **options: Any,
) -> None:
    """Rank players or algorithms, or grade a class.

    Algorithms are first trained on equal budgets, with any options of `selfplay train`. Tables are
    diagnosed with --gamma, --rewards, --step-reward and --initial-value. With --out or a folder,
    each entrant gets a page of feedback.
    """
    from selfplay.api import exporting
    from selfplay.api.tournament import names_an_algorithm, tournament
    from selfplay.diagnosis.diagnose import read_meant
    from selfplay.players.built_in import BUILT_IN
    from selfplay.show.tournament import show_tournament

    # Where nothing is trained, these settings are for the diagnosis alone.
    take = options.get if any(map(names_an_algorithm, entrants)) else options.pop
    meant = {name: take(name, None) for name in _MEANT}
    if step_reward is not None and all(names_an_algorithm(e) or e in BUILT_IN for e in entrants):
        raise InputError("--step-reward would do nothing: it is for diagnosing tables")
    read_meant(**meant, step_reward=step_reward)
    with output_folder("tournament", out, force=force) as folder:
        exporting.tournament_paths(folder, force)
        result = tournament(entrants, progress=True, **options)
        feedback = bool(out or result.entrants.students)
        files = exporting.save_tournament(
            result, folder, force, feedback, **meant, step_reward=step_reward
        )
    if json:
        print(to_json(vars(result) | {"files": files}))
    else:
        show_tournament(result, details, files)


@command(
    *("out", "afterstates"),
    agent=argument("AGENT", "An agent file, a table, or a function with values."),
    out=Option(Topic.OTHER, Path, "F.csv", "The file to write.", required=True),
    afterstates=switch("Write board,value: one row per afterstate."),
    force=FORCE,
    json=JSON,
    **without(PLAYER, "ties"),
)
def export(out: Path, json: bool = False, **options: Any) -> None:
    """Write an agent's table as CSV: board,move,value."""
    from selfplay.api.exporting import export

    rows = export(out=out, **options)
    print(to_json({"out": out, "rows": rows}) if json else f"Wrote {counted(rows, 'row')} to {out}")


@command(
    *("gamma", "rewards", "against", "plot"),
    table=argument("TABLE", "A table, an agent file, or a function with values."),
    gamma=Option(Topic.OTHER, float, "G", "The discount that you meant."),
    against=Option(
        Topic.OTHER, str, "PLAYER|self", "Whom it trained against. Default: whichever fits."
    ),
    rewards=Option(Topic.OTHER, str, "W,D,L", "What you meant a game to pay."),
    step_reward=_STEP_REWARD,
    initial_value=Option(Topic.OTHER, float, "V", "What values began as."),
    plot=Option(Topic.OUTPUT, Path, "F.png", "Also save the plot as a picture."),
    force=FORCE,
    **PLAYER | REPORT,
)
def diagnose(
    plot: Path | None = None,
    force: bool = False,
    details: bool = False,
    json: bool = False,
    **options: Any,
) -> None:
    """Look for the bug in a table. Give the settings that you know."""
    from grid._support.figures import PICTURE_SUFFIXES, save_figure
    from grid._support.files import check_output
    from selfplay.diagnosis.diagnose import diagnose
    from selfplay.show import diagnosis

    if plot:
        check_output(plot, force, *PICTURE_SUFFIXES)
    elif force:
        raise InputError("--force would do nothing without --plot")
    result = diagnose(**options)
    if plot:
        save_figure(result.plot(), plot, force)
    if json:
        print(to_json(diagnosis.as_json(result) | {"plot": plot}))
    else:
        diagnosis.show_diagnosis(result, details, [plot] if plot else [])

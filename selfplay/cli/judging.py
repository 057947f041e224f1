"""The commands that take players, from `play` to `tournament`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from grid._support.errors import InputError
from grid._support.options import Force, Json, leading_with, option, output_option
from grid._support.terminal import to_json
from grid._support.words import Topic, counted
from selfplay.cli.options import (
    PLAYER,
    Details,
    Folder,
    PlayerArgument,
    StepMeant,
    declared_options,
    output_folder,
    with_options,
)

_OPENINGS = "Begin each game with K random moves. Default: 0, or 2 in a large game."
_MEANT = declared_options("gamma", "rewards", "initial_value")


@leading_with("game", "seat", "difficulty")
@with_options({name: option for name, option in PLAYER.items() if name != "seat"})
def play(
    player: Annotated[
        str | None,
        Argument(help="Without one, an agent is trained on the spot.", metavar="PLAYER"),
    ] = None,
    seat: Annotated[
        str | None, option("Your seat. Default: x, if PLAYER can be O.", "--as", metavar="x|o")
    ] = None,
    difficulty: Annotated[
        str,
        option(
            "PLAYER slips 1 move in 2, 1 in 5, or never; an expert also searches ahead.",
            metavar="easy|medium|hard|expert",
        ),
    ] = "hard",
    seed: Annotated[int | None, option("Makes PLAYER's choices repeatable.", metavar="S")] = None,
    **options: Any,
) -> None:
    """Play against an agent in the terminal."""
    from selfplay.cli.terminal_game import play

    play(player, seat=seat, difficulty=difficulty, seed=seed, **options)


@leading_with("against", "game", "details")
@with_options(PLAYER)
def evaluate(
    player: PlayerArgument,
    against: Annotated[
        str, option("The odds are against this one. Default: random.", metavar="PLAYER")
    ] = "random",
    seed: Annotated[int | None, option("Default: 0.", metavar="S", topic=Topic.SAMPLING)] = None,
    games: Annotated[
        int | None,
        option("How many in each seat. Default: 1000.", metavar="N", topic=Topic.SAMPLING),
    ] = None,
    openings: Annotated[int | None, option(_OPENINGS, "--openings", metavar="K")] = None,
    details: Details = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Prove a player unbeatable, or show how to beat it."""
    from selfplay.judging import verdicts
    from selfplay.show import verdict

    result = verdicts.evaluate(
        player,
        against,
        seed=seed,
        games=games,
        openings=openings,
        **options,
    )
    if json:
        print(to_json(verdict.as_json(result)))
    else:
        verdict.show_evaluation(result, details)


@leading_with("game")
@with_options(PLAYER)
def explain(
    player: PlayerArgument,
    board: Annotated[
        str,
        Argument(
            help="Its cells row by row: XXO.O.... Under gravity, also the columns played: 4453. "
            'In a game of your own, the moves to it: "start; 4; 0"',
            metavar="BOARD",
        ),
    ],
    json: Json = False,
    **options: Any,
) -> None:
    """Show a player's move values beside the truth."""
    from selfplay.judging import explaining
    from selfplay.show import explanation

    result = explaining.explain(player, board, **options)
    if json:
        print(to_json(explanation.as_json(result)))
    else:
        explanation.show_explanation(result)


@leading_with("out", "function", "gamma", "rewards", "game", "episodes")
@with_options(
    declared_options(hidden=True) | declared_options("episodes", "seed") | PLAYER | _MEANT
)
def tournament(
    entrants: Annotated[
        list[str],
        Argument(
            help="A PLAYER, a class's folder, an algorithm, or train:file.py:function for a rule.",
            metavar="ENTRANT",
        ),
    ],
    openings: Annotated[int | None, option(_OPENINGS, "--openings", metavar="K")] = None,
    seeds: Annotated[
        int | None, option("Runs of each algorithm. Default: 10, or 5 above 12 cells.", metavar="N")
    ] = None,
    games: Annotated[
        int | None,
        option(
            "How many in each pairing. Default: 100 to 1000.", metavar="N", topic=Topic.SAMPLING
        ),
    ] = None,
    function: Annotated[
        str | None,
        option(
            "In a folder, also run each student's function of this name.",
            metavar="NAME",
            topic=Topic.PLAYERS,
        ),
    ] = None,
    reading: Annotated[
        list[str] | None,
        option(
            'Options for one table: "Ada: --ties first".',
            metavar="NAME:OPTIONS",
            topic=Topic.PLAYERS,
        ),
    ] = None,
    step_reward: StepMeant = None,
    out: Folder = None,
    force: Force = False,
    details: Details = False,
    json: Json = False,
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
        result = tournament(
            entrants,
            openings=openings,
            seeds=seeds,
            games=games,
            function=function,
            reading=reading,
            progress=True,
            **options,
        )
        feedback = bool(out or result.entrants.students)
        files = exporting.save_tournament(
            result, folder, force, feedback, **meant, step_reward=step_reward
        )
    if json:
        print(to_json(vars(result) | {"files": files}))
    else:
        show_tournament(result, details, files)


@leading_with("out", "afterstates")
@with_options({name: option for name, option in PLAYER.items() if name != "ties"})
def export(
    agent: Annotated[
        str, Argument(help="An agent file, a table, or a function with values.", metavar="AGENT")
    ],
    out: Annotated[Path, option("The file to write.", metavar="F.csv")],
    afterstates: Annotated[
        bool, option("Write board,value: one row per afterstate.", "--afterstates")
    ] = False,
    force: Force = False,
    json: Json = False,
    **options: Any,
) -> None:
    """Write an agent's table as CSV: board,move,value."""
    from selfplay.api.exporting import export

    rows = export(agent, out, afterstates=afterstates, force=force, **options)
    print(to_json({"out": out, "rows": rows}) if json else f"Wrote {counted(rows, 'row')} to {out}")


@leading_with("gamma", "rewards", "against", "plot")
@with_options(PLAYER)
def diagnose(
    table: Annotated[
        str, Argument(help="A table, an agent file, or a function with values.", metavar="TABLE")
    ],
    gamma: Annotated[float | None, option("The discount that you meant.", metavar="G")] = None,
    against: Annotated[
        str | None,
        option("Whom it trained against. Default: whichever fits.", metavar="PLAYER|self"),
    ] = None,
    rewards: Annotated[str | None, option("What you meant a game to pay.", metavar="W,D,L")] = None,
    step_reward: StepMeant = None,
    initial_value: Annotated[float | None, option("What values began as.", metavar="V")] = None,
    plot: Annotated[
        Path | None, output_option("Also save the plot as a picture.", metavar="F.png")
    ] = None,
    force: Force = False,
    details: Details = False,
    json: Json = False,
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
    options |= {"step_reward": step_reward, "initial_value": initial_value}
    result = diagnose(table, gamma=gamma, against=against, rewards=rewards, **options)
    if plot:
        save_figure(result.plot(), plot, force)
    if json:
        print(to_json(diagnosis.as_json(result) | {"plot": plot}))
    else:
        diagnosis.show_diagnosis(result, details, [plot] if plot else [])

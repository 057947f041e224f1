"""`tournament`: from a list of players, algorithms and folders to their standings."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from grid._support.errors import InputError, require_names, require_whole
from grid._support.files import PathLike
from grid._support.terminal import progress_bar
from selfplay.engine.game import Rules
from selfplay.engine.lookup import find_game
from selfplay.judging.class_folder import Student, list_students, read_own_options
from selfplay.judging.entrants import Entrant, distinct_names, renamed
from selfplay.judging.tournament import Tournament, hold_tournament
from selfplay.judging.verdicts import check_sampling_options
from selfplay.lab.entrants import train_entrants
from selfplay.learning.algorithms import Algorithm, is_algorithm_name
from selfplay.parallel import result_of, thread_pool
from selfplay.players.built_in import BUILT_IN
from selfplay.players.function import FunctionPlayer
from selfplay.players.lookup import (
    Candidate,
    Kind,
    PlayerLike,
    choose_game,
    parse_player,
    refuse_idle_options,
)
from selfplay.players.mcts import MctsPlayer
from selfplay.players.player import is_exact
from selfplay.tables.options import PlayerKeywords, PlayerOptions
from selfplay.training.planning import parse_opponents, plan_rivals
from selfplay.training.run_options import TrainingOptions, listing_options
from selfplay.user_code import expand_pattern

EntrantLike: TypeAlias = PlayerLike | Algorithm
RULE_PREFIX = "train:"
"""Marks a `file.py:function` as an update rule to train with, and not as a player."""
_SEEDS, _SEEDS_IN_A_LARGER_GAME, _LARGER_GAME = 10, 5, 3**12
"""Above the size of a 12-cell board, a run takes far longer."""


class TournamentOptions(TrainingOptions, PlayerKeywords, total=False):
    pass


@listing_options
def tournament(
    entrants: Sequence[EntrantLike] | PathLike,
    *,
    openings: int | None = None,
    seeds: int | None = None,
    games: int | None = None,
    function: str | None = None,
    reading: Mapping[str, Mapping[str, Any]] | Sequence[str] | None = None,
    progress: bool = False,
    **keywords: Unpack[TournamentOptions],
) -> Tournament:
    """Let every entrant meet every other, as X and as O. If any plays one seat only, rank each
    seat by itself, against the built-in players.

    An entrant is a player or an algorithm, which is first trained `seeds` times with the options.
    `openings` averages each game over all openings of that length. A pairing that cannot be
    computed is sampled from `games` games. The options of `find_player` are taken too.

    A folder enters a whole class: the tables in each student's folder, and each `function` of
    that name. `reading` gives some students or files options of their own, by name.
    """
    listed, students = _list_entrants(entrants, function)
    options: dict[str, Any] = dict(keywords)
    for_players = [name for name in options if name in PlayerKeywords.__annotations__]
    shared = PlayerOptions(**{name: options.pop(name) for name in for_players})
    check_sampling_options(options.get("seed"), games)
    owners = {file: student.name for student in students for file in student.files}
    own_options = _options_by_entrant(listed, owners, read_own_options(reading), shared)
    algorithms = {
        index: each if isinstance(each, Algorithm) else str(each).removeprefix(RULE_PREFIX)
        for index, each in enumerate(listed)
        if isinstance(each, Algorithm) or names_an_algorithm(each)
    }
    # A slip of the keyboard is not a broken submission, so it stops the tournament.
    parsed = {i: parse_player(each) for i, each in enumerate(listed) if i not in algorithms}
    game, misere = options.get("game"), bool(options.get("misere"))
    game = None if game is None else find_game(game, misere, bool(shared.gravity))
    candidates: dict[int, Candidate] = {}
    broken: dict[str, str] = {}
    for index, candidate in parsed.items():
        with _noting_failure(listed[index], broken):
            candidates[index] = candidate.loaded(game)

    # Everything is checked now, and not after the training.
    game = choose_game(list(candidates.values()), game, misere, shared.gravity)
    require_whole("openings", openings or 0, 0, game.longest - 1)
    seeds_given = {"seeds": seeds, "games": games}
    _refuse_idle_options(options | seeds_given, bool(algorithms), game, [*candidates.values()])
    if seeds is None:
        seeds = _SEEDS if game.size <= _LARGER_GAME else _SEEDS_IN_A_LARGER_GAME
    require_whole("seeds", seeds, 1, 1000)
    opponents = [
        each for each in parse_opponents(options).values() if each.kind is Kind.FUNCTION_FILE
    ]
    refuse_idle_options(shared, [*candidates.values(), *opponents])
    options |= {"game": game, "time_limit": shared.time_limit if opponents else None}
    plans = plan_rivals([*algorithms.values()], options) if algorithms else []

    with ExitStack() as cleanup:

        def admit(index: int) -> Entrant | None:
            given = listed[index]
            with _noting_failure(given, broken):
                player = candidates[index].seated(game, own_options[index], options.get("seed"))
                if player is not given:
                    cleanup.callback(player.close)
                is_exact(player)  # This asks a function about every board, so its faults show now.
                file = os.fspath(given) if isinstance(given, str | os.PathLike) else None
                return Entrant(player.name, [player], file=file, student=owners.get(file or ""))
            return None

        admitted = _admit_all(candidates, admit, progress)
        admitted |= zip(algorithms, train_entrants(plans, seeds, progress), strict=True)
        return hold_tournament(
            _named_apart(admitted, listed),
            students=students,
            broken=dict(sorted(broken.items())),
            notes=plans[0].notes if plans else [],
            openings=openings,
            games=games,
            seed=options.get("seed") or 0,
        )


def _list_entrants(
    entrants: Sequence[EntrantLike] | PathLike, function: str | None
) -> tuple[list[EntrantLike], list[Student]]:
    """With folders and patterns such as `*.py:move` spelled out."""
    listed: list[EntrantLike] = []
    students: list[Student] = []
    for each in [entrants] if isinstance(entrants, str | os.PathLike) else entrants:
        is_path = isinstance(each, str | os.PathLike) and str(each) not in BUILT_IN
        if is_path and not names_an_algorithm(each) and os.path.isdir(str(each)):  # noqa: PTH112
            students += (found := list_students(Path(str(each)), function))
            listed += [file for student in found for file in student.files]
        else:
            listed += expand_pattern(each) if isinstance(each, str) else [each]
    if function and not students:
        raise InputError("--function would do nothing: no entrant is a folder")
    if len(listed) < 2:
        raise InputError("a tournament needs at least two entrants, or a folder with two hand-ins")
    return listed, students


def _admit_all(
    candidates: dict[int, Candidate], admit: Callable[[int], Entrant | None], progress: bool
) -> dict[int, Entrant]:
    """Functions have processes of their own, so they are all asked at the same time."""
    in_processes = [i for i, each in candidates.items() if each.kind is Kind.FUNCTION_FILE]
    with progress_bar(len(candidates), "entrant", progress, delay=1) as bar, thread_pool() as pool:
        started = {index: pool.submit(admit, index) for index in in_processes}
        admitted = {}
        for index in candidates:
            if found := result_of(started[index]) if index in started else admit(index):
                admitted[index] = found
            bar.update()
    return admitted


def _named_apart(admitted: dict[int, Entrant], listed: list[EntrantLike]) -> list[Entrant]:
    order = sorted(admitted)
    handed_in = Counter(admitted[index].student for index in order)
    names = distinct_names(
        [None if admitted[index].student else listed[index] for index in order],
        [_plain_name(admitted[index], handed_in) for index in order],
    )
    return [renamed(admitted[index], name) for index, name in zip(order, names, strict=True)]


def _options_by_entrant(
    given: Sequence[EntrantLike],
    owners: dict[str, str],
    own_options: Mapping[str, Mapping[str, Any]],
    shared: PlayerOptions,
) -> list[PlayerOptions]:
    """Options of its own are given under an entrant's student, path, file name or stem."""
    options, unused = [], set(own_options)
    for entrant in given:
        path = Path(entrant) if isinstance(entrant, str | os.PathLike) else Path()
        names = (
            [owners.get(str(entrant)), path.stem, path.name, str(path), str(entrant)]
            if path.name
            else []
        )
        options.append(shared)
        for name in filter(own_options.__contains__, names):
            options[-1] = replace(options[-1], **own_options[str(name)])
            unused.discard(str(name))
    require_names(
        "student or file", unused, sorted({*owners.values()}) or [str(each)[:80] for each in given]
    )
    return options


def _plain_name(entrant: Entrant, handed_in: Counter[str | None]) -> str:
    if entrant.student is None:
        return entrant.name
    return entrant.student + f" ({entrant.name})" * (handed_in[entrant.student] > 1)


def names_an_algorithm(entrant: object) -> bool:
    return isinstance(entrant, str) and (
        is_algorithm_name(entrant) or entrant.startswith(RULE_PREFIX)
    )


def _refuse_idle_options(
    options: dict[str, object], trains: bool, game: Rules, candidates: list[Candidate]
) -> None:
    may_sample = not game.enumerable or any(
        each.kind in (Kind.FUNCTION, Kind.FUNCTION_FILE, Kind.MCTS)
        or isinstance(each.source, FunctionPlayer | MctsPlayer)
        for each in candidates
    )
    given = {name for name, value in options.items() if value is not None} - {"game", "misere"}
    if "games" in given and not may_sample:
        raise InputError("--games would do nothing: these entrants are judged exactly")
    for_training = given - ({"games", "seed"} if may_sample else set())
    if for_training and not trains:
        raise InputError(
            f"{min(for_training)!r} would be a training option, but no entrant is an algorithm"
        )


@contextmanager
def _noting_failure(entrant: object, broken: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not isinstance(entrant, str | os.PathLike):
            raise
        broken[os.fspath(entrant)] = str(error)

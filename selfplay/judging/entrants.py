"""Turning a tournament's list into named entrants, training those that are algorithms."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from grid._support.errors import InputError, require_names, require_whole
from grid._support.terminal import progress_bar
from selfplay.engine.k_in_a_row import Game, O, X
from selfplay.judging.class_folder import Student
from selfplay.learning.algorithms import Algorithm, is_algorithm_name
from selfplay.parallel import result_of, thread_pool
from selfplay.players.agent import Agent
from selfplay.players.function import FunctionPlayer
from selfplay.players.lookup import (
    PlayerLike,
    choose_game,
    is_function_file,
    open_agent,
    refuse_idle_options,
    require_known,
    seat_at,
)
from selfplay.players.player import Player, is_exact
from selfplay.players.saved_table import SavedTable
from selfplay.tables.options import PlayerOptions
from selfplay.training.league import League
from selfplay.training.plan import Plan, read_mix
from selfplay.training.planning import plan_rivals

EntrantLike: TypeAlias = PlayerLike | Algorithm

RULE_PREFIX = "train:"
"""Marks a `file.py:function` as an update rule to train with, and not as a player."""
DEFAULT_SEEDS = 10
DEFAULT_SEEDS_ABOVE_12_CELLS = 5
"""There a run takes far longer."""
STAGES = {"early": 0.1, "midway": 0.5}
"""After what share of its rounds an algorithm's agents are set aside, to be ranked too."""


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    players: Sequence[Player]
    """One, or an algorithm's agent for each seed."""
    trained: bool = False
    """Whether it is an algorithm."""
    file: str | None = None
    """What it is listed as, should it have to be left out."""
    earlier: dict[str, tuple[int, "Entrant"]] = field(default_factory=dict)
    """For an algorithm, by stage: how many episodes it had played, and how it stood then."""
    student: str | None = None
    """Whose folder it came from."""

    @property
    def seats(self) -> tuple[int, ...]:
        return self.players[0].seats

    @property
    def notes(self) -> list[str]:
        return self._under_its_name(self.players[0].notes)

    def caveats(self, seats: Sequence[int] = (X, O)) -> list[str]:
        player = self.players[0]
        if not isinstance(player, SavedTable):
            return self._under_its_name(player.caveats)
        return self._under_its_name(
            [each for seat in seats for each in player.guesses.get(seat, [])]
        )

    def _under_its_name(self, notes: list[str]) -> list[str]:
        """With the name that tells it from the other entrants."""
        player = self.players[0]
        seed = ", with its first seed," * (len(self.players) > 1)
        return [
            note.replace(
                player.name, self.name + (seed if seed and note in player.caveats else ""), 1
            )
            for note in notes
        ]

    def player(self, repeat: int) -> Player:
        return self.players[repeat if self.trained else 0]


class Entrants:
    """Those who took part. In JSON they are their names."""

    def __init__(self, entrants: Sequence[Entrant] = (), students: Sequence[Student] = ()) -> None:
        self._entrants, self.students = entrants, students

    def __iter__(self) -> Iterator[Entrant]:
        return iter(self._entrants)

    def tolist(self) -> list[str]:
        return [entrant.name for entrant in self]

    def __reduce__(self) -> tuple[type["Entrants"], tuple[()]]:
        return Entrants, ()  # A function may not be able to travel with the result.


def gather_entrants(
    given: Sequence[EntrantLike],
    openings: int,
    seeds: int | None,
    games: int | None,
    player_options: PlayerOptions,
    options: dict[str, Any],
    progress: bool,
    cleanup: ExitStack,
    students: Sequence[Student] = (),
    own_options: Mapping[str, Mapping[str, Any]] = {},
) -> tuple[list[Entrant], dict[str, str], list[str]]:
    """The entrants, what is wrong with each file that had to be left out, and notes on training.

    `cleanup` ends the processes that are started for them.
    """
    owners = {file: student.name for student in students for file in student.files}
    reading = _options_by_entrant(given, owners, own_options, player_options)
    opened: dict[int, PlayerLike] = {}
    algorithms: dict[int, str | Algorithm] = {}
    broken: dict[str, str] = {}
    for index, entrant in enumerate(given):
        if isinstance(entrant, Algorithm):
            algorithms[index] = entrant
        elif names_an_algorithm(entrant):
            algorithms[index] = str(entrant).removeprefix(RULE_PREFIX)
        else:
            require_known(entrant)  # A slip of the keyboard is not a broken submission.
            with _noting_failure(entrant, broken):
                opened[index] = open_agent(entrant)

    # Everything is checked now, and not after the training.
    game = choose_game(
        list(opened.values()),
        options.get("game"),
        bool(options.get("misere")),
        player_options.gravity,
    )
    require_whole("openings", openings, 0, game.cells - 1)
    if seeds is not None:
        require_whole("seeds", seeds, 1, 1000)
    may_sample = not game.enumerable or any(map(_is_function, opened.values()))
    _refuse_idle_options({**options, "seeds": seeds, "games": games}, bool(algorithms), may_sample)
    opponents = [each.who for each in read_mix(options.get("against"))]
    refuse_idle_options(player_options, [*opened.values(), *filter(is_function_file, opponents)])
    options = options | {"game": game}
    if any(map(is_function_file, opponents)):
        options["time_limit"] = player_options.time_limit
    if not game.enumerable and options.get("preset") is options.get("episodes") is None:
        options["preset"] = "quick"
    plans = plan_rivals(list(algorithms.values()), **options) if algorithms else []

    def admit(index: int) -> Entrant | None:
        entrant = given[index]
        with _noting_failure(entrant, broken):
            player = seat_at(opened[index], game, reading[index], options.get("seed"))
            if player is not entrant:
                cleanup.callback(player.close)
            is_exact(player)  # This asks a function about every board, so its faults show now.
            file = os.fspath(entrant) if isinstance(entrant, str | os.PathLike) else None
            return Entrant(player.name, [player], file=file, student=owners.get(file or ""))
        return None

    in_processes = [index for index in opened if is_function_file(given[index])]
    with progress_bar(len(opened), "entrant", progress, delay=1) as bar, thread_pool() as pool:
        started = {index: pool.submit(admit, index) for index in in_processes}
        admitted = {}
        for index in opened:
            if found := result_of(started[index]) if index in started else admit(index):
                admitted[index] = found
            bar.update()
    admitted |= zip(
        algorithms, _train_all(plans, seeds or _default_seeds(game), progress), strict=True
    )

    order = sorted(admitted)
    handed_in = Counter(admitted[index].student for index in order)
    names = distinct_names(
        [None if admitted[index].student else given[index] for index in order],
        [_plain_name(admitted[index], handed_in) for index in order],
    )
    present = [_renamed(admitted[index], name) for index, name in zip(order, names, strict=True)]
    return present, dict(sorted(broken.items())), plans[0].notes if plans else []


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
            [owners.get(str(entrant)), path.stem, path.name, str(path), str(entrant)[:1000]]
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


def _is_function(player: PlayerLike) -> bool:
    return callable(player) or isinstance(player, FunctionPlayer) or is_function_file(player)


def _refuse_idle_options(options: dict[str, object], trains: bool, may_sample: bool) -> None:
    given = {name for name, value in options.items() if value is not None} - {"game", "misere"}
    if "games" in given and not may_sample:
        raise InputError("--games would do nothing: these entrants are judged exactly")
    for_training = given - ({"games", "seed"} if may_sample else set())
    if for_training and not trains:
        raise InputError(
            f"{min(for_training)!r} would be a training option, but no entrant is an algorithm"
        )


def _default_seeds(game: Game) -> int:
    return DEFAULT_SEEDS if game.cells <= 12 else DEFAULT_SEEDS_ABOVE_12_CELLS


def _train_all(plans: list[Plan], seeds: int, progress: bool) -> list[Entrant]:
    runs = [replace(plan, seed=plan.seed + more) for plan in plans for more in range(seeds)]
    entrants = []
    with progress_bar(len(runs), "run", progress and bool(runs)) as bar, thread_pool() as pool:
        results = pool.results(_train_in_stages, runs)
        for _ in plans:
            finished: list[Agent] = []
            by_stage: dict[str, list[Agent]] = {stage: [] for stage in STAGES}
            for agent, earlier_agents in islice(results, seeds):
                finished.append(agent)
                for stage in STAGES:
                    by_stage[stage].append(earlier_agents[stage])
                bar.update()
            name = finished[0].name
            earlier = {
                stage: (agents[0].training.episodes, Entrant(name, agents, trained=True))
                for stage, agents in by_stage.items()
            }
            entrants.append(Entrant(name, finished, trained=True, earlier=earlier))
    return entrants


def _train_in_stages(plan: Plan) -> tuple[Agent, dict[str, Agent]]:
    """The finished agent, and the agent as it stood at each stage."""
    league = League(plan)
    earlier: dict[str, Agent] = {}
    while not league.finished:
        league.play_round()
        for stage, share in STAGES.items():
            if stage not in earlier and league.round >= share * league.rounds:
                (earlier[stage],) = league.agents()
    return league.agents()[0], earlier


def _renamed(entrant: Entrant, name: str) -> Entrant:
    earlier = {
        stage: (episodes, replace(then, name=name))
        for stage, (episodes, then) in entrant.earlier.items()
    }
    return replace(entrant, name=name, earlier=earlier)


@contextmanager
def _noting_failure(entrant: object, broken: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not isinstance(entrant, str | os.PathLike):
            raise
        broken[os.fspath(entrant)] = str(error)


def distinct_names(given: Sequence[object], names: list[str]) -> list[str]:
    """Where names collide, use more of a file's path, then its suffix, then a number."""

    def longer_names(entrant: object, name: str) -> list[str]:
        if not isinstance(entrant, str | os.PathLike) or not Path(entrant).suffix:
            return [name]
        path = Path(entrant).absolute()
        folders = path.parent.parts[1:]
        with_folders = ["/".join([*folders[-n:], name]) for n in range(1, len(folders) + 1)]
        return [name, *with_folders, path.name]

    choices = [longer_names(entrant, name) for entrant, name in zip(given, names, strict=True)]
    uses = Counter(name for options in choices for name in set(options))
    chosen = [
        next((name for name in options if uses[name] == 1), options[0]) for options in choices
    ]
    seen: Counter[str] = Counter()
    for index, name in enumerate(chosen):
        seen[name] += 1
        if seen[name] > 1:
            chosen[index] = f"{name} #{seen[name]}"
    return chosen

"""Turning a tournament's list into named entrants, training those that are algorithms."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from grid._support.errors import InputError, require_whole
from grid._support.terminal import progress_bar
from selfplay.learning.algorithms import Algorithm, is_algorithm_name
from selfplay.parallel import thread_pool
from selfplay.players.function import FunctionPlayer
from selfplay.players.lookup import PlayerLike, choose_game, open_agent, require_known, seat_at
from selfplay.players.player import Player, graph_for
from selfplay.training.league import play_out
from selfplay.training.plan import Plan, PlanOptions, make_plans

EntrantLike: TypeAlias = PlayerLike | Algorithm

RULE_PREFIX = "train:"
"""Marks a `file.py:function` as an update rule to train with, and not as a player."""


@dataclass(frozen=True)
class Entrant:
    name: str
    players: list[Player]
    """One, or an algorithm's agent for each seed."""
    seats: tuple[int, ...]


def gather_entrants(
    given: Sequence[EntrantLike], openings: int, seeds: int, options: PlanOptions, progress: bool
) -> tuple[list[Entrant], dict[str, str]]:
    """The entrants, and what is wrong with each file that had to be left out."""
    require_whole("seeds", seeds, 1, 1000)
    opened: dict[int, PlayerLike] = {}
    algorithms: dict[int, str | Algorithm] = {}
    broken: dict[str, str] = {}
    for index, entrant in enumerate(given):
        if isinstance(entrant, Algorithm):
            algorithms[index] = entrant
        elif is_algorithm_name(entrant) or str(entrant).startswith(RULE_PREFIX):
            algorithms[index] = str(entrant).removeprefix(RULE_PREFIX)
        else:
            if not (isinstance(entrant, Player) or callable(entrant)):
                require_known(entrant)  # A slip of the keyboard is not a broken submission.
            with _noting_failure(entrant, broken):
                opened[index] = open_agent(entrant)

    unused = {name for name, value in options.items() if value is not None} - {
        "game",
        "misere",
        "seed",
    }
    if unused and not algorithms:
        raise InputError(
            f"{min(unused)!r} would be a training option, but no entrant is an algorithm"
        )
    game = choose_game(list(opened.values()), options.get("game"), bool(options.get("misere")))
    require_whole("openings", openings, 0, game.cells - 1)  # Now, and not after the training.
    plans = make_plans(list(algorithms.values()), **options | {"game": game}) if algorithms else []
    players: dict[int, list[Player]] = {}
    for index, entrant in opened.items():
        with _noting_failure(given[index], broken):
            player = seat_at(entrant, game)
            if isinstance(player, FunctionPlayer):
                player.policy(graph_for(player))  # Any fault of its own shows now.
            players[index] = [player]

    runs = [replace(plan, seed=plan.seed + more) for plan in plans for more in range(seeds)]
    trained = iter(_train_all(runs, progress))
    players |= {index: list(islice(trained, seeds)) for index in algorithms}

    order = sorted(players)
    names = distinct_names([given[i] for i in order], [players[i][0].name for i in order])
    return [
        Entrant(name, players[i], players[i][0].seats) for name, i in zip(names, order, strict=True)
    ], broken


def _train_all(plans: list[Plan], progress: bool) -> list[Player]:
    agents: list[Player] = []
    with progress_bar(len(plans), "run", progress and bool(plans)) as bar, thread_pool() as pool:
        for trained in pool.map(play_out, plans):
            agents += trained
            bar.update()
    return agents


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

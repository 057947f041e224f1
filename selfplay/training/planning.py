"""From the options that a user gives to a `Plan`: checking them, and filling in the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grid._support.errors import (
    InputError,
    require_choice,
    require_names,
    require_seed,
    require_whole,
)
from selfplay.engine.k_in_a_row import Game, X, parse_seats
from selfplay.learning.algorithms import AlgorithmLike, find_algorithm
from selfplay.learning.settings import DECLARED, MAX_EPISODES, plain
from selfplay.players.agent import Agent
from selfplay.players.greedy import PatternPlayer, TablePlayer
from selfplay.players.lookup import find_player, find_players
from selfplay.tables.options import PlayerOptions
from selfplay.training.choose_settings import SettingsChooser
from selfplay.training.plan import LEAGUE, SELF, Plan, Share, read_mix, settle_shares
from selfplay.training.presets import PRESETS, Presets, default_opponent
from selfplay.training.run_options import BOARD_OPTIONS, RUN_OPTIONS, flag_text
from selfplay.training.world import WORLD_OPTIONS, World, WorldTable, load_world_table, open_world


def plan_league(algos: Sequence[AlgorithmLike], resuming: bool = False, **options: Any) -> Plan:
    """One league, in which `algos` share the `episodes`."""
    shared = options.pop("episodes", None)
    found = [find_algorithm(algo) for algo in algos]
    if not found:
        raise InputError("a league needs at least one algorithm")
    if shared is not None:
        what = "episodes, which the learners share," if len(found) > 1 else "episodes"
        require_whole(what, shared, len(found), MAX_EPISODES)
        if own := [each.name for each in found if "episodes" in each.options]:
            raise InputError(f"{own[0]} has episodes of its own, so --episodes cannot be shared")
    seen: Counter[str] = Counter()
    for index, algorithm in enumerate(found):
        seen[algorithm.name] += 1
        if seen[algorithm.name] > 1:
            found[index] = replace(algorithm, name=f"{algorithm.name} #{seen[algorithm.name]}")
        if shared is not None:
            budget = {"episodes": shared // len(found) + (index < shared % len(found))}
            found[index] = replace(found[index], options=algorithm.options | budget)
    plans = plan_rivals(found, resuming, compared=False, **options)
    return replace(plans[0], learners=tuple(plan.learners[0] for plan in plans))


def plan_rivals(
    algos: Sequence[AlgorithmLike],
    resuming: bool = False,
    compared: bool = True,
    **options: Any,
) -> list[Plan]:
    """A run for each of `algos`."""
    chooser = SettingsChooser(Presets(), compared)
    plans = plan_runs(algos, options, chooser)
    if not resuming:  # A stored run keeps its settings, even those that never did anything.
        chooser.refuse_idle()
    return plans


def plan_runs(
    algos: Sequence[AlgorithmLike], options: dict[str, Any], chooser: SettingsChooser
) -> list[Plan]:
    given = {name: plain(value) for name, value in options.items() if value is not None}
    require_names("option", given, [*DECLARED, *RUN_OPTIONS, "world", *WORLD_OPTIONS])
    seed, preset = given.get("seed", 0), given.get("preset", "default")
    require_seed(seed)
    require_choice("the preset", preset, PRESETS)
    algorithms = [find_algorithm(algo) for algo in algos]

    source = find_starting_values(given)
    task: Game | World
    if "world" in given:
        _refuse(given, BOARD_OPTIONS, "is for board games, and not for worlds")
        task = open_world(given["world"], **{name: given.get(name) for name in WORLD_OPTIONS})
        plan = Plan(task, (), (X,), (), int(seed), source)
    else:
        _refuse(given, WORLD_OPTIONS, "needs --world")
        seats = parse_seats(given.get("seats", "both"))
        task, mix = _game_and_opponents(given, source, seats)
        plan = Plan(task, (), seats, mix, int(seed), source)

    inherited = inherited_settings(source, task)
    if isinstance(task, Game) and not plan.against:
        patterns = not task.enumerable or bool((inherited | given).get("patterns"))
        usual = {"against": default_opponent(preset, patterns), "game": task}
        plan = replace(plan, against=_game_and_opponents(given | usual, None, plan.seats)[1])
    settings = {name: given[name] for name in DECLARED if name in given}
    return [
        replace(
            plan, learners=(chooser.choose(plan, preset, each, algorithms, inherited, settings),)
        )
        for each in algorithms
    ]


def _refuse(given: dict[str, Any], names: Sequence[str], reason: str) -> None:
    for name in names:
        if given.get(name, False) is not False:
            raise InputError(f"{flag_text(name)} {reason}")


def _game_and_opponents(
    given: dict[str, Any], source: Any, seats: tuple[int, ...]
) -> tuple[Game, tuple[Share, ...]]:
    """Unless the game is given, the agents among the opponents, or the one to start from, tell."""
    mix = read_mix(given["against"]) if "against" in given else []
    wanted = [each.who for each in mix if each.who not in (LEAGUE, SELF)]
    game = given.get("game", source and source.game)
    *players, anyone = find_players(
        [*wanted, "random"],
        game,
        given.get("misere", False),
        PlayerOptions(gravity=given.get("gravity"), time_limit=given.get("time_limit")),
    )
    for player, asked_for in zip(players, wanted, strict=True):
        for seat in seats:
            player.require_seat(1 - seat)
        if player is not asked_for and player.game.enumerable:
            _ = player.fingerprint  # That records a function's answers, so its process can end.
            player.close()
    found = iter(players)
    mix = [each if each.who in (LEAGUE, SELF) else each._replace(who=next(found)) for each in mix]
    return anyone.game, settle_shares(mix) if "against" in given else ()


ASSUMED_VISITS = 100
"""For values whose file does not say. With none, an α by visits would overwrite them at once."""


def find_starting_values(given: dict[str, Any]) -> TablePlayer | PatternPlayer | WorldTable | None:
    if (source := given.get("start_from")) is None:
        return None
    if "world" in given:
        table = getattr(source, "table", source)
        return table if isinstance(table, WorldTable) else load_world_table(source)
    player = find_player(
        source, given.get("game"), given.get("misere", False), gravity=given.get("gravity")
    )
    if not isinstance(player, TablePlayer | PatternPlayer):
        raise InputError(f"{player.name} keeps no values, so --from has nothing to start from")
    return player


def inherited_settings(source: Any, task: Game | World) -> dict[str, Any]:
    """The settings that say what the values mean, which a learner keeps with them."""
    if source is None:
        return {}
    if isinstance(task, World):
        if source.q.shape != task.mdp.legal.shape or task.followed is not None:
            raise InputError(f"the table to start from is not one of Q-values for {task}")
        return {"gamma": source.gamma}
    # It is past the stage at which the league begins with self-play.
    inherited: dict[str, Any] = {"symmetry": source.symmetric, "self_play": 0.0}
    if isinstance(source, Agent):
        settings = source.training.settings
        inherited |= {"gamma": settings.gamma, "rewards": settings.rewards}
    if isinstance(source, PatternPlayer):
        return inherited | {"patterns": len(source.tables.shapes)}
    table = source.table
    return inherited | {"afterstates": table.layout.afterstates, "initial_value": table.default}

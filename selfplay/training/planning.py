"""From the options that a user gives to a `Plan`, in one pass: first the task, then the defaults
for that task, then what the user has set in their place."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from grid._support.errors import (
    InputError,
    require_choice,
    require_names,
    require_seed,
    require_whole,
)
from selfplay.engine.game import Rules, X, parse_seats
from selfplay.engine.lookup import find_game
from selfplay.learning.algorithms import Algorithm, AlgorithmLike, find_algorithm
from selfplay.learning.settings import DECLARED, MAX_EPISODES, plain
from selfplay.players.agent import Agent
from selfplay.players.greedy import PatternPlayer, TablePlayer
from selfplay.players.lookup import (
    Candidate,
    choose_game,
    find_player,
    parse_player,
    refuse_idle_options,
)
from selfplay.tables.options import PlayerOptions
from selfplay.training.choose_settings import SettingsChooser, uses_patterns
from selfplay.training.plan import LEAGUE, SELF, Plan, Share, read_mix, settle_shares
from selfplay.training.presets import PRESETS, Presets, default_opponent, usual_algorithms
from selfplay.training.run_options import BOARD_OPTIONS, RUN_OPTIONS, WORLD_OPTIONS, flag_text
from selfplay.training.world import World, WorldTable, load_world_table, open_world

Usual: TypeAlias = Callable[[Rules | World, bool], dict[str, Any]]
"""From the task, and whether it is learned on patterns, to a command's own defaults. Those may
include its `algos`."""


def plan_league(
    algos: Sequence[AlgorithmLike],
    options: dict[str, Any],
    usual: Usual = lambda task, patterns: {},
    resuming: bool = False,
) -> Plan:
    """One league, in which `algos` share the `episodes`."""
    chooser = SettingsChooser(Presets(), compared=False)
    plans = plan_runs(algos, options, chooser, usual, together=True)
    if not resuming:  # A stored run keeps its settings, even those that never did anything.
        chooser.refuse_idle()
    return replace(plans[0], learners=tuple(plan.learners[0] for plan in plans))


def plan_rivals(algos: Sequence[AlgorithmLike], options: dict[str, Any]) -> list[Plan]:
    """A run for each of `algos`, which are to be compared."""
    chooser = SettingsChooser(Presets())
    plans = plan_runs(algos, options, chooser, lambda task, _: shorter_if_large(task, options))
    chooser.refuse_idle()
    return plans


def shorter_if_large(task: Rules | World, options: dict[str, Any]) -> dict[str, Any]:
    """Many full runs on a game that is too large to list would take an hour."""
    is_large = isinstance(task, Rules) and not task.enumerable
    return {"preset": "quick"} if is_large and options.get("episodes") is None else {}


def plan_runs(
    algos: Sequence[AlgorithmLike],
    options: dict[str, Any],
    chooser: SettingsChooser,
    usual: Usual,
    together: bool = False,
) -> list[Plan]:
    """A plan for each algorithm. Those that will play `together` get a share of the episodes."""
    given = {name: plain(value) for name, value in options.items() if value is not None}
    require_names("option", given, [*DECLARED, *RUN_OPTIONS, "world", *WORLD_OPTIONS])
    require_seed(given.get("seed", 0))
    require_choice("the preset", given.get("preset", "default"), PRESETS)
    algorithms = [find_algorithm(algo) for algo in algos]

    plan = _in_a_world(given) if "world" in given else _in_a_game(given)
    inherited = inherited_settings(plan.start_from, plan.task)
    patterns = uses_patterns(plan.task, inherited | given)

    given = usual(plan.task, patterns) | given
    usual_algos = given.get("algos") or usual_algorithms(plan.task, patterns)
    algorithms = algorithms or list(map(find_algorithm, usual_algos))
    preset = given.get("preset", "default")
    if isinstance(plan.task, Rules) and not plan.against:
        usual_mix = read_mix(default_opponent(preset, patterns))
        plan = replace(plan, against=_seated(usual_mix, plan.task, plan.seats, PlayerOptions()))

    if together:
        algorithms = _as_members(algorithms, given.pop("episodes", None))
    settings = {name: given[name] for name in DECLARED if name in given}
    learners = (
        chooser.choose(plan, preset, each, algorithms, inherited, settings) for each in algorithms
    )
    return [replace(plan, learners=(learner,)) for learner in learners]


def _as_members(algorithms: list[Algorithm], shared: int | None) -> list[Algorithm]:
    """Each with a name of its own, and its part of the `shared` episodes."""
    count, members, seen = len(algorithms), [], Counter[str]()
    if shared is not None:
        what = "episodes, which the learners share," if count > 1 else "episodes"
        require_whole(what, shared, count, MAX_EPISODES)
        if own := [each.name for each in algorithms if "episodes" in each.options]:
            raise InputError(f"{own[0]} has episodes of its own, so --episodes cannot be shared")
    for index, algorithm in enumerate(algorithms):
        seen[algorithm.name] += 1
        number = f" #{seen[algorithm.name]}" * (seen[algorithm.name] > 1)
        budget = {"episodes": shared // count + (index < shared % count)} if shared else {}
        members.append(
            replace(algorithm, name=algorithm.name + number, options=algorithm.options | budget)
        )
    return members


def _in_a_world(given: dict[str, Any]) -> Plan:
    _refuse(given, BOARD_OPTIONS, "is for board games, and not for worlds")
    source = getattr(given.get("start_from"), "table", given.get("start_from"))
    if source is not None and not isinstance(source, WorldTable):
        source = load_world_table(source)
    world = open_world(given["world"], **{name: given.get(name) for name in WORLD_OPTIONS})
    return Plan(world, (), (X,), (), int(given.get("seed", 0)), source)


def _in_a_game(given: dict[str, Any]) -> Plan:
    """Unless the game is given, the agent to start from tells it, or those among the opponents."""
    _refuse(given, WORLD_OPTIONS, "needs --world")
    seats, misere = parse_seats(given.get("seats", "both")), given.get("misere", False)
    options = PlayerOptions(gravity=given.get("gravity"), time_limit=given.get("time_limit"))
    game = find_game(given["game"], misere, bool(options.gravity)) if "game" in given else None
    if (source := given.get("start_from")) is not None:
        source = find_player(source, game, misere, gravity=options.gravity)
        if not isinstance(source, TablePlayer | PatternPlayer):
            raise InputError(f"{source.name} keeps no values, so --from has nothing to start from")
        game = game or source.game
    candidates = {index: each.loaded(game) for index, each in parse_opponents(given).items()}
    refuse_idle_options(options, list(candidates.values()))
    game = choose_game(list(candidates.values()), game, misere, options.gravity)
    against: tuple[Share, ...] = ()
    if "against" in given:
        mix = read_mix(given["against"])
        mix = [each._replace(who=candidates.get(index, each.who)) for index, each in enumerate(mix)]
        against = _seated(mix, game, seats, options)
    return Plan(game, (), seats, against, int(given.get("seed", 0)), source)


def parse_opponents(options: dict[str, Any]) -> dict[int, Candidate]:
    """The fixed players among them, by their place in the mix."""
    mix = [] if options.get("against") is None else read_mix(options["against"])
    return {
        i: parse_player(each.who) for i, each in enumerate(mix) if each.who not in (LEAGUE, SELF)
    }


def _seated(
    mix: list[Share], game: Rules, seats: tuple[int, ...], options: PlayerOptions
) -> tuple[Share, ...]:
    def seat(who: Any) -> Any:
        if who in (LEAGUE, SELF):
            return who
        candidate = who if isinstance(who, Candidate) else parse_player(who)
        player = candidate.seated(game, options)
        for own in seats:
            player.require_seat(1 - own)
        if player is not candidate.source and game.enumerable:
            _ = player.fingerprint  # That records a function's answers, so its process can end.
            player.close()
        return player

    return settle_shares([each._replace(who=seat(each.who)) for each in mix])


def _refuse(given: dict[str, Any], names: Iterable[str], reason: str) -> None:
    for name in names:
        if given.get(name, False) is not False:
            raise InputError(f"{flag_text(name)} {reason}")


def inherited_settings(source: Any, task: Rules | World) -> dict[str, Any]:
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

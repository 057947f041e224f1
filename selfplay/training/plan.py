"""What a training run is to do, and against whom. The plan alone decides the resulting tables."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from grid._support.errors import InputError, require_number
from selfplay.engine.array_game import ArrayGame
from selfplay.engine.game import Rules
from selfplay.engine.shapes import declared_layout
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.settings import Settings
from selfplay.players.greedy import PatternPlayer
from selfplay.players.mcts import MctsPlayer
from selfplay.players.player import Player
from selfplay.training.world import World

LEAGUE, SELF = "league", "self"
_WITH_SHARE = re.compile(r"(?P<who>.+)=(?P<share>[\d.]+)(?P<percent>%?)")
_LEAST_SHARE = 0.00999
"""Games are dealt out in a cycle of a few hundred, which cannot honour a smaller share."""


class Share(NamedTuple):
    who: Any
    """LEAGUE, SELF or a player."""
    share: float | None
    """Of all games. None leaves it to the league's matchmaking."""

    @property
    def name(self) -> str:
        return str(getattr(self.who, "name", self.who))


def read_mix(against: Any) -> list[Share]:
    """From one opponent, a list, `{opponent: share}`, or text such as `random=0.3,self=0.7`.

    The players are not looked up yet.
    """
    if isinstance(against, Mapping):
        return [Share(_word(who), share) for who, share in against.items()]
    if isinstance(against, list | tuple):
        return [share for each in against for share in read_mix(each)]
    if not isinstance(against, str) or os.path.isfile(against.rpartition(":")[0] or against):  # noqa: PTH113
        return [Share(against, None)]
    if "," in against and not Path(against).is_file():
        return read_mix([part.strip() for part in against.split(",")])
    if (match := _WITH_SHARE.fullmatch(against)) and match["share"].count(".") < 2:
        share = float(match["share"].rstrip(".") or 0) / (100 if match["percent"] else 1)
        return [Share(_word(match["who"]), share)]
    return [Share(_word(against), None)]


def _word(who: Any) -> Any:
    return who.lower() if isinstance(who, str) and who.lower() in (LEAGUE, SELF) else who


def settle_shares(mix: list[Share]) -> tuple[Share, ...]:
    """Shares that add up to 1. What those given leave goes to the league, or evenly to the rest."""
    given = [each.share for each in mix if each.share is not None]
    for share in given:
        require_number("an opponent's share", share, 1e-6, 1e9)
    words = [each.who for each in mix if isinstance(each.who, str)]
    if not mix or len(set(words)) < len(words):
        raise InputError("--against needs an opponent, and takes league and self only once each")

    takers = [each for each in mix if each.share is None]
    if LEAGUE in words:  # The others without a share are its members.
        takers = [each for each in takers if each.who == LEAGUE]
    if takers and sum(given) >= 1:
        raise InputError(f"the shares add up to {sum(given):g}, leaving none for {takers[0].name}")
    total = 1 if takers else sum(given)
    settled = []
    for each in mix:
        if each.share is not None:
            each = each._replace(share=each.share / total)
        elif each in takers:
            each = each._replace(share=(1 - sum(given)) / len(takers))
        if each.share is not None and each.share < _LEAST_SHARE:
            raise InputError(
                f"{each.name} would get {each.share:.2%} of the games; the least is 1%"
            )
        settled.append(each)
    return tuple(settled)


def describe_mix(mix: tuple[Share, ...], exactly: bool = False) -> str:
    """In words; or `exactly`, so that the text changes whenever a player's moves do."""
    words = []
    for each in mix:
        name = each.who.fingerprint if exactly and isinstance(each.who, Player) else each.name
        words.append(
            name if each.share in (None, 1) else f"{name}={each.share:.{12 if exactly else 3}g}"
        )
    return ",".join(words)


@dataclass(frozen=True)
class Plan:
    task: Rules | World
    learners: tuple[tuple[Algorithm, Settings], ...]
    seats: tuple[int, ...]
    against: tuple[Share, ...]
    """Empty on a world, where there is only chance."""
    seed: int
    start_from: Any = None
    """The agent or table whose values the learners begin with."""

    @property
    def episodes(self) -> int:
        return sum(settings.episodes for _, settings in self.learners)

    @property
    def in_league(self) -> bool:
        return any(each.who == LEAGUE for each in self.against)

    @property
    def fixed_players(self) -> list[Player]:
        return [each.who for each in self.against if isinstance(each.who, Player)]

    def affordable_games(self, seconds: float) -> int:
        """About how many games the opponents that search can play in that time."""
        each_game = sum(
            (share or 1) * who.seconds_a_game
            for who, share in self.against
            if isinstance(who, MctsPlayer)
        )
        return int(float(f"{seconds / max(each_game, 1e-12):.1g}"))

    @property
    def notes(self) -> list[str]:
        """What a report must mention about the opponents."""
        return [note for player in self.fixed_players for note in player.notes]

    def describe(self) -> dict[str, Any]:
        """Everything but the settings that decides the result, as plain data."""
        algos = [algorithm.identity for algorithm, _ in self.learners]
        facts: dict[str, Any] = {"algo": algos}
        if isinstance(self.task, World):
            facts["task"] = self.task.fingerprint
        else:
            facts = {"game": self.task.identity, **facts, "seats": list(self.seats)}
            facts["against"] = describe_mix(self.against, exactly=True)
        if isinstance(self.task, ArrayGame) and not self.task.enumerable:
            facts["shape and patterns"] = declared_layout(self.task)
        if self.start_from:
            facts["from"] = _digest_of_values(self.start_from)
        return facts | {"seed": self.seed}


def _digest_of_values(source: Any) -> str:
    if isinstance(source, PatternPlayer):
        values = source.tables.weights
    else:
        values = source.table.values if isinstance(source, Player) else source.q  # type: ignore[attr-defined]
    return hashlib.sha256(values.tobytes()).hexdigest()[:16]

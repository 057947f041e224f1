"""What a training run is to do. The plan and nothing else decides the resulting tables."""

import hashlib
from dataclasses import dataclass
from typing import Any

from selfplay.game.rules import Game
from selfplay.learning.algorithms import Algorithm
from selfplay.learning.settings import Settings
from selfplay.players.pattern_player import PatternPlayer
from selfplay.players.player import Player
from selfplay.training.opponents import LEAGUE, Share, describe_mix
from selfplay.training.world import World


@dataclass(frozen=True)
class Plan:
    task: Game | World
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
            against = describe_mix(self.against, exactly=True)
            facts = (
                {"game": str(self.task)} | facts | {"seats": list(self.seats), "against": against}
            )
        if self.start_from:
            facts["from"] = _digest_of_values(self.start_from)
        return facts | {"seed": self.seed}


def _digest_of_values(source: Any) -> str:
    if isinstance(source, PatternPlayer):
        values = source.tables.weights
    else:
        values = source.table.values if isinstance(source, Player) else source.q  # type: ignore[attr-defined]
    return hashlib.sha256(values.tobytes()).hexdigest()[:16]

"""The games between two entrants: computed if they can be, and otherwise sampled."""

import zlib
from dataclasses import dataclass

import numpy as np

from grid._support.arrays import Floats
from selfplay.engine import passes
from selfplay.engine.passes import Odds
from selfplay.judging.entrants import Entrant
from selfplay.judging.sampling import PlayedGames, play_games, share_interval
from selfplay.players.built_in import BUILT_IN
from selfplay.players.player import Player, graph_for, is_exact, remembering_policies

_BYTES_FOR_POLICIES = 350_000_000


@dataclass(frozen=True)
class Pairing:
    x: str
    o: str
    x_wins: float
    draws: float
    o_wins: float
    distinct_games: int | None
    """None if they are endless, or the odds are sampled or a mean over several seeds."""
    exact: bool = True
    """False if the odds are sampled. Only then are the fields below set."""
    games: int | None = None
    interval: tuple[float, float] | None = None
    """The 95% interval of `x_wins`."""
    different_games: int | None = None


@dataclass(frozen=True, eq=False)
class Meeting:
    pairing: Pairing
    x_scores: Floats
    """X's score in each repeat."""
    noisy: bool
    """Whether another seed could give another result."""


class Referee:
    """Plays each pairing `repeats` times over, and remembers the result.

    Each repeat has its own seed of every algorithm and its own share of the sampled `games`. So
    the repeats are independent, and how much they differ shows all the noise that there is.
    """

    def __init__(
        self,
        players: list[Player],
        repeats: int,
        games: int,
        openings: int,
        seed: int,
        by_seat: bool,
    ) -> None:
        """Ranked `by_seat`, an entrant plays all its games in a row, and so need not be kept."""
        self.repeats, self.games, self.openings, self.seed = repeats, games, openings, seed
        self._meetings: dict[tuple[Entrant, Entrant], Meeting] = {}
        room = 4
        if exact := [player for player in players if is_exact(player)]:
            self._graph = graph_for(*exact)
            room = max(room, _BYTES_FOR_POLICIES // (8 * self._graph.moves))
        self.policy_of = remembering_policies(
            min(room, repeats + 2 * len(BUILT_IN)) if by_seat else room
        )

    def meet(self, x: Entrant, o: Entrant) -> Meeting:
        if (x, o) not in self._meetings:
            self._meetings[x, o] = self._play(x, o)
        return self._meetings[x, o]

    def _play(self, x: Entrant, o: Entrant) -> Meeting:
        noisy = x.trained or o.trained
        if is_exact(x.players[0], o.players[0]):
            odds, by_repeat = self._computed(x, o)
            is_one_pair = len(x.players) == len(o.players) == 1
            count = self._count_games(x.players[0], o.players[0]) if is_one_pair else None
            pairing = Pairing(x.name, o.name, *Odds(*odds.tolist()), count)
        else:
            played = self._sampled(x, o)
            games, outcomes = len(played.outcomes), played.outcomes.reshape(self.repeats, -1)
            by_repeat = np.stack([np.mean(outcomes == result, axis=1) for result in (1, 0, -1)], 1)
            shares = Odds(*by_repeat.mean(axis=0).tolist())
            if not (noisy or self.openings) and played.is_the_only_game(x.player(0), o.player(0)):
                pairing = Pairing(x.name, o.name, *shares, distinct_games=1)
            else:
                sample = games, share_interval(shares.x_wins, games), played.different
                pairing, noisy = Pairing(x.name, o.name, *shares, None, False, *sample), True
        x_scores = np.broadcast_to(by_repeat[:, 0] + by_repeat[:, 1] / 2, self.repeats)
        return Meeting(pairing, x_scores, noisy)

    def _computed(self, x: Entrant, o: Entrant) -> tuple[Floats, Floats]:
        """The mean odds over all pairs of seeds, and what each repeat has to do with them."""
        by_pair = np.array(
            [[self._odds(first, second) for second in o.players] for first in x.players]
        )
        mean = by_pair.mean(axis=(0, 1))
        # A repeat stands off the mean by what its X does against every O, plus the reverse.
        x_effects, o_effects = by_pair.mean(axis=1) - mean, by_pair.mean(axis=0) - mean
        return mean, mean + x_effects + o_effects

    def _policies(self, x: Player, o: Player) -> tuple[Floats, Floats]:
        return self.policy_of(x, self._graph), self.policy_of(o, self._graph)

    def _odds(self, x: Player, o: Player) -> Odds:
        return passes.odds(self._graph, *self._policies(x, o), self.openings)

    def _count_games(self, x: Player, o: Player) -> int | None:
        return passes.distinct_games(self._graph, *self._policies(x, o), self.openings)

    def _sampled(self, x: Entrant, o: Entrant) -> PlayedGames:
        """The games of all repeats, in their order."""
        seeds = max(len(x.players), len(o.players))
        pairs = [(x.player(seed), o.player(seed)) for seed in range(seeds)]
        title = f"{x.name} v {o.name}"
        # Seeded by the names, so that it does not matter who else has entered.
        random = np.random.default_rng([self.seed, zlib.crc32(title.encode(errors="replace"))])
        games = -(-self.games // self.repeats) * self.repeats  # Rounded up to equal shares.
        played = [play_games(*pair, games // len(pairs), random, self.openings) for pair in pairs]
        return PlayedGames(
            [line for each in played for line in each.lines],
            np.concatenate([each.outcomes for each in played]),
        )

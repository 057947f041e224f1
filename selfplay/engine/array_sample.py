"""What seeded random games show of a game on an array: its size, its values, what it costs to
play, and whether its symmetries hold.

Agent files know a large game by this sample, so a change to how it is drawn needs a migration.
"""

import hashlib
import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid._support.jit import kernel
from selfplay.engine.array_code import ENTRY
from selfplay.engine.array_rules import ArrayRules
from selfplay.engine.compiled import copy_state
from selfplay.engine.game import CUT_OFF

MOST_SYMMETRIES = 400
_COST_OF_A_CALL = 60
_POSITIONS, _POSITIONS_IF_SLOW, _POSITIONS_TO_CHECK = 60_000, 10_000, 40


@dataclass(frozen=True, eq=False)
class Sample:
    """A row for each position, game after game."""

    states: Ints
    entries: Ints
    ply: Ints
    move_count: Ints
    move: Ints
    seat_or_result: Ints

    @staticmethod
    def of(rules: ArrayRules, start: Ints, entries: int, slow: bool) -> "Sample":
        rows = _POSITIONS_IF_SLOW if slow else _POSITIONS
        states, facts = np.zeros((rows, len(start)), np.int64), np.zeros((rows, 4), np.int64)
        draws = (np.random.SFC64(0).random_raw(rows) >> 1).astype(np.int64)
        _play_at_random(rules, start, draws, CUT_OFF, states, facts)
        whole_games = np.flatnonzero(facts[:, 0] == 0)[-1]
        states, facts = states[:whole_games], facts[:whole_games]
        return Sample(states, states.view(ENTRY)[:, :entries], *facts.T)

    @property
    def _ends(self) -> Ints:
        return np.flatnonzero(np.append(self.ply[1:], 0) == 0)

    @property
    def games(self) -> int:
        return len(self._ends)

    @property
    def cut_off(self) -> int:
        return int(np.count_nonzero(self.move_count[self._ends]))

    @property
    def longest(self) -> int:
        return int(self.ply.max())

    @property
    def highest_move(self) -> int:
        return int(self.move.max())

    @property
    def repeats(self) -> bool:
        """Whether a position came twice in one game."""
        in_its_game = _hashes(self.states) + np.cumsum(self.ply == 0)
        return len(np.unique(in_its_game)) < len(in_its_game)

    def averages(self) -> tuple[int, int, Floats]:
        """The plies of a game, the moves of a position, and how often each entry changes."""
        changed = (self.entries[1:] != self.entries[:-1])[self.ply[1:] > 0].mean(axis=0)
        moves = self.move_count[self.move_count > 0]
        return math.ceil(self.ply[self._ends].mean()), math.ceil(moves.mean()), changed

    def to_check(self) -> Ints:
        """A few positions from all stages of the game, and a few ends."""
        spread = np.linspace(0, len(self.states) - 1, _POSITIONS_TO_CHECK).astype(int)
        return np.asarray(self.states[[*spread, *self._ends[: _POSITIONS_TO_CHECK // 4]]])

    def extremes(self) -> Ints:
        """Those with the least and the greatest entry, which a move might make overflow."""
        return np.asarray(self.states[[self.entries.min(1).argmin(), self.entries.max(1).argmax()]])

    def shows_more_than(self, positions: int) -> bool:
        """The birthday problem: among that many positions, one pair in so many would be alike, or
        more. Games begin alike and may end alike, so it is tried on the middle and the late plies.
        """
        stages = np.quantile(self.ply, [[0.2, 0.8], [0.4, 1]])
        chosen = ((first <= self.ply) & (self.ply <= last) for first, last in stages)
        return any(self._pairs_for_each_match(rows) > 3 * positions for rows in chosen)

    def _pairs_for_each_match(self, rows: Bools) -> float:
        """Pairs from two different games. Two more matches are imagined, lest luck decide."""
        _, state = np.unique(_hashes(self.states[rows]), return_inverse=True)
        game = (np.cumsum(self.ply == 0) - 1)[rows]
        state, game = np.divmod(np.unique(state * self.games + game), self.games)

        def pairs_within(groups: Ints) -> int:
            sizes = np.bincount(groups)
            return int(sizes @ (sizes - 1)) // 2

        return (math.comb(len(state), 2) - pairs_within(game)) / (pairs_within(state) + 2)

    def digest(self, *more: Ints) -> str:
        arrays = self.entries, self.move_count, self.move, self.seat_or_result, *more
        joined = b"".join(each.astype("<i2").tobytes() for each in arrays)
        return hashlib.sha256(joined).hexdigest()[:24]


@kernel
def _play_at_random(
    rules: ArrayRules, start: Ints, draws: Ints, most_plies: int, states: Ints, facts: Ints
) -> None:
    """Fill `states` with games, one after another. `facts` gets a row for each: its ply, its number
    of moves, the move played, and the seat to move or, at the end, what it pays X."""
    ply, moves = 0, rules.next_moves[0]
    for row in range(len(states)):
        if ply:
            rules.advance(states[row - 1], facts[row - 1, 2], states[row])
        else:
            copy_state(start, states[row])
        count = rules.list_moves(states[row], moves)
        facts[row, 0], facts[row, 1] = ply, count
        facts[row, 2] = moves[draws[row] % count] if count else 0
        facts[row, 3] = rules.seat_of(states[row]) if count else rules.paid(states[row])
        ply = ply + 1 if count and ply < most_plies else 0


def _hashes(states: Ints) -> Ints:
    entries = states.view(ENTRY)
    return np.asarray(entries @ np.random.default_rng(0).integers(2**63, size=entries.shape[1]))


def closed_symmetries(game: Any, declared: Iterable[Any]) -> Ints:
    """All that follow from the declared ones, a column each. Those of the board alone leave the
    other entries where they are."""
    entries = np.arange(game.entries)
    found, needed = {tuple(entries.tolist()): None}, []
    if not isinstance(declared, Iterable):
        raise InputError(f"`symmetries` in {game} must be a list of permutations of its array")
    for number, each in enumerate(declared):
        image = np.ravel(each)
        if image.dtype.kind not in "iu" or sorted(image) != entries[: max(len(image), 2)].tolist():
            raise InputError(
                f"symmetries[{number}] in {game} is {each!r:.200}. It must hold each place of the "
                f"array once, from 0 to {game.entries - 1}, or each place of the board"
            )
        image = np.concatenate([image, entries[len(image) :]]).astype(int)
        if tuple(image.tolist()) in found:
            continue
        _require_symmetry(game, image, number)
        needed.append(image)
        for known in (waiting := list(found)):
            waiting += (new := {tuple(g[list(known)].tolist()) for g in needed} - found.keys())
            found |= dict.fromkeys(new)
            if len(found) > MOST_SYMMETRIES:
                raise InputError(
                    f"{game}'s symmetries give more than {MOST_SYMMETRIES} in all, and each costs "
                    "time; declare fewer"
                )
    return np.array(sorted(found), np.int32).T


def _require_symmetry(game: Any, image: Ints, number: int) -> None:
    """A turned state must have the same seat to move, result and turned successors."""

    def turned(state: bytes) -> bytes:
        return bytes(game.key_of(game.state_of(state)[image]))

    def facts(state: bytes, seen: Callable[[bytes], bytes]) -> object:
        after = {seen(game.play(state, move)) for move in game.moves(state)}
        return game.turn(state), game.result(state), after

    ends = game.sample.states[game.sample.move_count == 0][:200]  # One wrong line shows only here.
    for state in map(game.state_in, [*game.sample.to_check(), *ends]):
        if facts(state, turned) != facts(turned(state), bytes):
            raise InputError(
                f"symmetries[{number}] in {game} is no symmetry: {game.text(state)} does not play "
                f"like {game.text(turned(state))}. Leave it out; or, if an entry holds a "
                "cell's number, which cannot turn with the board, keep a flag for each cell instead"
            )


def lines_run(function: Callable[..., Any], calls: list[Any]) -> int:
    """What a call costs, in look-ups of a weight: a power of 2, so that small edits leave it be."""
    cost, usual = 0, sys.gettrace()

    def count(frame: Any, event: str, _: Any) -> Any:
        nonlocal cost
        cost += 1
        return count

    sys.settrace(count)
    try:
        for arguments in calls:
            function(*arguments)
    finally:
        sys.settrace(usual)
    return int(2 ** round(math.log2(_COST_OF_A_CALL + cost / len(calls))))

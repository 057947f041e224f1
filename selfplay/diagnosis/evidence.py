"""One seat's entries, sorted into kinds of move, and the range of each under the settings that its
author gave or that the entries show beyond doubt.

A move that surely ends the game is always updated towards one reward, whatever the algorithm, the
exploration or the opponent. So such moves can show that reward.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from selfplay.diagnosis.ranges import UNBOUNDED, Limits, Span, allowed_values
from selfplay.engine.game import Graph
from selfplay.players.greedy import TablePlayer
from selfplay.players.saved_table import SavedTable
from selfplay.tables.coding import FINISHED, OCCUPIED
from selfplay.tables.move_facts import MoveFacts, move_facts
from selfplay.tables.table import assign_slots

KINDS = {
    "wins": "win at once",
    "draws": "are sure to draw",
    "losses": "are sure to lose",
    "open": "may end the game",
    "quiet": "cannot end the game",
}
"""Each move is of one kind, by what can happen before its maker's next turn."""
MANY = 100
"""Among so many learned moves of a kind, some have been visited once and some again."""


_ROUNDING, _APPROXIMATION = 0.006, 0.5
"""Shares of a win by which a value may miss its range: saved to two decimals, or in a network."""
MOST_STEP = 0.25
"""A step reward that is not given is taken to be within this share of a win."""


class Rewards(NamedTuple):
    win: float
    draw: float
    loss: float


class Meant(NamedTuple):
    """The settings that a table's author meant. None is unknown."""

    gamma: float | None = None
    rewards: Rewards | None = None
    step_reward: float | None = None
    initial_value: float | None = None


@dataclass(frozen=True)
class KindOfMove:
    """The learned values of one kind, beside the range that any of them is allowed."""

    kind: str
    count: int
    learned: Span | None
    allowed: tuple[float | None, float | None]
    """None where settings that are unknown leave it open."""
    outside: int
    """Each move has a range of its own, which may be narrower than its kind's."""


@lru_cache(maxsize=2)
def kinds_of(facts: MoveFacts) -> dict[str, Bools]:
    """For each move: whether it is of each of the KINDS, or of some that cut across those."""

    def surely_ends_in(result: int) -> Bools:
        other_reply = facts.some_reply(~facts.ends | (facts.result != -result))
        return np.where(facts.ends, facts.result == result, ~other_reply)

    wins, draws, losses = map(surely_ends_in, (1, 0, -1))
    worst, best = allowed_values(
        facts, Limits((1, 1), (0, 0), (-1, -1), (1, 1), (0, 0), (0, 0)), False
    )
    return {
        "wins": wins,
        "draws": draws,
        "losses": losses,
        "open": ~(wins | draws | losses | facts.quiet),
        "quiet": facts.quiet,
        "risky": facts.risks_loss,
        "hopeless": best == 0,
        "early": facts.quiet & ~facts.graph.per_move(facts.graph.per_position(facts.wins)),
        "forks": facts.quiet & ~facts.some_reply(~facts.some_reply(facts.wins)),
        "before a draw": facts.quiet & (best == worst),
    }


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each array has an element for each entry that the table has for `seat`."""

    player: TablePlayer
    facts: MoveFacts
    seat: int
    moves: Ints
    """One move of the graph for each entry."""
    values: Floats
    initial_value: float | None

    @staticmethod
    def gather(player: TablePlayer, graph: Graph, seat: int, start: float | None) -> "Evidence":
        facts, slots = move_facts(graph), assign_slots(graph, player.table.layout)
        a_move = np.empty(len(slots.keys), np.intp)
        a_move[slots.of_move] = np.arange(graph.moves)
        present = (slots.seat == seat) & player.table.has(slots.keys)
        if isinstance(player, SavedTable) and player.reading.wins_by_rule:
            present &= ~facts.ends[a_move]
        values = player.table.lookup(slots.keys)[present]
        return Evidence(player, facts, seat, a_move[present], values, start)

    def is_of(self, kind: str) -> Bools:
        return kinds_of(self.facts)[kind][self.moves]

    def learned(self, kind: str) -> Floats:
        return self.values[self.is_of(kind) & self.moved]

    @cached_property
    def moved(self) -> Bools:
        """The entries that learning has changed. A table keeps no other trace of a visit."""
        return np.asarray(~np.isclose(self.values, self.start, rtol=1e-7, atol=0))

    @property
    def start(self) -> float:
        return self.player.table.default if self.known_start is None else self.known_start

    @cached_property
    def known_start(self) -> float | None:
        """What entries began as. Afterstates that end the game may have begun at their reward."""
        afterstates = self.player.table.layout.afterstates
        known = self.initial_value, self.shown_start, self._shared("forks") if afterstates else None
        return next((start for start in known if start is not None), None)

    @cached_property
    def shown_start(self) -> float | None:
        return self._shared("wins")

    def _shared(self, kind: str) -> float | None:
        """Only the starting value can be common among both `kind` and moves that cannot win."""
        (values, counts), (others, other_counts) = (
            np.unique(self.values[self.is_of(each)], return_counts=True)
            for each in (kind, "hopeless")
        )
        shared, here, there = np.intersect1d(values, others, return_indices=True)
        times = np.minimum(counts[here], other_counts[there])
        commonest = 2 * times.max(initial=0) > min(
            counts.max(initial=0), other_counts.max(initial=0), 10
        )
        return float(shared[times.argmax()]) if commonest and times.max() >= 3 else None

    @cached_property
    def may_have_begun_at_random(self) -> bool:
        """From one start, and with one α, the moves that end a game share a few values."""
        ending = self.values[~(self.is_of("open") | self.is_of("quiet"))]
        return self.initial_value is None and 2 * len(np.unique(ending)) > len(ending)

    def spare(self, fault: int) -> tuple[Ints, Floats]:
        """The boards and values of a saved table's entries for which there is no move."""
        if not isinstance(self.player, SavedTable):
            return np.empty(0, int), np.empty(0)
        coding = self.player.reading.coding
        values, (x_marks, o_marks) = coding.entries.records.values, coding.marks
        wanted = (coding.moves == fault) & np.isfinite(values)
        if fault == FINISHED and not coding.entries.afterstates:
            wanted &= (x_marks | o_marks) >> np.maximum(coding.cells, 0) & 1 == 0
        return coding.facts.find(x_marks[wanted], o_marks[wanted]), values[wanted]

    @cached_property
    def has_penalty(self) -> bool:
        """Whether it has learned something for taken cells."""
        return len(np.unique(self.spare(OCCUPIED)[1])) > 1

    def ladder(self, kind: str) -> tuple[float, float] | None:
        """With a fixed α, an entry whose target never changes has gone 1 - (1 - α)ⁿ of the way
        after n visits. If the values climb so: the first step, and each next one over the last."""
        rungs = np.unique(self.learned(kind).astype(np.float32)).astype(float) - self.start
        if len(rungs) < 3 or rungs[0] * rungs[-1] < 0:
            return None
        first, second, third = np.diff(np.sort(abs(rungs))[:3], prepend=0).tolist()
        is_geometric = abs(third * first - second**2) <= 1e-4 * second**2
        return (first * float(np.sign(rungs[0])), second / first) if is_geometric else None

    def target(self, kind: str) -> float | None:
        """What moves of one kind are being updated towards, if the table leaves no doubt."""
        if kind in KINDS and (ladder := self.ladder(kind)) and ladder[1] < 1 - 1e-4:
            return float(f"{self.start + ladder[0] / (1 - ladder[1]):.4g}")
        values = self.learned(kind)
        scale = float(abs(values).max(initial=0)) or 1.0
        distinct = np.unique(np.round(values / scale, 13)) * scale
        wins = self.learned("wins")
        if len(distinct) == 1 and len(wins) >= MANY and np.ptp(wins) < 1e-12 * abs(wins[0]):
            return float(distinct[0])
        # Entries that have been visited very often crowd together at their target.
        crowded = distinct[1:-1][distinct[2:] - distinct[:-2] < 1e-9 * scale]
        crowded = crowded[abs(crowded - self.start) > 1e-6 * scale]
        return float(crowded[abs(crowded - self.start).argmax()]) if len(crowded) else None


@dataclass(frozen=True, eq=False)
class Case:
    """One seat's entries, and what is known of their training."""

    evidence: Evidence
    meant: Meant
    approximate: bool = False

    @cached_property
    def win(self) -> float | None:
        """The reward for a win, as given, or as all winning moves show it."""
        if self.meant.rewards:
            return self.meant.rewards.win
        target, wins = self.evidence.target("wins"), self.evidence.learned("wins")
        return target if target and 0 < wins.max() <= 1.0001 * target else None

    @cached_property
    def fit(self) -> tuple[Limits, Floats]:
        """The limits that suit the table best, and each entry's range under them. Whatever is
        unknown gets the benefit of the doubt."""
        evidence, limits = self.evidence, self._first_limits()
        tried = [(limits, allowed := self.allowed(limits))]
        above, below = self.misses(allowed)
        if self.meant.step_reward is None and (above & evidence.is_of("hopeless")).any():
            limits = limits._replace(step=(limits.step[0], -limits.step[0]))  # A step may pay.
            tried.append((limits, allowed := self.allowed(limits)))
            above, below = self.misses(allowed)
        if evidence.initial_value is evidence.shown_start is None and above.any() != below.any():
            start = float(
                evidence.values[above].max() if above.any() else evidence.values[below].min()
            )
            limits = limits._replace(start=(start, start))  # No entry need still show it.
            tried.append((limits, self.allowed(limits)))
        return next((each for each in tried if not np.any(self.misses(each[1]))), tried[0])

    def _first_limits(self) -> Limits:
        evidence, meant, start = self.evidence, self.meant, self.evidence.start

        def span(known: float | None, least: float, most: float) -> Span:
            return (least, most) if known is None else (known, known)

        win, draw, loss = meant.rewards or self._shown_rewards()
        wins, losses = span(win, 0, UNBOUNDED), span(loss, -UNBOUNDED, 0)
        begun = None if evidence.may_have_begun_at_random else start
        return Limits(
            win=wins,
            draw=span(draw, losses[0], wins[1]),
            loss=losses,
            gamma=span(meant.gamma, 0, 1),
            step=span(meant.step_reward, -MOST_STEP * abs(wins[1]), 0),
            start=span(begun, min(start, -1), max(start, 1)),
            has_penalty=evidence.has_penalty,
        )

    def _shown_rewards(self) -> tuple[float | None, float | None, float | None]:
        evidence = self.evidence
        draw, loss = evidence.target("draws"), evidence.target("losses")
        if not (evidence.player.table.layout.afterstates or len(evidence.learned("draws"))):
            draw = evidence.start  # Any draw that paid something would have moved its entry.
        better = min(each for each in (self.win, draw, UNBOUNDED) if each is not None)
        return self.win, draw, loss if loss is not None and loss < better else None

    def allowed(self, limits: Limits) -> Floats:
        """The ranges of its entries, for the way of bootstrapping that suits them better."""
        facts, moves = self.evidence.facts, self.evidence.moves
        usual = allowed_values(facts, limits, negamax=False)[:, moves]
        if not (missed := np.sum(self.misses(usual))):
            return usual
        if not self.meant.rewards:  # A draw that the opponent makes shows as minus its reward.
            limits = limits._replace(draw=(-limits.win[1], limits.win[1]))
        if self.meant.step_reward is None:  # One seat's cost would be the other's gain.
            limits = limits._replace(step=(0, 0))
        negamax = allowed_values(facts, limits, negamax=True)[:, moves]
        return negamax if np.sum(self.misses(negamax)) < missed else usual

    def misses(self, allowed: Floats) -> tuple[Bools, Bools]:
        """The entries that are above their range, and those below it."""
        room = (_APPROXIMATION if self.approximate else _ROUNDING) * abs(self.win or 1)
        return self.evidence.values > allowed[1] + room, self.evidence.values < allowed[0] - room

    @property
    def assumptions(self) -> str:
        limits, parts = self.fit[0], ["α is at most 1"]
        if not self.meant.rewards:
            parts.append("a win pays 0 or more, and a loss less than a draw")
        if self.meant.step_reward is None:
            parts.append(f"a step costs at most {MOST_STEP:.0%} of a win, and pays nothing")
        if self.meant.initial_value is None:
            parts.append(
                "values began at " + " to ".join(f"{v:zg}" for v in sorted({*limits.start}))
            )
        return "; ".join(parts)

    def kinds(self) -> list[KindOfMove]:
        evidence, (_, allowed), found = self.evidence, self.fit, []
        outside = np.any(self.misses(allowed), axis=0)
        for kind in KINDS:
            if (chosen := evidence.is_of(kind)).any():
                values = np.nan_to_num(evidence.learned(kind), posinf=UNBOUNDED, neginf=-UNBOUNDED)
                learned = (float(values.min()), float(values.max())) if len(values) else None
                ends = allowed[0, chosen].min(), allowed[1, chosen].max()
                low, high = (float(end) if abs(end) < 1e50 else None for end in ends)
                found.append(
                    KindOfMove(kind, len(values), learned, (low, high), int(outside[chosen].sum()))
                )
        return found

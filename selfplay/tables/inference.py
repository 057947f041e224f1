"""Working out a table's coding from its content.

The rules leave few readings: under the others, boards are impossible or moves fall on taken
cells. Among those few, the values decide, because a learner's winning moves stand out from all
its other moves. What neither settles is refused.
"""

from collections.abc import Iterator
from itertools import permutations, product
from math import sqrt
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats
from grid._support.errors import InputError
from selfplay.game.rules import O, X
from selfplay.tables.coding import FEW_ENTRIES, NO_SUCH_CELL, Coding
from selfplay.tables.entries import MOST_STRAY, Entries
from selfplay.tables.move_facts import MoveFacts
from selfplay.tables.options import TableOptions
from selfplay.tables.symbols import FREE, symbols_of

_AS_GOOD = 0.02
"""Two shares of stray entries that differ by less do not tell two codings apart."""


class Lead(NamedTuple):
    """How far one group of values lies above another."""

    size: float
    """The chance that a value of the first is the higher, less the chance that it is the lower."""
    sureness: float
    """The same in standard errors, as in the Mann-Whitney test."""


def find_coding(
    splits: list[Entries], facts: MoveFacts, options: TableOptions, from_python: bool
) -> Coding:
    codings = [coding for entries in splits for coding in _codings(entries, facts, options)]
    if not codings:
        found = ", ".join(filter(None, splits[0].symbols))
        raise InputError(f"its boards are written in {found}, which does not fit --symbols")
    documented = next(filter(is_documented, codings), None)
    if documented and documented.stray_share <= MOST_STRAY and not _counts_from_0(documented):
        return documented
    if documented and len(documented.moves) < FEW_ENTRIES:
        codings = [documented]

    closest = min(codings, key=lambda coding: (coding.stray_share, not coding.is_literal))
    lists_every_board = closest.entries.boards == 3**facts.graph.game.cells
    if closest.stray_share > MOST_STRAY and not lists_every_board:
        raise _too_many_strays(closest)
    fitting = [each for each in codings if each.stray_share <= closest.stray_share + _AS_GOOD]
    fitting = [each for each in fitting if not each.column_first] or fitting
    fitting = [each for each in fitting if NO_SUCH_CELL not in each.moves] or fitting
    if from_python:  # In Python, cells count from 0.
        fitting = [each for each in fitting if each.moves_from == 0] or fitting
    # Codings that put every learned entry in the same place are one reading.
    readings: dict[bytes, Coding] = {}
    for coding in fitting:
        readings.setdefault(np.maximum(coding.moves[coding.entries.learned], -1).tobytes(), coding)
    return _by_values(list(readings.values()))


def is_documented(coding: Coding) -> bool:
    """Whether this is our own CSV, read as docs/tables.md describes it."""
    entries = coding.entries
    from_1 = entries.afterstates or (coding.moves_from == 1 and entries.moves.shape[1] == 1)
    in_letters = coding.is_literal and coding.symbols[0] in FREE
    return entries.records.documented and in_letters and from_1


def _counts_from_0(coding: Coding) -> bool:
    return coding.stray_share > 0 and bool((coding.entries.moves == 0).sum() > 1)


def _codings(entries: Entries, facts: MoveFacts, options: TableOptions) -> Iterator[Coding]:
    own_marks = [False, True] if options.marks is None else [options.marks == "own"]
    moves_from = [0, 1] if options.moves_from is None else [options.moves_from]
    column_first = [False, True][: max(1, entries.moves.shape[1])]
    cells = facts.graph.game.cells
    given = options.symbols and [symbols_of(part, cells)[0] for part in options.symbols.split(",")]
    for own, roles in product(own_marks, permutations(range(3))):
        free, *marks = symbols = [entries.symbols[role] for role in roles]
        if given:
            if any(found not in ("", named) for found, named in zip(symbols, given, strict=True)):
                continue
        elif FREE in marks or free in ("X", "O"):
            continue
        for first, turned in product(moves_from[: 1 if entries.afterstates else 2], column_first):
            yield Coding(entries, facts, roles, own, first, turned)


def _too_many_strays(coding: Coding) -> InputError:
    entries, strays = coding.entries, coding.strays
    first = int(strays.argmax())
    return entries.records.error(
        entries.rows[first],
        f"{coding.fault(first)}. {strays.sum():,} of {entries.learned.sum():,} entries break the "
        f"rules, which is too many to skip, even in the closest reading ({coding})",
    )


def _by_values(readings: list[Coding]) -> Coding:
    if len(readings) == 1:
        return readings[0]
    leads = {coding: [_winning_lead(coding, seat) for seat in (X, O)] for coding in readings}
    # Winning moves may stand out downwards too: whose values they are is settled afterwards.
    size = {coding: sum(abs(lead.size) for lead in leads[coding]) for coding in readings}
    sureness = {coding: sum(abs(lead.sureness) for lead in leads[coding]) for coding in readings}
    best = max(readings, key=sureness.__getitem__)
    level = [
        coding
        for coding in readings
        if size[best] - size[coding] < 0.2 or sureness[best] - sureness[coding] < 3
    ]
    literal = [coding for coding in readings if coding.is_literal]
    # The letters X and O are taken at their word, unless winning moves are clearly best otherwise.
    if len(literal) == 1 and (literal[0] in level or max(leads[best]).size < 0.5):
        return literal[0]
    if len(level) == 1:
        return best
    one, other = (literal if len(literal) > 1 else level)[:2]
    raise InputError(
        f"it can be read in two ways, and its values do not tell which: ({one}) or ({other}). "
        f"{_deciding_option(one, other)}"
    )


def _deciding_option(one: Coding, other: Coding) -> str:
    if one.own_marks != other.own_marks:
        return "Give --marks fixed or --marks own"
    if one.symbols != other.symbols:
        first, second = (",".join(symbol or "?" for symbol in c.symbols) for c in (one, other))
        return f"Give --symbols={first} or --symbols={second}"
    if one.moves_from != other.moves_from:
        return "Give --moves-from 0 or --moves-from 1"
    return "Save it with the header board,move,value"


def _winning_lead(coding: Coding, seat: int, only_over_risks: bool = False) -> Lead:
    facts, values = coding.facts, coding.entries.values
    placed = (coding.moves >= 0) & (facts.seat[coding.moves] == seat) & ~np.isnan(values)
    values, moves = values[placed], coding.moves[placed]
    # Padding is left out, unless it is the top value: settled wins look just like padding.
    telling: Bools = coding.entries.learned[placed] | (values == values.max(initial=-np.inf))
    risky = facts.risks_loss[moves]
    # Under misère no move wins at once, and it is the losing ones that stand out.
    good = ~risky if facts.graph.game.misere else facts.wins[moves]
    bad = risky if only_over_risks else ~good
    high, low = (
        values[kind & telling] if (kind & telling).any() else values[kind] for kind in (good, bad)
    )
    return _lead(high, low)


def _lead(high: Floats, low: Floats) -> Lead:
    if len(high) == 0 or len(low) == 0:
        return Lead(0, 0)
    low = np.sort(low)
    below, not_above = low.searchsorted(high, "left"), low.searchsorted(high, "right")
    size = float((below + not_above).mean() / len(low) - 1)
    return Lead(size, size * sqrt(3 * len(high) * len(low) / (len(high) + len(low) + 1)))


def seat_directions(coding: Coding) -> list[int]:
    """By seat: +1 if winning moves are valued above those that risk a loss, -1 if below, else 0."""
    leads = [_winning_lead(coding, seat, only_over_risks=True) for seat in (X, O)]
    return [
        int(np.sign(lead.size)) if abs(lead.size) >= 0.3 and abs(lead.sureness) >= 3 else 0
        for lead in leads
    ]

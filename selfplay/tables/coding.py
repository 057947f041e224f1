"""A table's *coding* is one way to read its symbols and moves. Its content says which is right.

The rules leave few readings: under the others, boards are impossible or moves fall on taken
cells. Among those few, the values decide, because a learner's winning moves stand out from all
its other moves. What neither settles is refused.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from math import sqrt
from typing import NamedTuple

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.game import O, X
from selfplay.tables.entries import Entries
from selfplay.tables.move_facts import MoveFacts
from selfplay.tables.options import TableOptions
from selfplay.tables.symbols import FREE, MOST_STRAY, symbols_of

IMPOSSIBLE, FINISHED, OCCUPIED, NO_SUCH_CELL = -1, -2, -3, -4
"""What an entry gets in place of a move."""
_AS_GOOD = 0.02
"""Two shares of stray entries that differ by less do not tell two codings apart."""
_ENTRIES_AT_ONCE = 1 << 18
FEW_ENTRIES = 20
"""In a table with fewer, an entry that breaks the rules is most likely a slip of the keyboard."""


@dataclass(frozen=True, eq=False)
class Coding:
    entries: Entries
    facts: MoveFacts
    roles: tuple[int, ...]
    """Which symbol is the free cell, which is X (or the agent), and which is the other."""
    own_marks: bool
    """Whether the agent wears the same symbol in both seats."""
    moves_from: int
    column_first: bool = False

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(self.entries.symbols[role] for role in self.roles)

    @property
    def is_literal(self) -> bool:
        """Whether the letter X is X, and O is O."""
        return not self.own_marks and self.symbols[1] in "X" and self.symbols[2] in "O"

    @property
    def marks(self) -> tuple[Ints, Ints]:
        """The cells of X, and of O."""
        mine, theirs = (self.entries.cells_with[role] for role in self.roles[1:])
        if not self.own_marks:
            return mine, theirs
        # On an even board X is to move, and O has just moved.
        is_even = np.bitwise_count(mine) == np.bitwise_count(theirs)
        agent_is_x = is_even != self.entries.afterstates
        return np.where(agent_is_x, mine, theirs), np.where(agent_is_x, theirs, mine)

    @cached_property
    def cells(self) -> Ints:
        """The cell of each entry's move, or -1."""
        game, moves = self.facts.game, self.entries.moves - self.moves_from
        if moves.shape[1] == 1:
            return np.where((moves[:, 0] >= 0) & (moves[:, 0] < game.cells), moves[:, 0], -1)
        row, column = moves.T[::-1] if self.column_first else moves.T
        inside = (row >= 0) & (row < game.rows) & (column >= 0) & (column < game.columns)
        return np.where(inside, row * game.columns + column, -1)

    @cached_property
    def moves(self) -> Ints:
        """The graph's move for each entry, or why it has none."""
        (x_marks, o_marks), moves = self.marks, np.empty(len(self.entries.moves), np.int32)
        for start in range(0, len(moves), _ENTRIES_AT_ONCE):
            part = slice(start, start + _ENTRIES_AT_ONCE)
            moves[part] = self._moves_on(self.facts.find(x_marks[part], o_marks[part]), part)
        return moves

    def _moves_on(self, position: Ints, part: slice) -> Ints:
        if self.entries.afterstates:
            move = np.where(position == 0, FINISHED, self.facts.arrival[position])
            return np.where(position < 0, IMPOSSIBLE, move)
        cell = self.cells[part]
        move, legal = self.facts.move_at(position, cell), self.facts.legal_cells[position]
        faults = [position < 0, cell < 0, legal == 0, move < 0]
        return np.select(faults, [IMPOSSIBLE, NO_SUCH_CELL, FINISHED, OCCUPIED], move)

    @property
    def strays(self) -> Bools:
        """The entries that speak against this coding."""
        entries, moves = self.entries, self.moves
        if (moves >= 0).all():
            return moves < 0
        # A table with a value for every cell of each board has to put something in the taken ones.
        every_cell = len(moves) >= 0.95 * entries.boards * self.facts.game.cells
        excused = [OCCUPIED] if every_cell else []
        # Many learners make a row for a board before they see that its game is over.
        if entries.afterstates or len(moves) >= FEW_ENTRIES:
            excused.append(FINISHED)
        return np.asarray((moves < 0) & ~np.isin(moves, excused) & entries.learned)

    @cached_property
    def stray_share(self) -> float:
        strays = int(self.strays.sum())
        return strays and strays / int(self.entries.learned.sum())

    def fault(self, entry: int) -> str:
        """Why an entry has no move."""
        game = self.facts.game
        x_marks, o_marks = (int(marks[entry]) for marks in self.marks)
        text = game.text((x_marks, o_marks))
        move = ", ".join(map(str, self.entries.moves[entry].tolist()))
        if self.moves[entry] == OCCUPIED:
            return f"cell {self.cells[entry] + 1} of board {text} is occupied"
        if self.moves[entry] == FINISHED:
            return f"the game on board {text} is over, so it has no move"
        if self.moves[entry] == NO_SUCH_CELL:
            named = "the move" if "-" in move else f"move {move}"
            return f"{named} is not a cell, if moves count from {self.moves_from}"
        try:
            Board.parse(text, game)
        except InputError as problem:
            return str(problem)
        return f"board {text!r} is impossible"

    def __str__(self) -> str:
        free, first, second = (symbol or "nothing" for symbol in self.symbols)
        roles = ("the agent", "its opponent") if self.own_marks else ("X", "O")
        words = [] if free == FREE else [f"{free} is free"]
        if self.is_literal:
            words.append("X and O as written")
        else:
            words += [f"{first} is {roles[0]}", f"{second} is {roles[1]}"]
        words += ["it lists the move to play"] * self.entries.records.best_only
        if self.entries.afterstates:
            words.append("boards are afterstates")
        elif self.entries.moves.shape[1] == 1:
            words.append(f"moves are cells from {self.moves_from}")
        else:
            pair = "(column, row)" if self.column_first else "(row, column)"
            words.append(f"moves are {pair} from {self.moves_from}")
        return ", ".join(filter(None, [*words, self.entries.remark]))


class Lead(NamedTuple):
    """How far one group of values lies above another."""

    size: float
    """The chance that a value of the first is the higher, less the chance that it is the lower."""
    sureness: float
    """The same in standard errors, as in the Mann-Whitney test."""


def find_codings(
    splits: list[Entries], facts: MoveFacts, options: TableOptions, from_python: bool
) -> list[Coding]:
    """The right coding or, where the content does not tell, those that remain."""
    codings = [coding for entries in splits for coding in _codings(entries, facts, options)]
    if not codings:
        found = ", ".join(filter(None, splits[0].symbols))
        raise InputError(f"its boards are written in {found}, which does not fit --symbols")
    documented = next(filter(is_documented, codings), None)
    if documented and documented.stray_share <= MOST_STRAY and not _counts_from_0(documented):
        return [documented]
    if documented and len(documented.moves) < FEW_ENTRIES:
        codings = [documented]

    closest = min(codings, key=lambda coding: (coding.stray_share, not coding.is_literal))
    lists_every_board = closest.entries.boards == 3**facts.game.cells
    if closest.stray_share > MOST_STRAY and not lists_every_board:
        raise _too_many_strays(closest)
    fitting = [each for each in codings if each.stray_share <= closest.stray_share + _AS_GOOD]
    # Values would hardly all be legal moves by chance.
    fitting = [each for each in fitting if each.entries.records.best_only] or fitting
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
    cells = facts.game.cells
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
    """The likely bugs are named too, since a table like this cannot be diagnosed."""
    entries, strays, cause = coding.entries, coding.strays, ""
    if np.mean(coding.moves[strays] == OCCUPIED) > 0.5:
        x_marks, o_marks = coding.marks
        positions = coding.facts.find(x_marks, o_marks)
        last_mover = np.where(np.bitwise_count(x_marks | o_marks) % 2, x_marks, o_marks)
        if np.all(last_mover[strays] >> coding.cells[strays] & 1):
            cause = ": it is filed under the board after that move, where the board before is due"
        elif coding.facts.symmetries_kept_once(positions[positions >= 0]) is not None:
            cause = ": its boards were turned to one of each class, but the moves were not turned"
        cause = f". The move does not belong to its board{cause}"
    first = int(strays.argmax())
    return entries.records.error(
        first,
        f"{coding.fault(first)}. {strays.sum():,} of {entries.learned.sum():,} entries break the "
        f"rules, which is too many to skip, even in the closest reading ({coding}){cause}",
    )


def _by_values(readings: list[Coding]) -> list[Coding]:
    if len(readings) == 1:
        return readings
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
        return literal
    return literal if len(literal) > 1 else level


def two_readings(one: Coding, other: Coding) -> InputError:
    return InputError(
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
    facts, values = coding.facts, coding.entries.records.values
    placed = (coding.moves >= 0) & (facts.seat[coding.moves] == seat) & ~np.isnan(values)
    values, moves = values[placed], coding.moves[placed]
    # Padding is left out, unless it is the top value: settled wins look just like padding.
    telling: Bools = coding.entries.learned[placed] | (values == values.max(initial=-np.inf))
    risky = facts.risks_loss[moves]
    # Under misère no move wins at once, and it is the losing ones that stand out.
    good = ~risky if facts.game.misere else facts.wins[moves]
    if coding.entries.afterstates and not good.any():  # It leaves finished boards to the rules.
        good = ~risky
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

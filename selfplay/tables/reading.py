"""Reading anyone's table: a container gives entries, and their content gives the coding."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from selfplay.exact.graph import Graph, enumerate_game
from selfplay.game.rules import Game, O, X
from selfplay.tables import coding as faults
from selfplay.tables.coding import Coding
from selfplay.tables.containers import read_records
from selfplay.tables.entries import find_entries
from selfplay.tables.inference import find_coding, is_documented, seat_directions
from selfplay.tables.layouts import Layout, assign_slots
from selfplay.tables.move_facts import move_facts
from selfplay.tables.nested import nested_records
from selfplay.tables.options import TableOptions
from selfplay.tables.table import Table

_WHOSE = {"mover": "the mover's", "x": "X's", "o": "O's"}
_SKIPPED = {
    faults.IMPOSSIBLE: "impossible boards",
    faults.FINISHED: "finished games",
    faults.OCCUPIED: "occupied cells",
    faults.NO_SUCH_CELL: "cells off the board",
}


@dataclass(frozen=True, eq=False)
class Reading:
    name: str
    table: Table
    """Its values are to the mover."""
    seats: tuple[int, ...]
    notes: list[str]
    """How it was read, and what was skipped or is missing."""
    coding: dict[str, Any]
    """The options that would ask for this reading."""


def read_table(source: Any, game: Game, options: TableOptions) -> Reading:
    """`source` is a path, or a dict or array."""
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    facts = move_facts(enumerate_game(game, False))
    try:
        with _without_collecting_garbage():
            records = read_records(path, game) if path else nested_records(source, game)
            entries = find_entries(records, game)
        coding = find_coding(entries, facts, options, from_python=not path)
        return _build(path.stem if path else "table", coding, options)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as problem:
        where = str(path or "the table")
        joint = ", " if str(problem).startswith("line ") else ": "
        message = str(problem) if where in str(problem) and path else f"{where}{joint}{problem}"
        raise InputError(message) from None


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """A large table is millions of live lists, and searching them again and again takes long."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _build(name: str, coding: Coding, options: TableOptions) -> Reading:
    entries, graph = coding.entries, coding.facts.graph
    layout = Layout(entries.afterstates, symmetric=False)
    slots = assign_slots(graph, layout)
    kept = _usable(coding, options.keep_faults)
    kept = _without_repeats(coding, kept, slots.of_move[coding.moves[kept]])
    if len(kept) == 0:
        raise InputError("it has no row for any move")
    slot = slots.of_move[coding.moves[kept]]
    values, seat = entries.values[kept], slots.seat[slot]

    whose = options.values_for or _whose_values(coding, options.keep_faults)
    if whose != "mover":
        values = np.where(seat == "xo".index(whose), values, 0.0 - values)
    seats, seat_notes = _trained_seats(name, coding, values, seat)
    default = float(options.missing or 0)
    missing_words = f"they count as {default:g}"
    if entries.best_only and options.missing is None:
        default = float(values.min()) - max(1.0, abs(float(values.min())))
        missing_words = "it plays the listed move, or any move on a board that it does not list"

    notes = [f"{name} was read so: {coding}, values are {_WHOSE[whose]}."]
    if is_documented(coding) and whose == "mover" and not entries.afterstates:
        notes = []  # There was nothing to work out.
    in_seats = np.isin(seat, seats)
    expected = sum(_slots_by_seat(graph, layout)[each] for each in seats)
    if missing := expected - int(in_seats.sum()):
        notes.append(f"{name} lacks {missing:,} of {expected:,} rows; {missing_words}.")
    notes += _skipped(name, coding) + seat_notes
    table = Table(graph.game, layout, slots.keys[slot[in_seats]], values[in_seats], default)
    found = {
        "marks": "own" if coding.own_marks else "fixed",
        "symbols": ",".join(symbol or f"?{role}" for role, symbol in enumerate(coding.symbols)),
        "moves_from": coding.moves_from,
        "values_for": whose,
    }
    return Reading(name, table, seats, notes, found)


def _usable(coding: Coding, keep_faults: bool) -> Ints:
    """The entries for legal moves that have a value."""
    entries, placed = coding.entries, coding.moves >= 0
    values = entries.values
    # NaN is how arrays say "no entry". Beside huge values it is what is left of an overflow.
    if not entries.records.documented and not (np.abs(values[placed]) > 1e30).any():
        placed &= ~np.isnan(values)
    broken: Bools = placed & ~np.isfinite(values)
    if broken.any() and not keep_faults:
        first = int(broken.argmax())
        problem = f"value {values[first]} is not a finite number; selfplay diagnose may tell why"
        raise entries.records.error(entries.rows[first], problem)
    return np.flatnonzero(placed)


def _without_repeats(coding: Coding, kept: Ints, slot: Ints) -> Ints:
    """One entry for each slot, in the order of the slots. Repeats must agree, or be padding."""
    entries, records = coding.entries, coding.entries.records
    padding = np.zeros(len(kept), bool) if records.documented else ~entries.learned[kept]
    order = np.argsort(2 * slot.astype(np.int64) + padding, kind="stable")
    kept, slot, padding = kept[order], slot[order], padding[order]
    repeats, values = slot[1:] == slot[:-1], entries.values[kept]
    if (conflict := repeats & (values[1:] != values[:-1]) & ~padding[1:]).any():
        earlier, later = entries.rows[kept[conflict.argmax() :][:2]]
        what = "board (no column is 'move')" if entries.afterstates else "board and move"
        if records.lines is None:
            keys = [" ".join(repr(key[row]) for key in records.keys) for row in (earlier, later)]
            raise InputError(f"{keys[0]} and {keys[1]} are two values for the same position")
        line = records.lines[earlier]
        raise records.error(later, f"line {line} has another value for the same {what}")
    return kept[np.diff(slot, prepend=-1) > 0]


def _whose_values(coding: Coding, keep_faults: bool) -> str:
    if is_documented(coding) or coding.entries.best_only:
        return "mover"
    directions = seat_directions(coding)
    if directions == [1, -1] and not coding.own_marks:
        return "x"
    if -1 not in directions or keep_faults:
        return "mover"
    seats = " and ".join("XO"[seat] for seat in (X, O) if directions[seat] < 0)
    other = {"X": "o", "O": "x"}.get(seats)
    advice = f"If all values are {_WHOSE[other]}, give --values-for {other}. " if other else ""
    raise InputError(
        f"its values look reversed: as {seats}, winning moves are worth less than moves that risk "
        f"a loss. {advice}To judge it as it is, give --values-for mover; "
        "selfplay diagnose looks for the cause"
    )


def _trained_seats(
    name: str, coding: Coding, values: Floats, seat: Ints
) -> tuple[tuple[int, ...], list[str]]:
    present = [each for each in (X, O) if (seat == each).any()]
    untrained = [each for each in present if _is_untouched(values[seat == each])]
    # An array has rows for both seats whether it was meant to or not; our own CSV means them.
    keeps_all = untrained == present or is_documented(coding)
    verdict = "plays at random there" if keeps_all else "is not judged in that seat"
    notes = [
        f"{name} is untrained as {'XO'[each]}: its values are all the same, so it {verdict}."
        for each in untrained
    ]
    return tuple(each for each in present if keeps_all or each not in untrained), notes


def _is_untouched(values: Floats) -> bool:
    """All 0, or a great many that are all some other starting value."""
    return bool((values == (values[0] if len(values) > 1000 else 0)).all())


def _skipped(name: str, coding: Coding) -> list[str]:
    entries = coding.entries
    unplaced = coding.moves[(coding.moves < 0) & ~np.isnan(entries.values)]
    counts = {f"for {what}": int((unplaced == fault).sum()) for fault, what in _SKIPPED.items()}
    if entries.afterstates:
        del counts["for finished games"]  # Only the empty board, which no move makes.
    records = entries.records
    counts["that are no entries"] = records.left_out + len(records.values) - len(entries.rows)
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return [f"{name} has values that were skipped: {', '.join(parts)}."] if parts else []


@lru_cache(maxsize=4)
def _slots_by_seat(graph: Graph, layout: Layout) -> list[int]:
    return [int(np.count_nonzero(assign_slots(graph, layout).seat == seat)) for seat in (X, O)]

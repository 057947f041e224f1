"""Reading anyone's table: a container gives entries, their content gives the coding, and the rows
that are there show how its author's code plays it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.errors import InputError
from grid._support.terminal import without_collecting_garbage
from grid._support.words import listing
from selfplay.engine.game import Layout, O, X, parse_seats
from selfplay.engine.k_in_a_row import Game
from selfplay.tables import coding as faults
from selfplay.tables.coding import (
    Coding,
    find_codings,
    is_documented,
    seat_directions,
    two_readings,
)
from selfplay.tables.containers import naming_the_file, open_data
from selfplay.tables.entries import Entries, find_entries
from selfplay.tables.move_facts import MoveFacts, move_facts
from selfplay.tables.nested import members_of, records_of
from selfplay.tables.options import TableOptions
from selfplay.tables.symbols import Unreadable
from selfplay.tables.table import Table, assign_slots

_WHOSE = {"mover": "the mover's", "x": "X's", "o": "O's"}
_SKIPPED = {
    faults.IMPOSSIBLE: "impossible boards",
    faults.FINISHED: "finished games",
    faults.OCCUPIED: "occupied cells",
    faults.NO_SUCH_CELL: "cells off the board",
}


_TABLE_NAME = re.compile(r"(?i)(.*\.)?_?[qv](_?(table|values?))?")
_WAY_ON = (
    'In Python, selfplay.read_data("{}") gives its content without running code, to turn into '
    '{{(board, cell): value}}: see "Any other form" in docs/tables.md'
)


@dataclass(frozen=True, eq=False)
class Reading:
    name: str
    table: Table
    """Its values are to the mover."""
    seats: tuple[int, ...]
    notes: list[str]
    """How it was read, and what was skipped or is missing."""
    coding: Coding
    """With all its entries, skipped ones too."""
    values_for: str
    wins_by_rule: bool
    """Whether the values of finished boards are not its own."""

    @property
    def options(self) -> dict[str, Any]:
        """Those that would ask for this reading."""
        symbols = [symbol or f"?{role}" for role, symbol in enumerate(self.coding.symbols)]
        return {
            "marks": "own" if self.coding.own_marks else "fixed",
            "symbols": ",".join(symbols),
            "moves_from": self.coding.moves_from,
            "values_for": self.values_for,
        }


def read_table(source: Any, game: Game, options: TableOptions) -> list[Reading]:
    """`source` is a path, or plain data. There is one reading, unless faults are to be kept."""
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    facts = move_facts(game.graph(False))
    with naming_the_file(path or "the table"):
        try:
            with without_collecting_garbage():
                member, splits = _find_table(open_data(path) if path else source, game)
        except Unreadable as problem:
            raise InputError(
                f"{problem}. {_WAY_ON.format(path.as_posix())}" if path else str(problem)
            ) from None
        codings = find_codings(splits, facts, options, from_python=not path)
        if len(codings) > 1 and not options.keep_faults:
            raise two_readings(*codings[:2])
        return [_build(path.stem if path else "table", member, each, options) for each in codings]


def _find_table(data: Any, game: Game) -> tuple[str, list[Entries]]:
    """The name of the member that is the table, if it has one, and its entries."""
    members, tables, problems = members_of(data, game), {}, []
    for name, member in members.items():
        try:
            tables[name] = find_entries(records_of(member, game), game)
        except InputError as problem:
            problems.append((hasattr(member, "items"), name, problem))
    if problems and (not tables or any(_TABLE_NAME.fullmatch(name) for _, name, _ in problems)):
        raise max(problems, key=lambda each: (bool(_TABLE_NAME.fullmatch(each[1])), each[0]))[2]
    if not tables:
        raise Unreadable("it holds no table of values")
    names = [name for name in tables if not _are_counts(tables[name][-1].records.values)]
    names = list(filter(_TABLE_NAME.fullmatch, names)) or names or list(tables)
    if len(names) == 1:
        return names[0], tables[names[0]]
    # Two that share no board are one for each seat.
    learned = [tables[name][-1].cells_with[:2, tables[name][-1].learned] for name in names]
    if len(names) == 2 and not {*zip(*learned[0], strict=True)} & {*zip(*learned[1], strict=True)}:
        with suppress(InputError):
            both = {"first": members[names[0]], "second": members[names[1]]}
            return listing(names), find_entries(records_of(both, game), game)
    raise Unreadable(f"it holds several tables, {listing(names)}, and nothing says which is played")


def _are_counts(values: Floats) -> bool:
    return bool(np.all((values >= 0) & (values == np.floor(values))))


def _build(name: str, member: str, coding: Coding, options: TableOptions) -> Reading:
    entries, facts, records = coding.entries, coding.facts, coding.entries.records
    layout = Layout(entries.afterstates, symmetric=False)
    slots = assign_slots(facts.graph, layout)
    kept = _without_repeats(coding, _usable(coding, options.keep_faults), slots.of_move)
    if len(kept) == 0:
        raise InputError("it has no row for any move")
    moves, values, learned = coding.moves[kept], records.values[kept], entries.learned[kept]
    how = [f"its member {member}"] * bool(member) + [str(coding)]

    whose = options.values_for or _whose_values(coding, options.keep_faults)
    if whose != "mover":
        values = np.where(facts.seat[moves] == "xo".index(whose), values, 0.0 - values)
    how.append(f"values are {_WHOSE[whose]}")

    boards = (facts.graph.successor if entries.afterstates else facts.position)[moves]
    if (images := facts.symmetries_kept_once(boards[learned])) is not None:
        moves, origin = _with_images(
            facts, moves, np.isin(boards, boards[learned]), images, slots.of_move
        )
        values = values[origin]
        how.append(
            "one board stands for its turns"
            + " and flips" * (len(images) != 4 or facts.game.rows != facts.game.columns)
        )

    seats, seat_notes = _seats(name, coding, moves, values, whose, options)
    in_seats = np.isin(facts.seat[moves], seats)
    moves, values = moves[in_seats], values[in_seats]
    default, missing_words = float(options.missing or 0), f"they count as {options.missing or 0:g}"
    if records.best_only and options.missing is None:
        default = float(values.min()) - max(1.0, abs(float(values.min())))
        missing_words = "it plays the listed move, or any move on a board that it does not list"

    by_rule = (
        entries.afterstates
        and not facts.ends[moves].any()
        and facts.quiet[moves].sum() < len(moves)
    )
    if by_rule:
        moves, values = _with_finished_boards(facts, seats, moves, values, default, slots.of_move)
        how.append("the rules value finished boards")

    how.append(f"it plays {' and '.join('XO'[seat] for seat in seats)}")
    plainly = (
        is_documented(coding) and whose == "mover" and len(how) == 3 and not layout.afterstates
    )
    notes = [] if plainly else [f"{name} was read so: {', '.join(how)}."]
    expected = sum(int(np.count_nonzero(slots.seat == seat)) for seat in seats)
    if (missing := expected - len(moves)) and not records.best_only:
        notes.append(f"{name} lacks {missing:,} of {expected:,} rows; {missing_words}.")
    notes += [f"{name}: {missing_words}."] * records.best_only + _skipped(name, coding) + seat_notes
    table = Table(facts.game, layout, slots.keys[slots.of_move[moves]], values, default)
    return Reading(name, table, seats, notes, coding, whose, bool(by_rule))


def _usable(coding: Coding, keep_faults: bool) -> Ints:
    """The entries for legal moves that have a value."""
    records, placed = coding.entries.records, coding.moves >= 0
    # NaN is how arrays say "no entry". Beside huge values it is what is left of an overflow.
    if not records.documented and not (np.abs(records.values[placed]) > 1e30).any():
        placed &= ~np.isnan(records.values)
    broken: Bools = placed & ~np.isfinite(records.values)
    if broken.any() and not keep_faults:
        first = int(broken.argmax())
        problem = "is not a finite number; selfplay diagnose may tell why"
        raise records.error(first, f"value {records.values[first]} {problem}")
    return np.flatnonzero(placed).astype(np.int32)


def _without_repeats(coding: Coding, kept: Ints, slot_of_move: Ints) -> Ints:
    """One entry for each slot, in the order of the slots. Repeats must agree, or be padding."""
    entries, records = coding.entries, coding.entries.records
    padding = ~entries.learned & (not records.documented)
    kept = kept[np.argsort(2 * slot_of_move[coding.moves[kept]] + padding[kept], kind="stable")]
    is_new = np.diff(slot_of_move[coding.moves[kept]], prepend=np.int32(-1)) > 0
    repeats = np.flatnonzero(~is_new)
    earlier, later = kept[repeats - 1], kept[repeats]
    if (conflicts := (records.values[earlier] != records.values[later]) & ~padding[later]).any():
        one, other = earlier[conflicts.argmax()], later[conflicts.argmax()]
        what = "board (no column is 'move')" if entries.afterstates else "board and move"
        if records.lines is None:
            (board,) = coding.facts.graph.texts(coding.facts.position[coding.moves[[one]]])
            raise InputError(f"it has two values for one move on board {board}")
        raise records.error(
            other, f"line {records.lines[one]} has another value for the same {what}"
        )
    return kept[is_new]


def _whose_values(coding: Coding, keep_faults: bool) -> str:
    directions = [] if coding.entries.records.best_only else seat_directions(coding)
    if directions == [1, -1] and not coding.own_marks:
        return "x"
    if -1 not in directions or keep_faults:
        return "mover"
    seats = " and ".join("XO"[seat] for seat in (X, O) if directions[seat] < 0)
    other = {"X": "o", "O": "x"}.get(seats)
    advice = f"If all values are {_WHOSE[other]}, give --values-for {other}. " if other else ""
    if coding.entries.afterstates:
        advice += "Values of the boards before a move do not say which move to play. "
    raise InputError(
        f"its values look reversed: as {seats}, winning or safe moves are worth less than moves "
        f"that risk a loss. {advice}To judge it as it is, give --values-for mover; "
        "selfplay diagnose looks for the cause"
    )


def _with_images(
    facts: MoveFacts, moves: Ints, on_learned_board: Bools, images: Ints, slot_of_move: Ints
) -> tuple[Ints, Ints]:
    """A move for each slot that the turned boards fill, and the entry that it comes from. Rows
    that are only padding give way."""
    learned, padding = np.flatnonzero(on_learned_board), np.flatnonzero(~on_learned_board)
    positions, cells = facts.position[moves[learned]], facts.graph.cell[moves[learned]]
    turned = [facts.move_at(facts.turned(positions, image), image[cells]) for image in images]
    every_move = np.concatenate([*turned, moves[padding]])
    origin = np.concatenate([*[learned] * len(images), padding])
    _, first = np.unique(slot_of_move[every_move], return_index=True)
    return every_move[first], origin[first]


def _with_finished_boards(
    facts: MoveFacts,
    seats: tuple[int, ...],
    moves: Ints,
    values: Floats,
    default: float,
    slot_of_move: Ints,
) -> tuple[Ints, Floats]:
    """A win is worth more than anything in the table, and a loss less."""
    ending = np.flatnonzero(facts.ends & np.isin(facts.seat, seats))
    largest = max(float(abs(values).max()), abs(default))
    worth = facts.result[ending] * (1.0 if largest < 1 else 2 * largest)
    _, first = np.unique(slot_of_move[np.r_[moves, ending]], return_index=True)
    return np.r_[moves, ending][first], np.r_[values, worth][first]


def _seats(
    name: str, coding: Coding, moves: Ints, values: Floats, whose: str, options: TableOptions
) -> tuple[tuple[int, ...], list[str]]:
    """The seats that it plays, and notes on the others that it has rows for."""
    seat_of = coding.facts.seat[moves]
    present = [seat for seat in (X, O) if (seat_of == seat).any()]
    if options.seat:
        if lacking := set(parse_seats(options.seat)) - set(present):
            raise InputError(f"it has no row for a board on which {'XO'[lacking.pop()]} moves")
        return parse_seats(options.seat), []
    seats, notes = present, []
    untrained = [seat for seat in present if _is_untouched(values[seat_of == seat])]
    for seat in [] if coding.entries.records.best_only else untrained:
        # An array has rows for both seats whether it was meant to or not; our own CSV means them.
        kept = untrained == present or is_documented(coding)
        seats = [each for each in seats if kept or each != seat]
        verdict = "plays at random there" if kept else "is not judged in that seat"
        notes.append(
            f"{name} is untrained as {'XO'[seat]}: its values are all the same, so it {verdict}."
        )
    if len(seats) == 2:
        playing = [seat for seat in seats if _covers_a_game(coding, moves, seat)]
        if len(playing) == 1:
            seats, other = playing, "XO"[1 - playing[0]]
            notes.append(
                f"{name} has rows for {other}, but not for one whole game; --seat both judges them."
            )
    if not options.keep_faults and (
        doubt := _doubt_about_seats(coding, moves, values, whose, seats)
    ):
        raise InputError(f"{doubt}. Say which seat it plays with --seat x, o or both")
    return tuple(seats), notes


def _is_untouched(values: Floats) -> bool:
    """All 0, or a great many that are all some other starting value."""
    return bool((values == (values[0] if len(values) > 1000 else 0)).all())


def _covers_a_game(coding: Coding, moves: Ints, seat: int) -> bool:
    """Whether some game has a row for every move of `seat`, but perhaps a last one."""
    graph = coding.facts.graph
    slots = assign_slots(graph, Layout(coding.entries.afterstates))
    listed = np.zeros(len(slots.keys), bool)
    listed[slots.of_move[moves]] = True
    allowed = listed[slots.of_move] | coding.facts.ends | (coding.facts.seat != seat)
    return coding.facts.can_finish(allowed)


def _doubt_about_seats(
    coding: Coding, moves: Ints, values: Floats, whose: str, seats: list[int]
) -> str:
    facts, entries = coding.facts, coding.entries
    if entries.afterstates and len(seats) == 2 and whose != "mover":
        # A learner that plays both seats expects each of them to take a win that is there.
        for seat in seats:
            offered = values[(facts.seat[moves] != seat) & facts.some_reply(facts.wins)[moves]]
            usual = np.median(values[facts.seat[moves] != seat])
            if np.sum(offered < usual) < 3 * np.sum(offered > usual):
                return f"all its values are {_WHOSE[whose]}, and expect {'XO'[seat]} to miss wins"
    # The last cell of a full game is one seat's. Another seat never gets to try it.
    is_last = (facts.graph.move_count == 1)[facts.position[moves]] & facts.wins[moves]
    earlier = facts.wins[moves] & ~is_last
    if len(seats) == 1 and not entries.afterstates and is_last.sum() >= faults.FEW_ENTRIES:
        start = values[is_last][0]
        if np.all(values[is_last] == start) and np.mean(values[earlier] > start) > 0.5:
            return (
                f"its boards are those on which {'XO'[seats[0]]} moves, but it has never made the "
                "last move of a full game. A learner in the other seat that files each move under "
                "the board before its opponent's move would leave this, and that is a bug"
            )
    return ""


def _skipped(name: str, coding: Coding) -> list[str]:
    entries = coding.entries
    unplaced = coding.moves[(coding.moves < 0) & ~np.isnan(entries.records.values)]
    counts = {f"for {what}": int((unplaced == fault).sum()) for fault, what in _SKIPPED.items()}
    if entries.afterstates:
        del counts["for finished games"]  # Only the empty board, which no move makes.
    counts["that are no entries"] = entries.records.left_out
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return [f"{name} has values that were skipped: {', '.join(parts)}."] if parts else []

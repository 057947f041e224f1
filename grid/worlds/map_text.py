"""From the lines of a map to a world."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from grid._support.arrays import Bools
from grid._support.errors import InputError
from grid._support.sheets import ambiguous_number, is_number
from grid.mdp.outcomes import MOST_REWARD
from grid.worlds import conventions
from grid.worlds.cells import Cells, read_cells
from grid.worlds.grid_world import GridWorld, State
from grid.worlds.layout import MOVING_AI_LEGEND, moving_ai_header, read_settings
from grid.worlds.terrain import CLIFF, FREE, SYMBOLS, Legend, Terrain, terrain_of


def read_map(
    source: str, lines: list[str], legend: Legend, start: State | None, goal: State | None
) -> GridWorld:
    written, legend, settings, notes = _read_table(source, lines, legend)
    cells = replace(written, symbols=list(map(legend.rename, written.symbols)))
    refuse_ambiguous_numbers(cells)
    terrains = [_terrain(cells, code) for code in range(len(cells.symbols))]
    kind = np.array([terrain.kind for terrain in terrains], np.int8)[cells.codes]
    payoff = np.array([terrain.payoff for terrain in terrains])[cells.codes]
    conventions.refuse_floors(written, legend, kind)
    conventions.refuse_codes(written, legend, terrains, moved_goal=goal is not None)
    if goal is None:
        conventions.refuse_finish_line(written, legend, kind)

    winds = np.array([terrain.wind for terrain in terrains], np.int8)
    home = _marked_start(cells, start)
    if not (home or start) and (cliffs := _first_few(kind == CLIFF)):
        raise cells.error(*cliffs[0], "a cliff needs a start, S, to return to")
    if not (first := home or next((at for at in _first_few(kind == FREE) if at != goal), None)):
        raise InputError(f"{source} has no free cell")
    world = GridWorld(
        kind,
        payoff,
        first,
        source,
        wind=winds[cells.codes] if winds.any() else None,
        teleports=_teleports(cells, terrains),
        home=home,
        notes=tuple(notes),
        **settings,
    )
    return world.with_places(start, goal)


def _read_table(
    source: str, lines: list[str], legend: Legend
) -> tuple[Cells, Legend, dict[str, Any], list[str]]:
    """The cells as written, what they mean, the map's own settings, and notes on the reading."""
    settings: dict[str, Any] = {}
    if header := moving_ai_header(lines):
        height, promised = header
        cells = read_cells(source, [""] * height + lines[height:], lambda text: len(text) == 1)
        if cells.codes.shape != promised:
            raise InputError(
                "{} should have {} rows of {} cells, by its header, but has {} of {}".format(
                    source, *promised, *cells.codes.shape
                )
            )
        meanings, notes = Legend(MOVING_AI_LEGEND | legend.meanings), ["read as a Moving AI map"]
    else:
        cells = _below_any_size_line(source, lines, legend)
        cells, skipped = conventions.drop_labels(cells, legend)
        if "" not in legend and not cells.spaces_are_cells:
            conventions.refuse_blank_padding(cells)
        meanings, notes = legend, ["a space is a cell"] if cells.spaces_are_cells else []
        for number, line in cells.titles:
            settings |= (found := read_settings(source, number, line))
            if not found:
                title = line.strip(" ,;\t")[:24]
                skipped.append(f"line {number} ({title!r})")
        if skipped:
            notes.append(f"skipped {', '.join(skipped[:4])}{' and more' * (len(skipped) > 4)}")
    if legend and not any(symbol in legend for symbol in cells.symbols):
        raise InputError(f"{source} has none of the legend's symbols")
    return cells, meanings, settings, notes


def _below_any_size_line(source: str, lines: list[str], legend: Legend) -> Cells:
    """Two numbers above the map are its size, if they are too few for a row and do give that."""
    read = partial(read_cells, source, is_symbol=legend.is_cell, legend=legend)
    if size := re.fullmatch(r"\s*(\d{1,9})[,;x\s]+(\d{1,9})\s*", lines[0]):
        with suppress(InputError):
            cells = read(["", *lines[1:]])
            if sorted(cells.codes.shape) == sorted(map(int, size.groups())) and (
                cells.codes.shape[1] not in (2, len(lines[0].strip()))
            ):
                return replace(cells, titles=[(1, lines[0]), *cells.titles])
    return read(lines)


def refuse_ambiguous_numbers(cells: Cells) -> None:
    if doubtful := ambiguous_number(filter(is_number, cells.symbols)):
        raise cells.error_at_symbol(
            cells.symbols.index(doubtful),
            f"{doubtful} could be a decimal or thousands; write it without the mark, or add a 0",
        )


def _terrain(cells: Cells, code: int) -> Terrain:
    text = cells.symbols[code]
    terrain = terrain_of(text)
    if terrain is None:
        example = f"{text}=#" if text.isprintable() and len(text) < 10 else "X=#"
        in_first_row_only = code not in cells.codes[1:]
        raise cells.error_at_symbol(
            code,
            f"{text[:40]!r} is not a cell; say what it means, as in --legend {example} "
            f"or use {SYMBOLS}" + ". If this line is a title, delete it" * in_first_row_only,
        )
    if max(abs(terrain.payoff), abs(terrain.teleport[1]) if terrain.teleport else 0) > MOST_REWARD:
        raise cells.error_at_symbol(
            code, f"{text[:40]} is beyond the limit of {MOST_REWARD:g} for a finite reward"
        )
    return terrain


def _first_few(mask: Bools) -> list[State]:
    return [divmod(int(at), mask.shape[1]) for at in np.flatnonzero(mask)[:2]]


def _only(cells: Cells, wanted: list[bool], what: str, advice: str = "") -> State | None:
    """The one cell whose symbol is `wanted`, if there is any."""
    found = _first_few(np.array(wanted)[cells.codes]) if any(wanted) else []
    if len(found) > 1:
        row, column = found[0]
        raise cells.error(
            *found[1], f"a second {what}; one is in row {row + 1}, column {column + 1}{advice}"
        )
    return found[0] if found else None


def _marked_start(cells: Cells, chosen: State | None) -> State | None:
    marked = [symbol.upper() == "S" for symbol in cells.symbols]
    if chosen and any(marked) and np.count_nonzero(np.array(marked)[cells.codes]) > 1:
        return None
    return _only(cells, marked, "start", ". Choose one with --start ROW,COL, counted from 0")


def _teleports(cells: Cells, terrains: list[Terrain]) -> dict[State, tuple[State, float]]:
    teleports = {}
    for code, terrain in enumerate(terrains):
        if terrain.teleport:
            name, pay = terrain.teleport
            to = _only(cells, [other.name == name for other in terrains], f"{name}'")
            if to is None:
                raise cells.error_at_symbol(
                    code, f"this teleport leads nowhere; mark a cell {name}'"
                )
            for row, column in np.argwhere(cells.codes == code).tolist():
                teleports[row, column] = to, pay
        elif terrain.name and not any(
            t.teleport and t.teleport[0] == terrain.name for t in terrains
        ):
            raise cells.error_at_symbol(code, f"no teleport, such as {terrain.name}:0, leads here")
    return teleports

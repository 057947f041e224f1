"""What keeps a map from being read as another world. docs/maps.md states these rules.

Our numbers are exits that pay. Elsewhere a number may label a row, stand for a wall, or be the
cost of a step. Labels are dropped only if they cannot be cells. Whatever else has two readings is
refused, with the legend that says which is meant.
"""

import re

import numpy as np

from grid._support.arrays import Bools, Ints
from grid._support.sheets import is_number, parse_number
from grid._support.words import listing
from grid.worlds.cells import Cells
from grid.worlds.terrain import END, FREE, Legend, Terrain, is_terrain

_DOTS = {".", "_", "F", "f"}
_LABEL = re.compile(r"(?P<word>[^\W\d]*) ?(?P<number>\d{1,9})(\.0)?")


def drop_labels(cells: Cells, legend: Legend) -> tuple[Cells, list[str]]:
    """The table without the labels of its rows and columns, and the names of what was dropped."""
    if min(cells.codes.shape) < 2:
        return cells, []
    top, side = (
        [cells.symbols[code] for code in line] for line in (cells.codes[0], cells.codes.T[0])
    )

    names_columns = _counts_up(top[1:]) or not any(map(legend.is_cell, top[1:]))
    has_corner = not (top[0] and legend.is_cell(top[0]))
    if has_corner and names_columns and _counts_up(side[1:]) and len(top) + len(side) > 4:
        return cells.without(rows=1, columns=1), ["the row and column labels"]
    for line, name, rows in [(top, "column", 1), (side, "row", 0)]:
        labels = line[1:] if has_corner and not _counts_up(line) else line
        if len(labels) < 3 or not _counts_up(labels) or all(map(legend.__contains__, labels[1:])):
            continue
        rest = cells.without(rows=rows, columns=1 - rows)
        # A label 0 could be a free cell only in a map that writes its free cells so.
        as_pandas_writes = name == "column" and cells.separator in (",", ";", "\t")
        starts_at_0 = parse_number(line[0]) == 0
        if not is_number(labels[-1]) or (
            starts_at_0 and (not _has_zeros(rest) or (as_pandas_writes and len(labels) > 3))
        ):
            return rest, [f"the {name} labels"]
        exits = ",".join(f"{label}=+{label}" for label in labels[:5] if parse_number(label))
        raise cells.error(
            0,
            0,
            f"this can be read in two ways: {', '.join(labels[:4])} may be {name} labels, or "
            f"cells. Delete them, or say what each of them means, as in --legend {exits}",
        )
    return cells, []


def has_labels(cells: Cells, above: bool, beside: bool) -> bool:
    """Whether the first row, or column, or both could be labels."""
    top, side = (
        [cells.symbols[code] for code in line]
        for line in (cells.codes[0, int(beside) :], cells.codes[int(above) :, 0])
    )
    names_columns = _counts_up(top) or not any(map(is_terrain, top))
    return (names_columns or not above) and (_counts_up(side) or not beside)


def _counts_up(texts: list[str]) -> bool:
    """As 0, 1, 2 do, and col1, col2, col3."""
    labels = [match for text in texts if (match := _LABEL.fullmatch(text))]
    numbers = [int(label["number"]) for label in labels]
    counts = numbers in [list(range(first, first + len(texts))) for first in (0, 1)]
    return counts and len({label["word"] for label in labels}) == 1


def _has_zeros(cells: Cells) -> bool:
    return 0 in map(parse_number, cells.symbols)


def refuse_blank_padding(cells: Cells) -> None:
    """An empty cell is free, but a whole row of them may be a spreadsheet's blank line."""
    if "" not in cells.symbols:
        return
    empty = cells.empty
    rows, columns = np.asarray(empty.all(axis=1)), np.asarray(empty.all(axis=0))
    spelled_out = _DOTS & set(cells.symbols) or _has_zeros(cells)
    if (spelled_out and (rows.any() or columns.any())) or (cells.titles and rows[0]):
        row, column = (int(rows.argmax()), 0) if rows.any() else (0, int(columns.argmax()))
        line = "row" if rows.any() else "column"
        raise cells.error(
            row,
            column,
            f"this empty {line} may be blank space or free cells; delete it, "
            "or if they are free, say so with --legend space=.",
        )


def refuse_floors(cells: Cells, legend: Legend, kind: Ints) -> None:
    """An exit is there to be entered. Numbers that mostly could not be are the costs of steps."""
    unnamed = [is_number(text) and text[0] != "+" and text not in legend for text in cells.symbols]
    if not any(unnamed) or _DOTS & set(cells.symbols):
        return
    free, exits = kind == FREE, np.array(unnamed)[cells.codes] & (kind == END)
    if np.count_nonzero(exits) <= max(2, int(np.count_nonzero(free))):
        return
    counts = np.bincount(cells.codes[exits], minlength=len(unnamed))
    shut_in = np.bincount(cells.codes[exits & ~_beside(free)], minlength=len(unnamed))
    if np.any(2 * shut_in > counts):
        code = int(counts.argmax())
        number = parse_number(cells.symbols[code])
        cost = -abs(number)
        raise cells.error_at_symbol(
            code,
            f"every {cells.symbols[code]} would end the episode, which leaves little room to walk. "
            f"If it is the cost of a step, add --legend {number:g}=. --step-reward {cost:g}, or "
            f"for cells that differ, --legend {number:g}=~{cost:g}. If it is an exit, add "
            f"--legend {number:g}={number:+g}",
        )


def refuse_codes(cells: Cells, legend: Legend, terrains: list[Terrain], moved_goal: bool) -> None:
    """A whole number without a sign may be a code, as 1 often is for a wall."""
    whole = [code for code, text in enumerate(cells.symbols) if _may_be_code(text)]
    doubtful = [code for code in whole if cells.symbols[code] not in legend]
    if not doubtful:
        return
    counts = np.bincount(cells.codes.ravel(), minlength=len(terrains))
    prizes = np.array([each.payoff * (each.kind == END) for each in terrains])
    meanings = {legend.rename(text).upper() for text in cells.symbols}

    def is_plainly_a_reward(code: int) -> bool:
        only_prize = counts[prizes > 0].sum() + moved_goal == 1
        paid_once = counts[prizes == prizes[code]].sum() + (moved_goal and prizes[code] == 1) == 1
        return bool(only_prize or (not _has_zeros(cells) and ("#" in meanings or paid_once)))

    # If the legend shows one number to be a code, they all may be.
    if all(is_number(legend.rename(cells.symbols[code])) for code in whole) and all(
        map(is_plainly_a_reward, doubtful)
    ):
        return
    count_of = {parse_number(cells.symbols[code]): int(counts[code]) for code in doubtful}
    numbers = sorted(count_of)[:9]
    guesses = _likely_meanings(numbers, count_of, meanings | ({"G"} if moved_goal else set()))
    known = [f"{symbol or 'space'}={meaning}" for symbol, meaning in legend.meanings.items()]
    as_codes = ",".join([*known, *(f"{number:g}={guesses[number]}" for number in numbers)])
    as_exits = ",".join([*known, *(f"{number:g}=+{number:g}" for number in numbers)])
    raise cells.error_at_symbol(
        doubtful[0],
        f"{listing([f'{number:g}' for number in numbers])} may be a code, such as for a wall, or "
        f"an exit that pays. Say what each number means, as in --legend {as_codes} or, for exits, "
        f"--legend {as_exits}",
    )


def _may_be_code(text: str) -> bool:
    number = parse_number(text)
    return is_number(text) and text[0] != "+" and number >= 1 and number.is_integer()


def _likely_meanings(
    numbers: list[float], count_of: dict[float, int], present: set[str]
) -> dict[float, str]:
    """Only for the example in a message: a wall, then a start, a goal, and holes."""
    wall = 1 if 1 in count_of else max(numbers, key=count_of.__getitem__)
    guesses = {wall: "#"} if "#" not in present and (wall == 1 or count_of[wall] > 1) else {}
    single = [number for number in numbers if number not in guesses and count_of[number] == 1]
    lacking = [role for role in "SG" if role not in present]
    guesses |= zip(single, lacking[-len(single) :], strict=False)
    return dict.fromkeys(numbers, "H") | guesses


def refuse_finish_line(cells: Cells, legend: Legend, kind: Ints) -> None:
    """F is frozen, and so free. On a race track it is the finish."""
    symbols = [text.upper() for text in cells.symbols]
    if {"F", "."} <= set(symbols) and "F" not in legend and not np.any(kind == END):
        raise cells.error_at_symbol(
            symbols.index("F"),
            "F is a free cell here, which leaves this map without an exit. If it is the finish, "
            "add --legend F=G or, if it is free, --legend F=.",
        )


def _beside(mask: Bools) -> Bools:
    """The cells that have a neighbour in `mask`."""
    wide = np.pad(mask, 1)
    return wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]

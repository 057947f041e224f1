"""Maps that are probably written in another convention than ours.

Our numbers are exits that pay. Elsewhere a number may label a row, stand for a wall, or be the
cost of a step. Labels are dropped. The rest is refused, with the legend that says what is meant.
"""

import numpy as np

from grid._support.arrays import Bools, Floats, Ints
from grid._support.sheets import is_number, parse_number
from grid.worlds.cells import Cells
from grid.worlds.legend import Legend
from grid.worlds.terrain import END, FREE, is_terrain

_DOTS = {".", "_", "F", "f"}


def drop_labels(cells: Cells, legend: Legend) -> tuple[Cells, list[str]]:
    """The table without the numbers of its rows and columns, and the names of what was dropped."""
    if min(cells.codes.shape) < 2:
        return cells, []
    top, side = (
        [cells.symbols[code] for code in line] for line in (cells.codes[0], cells.codes.T[0])
    )
    corner_is_cell = bool(top[0]) and is_terrain(legend.rename(top[0]))
    if not corner_is_cell and _counts_up(top[1:]) and _counts_up(side[1:]):
        return cells.without(rows=1, columns=1), ["the row and column labels"]

    for line, name, rows in [(top, "column", 1), (side, "row", 0)]:
        labels = line if corner_is_cell else line[1:]
        if len(labels) < 3 or not _counts_up(labels):
            continue
        rest = cells.without(rows=rows, columns=1 - rows)
        if all(label in legend for label in labels if parse_number(label)):
            continue
        # Counting from 0 is the mark of a program, unless the whole map is a few small numbers.
        if parse_number(labels[0]) == 0 and (
            len(labels) > 3 or not all(map(is_number, rest.symbols))
        ):
            return rest, [f"the {name} labels"]
        if not any(label in legend for label in labels):
            raise cells.error(
                0,
                0,
                f"{', '.join(labels[:3])} may be {name} labels or exits; delete them, or if they "
                f"are exits, say so with --legend {labels[1]}=+{labels[1]}",
            )
    return cells, []


def _counts_up(texts: list[str]) -> bool:
    numbers = [parse_number(text) if text[:1].isdigit() else None for text in texts]
    return len(texts) > 1 and numbers in [list(range(n, n + len(texts))) for n in (0, 1)]


def refuse_blank_padding(cells: Cells) -> None:
    """An empty cell is free, but a whole row of them may be a spreadsheet's blank line."""
    if "" not in cells.symbols:
        return
    empty = cells.empty
    rows, columns = np.asarray(empty.all(axis=1)), np.asarray(empty.all(axis=0))
    spelled_out = (_DOTS | {"0"}) & set(cells.symbols)
    if (spelled_out and (rows.any() or columns.any())) or (cells.titles and rows[0]):
        row, column = (int(rows.argmax()), 0) if rows.any() else (0, int(columns.argmax()))
        line = "row" if rows.any() else "column"
        raise cells.error(
            row,
            column,
            f"this empty {line} may be blank space or free cells; delete it, "
            "or if they are free, say so with --legend space=.",
        )


def refuse_other_conventions(cells: Cells, kind: Ints, has_goal: bool) -> None:
    """Numbers that lie as floors or walls do are probably no exits."""
    numbers = np.array([parse_number(symbol) for symbol in cells.symbols])
    if not np.nan_to_num(numbers).any():
        return
    has_dots = bool(_DOTS & set(cells.symbols))
    if not has_dots:
        _refuse_floor(cells, kind, numbers)
    if "#" not in cells.symbols and (has_goal or not has_dots):
        _refuse_codes(cells, numbers, has_goal, has_dots)


def _refuse_floor(cells: Cells, kind: Ints, numbers: Floats) -> None:
    """Exits are there to be entered from a free cell. Costs of a step mostly could not be."""
    free = kind == FREE
    numbered = np.isfinite(numbers)[cells.codes] & (kind == END)
    if np.count_nonzero(numbered) <= max(2, int(np.count_nonzero(free))):
        return
    code = int(np.bincount(cells.codes[numbered]).argmax())
    symbol, number, beside_free = cells.symbols[code], numbers[code], _beside(free)
    nowhere_to_walk = not np.any(free & beside_free) and np.any(numbered & ~beside_free)
    mostly_shut_in = -1 <= number < 1 and beside_free[cells.codes == code].mean() < 0.5
    if nowhere_to_walk or mostly_shut_in:
        cost = -abs(number)
        raise cells.error_at_symbol(
            code,
            f"every {symbol} would end the episode, which leaves little room to walk. If it is "
            f"the cost of a step, add --legend {number:g}=. --step-reward {cost:g}, or for cells "
            f"that differ, --legend {number:g}=~{cost:g}. If it is an exit, add "
            f"--legend {number:g}={number:+g}",
        )


def _refuse_codes(cells: Cells, numbers: Floats, has_goal: bool, has_dots: bool) -> None:
    """Prizes are few and far apart. Whole numbers without a sign that are not, may be codes."""
    signed = np.array([symbol[:1] in ("+", "-") for symbol in cells.symbols])
    bare = ~signed & (numbers >= 1) & (numbers == np.floor(numbers))
    prizes, digits = bare[cells.codes], (bare & (numbers < 10))[cells.codes]
    in_a_row = any(
        np.any((one == other) & bare[one])
        for one, other in [
            (cells.codes[1:], cells.codes[:-1]),
            (cells.codes.T[1:], cells.codes.T[:-1]),
        ]
    )
    second_goal = has_goal and np.any(bare & (numbers == 1))  # G is +1 already.
    many = not (has_dots or signed.any()) and (np.count_nonzero(digits) > 2 or second_goal)
    if not (in_a_row or many):
        return
    counts = np.bincount(cells.codes[prizes])
    code = int(min(np.flatnonzero(counts), key=lambda code: (-counts[code], numbers[code])))
    wall = f"{numbers[code]:g}"
    others = [f"{number:g}" for number in np.unique(numbers[bare]) if number != numbers[code]]
    roles = [
        role
        for role, known in [("S", {"S", "s"} & set(cells.symbols)), ("G", has_goal)]
        if not known
    ]
    guesses = zip(others, roles[-len(others) :], strict=False)
    legend = ",".join([f"{wall}=#", *(f"{other}={role}" for other, role in guesses)])
    raise cells.error_at_symbol(
        code,
        f"{wall} looks like a code, such as for a wall, but here a number is an exit that pays. "
        f"Say what it means, as in --legend {legend}; for an exit, --legend {wall}=+{wall}",
    )


def _beside(mask: Bools) -> Bools:
    """The cells that have a neighbour in `mask`."""
    wide = np.pad(mask, 1)
    return wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]

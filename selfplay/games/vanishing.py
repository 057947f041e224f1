"""Vanishing tic-tac-toe. When a seat places its fourth mark, its oldest one goes."""

State = tuple[tuple[int, ...], tuple[int, ...], int]
"""The cells of X and those of O, each oldest first; and the seat to move. Cells count from 0."""

LINES = {(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)}

start: State = ((), (), 0)


def turn(state: State) -> int:
    return state[2]


def moves(state: State) -> list[int]:
    if result(state):
        return []
    return [cell for cell in range(9) if cell not in state[0] + state[1]]


def play(state: State, cell: int) -> State:
    x_cells, o_cells, seat = state
    if seat == 0:
        return (*x_cells[-2:], cell), o_cells, 1
    return x_cells, (*o_cells[-2:], cell), 0


def result(state: State) -> int:
    x_has_line, o_has_line = (tuple(sorted(cells)) in LINES for cells in state[:2])
    return x_has_line - o_has_line


def show(state: State) -> str:
    """A free cell shows its number. The mark that goes next is a small letter."""
    symbols = [str(cell) for cell in range(9)]
    for mark, cells in zip("XO", state[:2], strict=True):
        for cell in cells:
            symbols[cell] = mark.lower() if cells[-3:-2] == (cell,) else mark
    return "\n".join(" ".join(symbols[row : row + 3]) for row in (0, 3, 6))

"""Boards and games drawn in characters, and moves as a person types them. Cells count from 1."""

import re
from collections.abc import Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from grid._support.errors import InputError
from selfplay.engine.board import Board
from selfplay.engine.k_in_a_row import Game
from selfplay.show.screen import console, say

MARK_STYLES = {"X": "bold cyan", "O": "bold yellow", ".": "dim"}
_FAULT_STYLE = "bold red"
_GAP = 2


def draw_board(
    board: Board, free: Mapping[int, str | Text], axes: bool = False, marked: Sequence[int] = ()
) -> Table:
    """The board in a frame, with `free[cell]` in each free cell, and `marked` ones in brackets."""
    game, width = board.game, max(3, *map(len, free.values()), 0)
    # Lines between the cells would not leave room for a wide board.
    roomy = (width + 1) * game.columns < console.width - 4
    frame = Table(box=box.SQUARE if roomy else None, show_header=False, show_lines=True, padding=0)
    width += not roomy
    for _ in range(game.columns):
        frame.add_column(justify="center", min_width=width, no_wrap=True)
    cells = [
        free.get(cell)
        or Text(
            f"[{mark}]" if cell in marked else mark.replace(".", " " if roomy else "."),
            MARK_STYLES[mark],
        )
        for cell, mark in enumerate(board.text)
    ]
    for start in range(0, len(cells), game.columns):
        frame.add_row(*cells[start : start + game.columns])
    if not axes or not roomy:
        return frame
    names = [
        str(column + 1) if game.gravity else chr(ord("a") + column)
        for column in range(game.columns)
    ]
    numbers = "" if game.gravity else "".join(f"\n{row + 1}\n" for row in range(game.rows))
    framed = Table.grid(padding=(0, 1))
    framed.add_row("", Text("".join(f" {name:^{width}}" for name in names), "dim"))
    framed.add_row(Text(numbers, "dim"), frame)
    return framed


def small_board(board: Board, latest: int, style: str = "") -> Text:
    """With no frame, and the mark on cell `latest` in brackets."""
    picture, columns = Text(), board.game.columns
    for start in range(0, len(board), columns):
        # A bracket takes the place of the space beside its mark.
        spaces = [" "] * (columns + 1)
        if start <= latest < start + columns:
            spaces[latest - start : latest - start + 2] = "[]"
        picture.append("\n" * (start > 0) + spaces[0])
        for cell, space in enumerate(spaces[1:], start):
            mark = board.text[cell]
            picture.append(mark, (cell == latest and style) or MARK_STYLES[mark])
            picture.append(space)
    return picture


def show_in_a_row(pictures: Sequence[Text]) -> None:
    from rich.columns import Columns

    say(Columns(pictures, padding=(1, _GAP)))


def fits_in_a_row(game: Game, boards: int) -> bool:
    return game.enumerable and boards * (2 * game.columns + 1 + _GAP) - _GAP <= console.width


def show_game(game: Game, cells: Sequence[int], losing_ply: int | None = None) -> None:
    """A board for each move, if they fit in one row. Otherwise one board, with numbered moves."""
    if not fits_in_a_row(game, len(cells)):
        say(_numbered_moves(game, cells, losing_ply))
        return
    board, pictures = Board(game), []
    for ply, cell in enumerate(cells):
        style = _FAULT_STYLE if ply == losing_ply else ""
        caption = Text(f" {board.to_move} {cell + 1}{' ??' * (ply == losing_ply)}", style)
        board = board.play(cell)
        pictures.append(Text("\n").join([caption, small_board(board, cell, style)]))
    show_in_a_row(pictures)


def _numbered_moves(game: Game, cells: Sequence[int], losing_ply: int | None) -> Text:
    labels = [Text(".", MARK_STYLES["."]) for _ in range(game.cells)]
    for ply, cell in enumerate(cells):
        mark = "XO"[ply % 2]
        labels[cell] = Text(f"{mark}{ply + 1}", MARK_STYLES[mark])
        if ply == losing_ply:
            labels[cell] = Text(f"{mark}{ply + 1}??", _FAULT_STYLE)
    width = max(map(len, labels))
    for label in labels:
        label.align("left", width)
    starts = range(0, game.cells, game.columns)
    return Text("\n").join(Text(" ").join(labels[start : start + game.columns]) for start in starts)


def parse_move(text: str, board: Board) -> int | None:
    """A cell from `5` or `b2` (column, then row from the top); None if `text` is not a move."""
    game = board.game
    if re.fullmatch(r"-?[0-9]{1,9}", text):
        what, most = ("columns", game.columns) if game.gravity else ("cells", game.cells)
        if not 1 <= int(text) <= most:
            raise InputError(f"{what} run from 1 to {most}")
        return board.drop(int(text) - 1) if game.gravity else int(text) - 1
    if not game.gravity and (match := re.fullmatch(r"([a-z]) ?([0-9]{1,9})", text)):
        column, row = ord(match[1]) - ord("a"), int(match[2]) - 1
        if column >= game.columns or not 0 <= row < game.rows:
            raise InputError(f"{text} is off the board")
        return row * game.columns + column
    return None


def move_name(cell: int, game: Game) -> str:
    return f"column {cell % game.columns + 1}" if game.gravity else str(cell + 1)


def list_moves(cells: list[int], game: Game) -> str:
    *others, last = sorted((move_name(cell, game) for cell in cells), key=lambda n: (len(n), n))
    return f"{', '.join(others)} or {last}" if others else last

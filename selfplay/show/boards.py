"""Boards and games drawn in characters, and moves as a person types them. Cells count from 1."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from selfplay.engine.board import Board
from selfplay.engine.game import Move, Rules
from selfplay.engine.k_in_a_row import Game
from selfplay.engine.own_game import numbered_moves
from selfplay.show.screen import console, say

MARK_STYLES = {"X": "bold cyan", "O": "bold yellow", ".": "dim"}
_FAULT_STYLE = "bold red"
_GAP = 2


def draw_board(
    board: Board, free: Mapping[int, str | Text], axes: bool = False, marked: Sequence[int] = ()
) -> Table:
    """The board in a frame, with `free[cell]` in each free cell, and `marked` ones in brackets."""
    game, width = board.grid, max(3, *map(len, free.values()), 0)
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
    picture, columns = Text(), board.grid.columns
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


def show_in_a_row(pictures: Sequence[Text], lines_between: int = 1) -> None:
    from rich.columns import Columns

    say(Columns(pictures, padding=(lines_between, _GAP)))


def fits_in_a_row(game: Rules, boards: int) -> bool:
    if not (isinstance(game, Game) and game.enumerable):
        return False
    return boards * (2 * game.columns + 1 + _GAP) - _GAP <= console.width


def show_game(game: Rules, cells: Sequence[Move], losing_ply: int | None = None) -> None:
    """A board for each move, if they fit in one row. Otherwise one board, with numbered moves."""
    if not isinstance(game, Game):
        _list_game(game, cells, losing_ply)
        return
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


def _list_game(game: Rules, moves: Sequence[Move], losing_ply: int | None) -> None:
    """Where there are no cells to draw on: the moves in words, and the last position."""
    board, words = Board(game), []
    for ply, move in enumerate(moves):
        name = f"{ply + 1}. {board.to_move} {game.move_name(move)}"
        words.append(Text(f"{name} ??", _FAULT_STYLE) if ply == losing_ply else Text(name))
        board = board.play(move)
    show_in_a_row(words, lines_between=0)
    say(str(board))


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


def list_moves(moves: list[Move], game: Rules) -> str:
    *others, last = sorted((game.move_name(move) for move in moves), key=lambda n: (len(n), n))
    return f"{', '.join(others)} or {last}" if others else last


def aim_of(game: Rules) -> str:
    if isinstance(game, Game):
        return f"{game.k} in a row {'loses' if game.misere else 'wins'}"
    return f"The game is {game.title}"


def how_to_move(game: Rules) -> str:
    if isinstance(game, Game):
        return "a column" if game.gravity else "a move (5 or b2)"
    return "one of the listed moves"


def show_position(board: Board, latest: Sequence[Move]) -> None:
    """For a person who is to move on it, or who has just seen the game end."""
    if isinstance(board.game, Game):
        typed_as_cells = () if board.game.gravity else board.legal_moves
        numbers = {cell: Text(str(cell + 1), "dim") for cell in typed_as_cells}
        say(draw_board(board, numbers, axes=True, marked=board.line or latest))
        return
    say(f"\n{board}")
    names = list(map(board.game.move_name, board.legal_moves))
    if names and numbered_moves(names):
        show_in_a_row([Text(f"{number}: {name}") for number, name in enumerate(names, 1)], 0)
    elif names:
        say(f"Moves: {' '.join(names)}")


def show_values(board: Board, values: Mapping[Move, float]) -> None:
    if isinstance(board.game, Game):
        say(draw_board(board, {cell: f"{value:+.2f}" for cell, value in values.items()}, axes=True))
    else:
        named = [f"{board.game.move_name(move)} {value:+.2f}" for move, value in values.items()]
        show_in_a_row(list(map(Text, named)), 0)

"""Drawing on the terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from grid._support.terminal import new_console

if TYPE_CHECKING:
    from selfplay.game.board import Board

MARK_STYLES = {"X": "bold cyan", "O": "bold yellow", ".": "dim"}
_MOST_NOTES = 8
console = new_console()


def say(text: RenderableType = "", style: str = "") -> None:
    console.print(text, style=style)


def say_verbatim(text: str) -> None:
    """For paths and commands, which must survive being copied: never wrapped."""
    console.print(text, soft_wrap=True)


def heading(text: str) -> None:
    say()
    say(text, "bold")


def table(
    header: Sequence[str], rows: Iterable[Sequence[str | Text]], left: Sequence[int] = (0,)
) -> None:
    """Columns are aligned right, except those in `left`."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, title in enumerate(header):
        drawn.add_column(title, justify="left" if index in left else "right", overflow="fold")
    for row in rows:
        drawn.add_row(*row)
    say(drawn)


def side_by_side(panels: Mapping[str, RenderableType]) -> None:
    """Titled panels. One that does not fit beside the others goes below them, and is not cut."""
    gap, unlimited = 3, console.options.update_width(10_000)
    rows: list[dict[str, RenderableType]] = [{}]
    used = 0
    for title, panel in panels.items():
        width = max(console.measure(part, options=unlimited).maximum for part in (title, panel))
        if used and used + width > console.width:
            rows.append({})
            used = 0
        rows[-1][title] = panel
        used += width + gap
    for row in rows:
        drawn = Table.grid(padding=(0, gap))
        drawn.add_row(*row)
        drawn.add_row(*row.values())
        say(drawn)


def draw_board(
    board: "Board", free: Mapping[int, str | Text], axes: bool = False, marked: Sequence[int] = ()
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


def draw_game(board: "Board", cells: Sequence[int], marked_ply: int | None) -> None:
    """A game as a strip of small boards, with each new mark in brackets.

    A game on a large board is one board, with the number of each move.
    """
    from rich.columns import Columns

    if not board.game.enumerable:
        numbered = {
            cell: Text(f"{'XO'[ply % 2]}{ply + 1}", MARK_STYLES["XO"[ply % 2]])
            for ply, cell in enumerate(cells)
        }
        say(draw_board(board, numbered))
        return

    pictures = []
    for ply, played in enumerate(cells):
        fault = ply == marked_ply
        picture = Text()
        caption = f" {board.to_move} {played + 1}"
        picture.append(Text(f"{caption} ??", "bold red") if fault else caption)
        board = board.play(played)
        for cell, mark in enumerate(board.text):
            if cell % board.game.columns == 0:
                picture.append("\n")
            if cell == played:
                picture.append(f"[{mark}]", "bold red" if fault else MARK_STYLES[mark])
            else:
                picture.append(f" {mark} ", MARK_STYLES[mark])
        pictures.append(picture)
    say(Columns(pictures, padding=(1, 2)))


def percent(chance: float | None) -> str:
    """Never rounds a chance to 0% or 100% unless it is that."""
    if chance is None:
        return "-"
    if 0 < chance < 0.00005 or 1e-12 < 1 - chance < 0.00005:
        return "<0.01%" if chance < 0.5 else ">99.99%"
    return f"{chance:.2%}"


def count(number: float | None, otherwise: str = "-") -> str:
    return otherwise if number is None else f"{number:,.0f}"


def saved(files: list[Path]) -> None:
    say()
    if len(files) == 1:
        say_verbatim(f"Saved {files[0]}")
    else:
        say_verbatim(f"Saved in {files[0].parent}:")
        say(Padding(" ".join(file.name for file in files), (0, 0, 0, 2), expand=False))


def notes(remarks: list[str]) -> None:
    for note in remarks[:_MOST_NOTES]:
        say(note, "italic")
    if len(remarks) > _MOST_NOTES:
        say(f"... and {len(remarks) - _MOST_NOTES} more notes, which the JSON has.", "italic")

"""Drawing on the terminal. Users' text is never read as markup."""

import math
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from grid._support.terminal import new_console
from grid._support.words import counted

UNKNOWN = "-"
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


def table_of_known(rows: Sequence[Mapping[str, str]], left: Sequence[int] = (0,)) -> list[str]:
    """A table without the columns that are UNKNOWN throughout. Returns the titles that remain."""
    titles = [title for title in rows[0] if any(row.get(title, UNKNOWN) != UNKNOWN for row in rows)]
    table(titles, [[row.get(title, "") for title in titles] for row in rows], left)
    return [title.replace("\n", " ") for title in titles]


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


def percent(chance: float | None) -> str:
    """Never rounds a chance to 0% or 100% unless it is that."""
    if chance is None:
        return UNKNOWN
    if 0 < chance < 0.00005 or 1e-12 < 1 - chance < 0.00005:
        return "<0.01%" if chance < 0.5 else ">99.99%"
    return f"{chance:.2%}"


def count(number: float | None, style: str = ",.0f") -> str:
    return UNKNOWN if number is None else f"{number:{style}}"


def between(earliest: float, latest: float) -> str:
    """An episode that is known only between two measurements."""
    ends = math.floor(earliest), math.ceil(latest)
    return "-".join(f"{episode:,}" for episode in dict.fromkeys(ends))


def notes(remarks: Sequence[str], most: int | None = None) -> None:
    for note in remarks[:most]:
        say(note, "italic")
    if most is not None and len(remarks) > most:
        say(f"... and {counted(len(remarks) - most, 'more note')}, which --details has.", "italic")

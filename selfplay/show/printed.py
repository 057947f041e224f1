"""What a command would print, as text."""

from collections.abc import Callable

from rich.text import Text

from selfplay.show.screen import console


def printed(show: Callable[..., None], *arguments: object) -> str:
    # In a notebook, Rich would add an empty output to the cell even while capturing.
    in_notebook, console.is_jupyter = console.is_jupyter, False
    try:
        with console.capture() as captured:
            show(*arguments)
    finally:
        console.is_jupyter = in_notebook
    return Text.from_ansi(captured.get()).plain.removesuffix("\n")

"""What a command would print, as text."""

import re
from collections.abc import Callable

from selfplay.show.screen import console

_STYLE = re.compile(r"\x1b\[[\d;]*m")


def printed(show: Callable[..., None], *arguments: object) -> str:
    return captured(show, *arguments).removesuffix("\n")


def captured(show: Callable[..., None], *arguments: object) -> str:
    # In a notebook, Rich would add an empty output to the cell even while capturing.
    in_notebook, console.is_jupyter = console.is_jupyter, False
    try:
        with console.capture() as capture:
            show(*arguments)
    finally:
        console.is_jupyter = in_notebook
    return _STYLE.sub("", capture.get())

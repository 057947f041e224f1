"""What a command would print, as text."""

from collections.abc import Callable
from typing import TypeVar

from rich.text import Text

from selfplay.show.screen import console

Result = TypeVar("Result")


def printed(show: Callable[[Result], None], result: Result) -> str:
    with console.capture() as captured:
        show(result)
    return Text.from_ansi(captured.get()).plain.removesuffix("\n")

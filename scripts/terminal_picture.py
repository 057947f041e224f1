"""A picture of what a command prints on a colour terminal."""

import os
import subprocess
import sys
from pathlib import Path

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

FONT = ImageFont.truetype(findfont("DejaVu Sans Mono"), 20)
WIDTH, HEIGHT, MARGIN = 12, 23, 16


def screen_of(*arguments: str, typed: str) -> list[Text]:
    done = subprocess.run(
        [sys.executable, "-m", "selfplay", *arguments],
        input=typed,
        env=os.environ | {"FORCE_COLOR": "1", "COLUMNS": "80", "TERM": "xterm"},
        capture_output=True,
        check=True,
        encoding="utf-8",
    )
    return list(Text.from_ansi(done.stdout).split())


def draw(screens: list[list[Text]], path: Path) -> None:
    """The screens stand side by side."""
    widths = [max(map(len, lines)) * WIDTH + 2 * MARGIN for lines in screens]
    size = sum(widths), max(map(len, screens)) * HEIGHT + 2 * MARGIN
    image = Image.new("RGB", size, MONOKAI.background_color)
    pen, console = ImageDraw.Draw(image), Console()
    for number, lines in enumerate(screens):
        for row, line in enumerate(lines):
            for column, character in enumerate(line.plain):
                style = line.get_style_at_offset(console, column)
                colour = style.color.get_truecolor(MONOKAI) if style.color else (225, 225, 225)
                place = MARGIN + sum(widths[:number]) + column * WIDTH, MARGIN + row * HEIGHT
                pen.text(place, character, "grey" if style.dim else colour, FONT)
    image.save(path, optimize=True)

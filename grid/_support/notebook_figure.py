"""A figure that a notebook shows by itself, in any script. Importing this imports Matplotlib."""

import io
from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text


class NotebookFigure(Figure):
    """Jupyter shows a plain figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()

    def draw(self, renderer: Any) -> None:
        for text in self.findobj(Text):
            fonts = [font_with(each) for each in text.get_text() if not each.isascii()]
            text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), *filter(None, fonts)])])
        super().draw(renderer)


@cache
def font_with(character: str) -> str | None:
    """The name of an installed font that can draw `character`; the usual one, if that can."""
    for font in sorted(fontManager.ttflist, key=lambda font: font.name != "DejaVu Sans"):
        if font.style == "normal" and not font.name.startswith("Last Resort"):  # That draws boxes.
            with suppress(RuntimeError, OSError):
                if get_font(font.fname).get_char_index(ord(character)):
                    return str(font.name)
    return None

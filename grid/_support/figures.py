"""Matplotlib figures, without pyplot: it is slow to import and wants a screen."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from grid._support.files import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
DPI = 100


def new_figure(width: float, height: float, **margins: float) -> "Figure":
    """Margins are in inches. They are set by hand because automatic layout draws twice."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), dpi=DPI)
    figure.subplots_adjust(
        left=margins["left"] / width,
        right=1 - margins["right"] / width,
        bottom=margins["bottom"] / height,
        top=1 - margins["top"] / height,
    )
    return figure


def literal(text: str) -> str:
    """Keep Matplotlib from reading a user's text as mathematics, or as a hidden label."""
    return (f" {text}" if text.startswith("_") else text).replace("$", r"\$")


def save_figure(figure: "Figure", path: Path, force: bool) -> None:
    kind = path.suffix[1:].lower()
    quickly: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with atomic_write(path, force) as file:
        figure.savefig(file, format=kind, **quickly)

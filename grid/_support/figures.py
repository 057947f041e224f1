"""Matplotlib figures, without pyplot: it is slow to import and wants a screen."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from grid._support.files import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_SUFFIXES = (".png", ".svg", ".pdf")
DPI = 100


def new_figure(width: float, height: float, **margins: float) -> "Figure":
    """Margins are in inches. They are set by hand because automatic layout draws twice."""
    _import_matplotlib()
    from grid._support.notebook_figure import NotebookFigure

    figure = NotebookFigure(figsize=(width, height), dpi=DPI)
    figure.subplots_adjust(
        left=margins["left"] / width,
        right=1 - margins["right"] / width,
        bottom=margins["bottom"] / height,
        top=1 - margins["top"] / height,
    )
    return figure


def get_ready_to_draw() -> None:
    """Loading Matplotlib takes as long as a short run. Meanwhile that can be compiled or played."""
    _import_matplotlib()
    Thread(target=import_module, args=["grid._support.notebook_figure"]).start()


def _import_matplotlib() -> None:
    """Notebooks export MPLBACKEND even to a Python that lacks their backend, and there importing
    Matplotlib fails. We need no backend, so the setting is applied only if it can be."""
    if "matplotlib" in sys.modules or not (backend := os.environ.pop("MPLBACKEND", None)):
        return
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend


def literal(text: str) -> str:
    """Keep Matplotlib from reading a user's text as mathematics, or as a hidden label. A character
    that no installed font has is spelled out, so that names can still be told apart."""
    if not text.isascii():
        _import_matplotlib()
        from grid._support.notebook_figure import font_with

        text = "".join(
            each if each.isascii() or font_with(each) else ascii(each)[1:-1] for each in text
        )
    return (f" {text}" if text.startswith("_") else text).replace("$", r"\$")


def save_figure(figure: "Figure", path: Path, force: bool) -> None:
    kind = path.suffix[1:].lower()
    quickly: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with atomic_write(path, force) as file:
        figure.savefig(file, format=kind, **quickly)

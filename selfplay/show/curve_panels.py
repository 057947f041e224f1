"""The look that all learning curves share."""

from typing import TYPE_CHECKING

from grid._support.figures import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def curve_panels(
    title: str, panels: list[str], legend_rows: int, plain: bool = False
) -> tuple["Figure", list["Axes"]]:
    """A row of panels over a logarithmic count of episodes, with room for a legend below.

    With `plain`, the last panel is left for something else.
    """
    from matplotlib.ticker import EngFormatter, NullLocator

    below = 0.75 + 0.25 * legend_rows
    width = max(6.5, 3.7 * len(panels) + 0.6)
    figure = new_figure(width, 3.3 + below, left=0.7, right=0.25, bottom=below, top=0.85)
    figure.suptitle(title, fontsize=11)
    axes = list(figure.subplots(1, len(panels), squeeze=False, gridspec_kw={"wspace": 0.22})[0])
    for panel, name in zip(axes, panels, strict=True):
        panel.set_title(name, fontsize=10, y=1.0)
    for panel in axes[: -1 if plain else None]:
        panel.set_xscale("log")
        panel.xaxis.set_major_formatter(EngFormatter(sep=""))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.locator_params(axis="y", nbins=5)
        panel.set_xlabel("episodes")
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def legend_columns(labels: list[str], panels: int) -> int:
    """As many as fit under that many panels, up to three."""
    letters_that_fit = max(70, 40 * panels)
    return min(3, max(1, letters_that_fit // (8 + max(map(len, labels)))))


def add_legend(figure: "Figure", panel: "Axes", columns: int = 3) -> None:
    handles, labels = panel.get_legend_handles_labels()
    figure.legend(handles, labels, loc="lower center", ncols=columns, frameon=False)

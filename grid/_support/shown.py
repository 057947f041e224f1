"""What every result can do in a script or a notebook, while its rendering stays in `show`.

A result names its *view* as text, so that no import points up the layers:

    class Walk(Shown, view="grid.show.views:WalkView"): ...

A view is a subclass of `View`, which is imported when the result is first shown.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from html import escape
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from grid._support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]
ResultType = TypeVar("ResultType")


class View(ABC, Generic[ResultType]):
    def __init__(self, result: ResultType) -> None:
        self.result = result

    @abstractmethod
    def brief(self) -> str:
        """A few words for the repr."""

    @abstractmethod
    def text(self) -> str:
        """What the command prints."""

    def details(self) -> str:
        """What it prints with --details."""
        return self.text()

    @abstractmethod
    def rows(self) -> list[Row]: ...

    def html(self) -> str:
        return html_text(self.text())

    def figure(self) -> "Figure":
        raise InputError(f"a {type(self.result).__name__} has no picture; print it, or use rows()")


class Shown:
    _view_name: ClassVar[str]

    def __init_subclass__(cls, view: str | None = None, **more: Any) -> None:
        super().__init_subclass__(**more)
        if view:
            cls._view_name = view
        if "__repr__" not in vars(cls):  # A dataclass would otherwise write a long one.
            cls.__repr__ = Shown.__repr__  # type: ignore[method-assign]

    def _view(self) -> View[Any]:
        view: View[Any] = resolve_name(self._view_name)(self)
        return view

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._view().brief()}>"

    def __str__(self) -> str:
        return self._view().text()

    def _repr_html_(self) -> str:
        # These classes keep Jupyter from reading dollar signs in users' names as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self._view().html()}</div>'

    def details(self) -> str:
        """The whole report, of which `print` gives the first screen."""
        return self._view().details()

    def rows(self) -> list[Row]:
        """Plain records, as `pandas.DataFrame` and `csv.DictWriter` take them."""
        return self._view().rows()

    def plot(self) -> "Figure":
        """The picture, as a Matplotlib figure. A notebook shows it; `savefig` saves it."""
        return self._view().figure()


def html_text(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def html_table(rows: Iterable[Mapping[str, object]]) -> str:
    """Records with the same keys, as a table. Every cell is escaped."""
    rows = list(rows)
    head = "".join(f"<th>{escape(key)}</th>" for row in rows[:1] for key in row)
    body = "".join(f"<tr>{''.join(map(_html_cell, row.values()))}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _html_cell(value: object) -> str:
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return f"<td>{escape(text)}</td>"

"""Public names that are imported on first use, so that `--help` does not wait for NumPy."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_names(package: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's `__getattr__` and `__dir__`, which serve the names of `<package>.api`."""

    def names() -> list[str]:
        return list(import_module(f"{package}.api").__all__)

    def get(name: str) -> Any:
        if name == "__all__":
            return names()
        if not name.startswith("_") and name in names():
            return getattr(import_module(f"{package}.api"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get, names

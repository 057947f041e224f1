"""Public names that are imported on first use, so that `--help` does not wait for NumPy."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def lazy_names(package: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's `__getattr__` and `__dir__`, which serve the names of `<package>.api`."""

    def names() -> list[str]:
        return list(import_module(f"{package}.api").__all__)

    def get(name: str) -> Any:
        if name == "__all__":
            return names()
        # `from package import submodule` asks here first, and must not drag everything in.
        if (
            name.isidentifier()
            and not (name.startswith("_") or find_spec(f"{package}.{name}"))
            and name in names()
        ):
            return getattr(import_module(f"{package}.api"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get, names

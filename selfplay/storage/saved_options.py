"""The options that a run began with, kept so that resuming it need not repeat them."""

from typing import Any

from grid._support.errors import InputError
from selfplay.learning.settings import plain


def storable(options: dict[str, Any]) -> dict[str, Any]:
    """The options given, with None for any that is not plain data. Code is never named in a
    saved file, nor run from one."""

    def is_data(value: object) -> bool:
        if isinstance(value, dict):
            return is_data(list(value.items()))
        if isinstance(value, list | tuple):
            return all(map(is_data, value))
        return isinstance(value, int | float | str) and ".py:" not in str(value).lower()

    given = {name: plain(value) for name, value in options.items() if value is not None}
    return {name: value if is_data(value) else None for name, value in given.items()}


def recall(saved: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """`options`, with those not given taken from `saved`."""
    merged = dict.fromkeys(saved) | storable(saved)
    merged |= {name: value for name, value in options.items() if value is not None}
    if missing := [name for name, value in merged.items() if value is None]:
        raise InputError(f"to resume, give {missing[0]!r} again: code and objects are not saved")
    return merged


def require_out_to_resume(out: object, resume: bool, force: bool = False) -> None:
    if force and not out:
        raise InputError("--force would do nothing without --out: no file is there to replace")
    if resume and not out:
        raise InputError("--resume needs --out, to say which run to continue")

"""The one error that users' input raises, and the checks that most often raise it."""

from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause."""


def require_number(name: str, value: object, low: float, high: float) -> None:
    """Refuse anything but a number from `low` to `high`; NaN fails the comparison too."""
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")


def require_whole(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_seed(seed: object) -> None:
    require_whole("seed", seed, 0, 2**63 - 1)


def require_names(what: str, names: Collection[str], known: Collection[str]) -> None:
    """Refuse a misspelt keyword, and offer the nearest one."""
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            near = get_close_matches(name, known, 1)
            advice = f"did you mean {near[0]}?" if near else f"there are {', '.join(known)}"
            raise InputError(f"there is no {what} {name!r}; {advice}")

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

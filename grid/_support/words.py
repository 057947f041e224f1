"""Wording that messages share."""

from collections.abc import Sequence

_MOST_NAMED = 5


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1 sweep" and "1,200 sweeps"."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listing(names: Sequence[str]) -> str:
    """As in "a", "a and b" and "a, b, c and 12 others"."""
    if len(names) > _MOST_NAMED:
        names = [*names[:3], f"{len(names) - 3:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

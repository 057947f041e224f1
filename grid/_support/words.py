"""Wording that messages share."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1 sweep" and "1,200 sweeps"."""
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """As in "a", "a and b" and "a, b, c and 12 others"."""
    if len(names) > most:
        names = [*names[: most - 2], f"{len(names) - most + 2:,} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

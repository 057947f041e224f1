"""Wording that messages share."""


def counted(number: int, noun: str) -> str:
    """As in "1 sweep" and "1,200 sweeps"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"

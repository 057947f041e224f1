"""Text files as editors and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Iterable
from pathlib import Path

from grid._support.errors import InputError

_TYPOGRAPHY = {"\u2212": "-", "\u2013": "-", "\u2014": "-", "\u00a0": " ", "\u2026": "..."}
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def read_lines(path: Path, most_bytes: int) -> list[str]:
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path} is larger than the limit of {most_bytes / 1e6:,.0f} MB")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8 (in Excel, as CSV UTF-8)")
    return split_lines(text)


def split_lines(text: str) -> list[str]:
    """Also swaps back the characters that autocorrect swaps in."""
    for fancy, plain in _TYPOGRAPHY.items():
        text = text.replace(fancy, plain)
    return text.split("\n")


def split_line(line: str, separator: str) -> list[str]:
    """One line's fields. A quote never reaches into the next line, so line numbers hold."""
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def parse_number(text: str) -> float:
    """With a decimal point or comma. What is not a number gives NaN."""
    try:
        return math.nan if "_" in text else float(text.replace(",", "."))
    except ValueError:
        return math.nan


def is_number(text: str) -> bool:
    return math.isfinite(parse_number(text))


def ambiguous_number(numbers: Iterable[str]) -> str | None:
    """The first number whose mark could separate thousands, given how the others are written."""
    numbers = list(numbers)
    doubtful = [text for text in numbers if _COULD_BE_THOUSANDS.fullmatch(text)]
    if not doubtful:
        return None
    certain = "".join(set(numbers) - set(doubtful))
    decimal_mark = "," if "," in certain else "."
    return next((text for text in doubtful if decimal_mark not in text), None)

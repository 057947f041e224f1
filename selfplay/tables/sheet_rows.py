"""Splitting the lines of a CSV file, or of any text with a row on each line, into fields."""

import csv
import re
from collections import Counter
from itertools import chain

from grid._support.errors import InputError
from grid._support.sheets import split_line

MOST_TITLE_LINES = 20
_LONGEST_PRINTED_LINE = 2000
_SEPARATORS = "\t;,|"


def split_rows(lines: list[str]) -> tuple[list[list[str]], list[int]]:
    """The rows that are not blank, and the number of each one's line."""
    sample = [line for line in lines[:200] if line.strip()]
    if any(re.match(r"\s*[(\[]|[^,;\t]*: *[-\d\[({]", line) for line in sample[-1:]):
        split = [_split_printed(line) if line.strip() else [] for line in lines]
        numbers = [number for number, rows in enumerate(split, 1) for _ in rows]
        return list(chain.from_iterable(split)), numbers
    separator = _find_separator(sample)
    # Spaces may be free cells, so they are kept unless they stand in the way of a quote.
    skip_spaces = separator == " " or any(f'{separator} "' in line for line in sample)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces, strict=True)
    rows, numbers = [], []
    try:
        for row in reader:
            if "".join(row).strip():
                rows.append(row)
                numbers.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    return rows, numbers


def _find_separator(sample: list[str]) -> str:
    for line in sample[:MOST_TITLE_LINES]:
        for separator in _SEPARATORS:
            if {"board", "value"} <= {name.strip().lower() for name in split_line(line, separator)}:
                return separator
    # A comma may be a decimal mark, and a bar may part a board's rows, so those are tried last.
    for separator in _SEPARATORS:
        splits = Counter(len(split_line(line, separator)) > 1 for line in sample)
        if splits[True] > splits[False]:
            return separator
    return " "


def _split_printed(line: str) -> list[list[str]]:
    """A board, then numbers with any punctuation, or `{move: value}` for a row each."""
    depth = 0
    for at, letter in enumerate(line if len(line) <= _LONGEST_PRINTED_LINE else ""):
        depth += (letter in "([") - (letter in ")]")
        if depth == 0 and letter in ")]:":
            board, rest = line[: at + (letter != ":")], line[at + 1 :]
            if "{" in rest:
                pairs = re.findall(r"(\([^()]*\)|\d+): ([^,}]+)", rest)
                return [[board, move, value] for move, value in pairs]
            return [[board, *re.findall(r"[^\s,;:=>()\[\]]+(?<!-)", rest)]]
    return [[line]]

"""Tables as editors and spreadsheets save them: text files, and workbooks."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from grid._support.errors import InputError

_TYPOGRAPHY = {
    "\u2212": "-",
    "\u2013": "-",
    "\u2014": "-",
    "\u00a0": " ",
    "\u2026": "...",
    "\u2019": "'",
}
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


Rows = list[list[Any]]


def stored_values(sheet: Any) -> Rows:
    """A worksheet's values, from its first cell in use to its last."""
    return list(
        map(list, sheet.iter_rows(sheet.min_row, min_col=sheet.min_column, values_only=True))
    )


def read_lines(
    path: Path, most_bytes: int, read_sheet: Callable[[Any], Rows] = stored_values
) -> list[str]:
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path} is larger than the limit of {most_bytes / 1e6:,.0f} MB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if data.startswith(b"PK\3\4"):
        return split_lines(_workbook_as_csv(path, data, most_bytes, read_sheet))
    # This tells UTF-8, -16 and -32 apart. Other encodings matter only in titles, which are skipped.
    text = data.decode(json.detect_encoding(data), errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is neither text nor an .xlsx workbook; save it as one of those")
    return split_lines(text)


def _workbook_as_csv(
    path: Path, data: bytes, most_bytes: int, read_sheet: Callable[[Any], Rows]
) -> str:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    too_large = InputError(f"{path} unpacks to more than the limit of {most_bytes / 1e6:,.0f} MB")
    filled = []
    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > most_bytes:
            raise too_large
        values = load_workbook(io.BytesIO(data), data_only=True)
        for sheet in values.worksheets:
            if sheet.max_row * sheet.max_column > most_bytes // 50:  # An empty cell takes room too.
                raise too_large
            if any(cell is not None for row in stored_values(sheet) for cell in row):
                filled.append(sheet)
        for sheet in load_workbook(io.BytesIO(data)).worksheets:
            _require_computed(path, sheet, values[sheet.title])
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook can raise anything.
        raise InputError(f"{path} is not an .xlsx workbook; save it as one, or as CSV") from error
    if len(filled) > 1:
        raise InputError(
            f"{path} has {len(filled)} sheets in use; save the one that you mean as CSV"
        )
    text = io.StringIO()
    csv.writer(text).writerows(read_sheet(filled[0]) if filled else [])
    return text.getvalue()


def _require_computed(path: Path, formulas: Any, values: Any) -> None:
    """A program that writes formulas leaves their results out, so they would read as empty."""
    for cell in chain.from_iterable(formulas.iter_rows()):
        result = values[cell.coordinate] if cell.data_type == "f" else None
        if result and result.value is None and result.data_type == "n":
            raise InputError(
                f"{path}, cell {cell.coordinate}: its formula has never been computed; "
                "open the workbook in a spreadsheet and save it, or type the value"
            )


def stream_lines(path: Path) -> Iterator[str]:
    """The lines of a text file of any size, as `read_lines` gives them."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        while block := "".join(text.readlines(1_000_000)):
            if "\0" in block:
                raise InputError("it is neither text nor a kind of file that can be read")
            yield from split_lines(block.removesuffix("\n"))


def split_lines(text: str) -> list[str]:
    """Also swaps back the characters that autocorrect swaps in."""
    for fancy, plain in _TYPOGRAPHY.items():
        text = text.replace(fancy, plain)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")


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

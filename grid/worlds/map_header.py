"""The lines above a map: its own settings, or the header of the Moving AI benchmark format."""

import re
from fractions import Fraction
from typing import Any

from grid._support.errors import InputError
from grid._support.sheets import parse_number

MOVING_AI_LEGEND = dict.fromkeys("@OTW", "#") | dict.fromkeys("GS", ".")
"""Out of bounds, trees and water block. Its G is ground, and its S is swamp."""

_SETTING_NAMES = {
    "gamma": r"gamma|γ|discount(?:[-_ ]factor)?",
    "slip": r"slip|noise",
    "step_reward": r"(?:step|living)[-_ ]?reward",
    "bump_reward": r"bump[-_ ]?reward",
}
_VALUE = r"[+-]?(?:\d+/\d+|(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[+-]?\d+)?)(?![\w%/]|[.,]\d)"
_SETTING = re.compile(
    rf'\b(?P<name>{"|".join(_SETTING_NAMES.values())})[\s=:,;"]+(?P<value>{_VALUE})'
    r"|\bactions=(?P<actions>[a-z+]+)",
    re.IGNORECASE,
)
_UNREAD_SETTING = re.compile(
    rf"\b(?:{'|'.join(_SETTING_NAMES.values())})\s*=\s*\S*|\b[^\W\d][\w-]+\s*=\s*[+-]?\.?\d\S*",
    re.IGNORECASE,
)


def is_settings_line(line: str) -> bool:
    return bool(_SETTING.search(line[:500]) or _UNREAD_SETTING.search(line[:500]))


def read_settings(source: str, number: int, line: str) -> dict[str, Any]:
    """The settings on line `number`. One that is not understood is never passed over."""
    if unread := _UNREAD_SETTING.search(_SETTING.sub(" ", line[:500])):
        raise InputError(
            f"{source}, line {number}: {unread[0][:40]!r} is not understood; a map may set "
            "gamma, slip, step-reward and bump-reward, as in gamma=0.99 slip=0.2"
        )
    settings: dict[str, Any] = {}
    for match in _SETTING.finditer(line[:500]):
        if match["actions"]:
            settings["actions"] = tuple(match["actions"].lower().split("+"))
            continue
        name = next(
            name
            for name, spellings in _SETTING_NAMES.items()
            if re.fullmatch(spellings, match["name"], re.IGNORECASE)
        )
        settings[name] = _number(match["value"])
    return settings


def _number(text: str) -> float:
    try:
        return float(Fraction(text)) if "/" in text else parse_number(text)
    except ArithmeticError:
        return float("nan")  # The world refuses it, by the setting's name.


def moving_ai_header(lines: list[str]) -> tuple[int, tuple[int, int]] | None:
    """How many lines the header takes, and the rows and columns that it promises."""
    header: dict[str, str] = {}
    for number, line in enumerate(lines[:20], 1):
        word, _, rest = " ".join(line[:100].lower().split()).partition(" ")
        header[word] = rest
        if (word, rest) == ("map", "") and all(
            header.get(side, "").isdecimal() for side in ("height", "width")
        ):
            return number, (int(header["height"]), int(header["width"]))
    return None

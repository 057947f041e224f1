"""A short page for each entrant of a tournament, to hand back: verdict, losing game, symptoms."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grid._support.errors import InputError
from grid._support.files import atomic_write
from selfplay.diagnosis.diagnose import diagnose, find_bugs
from selfplay.game.rules import Game
from selfplay.judging.entrants import Entrant
from selfplay.judging.standings import Standing
from selfplay.judging.tournament import Tournament
from selfplay.judging.verdicts import evaluate
from selfplay.players.agent import Agent
from selfplay.players.player import is_exact
from selfplay.players.table_player import TablePlayer
from selfplay.show.diagnosis_text import show_symptoms
from selfplay.show.printed import printed
from selfplay.show.screen import say, say_verbatim
from selfplay.show.verdict_text import show_evaluation

_SAMPLED_GAMES = 100
_RESERVED_ON_WINDOWS = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def save_feedback(result: Tournament, folder: Path, force: bool, gamma: float | None) -> None:
    taken: set[str] = set()
    for name, page in _pages(result, gamma):
        with atomic_write(folder / _file_name(name, taken), force) as file:
            file.write(f"{page}\n".encode(errors="replace"))


def _pages(result: Tournament, gamma: float | None) -> Iterator[tuple[str, str]]:
    """A page names no other entrant, so it can be handed out as it is."""
    ranked = Counter(row.seat for row in result.standings)
    rows: dict[str, list[Standing]] = {}
    for row in result.standings:
        rows.setdefault(row.name, []).append(row)
    for entrant in result.entrants:
        yield entrant.name, printed(_show_page, entrant, rows[entrant.name], ranked, gamma)
    for file, reason in result.broken.items():
        yield Path(file).name, printed(_show_left_out, file, reason, result.game, gamma)


def _show_left_out(file: str, reason: str, game: Game, gamma: float | None) -> None:
    """A table that cannot be ranked, such as one with its signs reversed, may be diagnosed."""
    say_verbatim(f"{file} was left out of the tournament:\n{reason}")
    with suppress(InputError):
        if symptoms := diagnose(file, gamma=gamma, game=game).symptoms:
            say()
            show_symptoms(symptoms)


def _show_page(
    entrant: Entrant, rows: list[Standing], ranked: Counter[str | None], gamma: float | None
) -> None:
    for row in rows:
        seat = f" as {row.seat.upper()}" if row.seat else ""
        say(f"{row.name}{seat}: rank {row.rank} of {ranked[row.seat]}, score {row.score:.3f}")
    player = entrant.players[0]
    if len(entrant.players) > 1:
        say(f"Below is the first of its {len(entrant.players)} runs.")
    say()
    try:
        verdict = evaluate(player, games=None if is_exact(player) else _SAMPLED_GAMES)
        show_evaluation(verdict, details=True)
    except InputError as fault:  # A function that uses chance can fail in any game.
        say(str(fault))
    finally:
        player.close()
    if isinstance(player, TablePlayer):
        say()
        show_symptoms(find_bugs(player, gamma))
        if gamma is None and not isinstance(player, Agent):
            say("A forgotten discount was not looked for: that needs --gamma.")


def _file_name(name: str, taken: set[str]) -> str:
    """Safe on every system, and unlike any before it even where letter case is ignored."""
    stem = re.sub(r"[^\w-]+", "_", name)[-60:].strip("_") or "entrant"
    stem += "_" * bool(_RESERVED_ON_WINDOWS.fullmatch(stem))
    chosen, number = stem, 1
    while chosen.casefold() in taken:
        number += 1
        chosen = f"{stem}-{number}"
    taken.add(chosen.casefold())
    return f"{chosen}.txt"

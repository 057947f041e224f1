"""A short page for each entrant of a tournament, to hand back: verdict, losing game, symptoms."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from grid._support.errors import InputError
from grid._support.files import atomic_write
from selfplay.diagnosis.diagnose import diagnose, find_bugs
from selfplay.diagnosis.evidence import Meant
from selfplay.diagnosis.symptoms import Symptom
from selfplay.engine.k_in_a_row import Game
from selfplay.judging.entrants import Entrant
from selfplay.judging.standings import Standing
from selfplay.judging.tournament import Tournament
from selfplay.judging.verdicts import evaluate
from selfplay.players.agent import Agent
from selfplay.players.greedy import TablePlayer
from selfplay.players.lookup import Kind, parse_player
from selfplay.players.player import is_exact
from selfplay.show.diagnosis import show_symptoms
from selfplay.show.screen import printed, say
from selfplay.show.verdict import show_evaluation

_RESERVED_ON_WINDOWS = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def symptoms_by_name(result: Tournament, meant: Meant) -> dict[str, list[Symptom]]:
    """For each entrant that has a table, and each that was left out. A table that cannot be
    ranked, such as one with its signs reversed, may still be diagnosed."""
    found = {
        entrant.name: find_bugs(player, meant)
        for entrant in result.entrants
        if isinstance(player := entrant.players[0], TablePlayer) and isinstance(player.game, Game)
    }
    files = {student.name: student.files for student in result.entrants.students}
    for name in result.left_out:
        for file in files.get(name, [name]):
            with suppress(InputError):
                if parse_player(file).kind is not Kind.TABLE:
                    continue
                symptoms = diagnose(file, game=result.game, **meant._asdict()).symptoms
                found[name] = found.get(name, []) + symptoms
    return found


def save_feedback(
    result: Tournament, folder: Path, force: bool, symptoms: dict[str, list[Symptom]], meant: Meant
) -> None:
    """A page names no other entrant, so it can be handed out as it is."""
    ranked, pages = Counter(row.seat for row in result.standings), defaultdict(list)
    rows, sampling = defaultdict(list), result.entrants.sampling
    for row in result.standings:
        rows[row.name].append(row)
    for entrant in result.entrants:
        page = printed(_show_page, entrant, rows[entrant.name], ranked, symptoms, meant, sampling)
        pages[entrant.student or entrant.name].append(page)
    students = {student.name: student for student in result.entrants.students}
    for name in pages.keys() & students.keys():
        if unread := result.unread(students[name]):
            pages[name].append(f"These files were not read:\n{unread}")
    titled = list(pages.items())
    for name, reason in result.left_out.items():
        parts = [f"{name} was left out of the tournament:\n{reason}"]
        parts += [printed(show_symptoms, symptoms[name])] if symptoms.get(name) else []
        titled.append((name if name in students else Path(name).name, parts))
    taken: set[str] = set()
    for name, parts in titled:
        with atomic_write(folder / _file_name(name, taken), force) as file:
            file.write(("\n\n".join(parts) + "\n").encode(errors="replace"))


def _show_page(
    entrant: Entrant,
    rows: list[Standing],
    ranked: Counter[str | None],
    symptoms: dict[str, list[Symptom]],
    meant: Meant,
    sampling: dict[str, Any],
) -> None:
    for row in rows:
        seat = f" as {row.seat.upper()}" if row.seat else ""
        say(f"{row.name}{seat}: rank {row.rank} of {ranked[row.seat]}, score {row.score:.3f}")
    player = entrant.players[0]
    if len(entrant.players) > 1:
        say(f"Below is the first of its {len(entrant.players)} runs.")
    say()
    try:
        verdict = evaluate(player, **{} if is_exact(player) else sampling)
        show_evaluation(verdict, details=True)
    except InputError as fault:  # A function that uses chance can fail in any game.
        say(str(fault))
    finally:
        player.close()
    if entrant.name in symptoms:
        say()
        show_symptoms(symptoms[entrant.name])
        if meant.gamma is None and not isinstance(player, Agent):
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

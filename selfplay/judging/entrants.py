"""Those who take part in a tournament, and their names."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from selfplay.engine.game import O, X
from selfplay.judging.class_folder import Student
from selfplay.players.player import Player
from selfplay.players.saved_table import SavedTable


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    players: Sequence[Player]
    """One, or an algorithm's agent for each seed."""
    trained: bool = False
    """Whether it is an algorithm."""
    file: str | None = None
    """What it is listed as, should it have to be left out."""
    earlier: dict[str, tuple[int, "Entrant"]] = field(default_factory=dict)
    """For an algorithm, by stage: how many episodes it had played, and how it stood then."""
    student: str | None = None
    """Whose folder it came from."""

    @property
    def seats(self) -> tuple[int, ...]:
        return self.players[0].seats

    @property
    def notes(self) -> list[str]:
        return self._under_its_name(self.players[0].notes)

    def caveats(self, seats: Sequence[int] = (X, O)) -> list[str]:
        player = self.players[0]
        if not isinstance(player, SavedTable):
            return self._under_its_name(player.caveats)
        return self._under_its_name(
            [each for seat in seats for each in player.guesses.get(seat, [])]
        )

    def _under_its_name(self, notes: list[str]) -> list[str]:
        """With the name that tells it from the other entrants."""
        player = self.players[0]
        seed = ", with its first seed," * (len(self.players) > 1)
        return [
            note.replace(
                player.name, self.name + (seed if seed and note in player.caveats else ""), 1
            )
            for note in notes
        ]

    def player(self, repeat: int) -> Player:
        return self.players[repeat if self.trained else 0]


class Entrants:
    """Those who took part. In JSON they are their names."""

    def __init__(
        self, entrants: Sequence[Entrant] = (), students: Sequence[Student] = (), **sampling: Any
    ) -> None:
        """`sampling` are the options with which `evaluate` repeats their sampled verdicts."""
        self._entrants, self.students, self.sampling = entrants, students, sampling

    def __iter__(self) -> Iterator[Entrant]:
        return iter(self._entrants)

    def tolist(self) -> list[str]:
        return [entrant.name for entrant in self]

    def __reduce__(self) -> tuple[type["Entrants"], tuple[()]]:
        return Entrants, ()  # A function may not be able to travel with the result.


def renamed(entrant: Entrant, name: str) -> Entrant:
    earlier = {
        stage: (episodes, replace(then, name=name))
        for stage, (episodes, then) in entrant.earlier.items()
    }
    return replace(entrant, name=name, earlier=earlier)


def distinct_names(given: Sequence[object], names: list[str]) -> list[str]:
    """Where names collide, use more of a file's path, then its suffix, then a number."""

    def longer_names(entrant: object, name: str) -> list[str]:
        if not isinstance(entrant, str | os.PathLike) or not Path(entrant).suffix:
            return [name]
        path = Path(entrant).absolute()
        folders = path.parent.parts[1:]
        with_folders = ["/".join([*folders[-n:], name]) for n in range(1, len(folders) + 1)]
        return [name, *with_folders, path.name]

    choices = [longer_names(entrant, name) for entrant, name in zip(given, names, strict=True)]
    uses = Counter(name for options in choices for name in set(options))
    chosen = [
        next((name for name in options if uses[name] == 1), options[0]) for options in choices
    ]
    seen: Counter[str] = Counter()
    for index, name in enumerate(chosen):
        seen[name] += 1
        if seen[name] > 1:
            chosen[index] = f"{name} #{seen[name]}"
    return chosen

"""One of OpenSpiel's games, under the five names. A move is OpenSpiel's number for the action."""

import sys
from dataclasses import dataclass, field
from typing import Any

from grid._support.errors import InputError, require_names
from grid._support.words import listing


@dataclass(frozen=True, slots=True, repr=False)
class SpielState:
    """Two are the same position if OpenSpiel prints them alike, with the same seat to move.
    OpenSpiel's own states are too large to keep by the million."""

    picture: str
    seat: int
    """Negative once the game is over."""
    history: tuple[int, ...] = field(compare=False)

    def __repr__(self) -> str:
        mover = f" {'XO'[self.seat]} to move" if self.seat >= 0 else ""
        return "/".join(self.picture.strip().splitlines()) + mover


def is_spiel_game(game: object) -> bool:
    return "pyspiel" in sys.modules and isinstance(game, sys.modules["pyspiel"].Game)


class SpielRules:
    def __init__(self, name: str) -> None:
        try:
            import pyspiel
        except ImportError:
            raise InputError('this needs the openspiel extra: pip install ".[openspiel]"') from None
        require_names("OpenSpiel game", [name.partition("(")[0]], pyspiel.registered_names())
        try:
            self.game = pyspiel.load_game(name)
        except pyspiel.SpielError as error:
            raise InputError(f"OpenSpiel cannot load {name}: {error}") from None
        kind, kinds = self.game.get_type(), pyspiel.GameType
        faults = {
            f"it has {self.game.num_players()} players, not two": self.game.num_players() != 2,
            "its players do not take turns": kind.dynamics != kinds.Dynamics.SEQUENTIAL,
            "it has chance": kind.chance_mode != kinds.ChanceMode.DETERMINISTIC,
            "it has hidden information": kind.information != kinds.Information.PERFECT_INFORMATION,
            "one seat's gain is not the other's loss": kind.utility
            not in (kinds.Utility.ZERO_SUM, kinds.Utility.CONSTANT_SUM),
        }
        if reasons := [reason for reason, holds in faults.items() if holds]:
            raise InputError(f"OpenSpiel's {name} cannot be played here: {listing(reasons)}")
        self._latest: tuple[tuple[int, ...], Any] = (), self.game.new_initial_state()
        self.start = self.state_of(self._latest[1])

    def state_of(self, theirs: Any) -> SpielState:
        return SpielState(str(theirs), theirs.current_player(), tuple(theirs.history()))

    def replayed(self, state: SpielState) -> Any:
        """OpenSpiel's state, which must not be changed: it serves all the moves of a position."""
        history, theirs = self._latest
        if history != state.history:
            theirs = self.game.new_initial_state()
            for action in state.history:
                theirs.apply_action(action)
            self._latest = state.history, theirs
        return theirs

    def turn(self, state: SpielState) -> int:
        return state.seat

    def moves(self, state: SpielState) -> list[int]:
        return [] if state.seat < 0 else list(self.replayed(state).legal_actions())

    def play(self, state: SpielState, move: int) -> SpielState:
        after = self.replayed(state).child(move)
        return SpielState(str(after), after.current_player(), (*state.history, move))

    def result(self, state: SpielState) -> float:
        to_x, to_o = self.replayed(state).returns()
        return float(to_x - to_o)

    def show(self, state: SpielState) -> str:
        theirs = self.replayed(state)
        names = [f"{move} is {theirs.action_to_string(move)}" for move in self.moves(state)]
        return "\n".join([state.picture.rstrip(), ", ".join(names)]).rstrip()

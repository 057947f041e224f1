"""`selfplay.play()`: the terminal game, from Python or a notebook."""

from typing import Unpack

from selfplay.cli.terminal_game import play_in_terminal
from selfplay.game.rules import Game
from selfplay.players.lookup import PlayerLike
from selfplay.players.options import PlayerKeywords, PlayerOptions


def play(
    player: PlayerLike | None = None,
    *,
    seat: str | None = None,
    difficulty: str = "hard",
    game: str | Game | None = None,
    misere: bool = False,
    seed: int | None = None,
    **options: Unpack[PlayerKeywords],
) -> None:
    """Play against `player`, typing your moves. Without one, an agent is trained on the spot."""
    play_in_terminal(player, seat, difficulty, game, misere, seed, PlayerOptions(**options))

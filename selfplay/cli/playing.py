"""`play`: find or train an opponent, and start the terminal game."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Unpack

import numpy as np

from grid._support.errors import InputError, require_choice, require_seed
from grid._support.terminal import command_line
from selfplay.cli.terminal_game import SLIP_CHANCES, Session
from selfplay.game.rules import SEAT_NAMES, TIC_TAC_TOE, Game, O, X
from selfplay.players.lookup import PlayerLike, is_table, opened_players, refuse_idle_options
from selfplay.players.options import PlayerOptions, ReadingKeywords
from selfplay.players.player import Player
from selfplay.show.screen import say, say_verbatim


def play(
    player: PlayerLike | None = None,
    *,
    seat: str | None = None,
    difficulty: str = "hard",
    game: str | Game | None = None,
    misere: bool = False,
    seed: int | None = None,
    **options: Unpack[ReadingKeywords],
) -> None:
    """Play against `player`, typing your moves. Without one, an agent is trained on the spot."""
    require_choice("the difficulty", difficulty, SLIP_CHANCES)
    require_choice("your seat", (seat or "x").lower(), SEAT_NAMES)
    require_seed(seed or 0)
    reading = PlayerOptions(**options)
    if seat and is_table(player):
        reading = replace(reading, seat={"x": "o", "o": "x"}[seat.lower()])
    refuse_idle_options(reading, [player])
    session = None
    with suppress(EOFError, KeyboardInterrupt), ExitStack() as stack:
        if player is None:
            opponent = _train_opponent(
                Game.parse(game or TIC_TAC_TOE, misere, bool(reading.gravity)), seed
            )
        else:
            (opponent,) = stack.enter_context(opened_players([player], game, misere, reading, seed))
        human = SEAT_NAMES.index(seat.lower()) if seat else X if O in opponent.seats else O
        if 1 - human not in opponent.seats:
            raise InputError(
                f"{opponent.name} plays only {'XO'[human]}, so take the other seat with --as"
            )
        session = Session(opponent, human, difficulty, np.random.default_rng(seed))
        session.run()
    say(f"\nBye. {session.score() if session and session.results else ''}".rstrip())


def _train_opponent(game: Game, seed: int | None) -> Player:
    from selfplay.api.training import train

    say("Training an agent for you...")
    agent: Player = train(
        game=game, seed=seed, progress=True, preset=None if game.enumerable else "quick"
    )
    if not game.enumerable:
        training = command_line("train", "--game", game.shortest_text, "--preset", "strong")
        say_verbatim(f"For a stronger one, in about ten minutes:\n  {training}")
    return agent

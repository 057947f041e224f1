"""How much a saved table may hold. docs/tables.md states the same limits."""

from grid._support.errors import InputError
from selfplay.game.rules import Game

MOST_SHEET_BYTES = 2_500_000_000
"""Room for the CSV of a whole 4×4 table."""
MOST_BYTES = 32_000_000
"""For every other file, and for what an archive unpacks to."""
MOST_PRINTED_ITEMS = 500_000
"""Python's parser takes about a kilobyte for each item."""
MOST_PICKLE_STEPS = 4_000_000
MOST_DEPTH = 24
MOST_KEY_PARTS = 100


def most_items(game: Game) -> int:
    """Room for two arrays with a value for every cell of every board, possible or not."""
    return int(min(10_000 + 3 * 3**game.cells * game.cells, 2_000_000))


def past_limit(what: str, limit: int) -> InputError:
    return InputError(f"it has more than the limit of {limit:,} {what}")

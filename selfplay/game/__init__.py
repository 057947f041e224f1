"""The rules of the game, and one position of it."""

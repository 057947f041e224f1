"""The game engine: the rules of any game, its positions, its whole graph and exact passes on it."""

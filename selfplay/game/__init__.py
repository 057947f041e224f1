"""The rules of the board, the whole game as arrays, and exact passes over those arrays."""

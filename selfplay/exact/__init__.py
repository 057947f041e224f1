"""What can be proved about a game: its whole graph, and exact passes over that."""

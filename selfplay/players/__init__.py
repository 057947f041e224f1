"""Everything that can take a seat. A player is a probability for each move."""

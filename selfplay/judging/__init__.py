"""How good is a player? Verdicts, tournaments and ratings."""

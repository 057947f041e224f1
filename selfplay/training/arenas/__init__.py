"""Where a league plays: a board that can be listed, a board that cannot, or a world."""

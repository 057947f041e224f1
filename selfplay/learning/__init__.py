"""Learning from experience: update rules, settings and the one loop. No boards here."""

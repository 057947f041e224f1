"""Plumbing that `grid` and `selfplay` share. Nothing here knows of worlds or games."""

"""Shortcuts to the values that plain sweeps would reach. A Bellman backup checks each result."""

"""Compiling users' functions as they are written: update rules, and games on arrays."""

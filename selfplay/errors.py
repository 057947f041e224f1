"""The ways in which a call can end without its result."""

from grid._support.errors import InputError

__all__ = ["InputError", "Interrupted"]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. If it had somewhere to save, it has, and can be resumed."""

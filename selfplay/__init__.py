"""Train tic-tac-toe agents by self-play and judge them exactly. `selfplay.api` lists the names."""

from typing import TYPE_CHECKING

from grid.common.lazy import lazy_names

if TYPE_CHECKING:
    from selfplay.api import *  # noqa: F403
else:
    __getattr__, __dir__ = lazy_names(__name__)

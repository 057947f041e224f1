"""Dynamic programming on grid worlds and other finite MDPs. `grid.api` lists the public names."""

from typing import TYPE_CHECKING

from grid.common.lazy import lazy_names

if TYPE_CHECKING:
    from grid.api import *  # noqa: F403
else:
    __getattr__, __dir__ = lazy_names(__name__)

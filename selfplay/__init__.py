"""Train tic-tac-toe agents by self-play and judge them exactly.

`__init__.pyi` lists the public names. Each is imported on first use, so `--help` is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

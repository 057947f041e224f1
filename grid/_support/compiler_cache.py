"""Numba's disk cache, made safe to lose. Importing this module imports Numba."""

# mypy: disable-error-code="no-untyped-call"
import hashlib
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile


class ForgivingCache(FunctionCache):
    """A file that cannot be read or written costs a recompile, and nothing else.

    Numba watches only the file of the function that Python calls. This cache watches all the
    compiled code of its package, so an edit to a helper in another file counts too.
    """

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = _digest_of_compiled_code(function.__module__.partition(".")[0])
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


@cache
def _digest_of_compiled_code(package: str) -> str:
    folder = Path(str(sys.modules[package].__file__)).parent
    sources = (path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(text for text in sources if b"jit import" in text)).hexdigest()

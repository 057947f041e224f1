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

    Numba watches only the file of the function that Python calls. This cache watches every folder
    of the package that has compiled code, so an edit to a helper, a rule or a constant counts too.
    """

    def __init__(self, function: Any, stamp: str) -> None:
        super().__init__(function)
        self._is_users = bool(stamp)
        stamp += _digest_of_compiled_code(function.__module__.partition(".")[0])
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba's own has the function's closure too, which differs in every process."""
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Functions that call each other, as a user's may, cannot be linked again from the disk.
        if self._is_users and ".numba.unresolved$" in compiled.library.get_llvm_str():
            return
        with suppress(Exception):
            super().save_overload(signature, compiled)


@cache
def _digest_of_compiled_code(package: str) -> str:
    folder = Path(str(sys.modules[package].__file__)).parent
    sources = {path: path.read_bytes() for path in sorted(folder.rglob("*.py"))}
    compiling = {path.parent for path, text in sources.items() if b"jit import" in text}
    watched = (text for path, text in sources.items() if path.parent in compiling)
    return hashlib.sha256(b"".join(watched)).hexdigest()

"""Decorators for compiled code. Numba is imported at the first call, so start-up stays quick.

Compiled functions here allocate nothing: their callers hand them every array. That lets Numba
drop reference counting (`_nrt=False`), which would otherwise cost more than the arithmetic.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


_NUMBA_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}


def compile_cached(function: Callable[..., Any], signature: Any = None, **options: Any) -> Any:
    """Compile to code that releases the GIL, cached on disk if any cache folder is writable."""
    import numba

    from grid._support.compiler_cache import ForgivingCache

    njit: Any = numba.njit
    compiled = njit(**_NUMBA_OPTIONS | options)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT is set.
        return function
    with suppress(RuntimeError, OSError):
        compiled._cache = ForgivingCache(function)
    if signature:
        compiled.compile(signature)
        compiled.disable_compile()
    return compiled


class _Deferred:
    """Stands in for a compiled function, in Python and in other compiled code."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options

    @cached_property
    def _compiled(self) -> Any:
        return compile_cached(self._function, no_cfunc_wrapper=True, **self._options)

    @property
    def _numba_type_(self) -> Any:
        return self._compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)


def kernel(function: Function) -> Function:
    """Mark a compiled function that Python calls."""
    return cast(Function, _Deferred(function))


def inlined(function: Function) -> Function:
    """Mark a compiled helper of kernels."""
    return cast(Function, _Deferred(function, forceinline=True))

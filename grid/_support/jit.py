"""Decorators for compiled code. Numba is imported at the first call, so start-up stays quick.

Compiled functions here allocate nothing: their callers hand them every array. That lets Numba
drop reference counting (`_nrt=False`), which would otherwise cost more than the arithmetic.
"""

import ctypes
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, update_wrapper, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_NUMBA_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "forceinline": False}
_MOST_NUMBERS_UNCOMPILED, _MOST_SECONDS_UNCOMPILED = 20_000, 0.3


def compile_cached(
    function: Callable[..., Any], signature: Any = None, stamp: str = "", **options: Any
) -> Any:
    """Compile to code that releases the GIL, cached on disk if any cache folder is writable.
    `stamp` must change with whatever it calls outside this package."""
    import numba

    from grid._support.compiler_cache import ForgivingCache
    from grid._support.machine_code import teach_numba

    teach_numba(prefetch, call_at)
    _tell_numba_of_methods()
    njit: Any = numba.njit
    compiled = njit(**_NUMBA_OPTIONS | options)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT is set.
        return function
    with suppress(RuntimeError, OSError):
        compiled._cache = ForgivingCache(function, stamp)
    if signature:
        compiled.compile(signature)
        compiled.disable_compile()
    return compiled


def _helper_options() -> dict[str, Any]:
    """Python never calls a helper's compiled form, so it needs no way in."""
    from grid._support.machine_code import HelperPipeline

    wanted = dict.fromkeys(["forceinline", "no_cpython_wrapper", "no_cfunc_wrapper"], True)
    return _NUMBA_OPTIONS | wanted | {"pipeline_class": HelperPipeline}


def prefetch(array: Any) -> None:
    """Have the start of `array` fetched from memory while other work goes on."""


CFunction = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3, *[ctypes.c_void_p] * 3)
"""It takes two numbers and three arrays, and returns a number."""


def call_at(address: int, first: int, second: int, arrays: tuple[Any, Any, Any]) -> int:
    """Call the `CFunction` at `address`, so that a kernel need not be compiled anew for each."""
    return int(CFunction(address)(first, second, *(array.ctypes.data for array in arrays)))


@contextmanager
def vectorising(wanted: bool) -> Iterator[None]:
    """Whether what is compiled meanwhile may use vector instructions for its loops."""
    import numba

    config: Any = numba.config
    usual, config.LOOP_VECTORIZE = config.LOOP_VECTORIZE, config.LOOP_VECTORIZE and wanted
    try:
        yield
    finally:
        config.LOOP_VECTORIZE = usual


class _Kernel:
    """Stands in for a compiled function, in Python and in other compiled code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function

    @cached_property
    def _compiled(self) -> Any:
        return compile_cached(self._function, no_cfunc_wrapper=True)

    @property
    def _numba_type_(self) -> Any:
        return self._compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)


class _Helper(_Kernel):
    @cached_property
    def _compiled(self) -> Any:
        import numba

        njit: Any = numba.njit
        return njit(**_helper_options())(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)


class _ArrayKernel(_Kernel):
    seconds_uncompiled = 0.0
    """By all such kernels together."""

    def __call__(self, *arguments: Any) -> Any:
        if (
            "_compiled" in vars(self)
            or _ArrayKernel.seconds_uncompiled > _MOST_SECONDS_UNCOMPILED
            or _size(arguments) > _MOST_NUMBERS_UNCOMPILED
        ):
            return self._compiled(*arguments)
        import numpy as np

        started = time.perf_counter()
        with np.errstate(all="ignore"):  # As in compiled code.
            result = self._function(*arguments)
        _ArrayKernel.seconds_uncompiled += time.perf_counter() - started
        return result


def uncompiled(function: Function) -> Function:
    """A kernel as the plain Python that it was written in."""
    return cast(Function, vars(function)["_function"])


def _size(argument: Any) -> int:
    return (
        sum(map(_size, argument)) if isinstance(argument, tuple) else getattr(argument, "size", 1)
    )


def array_kernel(function: Function) -> Function:
    """Mark a kernel whose work is in proportion to its arrays.

    On tiny ones it runs uncompiled, with the same result, until that has taken about as long as
    loading Numba would. So a small problem is answered at once.
    """
    return cast(Function, _ArrayKernel(function))


def kernel(function: Function) -> Function:
    """Mark a compiled function that Python calls."""
    return cast(Function, _Kernel(function))


def inlined(function: Function) -> Function:
    """Mark a helper, which is compiled into the kernels that call it. Python runs it as it is."""
    return cast(Function, _Helper(function))


_methods: dict[str, dict[type, Callable[..., Any]]] = {}
_methods_known_to_numba: set[str] = set()


def compiled_methods(named_tuple: Class) -> Class:
    """Let kernels call the methods of a NamedTuple class, as `inlined` helpers.

    Two classes with the same methods can stand in for each other: a kernel is compiled for each.
    All methods of one name must take the same parameters.
    """
    for name, method in vars(named_tuple).items():
        if isinstance(method, FunctionType) and not name.startswith("_"):
            _methods.setdefault(name, {})[named_tuple] = method
    if "numba.extending" in sys.modules:
        _tell_numba_of_methods()
    return named_tuple


def _tell_numba_of_methods() -> None:
    from numba import extending, types

    overload_method: Any = extending.overload_method
    for name in _methods.keys() - _methods_known_to_numba:
        _methods_known_to_numba.add(name)
        # On all tuples, and not only named ones, so that another's field of this name comes first.
        overload = overload_method(
            types.BaseTuple, name, strict=False, jit_options=_helper_options()
        )
        overload(_method_finder(_methods[name]))


def _method_finder(by_class: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    @wraps(next(iter(by_class.values())))  # Numba reads the parameters from this.
    def find(self: Any, *_: Any) -> Any:
        return by_class.get(getattr(self, "instance_class", tuple))

    return find

"""The two things that compiled code needs and Numba lacks. Importing this module imports Numba."""

# mypy: disable-error-code="no-untyped-call, import-untyped"
from functools import cache
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

_WORD, _FLAG, _POINTER = ir.IntType(64), ir.IntType(32), ir.IntType(8).as_pointer()


@cache
def teach_numba(prefetch: Any, call_at: Any) -> None:
    """What to make of these two functions of `jit.py`."""
    word, array = types.int64, types.Array
    extending.type_callable(prefetch)(_type_prefetch)
    extending.lower_builtin(prefetch, array)(_prefetch)
    extending.type_callable(call_at)(_type_call_at)
    extending.lower_builtin(call_at, word, word, word, types.BaseTuple)(_call_at)


def _type_prefetch(_: Any) -> Any:
    return lambda array: types.none


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [_POINTER, _FLAG, _FLAG, _FLAG])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    to_write, keep_near, is_data = _FLAG(1), _FLAG(3), _FLAG(1)
    start = _start_of(context, builder, signature.args[0], arguments[0])
    builder.call(function, [start, to_write, keep_near, is_data])
    return context.get_dummy_value()


def _type_call_at(_: Any) -> Any:
    return lambda address, first, second, arrays: types.int64(*[types.int64] * 3, arrays)


def _call_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, *numbers, arrays = arguments
    arrays = zip(signature.args[-1], cgutils.unpack_tuple(builder, arrays), strict=True)
    starts = [_start_of(context, builder, *array) for array in arrays]
    kind = ir.FunctionType(_WORD, [each.type for each in numbers + starts])
    return builder.call(builder.inttoptr(address, kind.as_pointer()), numbers + starts)


def _start_of(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return builder.bitcast(context.make_array(kind)(context, builder, array).data, _POINTER)

"""What compiled code needs and Numba lacks: two instructions, and a quick way with helpers.
Importing this module imports Numba."""

# mypy: disable-error-code="no-untyped-call, import-untyped"
from functools import cache
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils, codegen, compiler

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


class HelperPipeline(compiler.Compiler):
    """A helper is only ever inlined. Numba would also optimise it and make machine code of it by
    itself, and again within each helper that calls it, which slows every first run."""

    def define_pipelines(self) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), "helper")
        return super().define_pipelines()


class _Unfinished(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Numba goes on to store a pointer in the helper's variable, so that alone is made."""
        self._finalize_dynamic_globals()
        stub = ir.Module()
        for each in self._final_module.global_variables:
            if "NumbaEnv" in each.name:
                variable = ir.GlobalVariable(stub, _POINTER, each.name)
                variable.linkage, variable.initializer = "common", _POINTER(None)
        self._codegen._add_module(binding.parse_assembly(str(stub)))
        self._finalized = True

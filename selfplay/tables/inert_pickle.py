"""Reading a pickle without running it.

A pickle is a program: it names classes and functions, and calls them. Here no name is ever
imported. Each stands for a subclass of `Inert`, which only notes what it was called with.
Afterwards `revive` turns the notes on plain containers and arrays back into data.
"""

import io
import math
import pickle
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from grid._support.errors import InputError
from selfplay.tables.limits import MOST_KEY_PARTS, MOST_PICKLE_STEPS, past_limit

_MOST_NAMES = 1000
_OLD_TORCH_MAGIC = 0x1950A86A20F9469CFC6C
_TORCH_TYPES = {
    "Double": "f8",
    "Float": "f4",
    "Half": "f2",
    "Long": "i8",
    "Int": "i4",
    "Short": "i2",
    "Char": "i1",
    "Byte": "u1",
    "Bool": "b1",
}


class Inert:
    """What a pickle asked for, in place of the thing itself.

    Dicts and sets are inert too, so no key is ever hashed: hashing a tuple that holds one tuple
    twice, which holds another twice, and so on, would take for ever.
    """

    __slots__ = ("arguments", "items", "pairs", "state")
    module, name = "builtins", "dict"
    arguments: tuple[Any, ...]
    items: list[Any]
    pairs: list[tuple[Any, Any]]
    state: Any

    def __new__(cls, *arguments: Any) -> "Inert":
        if len(arguments) > MOST_KEY_PARTS:
            raise past_limit("arguments in one call", MOST_KEY_PARTS)
        made = super().__new__(cls)
        made.arguments, made.items, made.pairs, made.state = arguments, [], [], None
        return made

    def __setitem__(self, key: Any, value: Any) -> None:
        self.pairs.append((key, value))

    def append(self, item: Any) -> None:
        self.items.append(item)

    add = append


class _Steps(dict[int, Callable[[Any], None]]):
    """The unpickler's table of instructions, which counts how many have been looked up."""

    taken = 0

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        # An empty dict is one byte in the file and hundreds in memory, so it counts for more.
        self.taken += 16 if code in b"}\x8f" else 1
        if self.taken > MOST_PICKLE_STEPS:
            raise past_limit("pickle instructions", MOST_PICKLE_STEPS)
        return super().__getitem__(code)


class _InertUnpickler(pickle._Unpickler):
    """The standard library's unpickler in Python, whose instructions can be replaced."""

    stack: list[Any]
    read: Callable[[int], bytes]
    pop_mark: Callable[[], list[Any]]

    def __init__(self, file: io.BytesIO, storage: Callable[[str], bytes] | None) -> None:
        super().__init__(file, encoding="latin1")
        self._storage = storage
        self._stand_ins: dict[tuple[str, str], type[Inert]] = {}
        steps = _Steps(pickle._Unpickler.dispatch)
        steps[pickle.EMPTY_DICT[0]] = steps[pickle.EMPTY_SET[0]] = _InertUnpickler._empty
        steps[pickle.DICT[0]] = _InertUnpickler._dict
        steps[pickle.FROZENSET[0]] = steps[pickle.LIST[0]]
        steps[pickle.BYTEARRAY8[0]] = steps[pickle.BINBYTES8[0]]  # It would allocate, then read.
        steps[pickle.BUILD[0]] = _InertUnpickler._build
        for registered_name in pickle.EXT1 + pickle.EXT2 + pickle.EXT4:
            del steps[registered_name]
        self.dispatch = steps  # type: ignore[misc]

    def find_class(self, module: str, name: str) -> type[Inert]:
        if (module, name) not in self._stand_ins:
            if len(self._stand_ins) == _MOST_NAMES:
                raise past_limit("classes", _MOST_NAMES)
            members = {"module": module, "name": name, "__slots__": ()}
            self._stand_ins[module, name] = type("Inert", (Inert,), members)
        return self._stand_ins[module, name]

    def persistent_load(self, reference: Any) -> Any:
        """`torch.save` keeps the numbers of each tensor in a file beside the pickle."""
        if self._storage is None or not isinstance(reference[2], str):
            return None
        kind = _TORCH_TYPES.get(reference[1].name.removesuffix("Storage"))
        return kind and np.frombuffer(self._storage(reference[2]), kind)

    def _empty(self) -> None:
        self.stack.append(Inert())

    def _dict(self) -> None:
        made, flat = Inert(), self.pop_mark()
        made.pairs = list(zip(flat[::2], flat[1::2], strict=True))
        self.stack.append(made)

    def _build(self) -> None:
        state = self.stack.pop()
        if not isinstance(self.stack[-1], Inert):
            raise pickle.UnpicklingError("state is given to something that has none")
        self.stack[-1].state = state


def load_inert(data: bytes, storage: Callable[[str], bytes] | None = None) -> Any:
    """What was pickled; a list, if several things were pickled one after another."""
    file = io.BytesIO(data)
    unpickler = _InertUnpickler(file, storage)
    found = [unpickler.load()]
    while data[file.tell() : file.tell() + 1].strip():
        unpickler.memo.clear()  # type: ignore[attr-defined]
        found.append(unpickler.load())
        if len(found) == 4 and type(found[0]) is int and found[0] == _OLD_TORCH_MAGIC:
            return found[3]  # Before version 1.6, torch wrote three pickles about itself first.
    return found[0] if len(found) == 1 else found


def revive(thing: Inert) -> Any:
    """The array, number, bytes or list that `thing` describes. Anything else stays as it is."""
    arguments = thing.arguments
    match thing.module.partition(".")[0], thing.name:
        case "numpy", "_reconstruct":
            *_, shape, dtype, by_column, data = thing.state
            return _array(data, dtype, shape, "F" if by_column else "C")
        case "numpy", "_frombuffer":
            return _array(*arguments[:4])
        case "numpy", "scalar":
            return _array(arguments[1], arguments[0], (), "C").item()
        case "torch", "_rebuild_tensor_v2" if isinstance(arguments[0], np.ndarray):
            numbers, offset, shape, strides = arguments[:4]
            size = numbers.itemsize
            strides = [size * int(stride) for stride in strides[:MOST_KEY_PARTS]]
            return np.ndarray(shape, numbers.dtype, numbers, size * int(offset), strides)
        case "_codecs", "encode":
            return _bytes(thing)
        case "pandas", _:
            raise InputError("it holds a pandas object; save that with to_csv or to_json")
    return thing.items or thing


def _bytes(data: Any) -> bytes:
    """Old protocols write bytes as Latin-1 text."""
    if isinstance(data, Inert):
        data = data.arguments[0] if data.arguments else b""
    return data if isinstance(data, bytes) else str.encode(data, "latin1")


def _array(data: Any, dtype: Inert, shape: tuple[int, ...], order: Any) -> Any:
    """Only a view of data that the file really holds, whatever shape it claims."""
    code, byte_order = dtype.arguments[0], dtype.state[1]
    if not re.fullmatch(r"[biufUSO]\d{1,3}", code) or byte_order not in ("<", ">", "|", "="):
        raise InputError("it holds an array of something other than numbers or text")
    if code.startswith("O"):
        return np.fromiter(data, object, len(data)).reshape(shape)
    flat = np.frombuffer(_bytes(data), byte_order + code)
    return flat.reshape(shape, order=order)


def read_npy(data: bytes) -> Any:
    """An array, or whatever `np.save` pickled in place of one."""
    file, npy = io.BytesIO(data), np.lib.format
    old = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
    shape, by_column, dtype = read_header(file)
    if dtype.hasobject:
        return load_inert(file.read())
    flat = np.frombuffer(data, dtype, math.prod(shape), file.tell())
    return flat.reshape(shape, order="F" if by_column else "C")

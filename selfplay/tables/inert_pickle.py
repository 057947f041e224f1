"""Reading a pickle without running it.

A pickle is a program: it names classes and functions, and calls them. Here no name is ever
imported. Each stands for a subclass of `Inert`, which only notes what it was called with.
Afterwards those notes are turned into plain data.
"""

import io
import math
import pickle
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from grid._support.errors import InputError

MOST_DEPTH, MOST_KEY_PARTS = 24, 400
_MOST_STEPS, _MOST_NAMES = 4_000_000, 1000
_OLD_TORCH_MAGIC = 0x1950A86A20F9469CFC6C
_TORCH_TYPES = {
    "Double": "f8",
    "Float": "f4",
    "Half": "f2",
    "Long": "i8",
    "Int": "i4",
    "Char": "i1",
}


def past_limit(what: str, limit: int) -> InputError:
    return InputError(f"it has more than the limit of {limit:,} {what}")


class Attributes(dict[Any, Any]):
    """What is left of an object: its attributes by name, or else its arguments by number."""

    kind = ""
    """The name of its class."""

    __hash__ = object.__hash__  # type: ignore[assignment]  # It may be a key.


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

    def __call__(self, *arguments: Any) -> "Inert":
        """dill calls what it has only just made."""
        return Inert(*arguments)


class _Steps(dict[int, Callable[[Any], None]]):
    """The unpickler's table of instructions, which counts how many have been looked up."""

    taken = 0

    def __getitem__(self, code: int) -> Callable[[Any], None]:
        # An empty dict is one byte in the file and hundreds in memory, so it counts for more.
        self.taken += 16 if code in b"}\x8f" else 1
        if self.taken > _MOST_STEPS:
            raise past_limit("pickle instructions", _MOST_STEPS)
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
        if self.stack[-1].name == "NumpyArrayWrapper":  # joblib puts the numbers after it.
            about = {name: value for name, value in state.pairs if type(name) is str}
            if about.get("numpy_array_alignment_bytes"):
                self.read(self.read(1)[0])
            size = math.prod(about["shape"]) * _number_type(about["dtype"]).itemsize
            self.stack[-1] = _array(self.read(size), about["dtype"], about["shape"], about["order"])


def load_inert(data: bytes, storage: Callable[[str], bytes] | None = None) -> Any:
    """What was pickled, as plain data; a list, if several things were pickled one after another."""
    file = io.BytesIO(data)
    unpickler = _InertUnpickler(file, storage)
    found = [unpickler.load()]
    while data[file.tell() : file.tell() + 1].strip():
        unpickler.memo.clear()  # type: ignore[attr-defined]
        found.append(unpickler.load())
        if len(found) == 4 and type(found[0]) is int and found[0] == _OLD_TORCH_MAGIC:
            return _Reviver().plain(found[3])  # Old torch first wrote three about itself.
    return _Reviver().plain(found[0] if len(found) == 1 else found)


class _Reviver:
    """Turns each thing into data once, however often the pickle mentions it."""

    def __init__(self) -> None:
        self._done: dict[int, Any] = {}
        self._key_parts = 0

    def plain(self, thing: Any, depth: int = 0) -> Any:
        if isinstance(thing, type):
            return _bag(thing.name if issubclass(thing, Inert) else "class")
        if not isinstance(thing, Inert | list | tuple):
            return thing
        if id(thing) not in self._done:
            self._done[id(thing)] = _bag("something too deep, or within itself")
            if depth < 2 * MOST_DEPTH:
                self._done[id(thing)] = self._revived(thing, depth + 1)
        return self._done[id(thing)]

    def _revived(self, thing: Inert | list[Any] | tuple[Any, ...], depth: int) -> Any:
        if not isinstance(thing, Inert):
            return type(thing)([self.plain(part, depth) for part in thing])
        arguments = thing.arguments
        match thing.module.partition(".")[0], thing.name:
            case ("numpy", "_reconstruct") | ("dill", "_create_array"):
                *_, shape, dtype, by_column, data = thing.state or arguments[2]
                if not dtype.arguments[0].startswith("O"):
                    return _array(data, dtype, shape, "F" if by_column else "C")
                return np.fromiter(self.plain(data, depth), object, len(data)).reshape(shape)
            case "numpy", "_frombuffer":
                data, dtype, shape, order, *axes = arguments
                return _array(data, dtype, shape, order.replace("K", "C")).transpose(*axes)
            case "numpy", "scalar":
                return _array(arguments[1], arguments[0], (), "C").item()
            case "torch", "_rebuild_tensor_v2" if isinstance(arguments[0], np.ndarray):
                numbers, offset, shape, strides = arguments[:4]
                strides = [numbers.itemsize * int(stride) for stride in strides[:MOST_DEPTH]]
                return np.ndarray(
                    shape, numbers.dtype, numbers, numbers.itemsize * int(offset), strides
                )
            case "torch", "_rebuild_tensor_v2":
                return _bag("torch.Tensor")
            case "fractions", "Fraction" if all(type(part) is int for part in arguments):
                return arguments[0] / arguments[1]
            case "_codecs", "encode":
                return _bytes(thing)
            case "pandas", _:
                raise InputError("it holds a pandas object; save that with to_csv or to_json")
        if thing.items or thing.pairs or thing.name.endswith(("dict", "Dict")):
            pairs = {self._key(key): self.plain(value, depth) for key, value in thing.pairs}
            return self.plain(thing.items, depth) if thing.items else pairs
        states = thing.state if isinstance(thing.state, tuple) else [thing.state]
        named = [self.plain(state, depth) for state in states[:2] if isinstance(state, Inert)]
        given = [self.plain(part, depth) for part in arguments if not isinstance(part, type)]
        if len(given) == 1 and not named:  # A Counter, a set or an enum only wraps its content.
            return given[0]
        bag = _bag(thing.name)
        bag.update(next((each for each in named if each and type(each) is dict), enumerate(given)))
        return bag

    def _key(self, key: Any) -> Any:
        self._key_parts = 0
        return self._hashable(self.plain(key))

    def _hashable(self, part: Any) -> Any:
        self._key_parts += 1
        if self._key_parts > MOST_KEY_PARTS:
            raise past_limit("parts in one key", MOST_KEY_PARTS)
        if isinstance(part, tuple | list) or (isinstance(part, np.ndarray) and part.ndim):
            return tuple(map(self._hashable, part))
        return self._hashable(list(part.items())) if type(part) is dict else part


def _bag(kind: str) -> Attributes:
    bag = Attributes()
    bag.kind = kind
    return bag


def _bytes(data: Any) -> bytes:
    """Old protocols write bytes as Latin-1 text."""
    if isinstance(data, Inert):
        data = data.arguments[0] if data.arguments else b""
    return data if isinstance(data, bytes) else str.encode(data, "latin1")


def _number_type(dtype: Inert) -> np.dtype[Any]:
    code, byte_order = dtype.arguments[0], dtype.state[1]
    if not re.fullmatch(r"[biufUS]\d{1,3}", code) or byte_order not in ("<", ">", "|", "="):
        raise InputError("it holds an array of something other than numbers or text")
    return np.dtype(str(byte_order + code))


def _array(data: Any, dtype: Inert, shape: tuple[int, ...], order: Any) -> Any:
    """Only a view of data that the file really holds, whatever shape it claims."""
    return np.frombuffer(_bytes(data), _number_type(dtype)).reshape(shape, order=order)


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

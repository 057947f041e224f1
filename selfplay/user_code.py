"""Loading `file.py:function`, and game files. Only a reference that the user gives is ever run."""

import glob
import inspect
import re
import site
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from grid._support.errors import InputError

_REFERENCE = re.compile(r"(?P<file>.+\.py)(:(?P<function>.*))?", re.IGNORECASE)


def is_function_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def expand_pattern(reference: str) -> list[str]:
    """`*.py:move` for each file that it matches. No shell does this, because of the `:move`."""
    match = _REFERENCE.fullmatch(reference)
    if not match or not match["function"] or Path(match["file"]).exists():
        return [reference]
    files = sorted(glob.glob(match["file"]))  # noqa: PTH207 (Path.glob takes no absolute pattern.)
    return [f"{file}:{match['function']}" for file in files] or [reference]


def split_reference(reference: str) -> tuple[Path, str]:
    """The file, which exists, and the name of the function."""
    match = _REFERENCE.fullmatch(reference)
    if not match or not match["function"]:
        raise InputError(f"name the function too, as in {reference.rstrip(':')}:my_function")
    path = Path(match["file"])
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    return path, match["function"]


def load_function(reference: str) -> Callable[..., Any]:
    """Run the file and its helper modules anew each time, so that an edit takes effect at once,
    and no file is handed another's helpers."""
    path, name = split_reference(reference)
    with own_imports(path.resolve().parent), redirect_stdout(sys.stderr), _own_compiler_cache():
        return run_file(path, name, str(path))


def load_module(path: Path, shown_as: str) -> ModuleType:
    """The file as `import` would give it, but never stale.

    A player that imports a game's file must get the very classes of that game's states and moves.
    So the module stays imported, and one that already is goes on being used until it is edited.
    """
    name, imported = path.stem.replace(".", "_"), sys.modules.get(path.stem)
    is_this_file = _places(imported) == [str(path)]
    if name in sys.stdlib_module_names or not (is_this_file or _is_replaceable(imported)):
        name, imported = f"game_{name}", sys.modules.get(f"game_{name}")
    sys.modules.pop(name, None)
    try:
        with own_imports(path.parent), redirect_stdout(sys.stderr):
            module = run_module(path, name, shown_as)
        if _places(imported) != [str(path)] or _definitions(imported) != _definitions(module):
            imported, vars(module)["__loaded_as_a_game__"] = module, True
    finally:
        if imported:
            sys.modules[name] = sys.modules[f"game_{path.stem}"] = imported
    assert imported
    return imported


def _is_replaceable(module: ModuleType | None) -> bool:
    return module is None or "__loaded_as_a_game__" in vars(module)


def _definitions(thing: Any, depth: int = 3) -> object:
    """What a module defines, in a form that is the same for two runs of the same code."""
    if not inspect.ismodule(thing) and not inspect.isclass(thing):
        for holder in ("fget", "func", "__wrapped__"):  # Properties, partials and decorators.
            thing = getattr(thing, holder, thing)
    if inspect.isfunction(thing):
        return thing.__code__, repr(thing.__defaults__)
    if inspect.ismodule(thing) and is_library(getattr(thing, "__file__", None) or __file__):
        return thing.__name__
    if inspect.ismodule(thing) or inspect.isclass(thing):
        return [
            (name, _definitions(each, depth - 1))
            for name, each in vars(thing).items()
            if depth and (inspect.isfunction(each) or not name.startswith("__"))
        ]
    whole = thing.tobytes() if hasattr(type(thing), "tobytes") else b""  # `repr` may cut it short.
    return whole, re.sub(" at 0x[0-9a-fA-F]+", "", repr(thing))


@contextmanager
def _own_compiler_cache() -> Iterator[None]:
    """What `@numba.njit(cache=True)` stores would otherwise land in the user's folder."""
    import numba

    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, _scratch_folder().name
    try:
        yield
    finally:
        config.CACHE_DIR = usual


@cache
def _scratch_folder() -> "TemporaryDirectory[str]":
    return TemporaryDirectory(ignore_cleanup_errors=True)


def run_file(path: Path, name: str, shown_as: str, as_main: bool = False) -> Callable[..., Any]:
    """The function `name` that the file defines. If it is the game's file too, it has been run."""
    module = sys.modules.get(path.stem)
    if not (module and _is_replaceable(module) and as_main and _places(module) == [str(path)]):
        module = run_module(path, path.stem.replace(".", "_"), shown_as, as_main)
    function = vars(module).get(name)
    if not callable(function):
        raise InputError(f"{shown_as} defines no function {name!r}")
    return function  # type: ignore[no-any-return]


def run_module(path: Path, module_name: str, shown_as: str, as_main: bool = False) -> ModuleType:
    """The file becomes a module under its own name, since pickle, Numba's cache and process pools
    all find functions by that. `as_main` also finds what was pickled while it ran as a script.
    """
    while module_name in sys.modules and _places(sys.modules[module_name]) != [str(path.resolve())]:
        module_name += "_"
    spec = spec_from_file_location(
        module_name, loader=SourceFileLoader(module_name, str(path.resolve()))
    )
    assert spec
    module = sys.modules[module_name] = module_from_spec(spec)
    if as_main:
        sys.modules["__main__"] = module
    try:
        # From the source: stored bytecode hides an edit that is made within the same second.
        exec(compile(path.read_bytes(), str(spec.origin), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{shown_as} failed to load: {describe_failure(error)}") from error
    return module


@contextmanager
def own_imports(folder: Path) -> Iterator[None]:
    """Import as a script in `folder` would, and afterwards forget the modules that were its own."""
    search_path, wrote_bytecode = list(sys.path), sys.dont_write_bytecode
    hidden = {name: sys.modules.pop(name) for name in _namesakes(folder)}
    known = dict(sys.modules)
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        added = [folder, *(Path(entry).resolve() for entry in sys.path if entry not in search_path)]
        own = [
            name
            for name in sys.modules.keys() - known.keys()
            for place in _places(sys.modules[name])
            if not is_library(place) and any(map(Path(place).resolve().is_relative_to, added))
        ]
        for name in own:
            sys.modules.pop(name, None)
        # The caller may have imported the user's file too, and keeps that copy.
        sys.modules.update(
            hidden | {name: known[name] for name in known.keys() & sys.modules.keys()}
        )
        sys.path[:], sys.dont_write_bytecode = search_path, wrote_bytecode


def _namesakes(folder: Path) -> list[str]:
    """Modules from elsewhere that would be taken for those in `folder`, such as our own `grid`."""
    beside = {path.stem: path for path in folder.glob("*.py")}
    beside |= {path.parent.name: path for path in folder.glob("*/__init__.py")}
    taken = {
        name
        for name in (beside.keys() & sys.modules.keys()) - sys.stdlib_module_names
        if name not in ("__main__", "selfplay")
        and beside[name] not in [Path(place).resolve() for place in _places(sys.modules[name])]
    }
    return [name for name in list(sys.modules) if name.partition(".")[0] in taken]


def _places(module: object) -> list[str]:
    """A module's file, or the folders of a package that has no `__init__.py`."""
    spec = getattr(module, "__spec__", None)
    if spec is None:
        return []
    return [spec.origin] if spec.has_location else list(spec.submodule_search_locations or ())


@cache
def is_library(file: str) -> bool:
    """Whether a file belongs to Python, to an installed package or to us, and not to the user."""
    ours = Path(__file__).resolve().parent
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    homes = [ours, ours.with_name("grid"), *(Path(home).resolve() for home in installed)]
    # On Windows the environment's own folder is listed too, and a project may lie within it.
    homes = [home for home in homes if home != Path(sys.prefix).resolve()]
    return any(map(Path(file).resolve().is_relative_to, homes))


def describe_failure(error: BaseException) -> str:
    """The error and the line that raised it, without a traceback through our own code."""
    text = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if not frames or isinstance(error, SyntaxError):
        return text
    return f"{text} ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"

"""Loading `file.py:function`. Only a reference that the user gives is ever run."""

import re
import runpy
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from grid._support.errors import InputError

_REFERENCE = re.compile(r"(?P<file>.+\.py)(:(?P<function>.*))?", re.IGNORECASE)


def is_function_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def load_function(reference: str) -> Callable[..., Any]:
    """Run the file anew each time, so that an edit takes effect at once."""
    match = _REFERENCE.fullmatch(reference)
    if not match or not match["function"]:
        raise InputError(f"name the function too, as in {reference.rstrip(':')}:my_function")
    path = Path(match["file"])
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    folder = str(path.resolve().parent)
    imported = set(sys.modules)
    sys.path.insert(0, folder)  # As `python file.py` would, for the modules beside it.
    try:
        with redirect_stdout(sys.stderr):
            names = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} failed to load: {describe_failure(error)}") from error
    finally:
        sys.path.remove(folder)
        for name in set(sys.modules) - imported:  # Those modules may be edited too.
            if getattr(sys.modules[name], "__file__", None) == str(Path(folder, f"{name}.py")):
                del sys.modules[name]
    function = names.get(match["function"])
    if not callable(function):
        raise InputError(f"{path} defines no function {match['function']!r}")
    return function  # type: ignore[no-any-return]


def describe_failure(error: BaseException) -> str:
    """The error and the line that raised it, without a traceback through our own code."""
    text = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if not frames or isinstance(error, SyntaxError):
        return text
    return f"{text} ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"

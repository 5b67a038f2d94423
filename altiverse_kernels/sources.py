"""Hashes of source code, so that nothing in the cache outlives the code that made it."""

import ast
import functools
import hashlib
import importlib.util
import inspect
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

_ROOT = Path(__file__).resolve().parent.parent
_PACKAGES = ("altiverse", "altiverse_kernels", "hfusm", "skeleton", "face")


@functools.cache
def fingerprint(module: str) -> str:
    """Of a module and of all that it imports from our packages, directly or not. OSError if it has no source.

    Only the imports at the top of a file count, and not those under `if TYPE_CHECKING`.
    """
    if _file_of(module) is None:
        raise FileNotFoundError(f"the source of {module} is not under {_ROOT}")
    modules = [module]
    for name in modules:
        modules += [imported for imported in _read(name)[1] if imported not in modules]
    return hashlib.sha256(b"".join(_read(name)[0] for name in modules)).hexdigest()[:16]


def code_fingerprint(function: Any) -> str:
    """Of a function's bytecode, and of the helpers and constants that it names, which numba compiles in with it."""
    reached = [function]
    for caller in reached:
        reached += [callee for callee in _inspect(caller)[1] if callee not in reached]
    return hashlib.sha256(b"".join(_inspect(caller)[0] for caller in reached)).hexdigest()[:16]


@functools.cache
def _inspect(function: Any) -> tuple[bytes, list[Any]]:
    """The hash of a function and its constants, and the functions of ours that it names."""
    callees: dict[Any, None] = {}

    def describe(value: Any, names: tuple[str, ...]) -> Any:
        """`names` are all the attributes that the code which refers to `value` can take of it."""
        value = getattr(value, "py_func", value)
        if isinstance(value, CodeType):
            constants = [constant for constant in value.co_consts if constant != function.__doc__]
            named = [function.__globals__.get(name) for name in value.co_names]
            return value.co_code, value.co_names, describe((constants, named), value.co_names)
        if isinstance(value, tuple | list):
            return getattr(value, "_fields", ()), [describe(part, names) for part in value]
        if isinstance(value, np.ndarray):
            return str(value.dtype), value.shape, value.tobytes()
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None) or ""
        if home.partition(".")[0] not in _PACKAGES and home != function.__module__:
            return getattr(value, "__name__", None) or repr(sorted(value) if isinstance(value, frozenset) else value)
        if inspect.ismodule(value):
            return [describe(vars(value).get(name), ()) for name in names]
        if inspect.isfunction(value):
            callees[value] = None
            return home, value.__name__
        # A named tuple's class is its fields. Anything else, such as an intrinsic, depends on all of its file.
        return (home, value.__name__, value._fields) if hasattr(value, "_fields") else fingerprint(home)

    parts = function.__code__, function.__defaults__, [cell.cell_contents for cell in function.__closure__ or ()]
    return hashlib.sha256(repr(describe(parts, ())).encode()).digest(), list(callees)


@functools.cache
def _file_of(module: str) -> Path | None:
    place = _ROOT.joinpath(*module.split("."))
    files = (place / "__init__.py", place.with_suffix(".py")) if module.partition(".")[0] in _PACKAGES else ()
    return next(filter(Path.is_file, files), None)


@functools.cache
def _read(module: str) -> tuple[bytes, list[str]]:
    """A module's hash, and the modules of ours that it imports."""
    file, imported = _file_of(module), []
    assert file is not None
    source = file.read_text("utf-8")
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    # Two blank lines come before the first definition. Parsing all the rest would slow every start.
    for statement in ast.parse(source.partition("\n\n\n")[0]).body:
        if isinstance(statement, ast.Import):
            imported += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            home = importlib.util.resolve_name("." * statement.level + (statement.module or ""), package)
            imported += [name if _file_of(name := f"{home}.{alias.name}") else home for alias in statement.names]
    return hashlib.sha256(source.encode()).digest(), list(filter(_file_of, dict.fromkeys(imported)))

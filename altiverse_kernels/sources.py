"""Hashes of source code, so that nothing in the cache outlives the code that made it."""

import ast
import functools
import hashlib
import importlib.util
from pathlib import Path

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

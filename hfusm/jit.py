"""numba decorators, with a disk cache that cannot go stale and survives damage.

`hfusm`, `skeleton` and `face` import nothing of each other, so each carries this file; a test keeps them equal.
"""

import contextlib
import functools
import hashlib
import inspect
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba import types
from numba.core import compiler
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Function = TypeVar("Function", bound=Callable[..., Any])

# Fast maths without `nnan` and `ninf`, which would make isnan false. Without the runtime, arrays are not reference
# counted, and nothing can allocate: kernels are handed their buffers.
_OPTIONS = {"fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"}, "error_model": "numpy", "_nrt": False}
_IMPORT = re.compile(rb"^from ((?:altiverse|hfusm|skeleton|face)\.[\w.]+) import", re.MULTILINE)
_ROOT = Path(__file__).resolve().parent.parent


def cache_folder() -> Path:
    """Where everything that can be rebuilt is kept. `ALTIVERSE_CACHE` overrides it."""
    return Path(os.environ.get("ALTIVERSE_CACHE") or platformdirs.user_cache_dir("altiverse", appauthor=False))


@functools.cache
def _read(path: Path) -> bytes:
    return path.read_bytes()


@functools.cache
def _fingerprint(path: Path) -> str:
    """A hash of `path` and of every file of ours that it imports from: helpers and constants are compiled in."""
    sources = [path]
    for source in sources:
        for name in _IMPORT.findall(_read(source)):
            imported = _ROOT.joinpath(*name.decode().split(".")).with_suffix(".py")
            if imported not in sources and imported.is_file():
                sources.append(imported)
    return hashlib.sha256(b"".join([repr(numba.config.BOUNDSCHECK).encode(), *map(_read, sources)])).hexdigest()[:16]


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A damaged or unwritable cache costs a compile, never a crash."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile an entry point that Python calls. Its cache is keyed by every source file that it draws on."""
    compiled = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    usual = numba.config.CACHE_DIR
    try:
        numba.config.CACHE_DIR = str(cache_folder() / "kernels" / _fingerprint(Path(function.__code__.co_filename)))
        compiled._cache = _ForgivingCache(function)
    except (OSError, RuntimeError):
        pass  # nowhere to write: compile at every start
    finally:
        numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """A helper's code, which is optimised and turned into machine code only once a kernel has linked it in."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _register(function: Function, forceinline: bool) -> Function:
    """Like numba's `register_jitable`, which compiles anew for each kind of caller and of integer, and in full."""
    parameters = inspect.signature(function)

    @functools.cache
    def build(kinds: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        cpu_target.options.parse_as_flags(flags, {"nopython": True, "forceinline": forceinline, **_OPTIONS})
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        part = _Part(contexts[1].codegen(), function.__qualname__)
        return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library=part)

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            kinds = map(types.unliteral, parameters.bind(*arguments, **keywords).args)
            signature = build(tuple(types.int64 if kind in types.signed_domain else kind for kind in kinds)).signature
            return signature.replace(pysig=parameters)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        built = build(signature.args)
        context.add_linking_libs([built.library])
        return context.call_internal(builder, built.fndesc, signature, values)

    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(lower)
    return function


def helper(function: Function) -> Function:
    """Let kernels call `function`. From Python it stays an ordinary function."""
    return _register(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A `helper` that is always merged into its caller: for small ones, and for those handed tuples of arrays."""
    return _register(function, forceinline=True)

"""numba decorators, with a disk cache that cannot go stale and survives damage."""

import contextlib
import functools
import inspect
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import compiler, serialize
from numba.core.caching import NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from altiverse_kernels.cache import cache_folder, digest, keep, recall
from altiverse_kernels.compiler import HelperCompiler, KernelCompiler
from altiverse_kernels.sources import code_fingerprint, fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])
Signature = tuple[Any, ...]

KERNELS: list[Any] = []  # each that has been defined so far

# Fast maths without `nnan` and `ninf`, which would make isnan false. Without the runtime, arrays are not reference
# counted, and nothing can allocate: kernels are handed their buffers.
_OPTIONS = {"fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"}, "error_model": "numpy", "_nrt": False}


def _layout(kind: Any) -> Any:
    """A type's name leaves out the names of a tuple's fields, whose order the machine code depends on."""
    if isinstance(kind, types.BaseNamedTuple):
        return kind.instance_class.__module__, str(kind), kind.fields, list(map(_layout, kind.types))
    return str(kind)


class KernelCache(NullCache):  # type: ignore[misc]
    """A kernel's machine code on disk. Each signature has a file and there is no index, so writers cannot clash."""

    def __init__(self, kernel: Any) -> None:
        function, self._kernel = kernel.py_func, kernel
        self.name = f"{function.__module__}.{function.__name__}"
        self.folder = cache_folder().absolute() / "kernels"
        self.sources = fingerprint(function.__module__)
        self._held: set[str] = set()  # the files whose code the kernel has, or that it is about to compile

    @functools.cached_property
    def version(self) -> str:
        """Worked out late, since a kernel may name what is defined below it."""
        triple, *processor = self._kernel.targetctx.codegen().magic_tuple()
        system = re.sub(r"(?<=darwin)[\d.]+", "", triple)  # a shipped game meets other releases of macOS
        machine = sys.implementation.cache_tag, numba.__version__, system, processor
        settings = bool(numba.config.BOUNDSCHECK), int(numba.config.OPT), fingerprint(__name__)
        return f"{self.name}-{digest((machine, settings, code_fingerprint(self._kernel.py_func)))}"

    def path(self, signature: Signature) -> Path:
        return self.folder / f"{self.version}-{digest(list(map(_layout, signature)))}.nbc"

    def preload(self, file: str) -> bool:
        """Load one of this kernel's files ahead of the call that needs it. False if it cannot be had."""
        with global_compiler_lock:
            if file in self._held:
                return True
            compiled = self._load(self.folder / file) if file.startswith(self.version) else None
            if compiled is not None:
                self._kernel.targetctx.insert_user_function(compiled.entry_point, compiled.fndesc, [compiled.library])
                self._kernel.add_overload(compiled)
                self._held.add(file)
            return compiled is not None

    def load_overload(self, signature: Signature, context: Any) -> Any:
        self._held.add((path := self.path(signature)).name)
        compiled = self._load(path)
        return compiled if compiled is not None and compiled.signature.args == signature else None

    def save_overload(self, signature: Signature, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # those are addresses in this process
            with contextlib.suppress(Exception):  # what cannot be pickled is compiled again next time
                keep(self.path(signature), serialize.dumps(compiled._reduce()))

    def _load(self, path: Path) -> Any:
        if (data := recall(path)) is None:
            return None
        # numba's own cache first sets up the whole compiler, and imports scipy. Finished code needs this at most.
        if b"NRT_" in data:
            rtsys.initialize(self._kernel.targetctx)
        try:
            return compiler.CompileResult._rebuild(self._kernel.targetctx, *pickle.loads(data))
        except Exception:  # it names a class that has since moved, say
            return None


def kernel(function: Function) -> Function:
    """Compile an entry point that Python calls. Its cache is keyed by all the code and constants that it draws on."""
    compiled = numba.njit(no_cfunc_wrapper=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    with contextlib.suppress(OSError):  # with no source to read, it compiles at every start
        compiled._cache = KernelCache(compiled)
    KERNELS.append(compiled)
    return cast(Function, compiled)


def _register(function: Function, forceinline: bool) -> Function:
    """Like numba's `register_jitable`, which compiles anew for each kind of caller and of integer, and in full."""
    parameters = inspect.signature(function)

    @functools.cache
    def build(kinds: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        cpu_target.options.parse_as_flags(flags, {"nopython": True, "forceinline": forceinline, **_OPTIONS})
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        contexts = cpu_target.typing_context, cpu_target.target_context
        return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, pipeline_class=HelperCompiler)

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

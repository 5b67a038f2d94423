"""numba's compiler, without the work that kernels do not need."""

import functools
from typing import Any, cast

from llvmlite import binding
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.types.functions import BaseFunction

# For `with`, closures, unrolled tuples and array expressions, none of which a kernel has.
_LEFT_OUT = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only tidy them: they are optimised in full once they are linked."""
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self._codegen._pass_builder())


class _HelperLibrary(_KernelLibrary):
    """A helper's code, which is optimised and turned into machine code only once a kernel has linked it in."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    _library = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self._library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [step for step in pipeline.passes if step[0] not in _LEFT_OUT]
        return [pipeline]


class HelperCompiler(KernelCompiler):
    _library = _HelperLibrary


def remember_call_types() -> None:
    """Type each call once, and not at every `a + b`. It changes numba for the whole process, so not in a game's."""
    resolve = BaseFunction.get_call_type

    @functools.cache
    def remembered(function: Any, context: Any, arguments: tuple[Any, ...], keywords: tuple[Any, ...]) -> Any:
        return resolve(function, context, arguments, dict(keywords))

    cast(Any, BaseFunction).get_call_type = lambda function, context, arguments, keywords: remembered(
        function, context, tuple(arguments), tuple(dict(keywords).items())
    )

"""All that the project asks of numba. Importing this takes about half a second."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic, lower_builtin, register_jitable

F = TypeVar("F", bound=Callable[..., Any])


def compile_function(function: F, **options: Any) -> F:
    """It is compiled on its first call, cached on disk, and may not allocate."""
    # Without numba's runtime, passing an array costs no reference counting.
    compiled = njit(_nrt=False, **options)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled.enable_caching()
        save = compiled._cache.save_overload

        def save_if_there_is_room(*arguments: Any) -> None:
            with suppress(OSError):
                save(*arguments)

        compiled._cache.save_overload = save_if_there_is_room
    return cast(F, compiled)


def register_helper(function: Callable[..., Any], inline: bool) -> None:
    register_jitable(_nrt=False, forceinline=inline, pipeline_class=KernelCompiler)(function)


def register_primitive(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            return types.int64(
                *(a if isinstance(a, types.Array) else types.int64 for a in arguments)
            )

    lower_builtin(function, types.VarArg(types.Any))(emit)


@intrinsic
def _unsigned(typing: Any, index: Any) -> Any:
    is_tuple = isinstance(index, types.BaseTuple)
    result = types.UniTuple(types.uint64, len(index)) if is_tuple else types.uint64
    return result(result), lambda context, builder, signature, arguments: arguments[0]


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignIndexes(FunctionPass):
    """numba tests each signed index for counting from the end, which costs kernels a third."""

    _name = "ruledsl_unsign_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            statements, block.body = block.body, []
            for statement in statements:
                access = statement.value if isinstance(statement, ir.Assign) else statement
                if isinstance(access, ir.SetItem) or getattr(access, "op", None) == "getitem":
                    at = statement.loc
                    function, index = (block.scope.make_temp(at) for _ in range(2))
                    block.append(ir.Assign(ir.Global("unsigned", _unsigned, at), function, at))
                    block.append(
                        ir.Assign(ir.Expr.call(function, [access.index], (), at), index, at)
                    )
                    access.index = index
                block.append(statement)
        return True


class KernelCompiler(CompilerBase):
    """For code whose indexes are never negative."""

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignIndexes, IRProcessing)
        passes.finalize()
        return [passes]

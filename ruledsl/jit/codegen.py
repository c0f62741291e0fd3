"""Compiles a kernel with numba, into object code that runs without numba.

Importing this takes half a second, so it is normally done in the compiler's process only.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import llvmlite.binding as llvm
from numba import cfunc, types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic, lower_builtin, overload, type_callable

from ruledsl.jit import machine, marks
from ruledsl.jit.entry import entry_function
from ruledsl.jit.signatures import Signature

_registered: set[Callable[..., Any]] = set()


def compile_kernel(kernel: Any, signature: Signature) -> bytes:
    """Only one thread of a process ever calls this."""
    _register_new_functions()
    c_signature = types.voidptr(types.voidptr, types.voidptr)
    compiled = cfunc(c_signature)(entry_function(kernel, signature))
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = machine.ENTRY
    for function in module.functions:
        # LLVM ends the process that loads code with a symbol that it cannot find.
        name = function.name
        is_foreign = name.startswith(("numba", "NRT", "Py", "_Py", "__svml"))
        if function.is_declaration and is_foreign and name not in machine.PYTHON_FUNCTIONS:
            raise TypeError(f"the kernel needs {name}, which only numba's runtime has")
    return machine.assemble(module)


def _register_new_functions() -> None:
    # Another thread may be importing a module with more of them, so the records are copied.
    for called, helper in marks.helpers.copy().items():
        if called not in _registered:
            _register_helper(called, helper)
    for function, emit in marks.primitives.copy().items():
        if function not in _registered:
            _register_primitive(function, emit)


def _register_helper(called: Callable[..., Any], helper: marks.Helper) -> None:
    options = {
        "_nrt": False,  # without numba's runtime, passing an array costs no reference counting
        "error_model": "numpy",  # no test for a division by zero
        "forceinline": helper.forceinline,
        "fastmath": helper.fastmath,
        "pipeline_class": _KernelCompiler,
    }
    overload(called, jit_options=options, strict=False)(lambda *_: helper.function)
    _registered.add(called)


def _register_primitive(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    @wraps(function)
    def typer(*arguments: Any) -> Any:
        return types.int64(*(a if isinstance(a, types.Array) else types.int64 for a in arguments))

    type_callable(function)(lambda context: typer)
    lower_builtin(function, types.VarArg(types.Any))(emit)
    _registered.add(function)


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


class _KernelCompiler(CompilerBase):
    """For code whose indexes are never negative."""

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignIndexes, IRProcessing)
        passes.finalize()
        return [passes]
